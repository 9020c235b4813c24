// A request as a curl command for a POSIX shell.

import { apiKey, formPairs } from "./api.js";

const quote = (text) => (/^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`);

// curl gives `;`, `,` and `"` a meaning in the name of a file, unless that has double quotes of its own.
const fileName = (name) => (/[;,"]|^[\s-]|\s$/.test(name) ? `"./${name.replace(/["\\]/g, "\\$&")}"` : name);

// -F would take a value that starts with @ or < for a file to send, and cut one at a semicolon.
const formField = ([name, value]) => `${/^[\w.=-]*$/.test(value) ? "-F" : "--form-string"} ${quote(`${name}=${value}`)}`;

/** `pasted` is the text of a file that exists only in the page. */
export function curlCommand({ path, fields, file, pasted }) {
  const lines = [`curl ${quote(new URL(path, document.baseURI).href)}`];
  if (apiKey()) lines.push('-H "Authorization: Bearer $SAMPLEWISE_API_KEY"');
  if (path.startsWith("v1/jobs/")) lines.push("-H 'Prefer: wait=60'");
  if (!file) lines.push("-H 'Content-Type: application/json'", `-d ${quote(JSON.stringify(fields))}`);
  else {
    const source = pasted ? `-;filename=${file.name}` : fileName(file.name);
    lines.push(`-F ${quote(`file=@${source}`)}`, ...formPairs(fields).map(formField));
  }
  return (pasted ? `printf %s ${quote(pasted)} | ` : "") + lines.join(" \\\n  ");
}
