// A learning curve that the user pastes. It is sent as a file, so that the service reads it as it would any other.

import { askedAnswer } from "../answers/answer.js";
import { Target } from "../forms/target.js";
import { COST_FIELDS, metricOptions } from "../forms/wording.js";
import { ask } from "../service/api.js";
import { TYPING_PAUSE_MS, View } from "./view.js";

const PATH = "v1/estimates/curve-forecast/upload";
const LARGEST_FILE_BYTES = 500_000;
const POINTS = { choices: [{ type: "string" }], required: true };
const COLUMN_FIELDS = ["size_column", "value_column", "series_column"];
const EXAMPLE = { points: "size,accuracy\n100,73.8%\n200,79.6%\n400,83.7%\n800,87.3%\n1600,89.6%", target: "92%" };

export class CurveView extends View {
  #timer;
  /** The entries that the target box was last named for. */
  #namedFor;
  /** The target as it stood when the curve was last changed, which was meant for the curve before. */
  #earlierTarget;

  constructor(spec) {
    super("curve", spec, { tab: "curve" }, spec.operation(PATH).fields);
    const { form } = this;
    const metrics = metricOptions(spec.metricsOf(form.schemas.metric));
    const reading = [...COLUMN_FIELDS, ...Object.keys(spec.operation("v1/datasets").fields)];
    form.add("points", "points", { schema: POINTS, example: EXAMPLE.points, lines: 7 });
    form.add("goal", "metric", { options: [["", "From the heading"], ...metrics] });
    this.target = new Target(form, "goal");
    form.addAll("test", ["test_size"]);
    form.addAll("costs", COST_FIELDS);
    form.addAll("reading", reading);
    form.addTheRest("rest");
    this.curveFields = ["points", "metric", ...reading];
    this.outcome.explain = (problem) => this.#explain(problem);
    for (const name of this.curveFields)
      form.fields.get(name).input.addEventListener("input", () => this.#onNewCurve());
  }

  async submit(signal) {
    await this.#nameTarget(signal);
    const request = this.#request(this.target.translate(this.form.values()));
    const [entries, texts] = [this.entries, this.form.texts];
    await this.outcome.show(askedAnswer(this.spec, request), signal);
    this.moveTo({ ...this.home, ...texts }, { isSmallStep: this.address.points === texts.points });
    this.answered = entries;
  }

  update(signal) {
    return this.submit(signal);
  }

  /** A dropped file of text is taken as if it had been pasted. */
  async take(file) {
    const points = this.form.fields.get("points");
    const text = file.size <= LARGEST_FILE_BYTES ? await file.text() : undefined;
    if (text === undefined || /[\0\uFFFD]/.test(text)) {
      const detail = `${file.name} is no short table of plain text. Paste its cells here, or drop it under “Labelled data”.`;
      return this.form.showProblem(points.problem(detail), { takeFocus: true });
    }
    points.text = text;
    points.input.dispatchEvent(new Event("input", { bubbles: true }));
  }

  tryExample(signal) {
    return this.restore(EXAMPLE, signal);
  }

  restore(texts, signal) {
    this.form.fill(texts);
    this.#earlierTarget = undefined;
    return this.submit(signal);
  }

  #request({ points, ...fields }) {
    return { path: PATH, fields, file: new File([points], "curve.csv"), pasted: points };
  }

  #onNewCurve() {
    this.#earlierTarget = this.target.field.text;
    clearTimeout(this.#timer);
    // A curve that is half typed is no fault yet.
    this.#timer = setTimeout(() => this.#nameTarget().catch(() => {}), TYPING_PAUSE_MS);
  }

  /** Which way the target goes depends on the curve, so the service first reads that alone. */
  async #nameTarget(signal) {
    const entries = () => JSON.stringify(this.form.values(this.curveFields));
    const [values, asked] = [this.form.values(this.curveFields), entries()];
    if (asked === this.#namedFor) return;
    const { metric, curve } = values.metric ? values : await ask(this.#request(values), signal);
    if (asked !== entries()) return this.#nameTarget(signal);
    const { metrics } = this.spec;
    const known = metrics[metric] ?? (curve[0].score ? { ...metrics.accuracy, name: "score" } : metrics.error);
    this.target.follow(known, { keep: this.target.field.text !== this.#earlierTarget });
    this.#namedFor = asked;
  }

  #explain(problem) {
    const isAboutPoints = problem.status === 422 && !this.form.fieldAtFault(problem);
    return isAboutPoints ? Object.assign(problem, { field: "points" }) : this.target.explain(problem);
  }
}
