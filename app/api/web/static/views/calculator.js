// Every question that needs no file. Its form follows from the API's own description.

import { askedAnswer, jobAnswer } from "../answers/answer.js";
import { byId, setOptions } from "../dom.js";
import { ask, get } from "../service/api.js";
import { View } from "./view.js";

const FIRST = "gaussian-sample-size";
/** It tightens a guarantee, and few users know theirs: no example may slip one in. */
const ONLY_IF_KNOWN = "bayes_error";

export class CalculatorView extends View {
  constructor(spec) {
    super("calculator", spec, { tab: "calculator" });
    const paths = spec.questions.filter((path) => !spec.has(`${path}/upload`));
    this.operations = new Map(paths.map((path) => [path.split("/").pop(), spec.operation(path)]));
    this.question = byId("question");
    const titles = [...this.operations].map(([name, { summary }]) => [name, summary]);
    setOptions(this.question, titles);
    this.question.addEventListener("input", () => {
      this.outcome.clear();
      this.#choose(this.question.value);
      this.moveTo({ ...this.home, question: this.question.value });
    });
    this.#choose(FIRST);
  }

  async submit(signal) {
    const [request, entries] = [{ path: this.operation.path, fields: this.form.values() }, this.entries];
    if (this.#isSimulation) {
      const job = await ask(request);
      signal.throwIfAborted();
      this.moveTo({ ...this.home, job: job.id });
      await this.#showJob(job, signal);
    } else {
      const address = { ...this.home, question: this.question.value, ...this.form.texts };
      await this.outcome.show(askedAnswer(this.spec, request), signal);
      this.moveTo(address, { isSmallStep: "question" in this.address });
    }
    this.answered = entries;
  }

  async update(signal) {
    if (!this.#isSimulation) await this.submit(signal);
  }

  tryExample(signal) {
    const { example, fields } = this.operation;
    this.form.fill(fields[ONLY_IF_KNOWN]?.required ? example : { ...example, [ONLY_IF_KNOWN]: undefined });
    return this.submit(signal);
  }

  async restore({ tab, job: id, question, ...texts }, signal) {
    const job = id && (await get(`v1/jobs/${encodeURIComponent(id)}`, { signal }));
    this.#choose(job ? job.kind : question);
    this.form.fill(job ? job.parameters : texts);
    this.answered = this.entries;
    if (job) await this.#showJob(job, signal);
    else if (Object.keys(texts).length) await this.update(signal);
  }

  get #isSimulation() {
    return this.operation.path.startsWith("v1/jobs/");
  }

  async #showJob(job, signal) {
    await this.outcome.showStored(jobAnswer(this.spec, await this.outcome.follow(job, signal)), signal);
  }

  #choose(name) {
    this.question.value = this.operations.has(name) ? name : FIRST;
    this.operation = this.operations.get(this.question.value);
    const { description, example, fields } = this.operation;
    byId("question-hint").textContent = description;
    this.form.replaceSchemas(fields);
    for (const [name, schema] of Object.entries(fields)) {
      const hasDefault = ![undefined, null].includes(schema.default) && !(name in example);
      // The API's descriptions, since the page's own hints are about pilots.
      this.form.add(hasDefault ? "rest" : "main", name, { hint: undefined, example: example[name] });
    }
    this.form.addTheRest("rest");
    this.form.countSettings();
  }
}
