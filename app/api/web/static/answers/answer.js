// An answer as it is shown: {request, files, fetchFile, expiresAt}. `files` are the names that `fetchFile` takes.

import { element, isSame } from "../dom.js";
import { call, send } from "../service/api.js";

const DOWNLOADS = { "report.html": "Report", "chart.png": "PNG", "chart.svg": "SVG", "result.csv": "CSV" };
const offered = (spec, route) => Object.keys(DOWNLOADS).filter((name) => spec.has(`${route}/${name}`));

/** The answer to a request that is worked out each time. `route` is its path as the API's description writes it. */
export function askedAnswer(spec, request, route = request.path) {
  const fetchFile = (name, signal) => send({ ...request, path: `${request.path}/${name}` }, signal);
  return { request, files: offered(spec, route), fetchFile };
}

/** The answer that is kept at `path`, and that `request` gives again. */
export function storedAnswer(spec, path, route, request) {
  return { request, files: offered(spec, route), fetchFile: (name, signal) => call(`${path}/${name}`, { signal }) };
}

export function jobAnswer(spec, { id, kind, parameters, expires_at: expiresAt }) {
  const path = `v1/jobs/${kind}`;
  const { fields: schemas } = spec.operation(path);
  const isSet = ([name, value]) => value !== null && !isSame(value, schemas[name]?.default);
  const fields = Object.fromEntries(Object.entries(parameters).filter(isSet));
  // Left out beside `k`, the learner would be k-NN.
  if (fields.k || fields.distance) fields.learner = parameters.learner;
  return { ...storedAnswer(spec, `v1/jobs/${id}`, "v1/jobs/{job_id}", { path, fields, startsJob: true }), expiresAt };
}

/** The report's article. The service has escaped all that users wrote in it. */
export async function fetchReport({ fetchFile }, signal) {
  const page = element("template", { innerHTML: await (await fetchFile("report.html", signal)).text() });
  const article = page.content.querySelector("article");
  // Following a link within the report would replace the answer's address.
  for (const link of article.querySelectorAll("a[href^='#']")) {
    link.onclick = (event) => {
      event.preventDefault();
      article.querySelector(link.hash).scrollIntoView();
    };
  }
  return article;
}

/** Buttons, since a plain link could not carry the API key. */
export function downloadButtons({ files, fetchFile }, onProblem) {
  async function download(name) {
    const href = URL.createObjectURL(await (await fetchFile(name)).blob());
    element("a", { href, download: `samplewise-${name}` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }
  return files.map((name) => {
    const onclick = () => download(name).catch(onProblem);
    return element("button", { type: "button", className: "quiet", onclick }, DOWNLOADS[name]);
  });
}
