// The side of the page that answers: progress, a problem, or the report with its downloads.

import { Problem, call, follow, post } from "./api.js";
import { curlCommand } from "./curl.js";
import { byId, element, prose } from "./fields.js";

const DOWNLOADS = { "report.html": "Report", "chart.png": "PNG", "chart.svg": "SVG", "result.csv": "CSV" };

let current = new AbortController();

function show(part) {
  for (const id of ["waiting", "working", "problem", "answer"]) byId(id).hidden = id !== part;
}

export function showProgress(text, share) {
  show("working");
  byId("status").textContent = text;
  if (share === undefined) byId("progress").removeAttribute("value");
  else byId("progress").value = share;
}

export function showProblem(problem, form) {
  const isLocked = problem.status === 401;
  const input = isLocked ? byId("api-key") : form?.elements[problem.field];
  const labelOf = (name) => form?.elements[name]?.labels[0].textContent;
  const text = problem.message.replace(/`(\w+)`/g, (match, name) => (labelOf(name) ? `“${labelOf(name)}”` : match));
  const unlock = "This service needs a valid API key. Type it and press Enter.";
  byId("problem").replaceChildren(...prose(isLocked ? unlock : text));
  show("problem");
  if (input) {
    input.closest("details")?.setAttribute("open", "");
    input.setAttribute("aria-invalid", "true");
    input.focus();
  }
  byId("problem").scrollIntoView({ block: "nearest" });
}

/** Stops whatever is going on, and clears an answer that no longer belongs to the question. */
export function reset() {
  current.abort();
  current = new AbortController();
  for (const input of document.querySelectorAll("[aria-invalid]")) input.removeAttribute("aria-invalid");
  show("waiting");
}

/** Runs one piece of work at a time: starting another, or Cancel, aborts the signal that `work` was given. */
export async function attempt(form, work) {
  reset();
  const { signal } = current;
  try {
    await work(signal);
  } catch (error) {
    if (!signal.aborted) showProblem(error, form);
  }
}

/** Asks the question and shows its report. `shown` is the request that the curl command makes. */
export async function answer(spec, request, signal, shown = request) {
  showProgress("Working…");
  byId("outcome").scrollIntoView({ block: "nearest" });
  let names = Object.keys(DOWNLOADS);
  let fetchFile = (name) => post({ ...request, path: `${request.path}/${name}` });
  if (request.path.startsWith("v1/jobs/")) {
    const job = await runJob(request, signal);
    fetchFile = (name) => call(`v1/jobs/${job.id}/${name}`);
  } else {
    names = names.filter((name) => spec.has(`${request.path}/${name}`));
  }
  const page = element("template", { innerHTML: await (await fetchFile("report.html")).text() });
  signal.throwIfAborted();
  byId("report").replaceChildren(page.content.querySelector("article"));
  byId("downloads").replaceChildren(...names.map((name) => downloadButton(name, fetchFile)));
  byId("curl").textContent = curlCommand(shown);
  show("answer");
  byId("answer").focus({ preventScroll: true });
  byId("outcome").scrollIntoView();
}

async function runJob(request, signal) {
  // The submission itself is never aborted: without its reply, the job could not be cancelled.
  const submitted = await (await post(request)).json();
  const onProgress = ({ status, progress }) =>
    status === "queued" ? showProgress("Waiting for a worker…") : showProgress("Working…", progress);
  try {
    signal.throwIfAborted();
    const job = await follow(submitted, onProgress, signal);
    if (job.status !== "succeeded") throw new Problem(job.error ?? { detail: "The job was cancelled elsewhere." });
    showProgress("Writing the report…", 1);
    return job;
  } finally {
    if (signal.aborted) await call(`v1/jobs/${submitted.id}/cancel`, { method: "POST" });
  }
}

// A plain link could not carry the API key.
function downloadButton(name, fetchFile) {
  async function download() {
    const href = URL.createObjectURL(await (await fetchFile(name)).blob());
    element("a", { href, download: `samplewise-${name}` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }
  const onclick = () =>
    download().catch((problem) => {
      showProblem(problem);
      byId("answer").hidden = false;
    });
  return element("button", { type: "button", className: "quiet", onclick }, DOWNLOADS[name]);
}
