// Small helpers for elements and wording. Users' text only ever enters the page as text nodes.

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export const byId = (id) => document.getElementById(id);

export const isSame = (a, b) => JSON.stringify(a) === JSON.stringify(b);

/** `options` are pairs of value and text. */
export function setOptions(select, options) {
  const present = [...select.options].map(({ value, textContent }) => [value, textContent]);
  // Replacing the options of a list that is in use would close it.
  if (isSame(present, options)) return;
  const chosen = select.value;
  select.replaceChildren(...options.map(([value, text]) => new Option(text, value, false, value === chosen)));
}

export function table(headings, rows) {
  const row = (cells) => element("tr", {}, ...cells);
  const head = row(headings.map((heading) => element("th", { scope: "col" }, heading)));
  const body = rows.map((cells) => row(cells.map((cell) => element("td", {}, cell))));
  return element("table", {}, element("thead", {}, head), element("tbody", {}, ...body));
}

export const capitalised = (text) => text[0].toUpperCase() + text.slice(1);
export const grouped = (number) => number.toLocaleString("en", { maximumFractionDigits: 10 });
export const counted = (count, noun) => `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;
export const dated = (time) => new Date(time).toLocaleString("en", { dateStyle: "medium", timeStyle: "short" });

export function listed(names, most = 6) {
  const shown = names.length > most + 1 ? [...names.slice(0, most), `${grouped(names.length - most)} more`] : names;
  return new Intl.ListFormat("en-GB").format(shown);
}
