// A pilot file: it is stored as a data set, the user confirms how it was read, and a job measures it.

import { Problem, call, post } from "./api.js";
import { Fields, byId, setOptions } from "./fields.js";
import { answer, attempt, reset, showProgress } from "./outcome.js";
import { PERCENT_HINT, addCosts } from "./planning.js";

const JOB = "v1/jobs/learning-curve";
const NO_GROUP = " ";
const ABOUT_ALL_CLASSES = /error|accuracy|macro/;
const LOWER_IS_BETTER = /error|rate/;

export function setUpPilot(spec) {
  const form = byId("pilot");
  const reading = new Fields(spec.operation("v1/datasets").fields);
  reading.addTheRest(byId("pilot-reading"));
  const fields = buildFields(spec.operation(`${JOB}/upload`).fields, Object.keys(reading.schemas));
  let file, dataset;

  async function store(signal) {
    showProgress(`Reading ${file.name}…`);
    if (dataset) call(`v1/datasets/${dataset.id}`, { method: "DELETE" }).catch(() => {}); // It expires anyway.
    dataset = undefined;
    dataset = await (await post({ path: "v1/datasets", fields: reading.values(), file }, signal)).json();
  }

  function read() {
    byId("pilot-steps").hidden = true;
    byId("reading").hidden = byId("pilot-submit").hidden = false;
    byId("file-name").textContent = file.name;
    byId("file-facts").textContent = "Drop or choose another file to replace it.";
    return attempt(form, async (signal) => {
      await store(signal);
      offerColumns(form, dataset);
      reset();
    });
  }

  async function plan(signal) {
    const values = fields.values();
    if (!values.label) throw new Problem({ detail: "Choose the column that holds the labels.", field: "label" });
    if (form.elements.group.value === NO_GROUP) values.no_group = true;
    const shown = { path: `${JOB}/upload`, fields: { ...values, ...reading.values() }, file };
    const ask = () => answer(spec, { path: JOB, fields: { ...values, dataset_id: dataset.id } }, signal, shown);
    await ask().catch(async (problem) => {
      if (problem.code !== "dataset_not_found") throw problem;
      await store(signal); // It expired while the page stood open.
      await ask();
    });
  }

  onFile((chosen) => {
    file = chosen;
    form.elements.label.value = form.elements.group.value = "";
    read();
  });
  byId("pilot-reading").addEventListener("change", read);
  form.addEventListener("submit", () => (dataset ? attempt(form, plan) : read()));
}

function buildFields(schemas, readingFields) {
  const fields = new Fields(schemas);
  const [main, metricBox] = [byId("pilot-main"), byId("pilot-metric")];
  fields.add(main, "label", { label: "Label column", hint: "What the classifier is to predict.", options: [] });
  fields.add(main, "group", {
    label: "Group column",
    hint: "Ties together rows from one patient, lot or session, so that they do not predict each other.",
    options: [],
  });
  const error = fields.add(main, "target_error", { hint: PERCENT_HINT });
  const score = fields.add(main, "target_score", { hint: "Such as 95% or 0.95. Optional." });
  const metric = fields.add(metricBox, "metric");
  const classes = ["positive_class", "negative_class"].map((name) => fields.add(metricBox, name));
  for (const input of classes) input.setAttribute("list", "classes");
  fields.add(metricBox, "prevalence", {
    label: "Real class shares",
    hint: "If they differ from the file's, such as: crack=0.02, dent=0.01",
  });
  addCosts(fields, byId("pilot-costs"));
  fields.addTheRest(byId("pilot-rest"), ["no_group", ...readingFields]);

  function followMetric() {
    const name = metric.selectedOptions[0].text;
    const [target, other] = LOWER_IS_BETTER.test(name) ? [error, score] : [score, error];
    target.labels[0].textContent = `Target ${name}`;
    target.parentElement.hidden = false;
    other.parentElement.hidden = true;
    for (const input of classes) input.parentElement.hidden = ABOUT_ALL_CLASSES.test(name);
  }
  metric.addEventListener("change", followMetric);
  followMetric();
  return fields;
}

function offerColumns(form, dataset) {
  const { label, group } = form.elements;
  const names = dataset.columns.map((column) => column.name);
  const likelyFirst = (likely) => [...new Set([...likely, ...names])].map((name) => [name, name]);
  const chosen = (select) => [...names, NO_GROUP].find((name) => name === select.value);
  setOptions(label, [["", "Choose a column…"], ...likelyFirst(dataset.label_candidates)], chosen(label) ?? dataset.label);
  // Left alone, the service still guards against a grouping that would leak. Only the user may rule one out.
  const unnamed = [["", "Only if a column looks like one"], [NO_GROUP, "None: the rows are independent"]];
  setOptions(group, [...unnamed, ...likelyFirst(dataset.group_candidates)], chosen(group) ?? dataset.group);
  label.onchange = () => {
    const classes = dataset.columns.find((column) => column.name === label.value)?.values ?? [];
    setOptions(byId("classes"), classes.map((name) => [name, name]));
  };
  label.onchange();
  const sheet = dataset.sheet ? ` on sheet “${dataset.sheet}”` : "";
  byId("file-facts").textContent = `${dataset.rows.toLocaleString("en")} rows and ${names.length} columns${sheet}.`;
  byId("pilot-steps").hidden = false;
}

/** A file may be dropped anywhere on the page, where the browser would otherwise leave the page to open it. */
function onFile(take) {
  const input = byId("file");
  function takeChosen() {
    if (input.files.length) take(input.files[0]);
    input.value = ""; // So that the same file can be chosen again once it is corrected.
  }
  input.addEventListener("change", takeChosen);
  takeChosen(); // It may have been chosen while the page was loading.
  for (const type of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(type, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      document.body.classList.toggle("dragging", type === "dragover");
      if (type !== "drop") return;
      document.querySelector("[name=mode][value=pilot]").click();
      take(event.dataTransfer.files[0]);
    });
  }
}
