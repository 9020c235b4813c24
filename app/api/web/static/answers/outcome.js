// The side of the page that answers one form: its progress, its problem, and its report.

import { byId, dated } from "../dom.js";
import { call } from "../service/api.js";
import { follow, patiently } from "../service/jobs.js";
import { apiKey } from "../service/key.js";
import { downloadButtons, fetchReport } from "./answer.js";
import { curlCommand } from "./curl.js";
import { progressText } from "./progress.js";

export class Outcome {
  root = byId("outcome-template").content.firstElementChild.cloneNode(true);
  /** Turns a problem into the one to show. */
  explain = (problem) => problem;
  #current = new AbortController();

  /** Problems are shown in `form` where they can be. */
  constructor(form) {
    this.form = form;
    this.part("welcome").append(byId(`${form.root.id}-welcome`).content.cloneNode(true));
    this.part("update").addEventListener("click", () => form.root.requestSubmit());
    this.part("with-key").addEventListener("change", () => this.#writeCommand());
    this.#copies(this.part("copy-command"), () => this.part("curl").textContent);
    this.#copies(this.part("copy-link"), () => location.href);
  }

  part(name) {
    return this.root.querySelector(`[data-part=${name}]`);
  }

  /** Stops waiting for whatever is going on, and clears the answer. No job is cancelled. */
  clear() {
    this.#restart();
    this.forget();
    this.#settle();
  }

  /** For work that makes the last answer beside the point, even if it then fails. */
  forget() {
    this.answer = undefined;
  }

  /**
   * Runs one piece of work at a time: starting another aborts the signal that `work` was given.
   * Work that `isLive` follows the user's typing, and so moves neither the focus nor the page.
   */
  async attempt(work, { isLive = false } = {}) {
    const signal = this.#restart();
    const [answer, focused] = [this.answer, document.activeElement];
    this.isBusy = true;
    this.root.ariaBusy = isLive;
    try {
      await work(signal);
      if (signal.aborted) return;
      this.#settle();
      const hasMovedOn = ![focused, document.body].includes(document.activeElement);
      if (!isLive && !hasMovedOn && this.answer !== answer) this.#bringIntoView("answer");
    } catch (problem) {
      if (signal.aborted) return;
      this.#settle();
      this.#showProblem(this.explain(problem), !isLive);
    }
  }

  /** A `job` adds its share done and its time left. */
  showProgress(text, { job = {}, cancel } = {}) {
    const wasHidden = this.part("working").hidden;
    this.part("welcome").hidden = this.part("answer").hidden = true;
    this.part("working").hidden = false;
    this.part("status").textContent = text;
    this.part("progress-text").textContent = progressText(job);
    if (job.progress) this.part("progress").value = job.progress;
    else this.part("progress").removeAttribute("value");
    Object.assign(this.part("cancel"), { hidden: !cancel, onclick: cancel });
    if (wasHidden) this.part("working").scrollIntoView({ block: "nearest" });
  }

  /** Shows a job's progress until it has succeeded, and returns it. */
  follow(job, signal) {
    const cancel = () => call(`v1/jobs/${job.id}/cancel`, { method: "POST" }).catch(this.#showSideProblem);
    const onProgress = (job) =>
      this.showProgress(job.status === "queued" ? "Waiting for a worker…" : "Measuring…", { job, cancel });
    return follow(job, { signal, onProgress, onRetry: this.#showRetry });
  }

  /** Shows an answer that is stored, for which the page can wait out a break. */
  showStored(answer, signal) {
    return this.patiently(() => this.show(answer, signal), signal);
  }

  patiently(read, signal) {
    return patiently(read, { signal, onRetry: this.#showRetry });
  }

  async show(answer, signal) {
    const report = await fetchReport(answer, signal);
    signal.throwIfAborted();
    this.answer = answer;
    this.part("report").replaceChildren(report);
    this.part("downloads").replaceChildren(...downloadButtons(answer, this.#showSideProblem));
    this.part("expiry").textContent = answer.expiresAt ? `This address works until ${dated(answer.expiresAt)}.` : "";
    this.#writeCommand();
    this.isStale = false;
  }

  /** Whether the form now asks something else than the answer answers. */
  set isStale(isStale) {
    this.part("stale").hidden = !isStale;
    this.part("answer").classList.toggle("stale", isStale);
  }

  #restart() {
    this.#current.abort();
    this.#current = new AbortController();
    this.form.clearProblems();
    this.part("problem").hidden = true;
    return this.#current.signal;
  }

  #settle() {
    this.isBusy = this.root.ariaBusy = false;
    this.part("working").hidden = true;
    this.part("welcome").hidden = Boolean(this.answer);
    this.part("answer").hidden = !this.answer;
  }

  #showRetry = () => this.showProgress("The service does not answer. Trying again…");
  #showSideProblem = (problem) => this.#showProblem(problem, true);

  #showProblem(problem, takeFocus) {
    if (this.form.showProblem(problem, { takeFocus })) return;
    this.part("problem").replaceChildren(...this.form.reworded(problem.message));
    this.part("problem").hidden = false;
    if (takeFocus) this.#bringIntoView("problem");
  }

  #bringIntoView(name) {
    this.part(name).focus({ preventScroll: true });
    this.root.scrollIntoView();
  }

  #writeCommand() {
    const needsKey = Boolean(apiKey());
    this.part("with-key").parentElement.hidden = !needsKey;
    const key = this.part("with-key").checked ? apiKey() : "";
    this.part("curl").textContent = curlCommand(this.answer.request, { needsKey, key });
  }

  /** Browsers offer the clipboard only over HTTPS and on localhost. */
  #copies(button, text) {
    const title = button.textContent;
    button.hidden = !navigator.clipboard;
    button.addEventListener("click", async () => {
      await navigator.clipboard.writeText(text());
      button.textContent = "Copied";
      setTimeout(() => (button.textContent = title), 1500);
    });
  }
}
