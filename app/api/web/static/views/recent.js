// The latest studies and jobs, each a link to its address.

import { byId, counted, dated, element, isSame } from "../dom.js";
import { get } from "../service/api.js";
import { isUnfinished } from "../service/jobs.js";
import { linkTo } from "./view.js";

const MOST = 8;
const REFRESH_MS = 3000;
const STATES = { queued: "Waiting for a worker", running: "Measuring", failed: "Failed", canceled: "Cancelled" };

export class Recent {
  #timer;
  #shown;

  constructor(spec) {
    this.spec = spec;
  }

  /** A list that cannot be had stays as it was, and asks for no key. */
  async refresh() {
    const list = async (name) => (await get(`v1/${name}?limit=${MOST}`, { isOptional: true }))[name];
    const [studies, jobs] = await Promise.all([list("studies"), list("jobs")]).catch(() => []);
    clearTimeout(this.#timer);
    if (!jobs) return;
    if (jobs.some(isUnfinished)) this.#timer = setTimeout(() => this.refresh(), REFRESH_MS);
    const ofRounds = new Set(studies.flatMap(({ rounds }) => rounds.map((round) => round.job_id)));
    const own = jobs.filter(({ id }) => !ofRounds.has(id));
    const entries = [...studies.map(studyEntry), ...own.map((job) => this.#jobEntry(job))];
    // Drawing the same list again would only take the focus from it.
    if (isSame(entries, this.#shown)) return;
    this.#shown = entries;
    byId("recent-list").replaceChildren(...entries.map(item));
    byId("recent").hidden = byId("to-recent").hidden = !entries.length;
  }

  #jobEntry({ id, kind, name, status, summary, created_at }) {
    const isPilot = kind === "learning-curve";
    return {
      address: isPilot ? { job: id } : { tab: "calculator", job: id },
      title: name ?? (isPilot ? "A pilot" : this.spec.operation(`v1/jobs/${kind}`).summary),
      facts: dated(created_at),
      summary: summary ?? STATES[status],
    };
  }
}

function studyEntry({ id, name, rounds, created_at }) {
  const last = rounds.at(-1);
  const summary = last ? `${counted(last.rows, "row")} in ${counted(rounds.length, "round")}.` : "No rows yet.";
  return { address: { study: id }, title: name, facts: `Study, since ${dated(created_at)}`, summary };
}

function item({ address, title, facts, summary }) {
  const link = element("a", { href: linkTo(address) }, title);
  return element("li", {}, link, element("small", {}, facts), element("p", {}, summary ?? ""));
}
