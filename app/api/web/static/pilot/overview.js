// What a stored table holds: its classes with their counts, its columns' roles, and what is wrong with it.

import { counted, element, grouped, listed } from "../dom.js";

const MOST_CLASSES = 10;
const ROLE_TITLES = {
  group: "Group",
  feature: "Features",
  categories: "Categories",
  text: "Free text",
  left_out: "Left out",
  unknown: "Settled when measured",
};

export const fileFacts = ({ rows, columns, sheet }) =>
  `${counted(rows, "row")} and ${counted(columns.length, "column")}${sheet ? ` on sheet “${sheet}”` : ""}.`;

/** Pairs of name and rows, the largest first. None if there are too many, and no rows if 0.1.0 stored them. */
export function classesOf(dataset, label) {
  const used = label === dataset.label ? Object.entries(dataset.class_counts) : [];
  const { values = [], counts = [] } = dataset.columns.find(({ name }) => name === label) ?? {};
  return (used.length ? used : values.map((name, at) => [name, counts[at]])).sort((a, b) => b[1] - a[1]);
}

export function classList(classes) {
  const bar = ([name, count]) =>
    element(
      "li",
      {},
      element("span", {}, name),
      element("progress", { value: count / classes[0][1], ariaHidden: true }),
      element("span", {}, grouped(count)),
    );
  const items = classes.slice(0, MOST_CLASSES).map(bar);
  const rest = classes.slice(MOST_CLASSES);
  if (rest.length)
    items.push(element("li", {}, `and ${grouped(rest.length)} more, down to ${counted(rest.at(-1)[1], "row")}`));
  return element("ul", { className: "classes", ariaLabel: "Rows of each class" }, ...items);
}

/** `columns` have a `name`, a `role` and perhaps a `reason`. */
export function roleList(columns) {
  const entries = Object.entries(ROLE_TITLES).flatMap(([role, title]) => {
    const members = columns.filter((column) => column.role === role);
    const names = members.map(({ name, reason }) => (reason ? `${name} (${reason})` : name));
    return names.length ? [element("dt", {}, title), element("dd", {}, listed(names))] : [];
  });
  return element("dl", { className: "roles" }, ...entries);
}

/** The service's `problem` and `findings` for a job without options, in the words of `form`. */
export function cautions({ problem, findings }, form) {
  const notes = form.findingItems(findings);
  const summary = element("summary", {}, `${counted(notes.length, "note")} on this file`);
  return [
    problem && element("p", { className: "problem" }, ...form.reworded(problem)),
    notes.length && element("details", {}, summary, element("ul", { className: "findings" }, ...notes)),
  ].filter(Boolean);
}
