// The public API. Paths are relative, so that the page also works under a proxy's prefix.
// A request is {path, fields, file}: with a file it goes as a form, and otherwise as JSON.

import { Problem } from "../problem.js";
import { apiKey, askForKey } from "./key.js";

/** A call that is refused for its key is made again with the one that the user then types, unless `isOptional`. */
export async function call(path, { headers = {}, isOptional = false, ...options } = {}) {
  for (;;) {
    const key = apiKey();
    if (key) headers.Authorization = `Bearer ${key.replace(/[^ -~]/g, "?")}`;
    const reply = await fetch(path, { headers, ...options }).catch((error) => {
      if (error.name === "AbortError") throw error;
      throw new Problem({ code: "no_reply", detail: "The service does not answer. Is it running?" });
    });
    if (reply.ok) return reply;
    const { status } = reply;
    const problem = await reply.json().catch(() => ({ detail: `The service answered with status ${status}.` }));
    if (status !== 401) throw new Problem({ ...problem, status });
    if (isOptional || (key === apiKey() && !(await askForKey()))) {
      throw new Problem({ status, detail: "This service needs an API key. Enter yours under “API key”." });
    }
  }
}

export const get = async (path, options) => (await call(path, options)).json();
export const remove = (path) => call(path, { method: "DELETE" });

export const formPairs = (fields) =>
  Object.entries(fields).flatMap(([name, value]) => [value].flat().map((item) => [name, String(item)]));

export async function send({ path, fields = {}, file, method = "POST" }, signal) {
  if (!file) {
    const headers = { "Content-Type": "application/json" };
    return call(path, { method, headers, body: JSON.stringify(fields), signal });
  }
  const body = new FormData();
  for (const [name, value] of formPairs(fields)) body.append(name, value);
  body.append("file", file);
  await requireUnchanged(file);
  return call(path, { method, body, signal });
}

export const ask = async (request, signal) => (await send(request, signal)).json();

/** Given such a file, Chromium reports a failure of the network, and Firefox waits for ever or sends it cut short. */
async function requireUnchanged(file) {
  let size = 0;
  const counter = new WritableStream({ write: (chunk) => void (size += chunk.length) });
  const [{ status }] = await Promise.allSettled([file.stream().pipeTo(counter)]);
  if (status === "fulfilled" && size === file.size) return;
  throw new Problem({ field: "file", detail: "The file has changed or moved since you chose it. Choose it again." });
}
