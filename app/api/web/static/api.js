// The public API. Paths are relative, so that the page also works under a proxy's prefix.
// A request is {path, fields, file}: with a file it goes as a form, and otherwise as JSON.

import { byId } from "./fields.js";

export const apiKey = () => byId("api-key").value.trim();

export class Problem extends Error {
  constructor({ detail, field, status, code }) {
    super(detail);
    Object.assign(this, { field, status, code });
  }
}

export async function call(path, { headers = {}, ...options } = {}) {
  if (apiKey()) headers.Authorization = `Bearer ${apiKey().replace(/[^ -~]/g, "?")}`;
  const reply = await fetch(path, { headers, ...options }).catch((error) => {
    throw error.name === "AbortError" ? error : new Problem({ detail: "The service does not answer. Is it running?" });
  });
  if (reply.ok) return reply;
  throw new Problem(await reply.json().catch(() => ({ detail: `The service answered with status ${reply.status}.` })));
}

export const formPairs = (fields) =>
  Object.entries(fields).flatMap(([name, value]) => [value].flat().map((item) => [name, String(item)]));

export function post({ path, fields, file }, signal) {
  if (!file) {
    const headers = { "Content-Type": "application/json" };
    return call(path, { method: "POST", headers, body: JSON.stringify(fields), signal });
  }
  const body = new FormData();
  for (const [name, value] of formPairs(fields)) body.append(name, value);
  body.append("file", file);
  return call(path, { method: "POST", body, signal });
}

/** The job once it has ended. */
export async function follow(job, onProgress, signal) {
  while (job.status === "queued" || job.status === "running") {
    onProgress(job);
    job = await (await call(`v1/jobs/${job.id}`, { headers: { Prefer: "wait=1" }, signal })).json();
  }
  return job;
}
