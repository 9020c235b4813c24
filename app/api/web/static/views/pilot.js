// A pilot file: it is stored as a data set, the user confirms how it was read, and a job measures it.

import { askedAnswer, jobAnswer } from "../answers/answer.js";
import { byId, element, isSame } from "../dom.js";
import { FileZone } from "../forms/file.js";
import { TARGET_FIELDS } from "../forms/target.js";
import { fileFacts } from "../pilot/overview.js";
import { PilotSettings } from "../pilot/settings.js";
import { Source } from "../pilot/source.js";
import { ask, call, get } from "../service/api.js";
import { View, linkTo } from "./view.js";

const KIND = "learning-curve";
const PLAN = "v1/jobs/{job_id}/plan";
const NEEDS_MEASURING = ["needs_new_job", "no_measurement", "job_not_found"];
const EXAMPLE = { name: "Example: weld inspection", metric: "error", target_error: 0.1 };

const differing = (a, b) => Object.keys({ ...a, ...b }).filter((key) => !isSame(a[key], b[key]));

export class PilotView extends View {
  source = new Source();
  /** The job that is shown, and the form's values that it was measured for. */
  measured;

  /** `onStudy` takes a study that was started from the pilot, and its first batch. */
  constructor(spec, onStudy) {
    super("pilot", spec, {}, spec.operation(`v1/jobs/${KIND}`).fields);
    const { form } = this;
    this.zone = new FileZone(form, (file) => this.take(file));
    this.readingFields = form.addEach("reading", spec.operation("v1/datasets").fields);
    this.planningFields = Object.keys(spec.operation(PLAN).fields);
    this.settings = new PilotSettings(form, spec, this.readingFields);
    this.outcome.explain = (problem) => this.settings.target.explain(problem);
    this.runOn(byId("read-again"), "click", (signal) => this.#read(signal));
    const title = "Keep these rows, add batches as you collect them, and see each forecast checked.";
    const startStudy = element("button", { type: "button", className: "quiet", title }, "Start a study");
    this.runOn(startStudy, "click", (signal) => this.#startStudy(onStudy, signal));
    this.outcome.part("actions").append(startStudy);
  }

  get entries() {
    return JSON.stringify([super.entries, this.settings.columns.values, this.source.dataset?.id]);
  }

  take(file) {
    this.#startAfresh(file);
    this.run((signal) => this.#read(signal));
  }

  async tryExample(signal) {
    const content = await (await call("static/example.csv", { signal })).blob();
    this.#startAfresh(new File([content], "welds.csv"));
    await this.#read(signal);
    this.settings.fill(EXAMPLE);
    await this.submit(signal);
  }

  async submit(signal) {
    if (!this.source.isReadAs(this.form.values(this.readingFields))) await this.#read(signal);
    if (await this.update(signal)) return;
    const [values, entries] = [this.settings.values, this.entries];
    const job = await this.source.measure({ name: this.source.dataset.filename?.slice(0, 200), ...values }, signal);
    this.outcome.forget();
    this.measured = undefined;
    this.moveTo({ job: job.id });
    this.measured = { job: await this.outcome.follow(job, signal), values, datasetId: this.source.dataset.id };
    await this.#show({}, signal);
    this.answered = entries;
  }

  /** A new target, budget or cost is answered from the job that is shown. False if the form needs a new job. */
  async update(signal) {
    const [changes, entries] = [this.#changes(), this.entries];
    if (!changes) return false;
    try {
      await this.#show(changes, signal);
    } catch (problem) {
      if (NEEDS_MEASURING.includes(problem.code)) return false;
      throw problem;
    }
    const plan = Object.keys(changes).length ? { plan: JSON.stringify(changes) } : {};
    this.moveTo({ job: this.measured.job.id, ...plan }, { isSmallStep: true });
    this.answered = entries;
    return true;
  }

  async restore({ job: id, plan = "{}" }, signal) {
    this.measured = undefined;
    const job = await get(`v1/jobs/${encodeURIComponent(id)}`, { signal });
    if (job.kind !== KIND) return location.replace(linkTo({ tab: "calculator", job: id }));
    await this.source.recall(job.parameters.dataset_id, signal);
    this.#offer();
    // The jobs of 0.1.0 name no learner, and a request may give its label by position.
    const parameters = { learner: "knn", ...job.parameters, label: job.result?.data.label ?? job.parameters.label };
    this.settings.fill(parameters);
    const [values, changes] = [this.source.dataset && this.settings.values, JSON.parse(plan)];
    this.settings.fill({ ...parameters, ...changes, ...this.source.options });
    this.answered = this.entries;
    this.measured = { job: await this.outcome.follow(job, signal), values, datasetId: job.parameters.dataset_id };
    await this.#show(changes, signal);
  }

  /** How the form differs from the job that is shown, with null for a value removed; or false if it needs a new job. */
  #changes() {
    const { measured, source } = this;
    if (!this.outcome.answer || !measured || measured.datasetId !== source.dataset?.id) return false;
    if (!source.isReadAs(this.form.values(this.readingFields))) return false;
    const { values } = this.settings;
    const names = differing(values, measured.values);
    if (!names.every((name) => this.planningFields.includes(name))) return false;
    // A job that came through the API may hold its target in the other direction.
    if (names.some((name) => TARGET_FIELDS.includes(name))) names.push(...TARGET_FIELDS);
    return Object.fromEntries(names.map((name) => [name, values[name] ?? null]));
  }

  #show(changes, signal) {
    const { job } = this.measured;
    const request = { path: `v1/jobs/${job.id}/plan`, fields: changes };
    const replanned = Object.keys(changes).length ? askedAnswer(this.spec, request, PLAN) : {};
    return this.outcome.showStored({ ...jobAnswer(this.spec, job), ...replanned }, signal);
  }

  async #startStudy(onStudy, signal) {
    const { dataset_id, ...fields } = { ...jobAnswer(this.spec, this.measured.job).request.fields, ...this.#changes() };
    const study = await ask({ path: "v1/studies", fields }, signal);
    const { file, options, dataset } = this.source;
    onStudy(study, { file, options, filename: dataset?.filename });
  }

  #startAfresh(file) {
    this.source.replace(file);
    this.outcome.forget();
    this.#offer();
    this.settings.fill({});
    this.moveTo(this.home);
  }

  async #read(signal) {
    const options = this.form.values(this.readingFields);
    if (this.source.file) this.outcome.showProgress(`Reading ${this.source.file.name}…`);
    await this.source.read(options, signal).catch((problem) => {
      throw this.zone.claim(problem, this.readingFields);
    });
    this.#offer();
  }

  #offer() {
    const { file, dataset } = this.source;
    this.zone.describe(file?.name ?? dataset?.filename, dataset && fileFacts(dataset));
    this.settings.offer(dataset);
    byId("pilot-steps").hidden = !dataset;
    byId("reading").hidden = !file;
    byId("pilot-submit").hidden = !file && !dataset;
    byId("pilot-example").hidden = !byId("pilot-submit").hidden;
  }
}
