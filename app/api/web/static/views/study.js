// A study: its goal, its rounds, and the next batch.

import { storedAnswer } from "../answers/answer.js";
import { byId } from "../dom.js";
import { FileZone } from "../forms/file.js";
import { Target } from "../forms/target.js";
import { CLASS_COST_FIELDS, COST_FIELDS } from "../forms/wording.js";
import { Problem } from "../problem.js";
import { ask, get, remove } from "../service/api.js";
import { isUnfinished } from "../service/jobs.js";
import { roundsTable } from "../study/rounds.js";
import { View } from "./view.js";

const ROUTE = "v1/studies/{study_id}";

export class StudyView extends View {
  constructor(spec) {
    super("study", spec, { study: "" }, spec.operation("v1/jobs/learning-curve").fields);
    const { form } = this;
    this.zone = new FileZone(form, (file) => this.take(file));
    this.readingFields = form.addEach("reading", spec.operation(`${ROUTE}/batches`).fields);
    this.target = new Target(form, "goal");
    form.addAll("goal", ["name"]);
    form.addAll("costs", COST_FIELDS);
    // What a new plan may change is what a study may still change once it has rows.
    this.goalFields = ["name", ...Object.keys(spec.operation("v1/jobs/{job_id}/plan").fields)];
    const fixedFields = Object.keys(form.schemas).filter((name) => !this.goalFields.includes(name));
    form.addTheRest("rest", fixedFields);
    this.outcome.explain = (problem) => this.target.explain(problem);
    this.runOn(byId("add-batch"), "click", (signal) => this.#addBatch(signal));
    byId("delete-study").addEventListener("click", () => {
      if (confirm(`Delete “${this.study.name}” with all its rows and rounds, for good?`))
        this.run(() => this.#delete());
    });
  }

  get entries() {
    return JSON.stringify(["target", ...this.goalFields].map((name) => this.form.texts[name]));
  }

  get #path() {
    return `v1/studies/${encodeURIComponent(this.address.study)}`;
  }

  /** Shows a new study. `batch` has the pilot's `filename`, and its `file` and reading `options` unless reloaded. */
  begin(study, batch) {
    this.moveTo({ study: study.id });
    return this.run(async (signal) => {
      this.#enter(study);
      if (batch.file) return this.#send(batch, signal);
      byId("study-summary").textContent = `Choose ${batch.filename ?? "the pilot's file"} again, as the first batch.`;
    });
  }

  /** A batch cannot be taken back, so it is only sent once the user confirms. */
  take(file) {
    this.file = file;
    this.form.clearProblems();
    this.zone.describe(file?.name);
    byId("add-batch").hidden = byId("study-reading").hidden = !file;
  }

  /** Others may have added rows since, so a study is fetched whenever it is opened. */
  open(address) {
    this.reopen(address);
  }

  async restore(_, signal) {
    byId("study-steps").hidden = true;
    const study = await get(this.#path, { signal });
    this.#enter(study);
    await this.#show(study, signal);
  }

  submit(signal) {
    return this.update(signal);
  }

  async update(signal) {
    const [values, entries] = [this.target.translate(this.form.values(["target", ...this.goalFields])), this.entries];
    const fields = Object.fromEntries(this.goalFields.map((name) => [name, values[name] ?? null]));
    await this.#show(await ask({ path: this.#path, method: "PATCH", fields }, signal), signal);
    this.answered = entries;
  }

  #enter(study) {
    this.outcome.forget();
    this.take(undefined);
    this.#describe(study);
    this.form.fill(study.parameters);
    this.target.restore(study.parameters);
    // Their ratio is part of what was measured, so they cannot be added later.
    this.form.setShown(CLASS_COST_FIELDS, Boolean(study.parameters.miss_cost));
    this.answered = this.entries;
    byId("study-steps").hidden = false;
  }

  #addBatch(signal) {
    return this.#send({ file: this.file, options: this.form.values(this.readingFields) }, signal);
  }

  async #send({ file, options }, signal) {
    const roundsBefore = this.study.rounds.length;
    this.outcome.showProgress(`Reading ${file.name}…`);
    await ask({ path: `${this.#path}/batches`, fields: options, file }, signal).catch((problem) => {
      throw this.zone.claim(problem, this.readingFields);
    });
    this.take(undefined);
    const study = await get(this.#path, { signal });
    await this.#show(study, signal);
    if (study.rounds.length === roundsBefore && !isUnfinished(study.rounds.at(-1))) {
      throw new Problem({ field: "file", detail: `The study has all the rows of ${file.name} already.` });
    }
  }

  async #show(study, signal) {
    this.#describe(study);
    const last = study.rounds.at(-1);
    if (last && isUnfinished(last)) {
      // However the job ends, the study then says so.
      await this.outcome.follow({ id: last.job_id, status: last.status }, signal).catch(() => signal.throwIfAborted());
      return this.#show(await this.outcome.patiently(() => get(this.#path, { signal }), signal), signal);
    }
    if (study.result)
      await this.outcome.showStored(storedAnswer(this.spec, this.#path, ROUTE, { path: this.#path }), signal);
  }

  #describe(study) {
    this.study = study;
    const metric = this.spec.metrics[study.parameters.metric ?? "error"];
    const notes = (study.rounds.at(-1)?.findings ?? []).filter(({ message }) => !study.summary.includes(message));
    this.target.follow(metric);
    byId("study-title").textContent = study.name;
    byId("study-summary").replaceChildren(...this.form.reworded(study.summary));
    byId("study-rounds").replaceChildren(...(study.rounds.length ? [roundsTable(study.rounds, metric)] : []));
    byId("study-notes").replaceChildren(...this.form.findingItems(notes));
  }

  async #delete() {
    await remove(this.#path);
    this.outcome.forget();
    location.replace("#");
  }
}
