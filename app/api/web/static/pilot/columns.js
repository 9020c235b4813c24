// The table in which a user overrules the role of a column.

import { element, grouped, isSame, setOptions, table } from "../dom.js";

const MOST_ROWS = 60;
/** Each choice is one of the request's lists of columns. */
const CHOICES = { keep: "Feature", categories: "Categories", text: "Free text", leave_out: "Left out" };
const ROLE_OF_CHOICE = { keep: "feature", categories: "categories", text: "text", leave_out: "left_out" };

export class ColumnChoices {
  static FIELDS = Object.keys(CHOICES);
  static PHRASES = Object.fromEntries(this.FIELDS.map((field) => [field, `the role “${CHOICES[field]}”`]));
  #chosen = new Map();
  #columns = [];

  constructor(section) {
    this.section = section;
    this.search = section.querySelector("input");
    this.search.addEventListener("input", () => this.#draw());
  }

  /** Takes the choices that a request's `parameters` make. */
  fill(parameters) {
    const pairs = ColumnChoices.FIELDS.flatMap((field) => (parameters[field] ?? []).map((name) => [name, field]));
    this.#chosen = new Map(pairs);
    this.search.value = "";
    this.#draw();
  }

  /** `columns` are all but the label and the group, with the roles that the service gives them. */
  offer(columns) {
    const roles = (list) => list.map(({ name, role }) => [name, role]);
    const hasChanged = !isSame(roles(columns), roles(this.#columns));
    this.#columns = columns;
    if (hasChanged) this.#draw(); // Drawing again would take the focus from the list that was just used.
    const count = columns.filter(({ name }) => this.#chosen.has(name)).length;
    this.section.querySelector("summary").dataset.badge = count ? `${count} set` : "";
  }

  /** The columns, with the roles that they have after the user's choices. */
  get columns() {
    return this.#columns.map((column) => {
      const choice = this.#chosen.get(column.name);
      return choice ? { name: column.name, role: ROLE_OF_CHOICE[choice] } : column;
    });
  }

  get values() {
    const named = (field) => this.#columns.filter(({ name }) => this.#chosen.get(name) === field);
    const lists = Object.fromEntries(ColumnChoices.FIELDS.map((field) => [field, named(field)]));
    // A list of text columns replaces those that the service would find.
    if (lists.text.length) lists.text = this.columns.filter(({ role }) => role === "text");
    const filled = Object.entries(lists).filter(([, columns]) => columns.length);
    return Object.fromEntries(filled.map(([field, columns]) => [field, columns.map(({ name }) => name)]));
  }

  #draw() {
    const sought = this.search.value.trim().toLowerCase();
    const found = this.#columns.filter(({ name }) => name.toLowerCase().includes(sought));
    const rows = found.slice(0, MOST_ROWS).map((column) => [column.name, this.#select(column)]);
    const more = found.length > MOST_ROWS ? `${grouped(found.length - MOST_ROWS)} more: find them by name.` : "";
    this.search.parentElement.hidden = this.#columns.length <= MOST_ROWS;
    this.section.querySelector(".columns").replaceChildren(table(["Column", "Role"], rows), element("small", {}, more));
  }

  #select({ name, role }) {
    const select = element("select", { ariaLabel: `Role of ${name}` });
    const usual = CHOICES[ColumnChoices.FIELDS.find((field) => ROLE_OF_CHOICE[field] === role)];
    setOptions(select, [["", usual ? `Automatic: ${usual.toLowerCase()}` : "Automatic"], ...Object.entries(CHOICES)]);
    select.value = this.#chosen.get(name) ?? "";
    select.oninput = () => (select.value ? this.#chosen.set(name, select.value) : this.#chosen.delete(name));
    return select;
  }
}
