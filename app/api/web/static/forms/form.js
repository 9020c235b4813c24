// The fields of one form. Its markup marks the places for them with data-slot.

import { element } from "../dom.js";
import { Field } from "./field.js";

export class Form {
  fields = new Map();
  /** The control that stands for each of the API's fields that has none of its own. */
  aliases = new Map();
  /** How a message names each of the API's fields whose control has no label that would do. */
  phrases = {};

  constructor(root, schemas = {}) {
    Object.assign(this, { root, schemas });
    root.addEventListener("input", () => {
      this.clearProblems();
      this.countSettings();
    });
  }

  slot(name) {
    return this.root.querySelector(`[data-slot=${name}]`);
  }

  add(slot, name, { schema = this.schemas[name], ...settings } = {}) {
    const field = new Field(`${this.root.id}-${name}`, name, schema, settings);
    this.slot(slot).append(field.box);
    this.fields.set(name, field);
    return field;
  }

  /** Adds those of `names` that the API has. */
  addAll(slot, names) {
    for (const name of names.filter((name) => name in this.schemas)) this.add(slot, name);
  }

  /** Adds the fields of another request, and returns their names. */
  addEach(slot, schemas) {
    return Object.entries(schemas).map(([name, schema]) => this.add(slot, name, { schema }).name);
  }

  /** Adds every field that has no place yet, so that one which the API gains is on the page at once. */
  addTheRest(slot, except = []) {
    const isLeft = (name) => !this.fields.has(name) && !this.aliases.has(name) && !except.includes(name);
    this.addAll(slot, Object.keys(this.schemas).filter(isLeft));
    for (const { hint, hintText } of this.fields.values()) {
      if (hintText.includes("`")) hint.replaceChildren(...this.reworded(hintText));
    }
  }

  /** Removes every field, to take those of other `schemas`. */
  replaceSchemas(schemas) {
    for (const { box } of this.fields.values()) box.remove();
    this.fields.clear();
    this.schemas = schemas;
  }

  /** The value of each filled field, or of those among `names`. */
  values(names = [...this.fields.keys()]) {
    const pairs = names.map((name) => [name, this.fields.get(name)?.value]);
    return Object.fromEntries(pairs.filter(([, value]) => value !== undefined));
  }

  /** Empties every field that `values` does not name. */
  fill(values) {
    for (const [name, field] of this.fields) field.value = values[name];
    this.clearProblems();
    this.countSettings();
  }

  /** What is typed in each filled field. */
  get texts() {
    return Object.fromEntries([...this.fields].filter(([, { text }]) => text).map(([name, { text }]) => [name, text]));
  }

  /** A closed section says how many of its fields are set, so that none applies unseen. */
  countSettings() {
    for (const section of this.root.querySelectorAll("details:has(.fields)")) {
      const count = [...this.fields.values()].filter(({ box, text }) => text && section.contains(box)).length;
      section.querySelector("summary").dataset.badge = count ? `${count} set` : "";
    }
  }

  #named(name) {
    return this.fields.get(this.aliases.get(name) ?? name);
  }

  /** The service's text as nodes, with its names for fields and choices replaced by the form's own. */
  reworded(text) {
    return text.split("`").map((part, at) => {
      if (at % 2 === 0) return part;
      const [, name, value] = part.match(/^(\w*)(?:\[\d+\])*(?:=(.*))?$/s) ?? [];
      if (Object.hasOwn(this.phrases, name)) return this.phrases[name];
      const field = this.#named(name);
      if (!field) return element("code", {}, part);
      const choice = [...(field.input.options ?? [])].find((option) => option.value === value)?.text ?? value;
      return `“${field.label.textContent}${choice ? `: ${choice}` : ""}”`;
    });
  }

  /** A list item for each of the service's findings. */
  findingItems(findings) {
    return findings.map(({ message }) => element("li", {}, ...this.reworded(message)));
  }

  /** Shows or hides the fields with these `names`. */
  setShown(names, isShown) {
    for (const name of names) this.fields.get(name).isShown = isShown;
  }

  /** The field that a problem is about, or else the first that it mentions. */
  fieldAtFault({ field, message }) {
    const mentioned = [...message.matchAll(/`(\w+)/g)].map(([, name]) => name);
    return [field, ...mentioned]
      .map((name) => this.#named(name))
      .find((one) => one && !one.box.closest("form [hidden]"));
  }

  /** Shows a problem beside the field that it is about. False if there is no such field. */
  showProblem(problem, { takeFocus }) {
    const field = this.fieldAtFault(problem);
    if (!field) return false;
    field.error.replaceChildren(...this.reworded(problem.message.replace(/^`\w+`: /, "")));
    field.error.hidden = false;
    field.input.ariaInvalid = true;
    field.box.closest("details")?.setAttribute("open", "");
    if (takeFocus) {
      field.input.focus({ preventScroll: true });
      field.box.scrollIntoView({ block: "center" });
    }
    return true;
  }

  clearProblems() {
    for (const error of this.root.querySelectorAll(".error")) error.hidden = true;
    for (const input of this.root.querySelectorAll("[aria-invalid]")) input.ariaInvalid = null;
  }
}
