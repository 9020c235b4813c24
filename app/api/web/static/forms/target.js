// The one target box. It is read in the direction and the unit of the metric that it follows.

import { SHARE, complement, writePercent } from "./values.js";

const POSITIVE = { type: "number", exclusiveMinimum: 0 };
export const TARGET_FIELDS = ["target_error", "target_score"];

export class Target {
  constructor(form, slot) {
    this.field = form.add(slot, "target", { schema: { choices: [POSITIVE] }, hint: "In the same metric." });
    for (const name of TARGET_FIELDS) form.aliases.set(name, "target");
  }

  /** Names the box after `metric`. With `keep` unset, a target that would change its meaning is emptied. */
  follow(metric, { keep = false } = {}) {
    const { name, task, isScore, isPercent, isBounded } = metric;
    const changesMeaning = ["isScore", "isBounded"].some((trait) => this.metric && this.metric[trait] !== metric[trait]);
    if (changesMeaning && !keep) this.field.text = "";
    this.metric = metric;
    const examples = isScore ? ["90% or 0.9", "0.9"] : ["5% or 0.05", "0.2"];
    const unit =
      task === "regression" && !isScore ? "In the label's own unit" : `Such as ${examples[isPercent ? 0 : 1]}`;
    this.field.label.textContent = `Target ${name}`;
    this.field.hint.textContent = `${unit}. ${isScore ? "Higher" : "Lower"} is better.`;
    this.field.schema = { choices: [isScore || isBounded ? SHARE : POSITIVE] };
  }

  /** A form's `values`, with the target under the API's name for it. */
  translate({ target, ...values }) {
    if (target === undefined) return values;
    const { name, task, isScore } = this.metric;
    if (task === "regression" && !isScore && this.field.text.endsWith("%")) {
      throw this.field.problem(`Type the ${name} in the label's own unit, without a % sign.`);
    }
    return { ...values, [isScore ? "target_score" : "target_error"]: target };
  }

  /** Shows the target of a request, which may have given it in the other direction. */
  restore({ target_error: error, target_score: score }) {
    const [own, other] = this.metric.isScore ? [score, error] : [error, score];
    const target = own ?? (other ? complement(other) : undefined);
    this.field.value = target && this.metric.isPercent ? writePercent(target) : target;
  }

  /** The service's cure for a target in the wrong direction is the other field, which the page does not have. */
  explain(problem) {
    if (!["score_as_error", "error_as_score"].includes(problem.code)) return problem;
    const { name, isScore } = this.metric;
    return this.field.problem(
      `A ${isScore ? "higher" : "lower"} ${name} is better, so ${this.field.text} is no goal. Type the ${name} that ` +
        "you want to reach, or choose the metric that you mean, such as accuracy.",
    );
  }
}
