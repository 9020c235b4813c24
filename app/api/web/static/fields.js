// Form controls made from the API's schemas, and their values read back as the API wants them.

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export const byId = (id) => document.getElementById(id);
/** The API's text, with what it puts in backticks as code. */
export const prose = (text = "") => text.split("`").map((part, at) => (at % 2 ? element("code", {}, part) : part));
const spaced = (name) => name.replaceAll("_", " ");
const sentenceCase = (name) => (name.length > 1 ? name[0].toUpperCase() + spaced(name.slice(1)) : name);

// What the API cannot read is sent as typed, so that its own message names the field.
function parseNumber(text, type) {
  // Where fractions are allowed, 1,250 could have a decimal comma; nobody means one in 1,000 or 1,250,000.
  const isGrouped = /^[1-9]\d{0,2}([, ]\d{3})+$/.test(text) && (type === "integer" || !/^\d+,(?!000)\d+$/.test(text));
  if (isGrouped) return Number(text.replace(/\D/g, ""));
  const [, digits, percent] = text.replace(/^(0(?=,)|\d+(?=,\d\d?\b)),/, "$1.").match(/^(.*?) ?(%?)$/s);
  const value = Number(percent ? `${digits}e-2` : digits);
  return digits && Number.isFinite(value) ? value : text;
}

function parseScalar(text, choices) {
  const types = choices.map((choice) => choice.type);
  if (types.includes("boolean") && ["true", "false"].includes(text)) return text === "true";
  const numeric = types.find((type) => type === "integer" || type === "number");
  const isFreeText = choices.some((choice) => choice.type === "string" && !choice.enum && !choice.const);
  return numeric && !isFreeText ? parseNumber(text, numeric) : text;
}

function parse(text, choices) {
  const list = choices.find((choice) => choice.type === "array" || choice.type === "object");
  if (!list) return parseScalar(text, choices);
  try {
    if (/^[[{]/.test(text)) return JSON.parse(text);
  } catch {
    // A column's name may start with a bracket too.
  }
  const items = list.items ?? { type: "string" };
  const isNumeric = items.type === "integer" || items.type === "number";
  const separator = !isNumeric ? /\s*,\s*/ : /\s/.test(text) ? /[,;]?\s+/ : /[,;]/;
  return text.split(separator).filter(Boolean).map((piece) => parseScalar(piece, [items]));
}

function typed(value) {
  if (value === undefined || value === null) return "";
  if (Array.isArray(value) && !value.some(Array.isArray)) return value.join(", ");
  return typeof value === "object" ? JSON.stringify(value) : String(value);
}

export function setOptions(select, options, chosen) {
  select.replaceChildren(...options.map(([value, text]) => new Option(text, value, false, value === chosen)));
}

function control(schema, options) {
  const words = schema.choices.map((choice) => choice.enum ?? (choice.type === "boolean" ? ["true", "false"] : null));
  if (!options && words.includes(null)) {
    return element("input", { placeholder: typed(schema.default), autocomplete: "off", spellcheck: false });
  }
  const select = element("select");
  const unset = schema.default === undefined || schema.default === null ? "Automatic" : typed(schema.default);
  const others = words.flat().map(String).filter((word) => word !== unset);
  setOptions(select, options ?? [["", spaced(unset)], ...others.map((word) => [word, spaced(word)])]);
  return select;
}

/** The controls of one form, by field name. A control that is left empty sends nothing. */
export class Fields {
  #controls = new Map();

  constructor(schemas) {
    this.schemas = schemas;
  }

  /** Shows a field in `box`, unless the API has no such field. With `options`, it is a list to choose from. */
  add(box, name, { label = sentenceCase(name), hint, options, value } = {}) {
    const schema = this.schemas[name];
    if (!schema) return undefined;
    const id = `${box.id}-${name}`;
    const input = Object.assign(control(schema, options), { id, name, required: schema.required });
    if (value !== undefined) input.value = typed(value);
    input.setAttribute("aria-describedby", `${id}-hint`);
    const help = element("small", { id: `${id}-hint` }, ...prose(hint ?? schema.description));
    box.append(element("div", { className: "field" }, element("label", { htmlFor: id }, label), input, help));
    this.#controls.set(name, input);
    return input;
  }

  addTheRest(box, except = []) {
    for (const name of Object.keys(this.schemas)) {
      if (!this.#controls.has(name) && !except.includes(name)) this.add(box, name);
    }
  }

  values() {
    const filled = [...this.#controls].filter(([, input]) => input.value.trim() && !input.parentElement.hidden);
    return Object.fromEntries(
      filled.map(([name, input]) => {
        const text = input.tagName === "SELECT" ? input.value : input.value.trim();
        return [name, parse(text, this.schemas[name].choices)];
      }),
    );
  }
}
