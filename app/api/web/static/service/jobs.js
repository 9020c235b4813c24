// Waiting for a job, through restarts of the service and breaks in the network.

import { Problem } from "../problem.js";
import { get } from "./api.js";

const PAUSES_MS = [300, 1000, 2000, 4000];

const isTemporary = ({ code, status }) => code === "no_reply" || [429, 502, 503, 504].includes(status);
export const isUnfinished = ({ status }) => status === "queued" || status === "running";

/** Repeats `read` for as long as it fails for a temporary reason. */
export async function patiently(read, { signal, onRetry }) {
  for (let failures = 0; ; failures++) {
    try {
      return await read();
    } catch (problem) {
      signal.throwIfAborted();
      // A reply that breaks off halfway is a TypeError.
      if (!isTemporary(problem) && !(problem instanceof TypeError)) throw problem;
      onRetry();
      await new Promise((resolve) => setTimeout(resolve, PAUSES_MS[failures] ?? PAUSES_MS.at(-1)));
    }
  }
}

/** The job once it has succeeded. */
export async function follow(job, { signal, onProgress, onRetry }) {
  const poll = () => get(`v1/jobs/${job.id}`, { headers: { Prefer: "wait=1" }, signal });
  while (isUnfinished(job)) {
    onProgress(job);
    job = await patiently(poll, { signal, onRetry });
  }
  if (job.status !== "succeeded") throw new Problem(job.error ?? { detail: "This job was cancelled." });
  return job;
}
