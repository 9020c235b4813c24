// Between what is typed in a field and the value that its schema asks for. A refusal says what to type.

import { grouped } from "../dom.js";
import { Unreadable, readNumber, splitCounts, splitRow } from "./numbers.js";

export const SHARE = { type: "number", exclusiveMinimum: 0, exclusiveMaximum: 1 };
const isNumeric = ({ type }) => type === "integer" || type === "number";

/** 0 for a single value, 1 for a list, 2 for a matrix and 3 for a list of matrices. */
export const depthOf = (schema) => (schema.type === "array" ? 1 + depthOf(schema.items) : 0);

/** `choices` are the schemas that the value may follow. */
export function readValue(text, choices) {
  const words = choices.flatMap((choice) => choice.enum ?? []);
  if (words.includes(text)) return text;
  const schema = choices.find((choice) => !choice.enum) ?? choices[0];
  if (schema.type === "boolean") return text === "true";
  if (schema.type === "object") return readShares(text);
  if (schema.type === "array") return readList(text, schema);
  return isNumeric(schema) ? readBounded(text, schema, words) : text;
}

export function writeValue(value) {
  if (value === undefined || value === null) return "";
  if (typeof value !== "object") return String(value);
  if (!Array.isArray(value))
    return Object.entries(value)
      .map((pair) => pair.join("="))
      .join(", ");
  const separator = Array.isArray(value[0]?.[0]) ? "\n\n" : Array.isArray(value[0]) ? "\n" : ", ";
  return value.map(writeValue).join(separator);
}

const withoutRoundingNoise = (value) => Number(value.toPrecision(12));
export const writePercent = (share) => `${withoutRoundingNoise(100 * share)}%`;
export const complement = (share) => withoutRoundingNoise(1 - share);

function readBounded(text, schema, words = []) {
  const { minimum = -Infinity, maximum = Infinity, exclusiveMinimum = -Infinity, exclusiveMaximum = Infinity } = schema;
  const fits = (value) => value >= minimum && value <= maximum && value > exclusiveMinimum && value < exclusiveMaximum;
  const [value, highest] = [readNumber(text), Math.min(maximum, exclusiveMaximum)];
  // Some write a thousand as 1.000, which must not pass for 1.
  const isWhole = Number.isInteger(value) && !/\.\d{3}$|%$/.test(text);
  if (value !== undefined && fits(value) && (isWhole || schema.type !== "integer")) return value;
  if (highest <= 1 && /\d$/.test(text) && value >= 1 && fits(value / 100)) {
    throw new Unreadable(`For ${value} percent, type ${value}% or ${readNumber(`${value}%`)}.`);
  }
  const others = words.map((word) => `, or ${word}`).join("");
  throw new Unreadable(`Type ${wanted(schema, value > highest)}${others}.`);
}

/** A bound that is only there to stop absurd input is named once it is passed. */
function wanted({ type, minimum, maximum, exclusiveMinimum, exclusiveMaximum }, isTooHigh) {
  const [low, high] = [minimum ?? exclusiveMinimum, maximum ?? exclusiveMaximum];
  const bounds = [
    low > -1e9 && `${minimum === undefined ? "above" : "of at least"} ${grouped(low)}`,
    (high < 1e6 || isTooHigh) && `${maximum === undefined ? "below" : "at most"} ${grouped(high)}`,
  ].filter(Boolean);
  const kind = [type === "integer" ? "a whole number" : "a number", bounds.join(" and ")].join(" ").trim();
  return high <= 1 ? `${kind}, as a fraction or with a % sign` : kind;
}

function readList(text, schema) {
  const { items } = schema;
  const depth = depthOf(schema);
  if (depth === 1 && !isNumeric(items)) return text.split(/\s*,\s*/).filter(Boolean);
  // Brackets, as Python prints them, become the line breaks that part rows and matrices.
  const plain = text
    .replace(/\]\s*\]\s*,?\s*/g, "\n\n")
    .replace(/\]\s*,?\s*/g, "\n")
    .replaceAll("[", "")
    .trim();
  if (depth > 1) return plain.split(depth === 2 ? /\n\s*/ : /\n\s*\n\s*/).map((part) => readList(part, items));
  return (items.type === "integer" ? splitCounts(plain) : splitRow(plain)).map((piece) => {
    try {
      return readBounded(piece, items);
    } catch ({ message }) {
      throw new Unreadable(`“${piece}” does not fit. ${message}`);
    }
  });
}

function readShares(text) {
  const pairs = text.split(/(?<==\s*[\d.,]*\d\s?%?)\s*(?:;|,(?!\d+\s?%?\s*(?:[,;]|$)))\s*/).filter(Boolean);
  return Object.fromEntries(
    pairs.map((pair) => {
      const [, name, share] = pair.match(/^(.+)=(.+)$/) ?? [];
      if (!name) throw new Unreadable("Type each class with its share, such as crack=2%, dent=1%.");
      return [name.trim(), readBounded(share.trim(), SHARE)];
    }),
  );
}
