// The good class, the class to find and the real defect rate, which the API takes as shares of classes.

import { setOptions } from "../dom.js";
import { SHARE, complement, writePercent } from "../forms/values.js";

const BY_CLASS = "prevalence_by_class";

export class ClassFields {
  constructor(form) {
    this.form = form;
    this.good = form.add("classes", "negative_class", { options: [] });
    this.rate = form.add("classes", "defect_rate", {
      schema: { choices: [SHARE] },
      label: "Real defect rate",
      hint: "If not as in the file. Such as 2%.",
    });
    this.sought = form.add("sought", "positive_class", { options: [] });
    this.byClass = form.add("rest", BY_CLASS, { schema: form.schemas.prevalence });
    form.aliases.set("prevalence", BY_CLASS);
    this.good.input.addEventListener("input", () => (this.sought.text = ""));
    this.sought.input.addEventListener("input", () => (this.good.text = ""));
  }

  offer(names) {
    const options = [["", "Not set"], ...names.map((name) => [name, name])];
    for (const { input } of [this.good, this.sought]) setOptions(input, options);
  }

  /** `needsClass` if the metric or the costs are about one class. */
  show({ hasClasses, needsClass }) {
    this.needsClass = needsClass;
    this.good.isShown = this.rate.isShown = this.byClass.isShown = hasClasses;
    this.sought.isShown = hasClasses && needsClass;
  }

  /** A form's `values`, with these fields as the API takes them. */
  translate({ defect_rate: rate, [BY_CLASS]: prevalence, ...values }) {
    const { negative_class: good, positive_class: sought } = values;
    if (rate && prevalence) throw this.byClass.problem("Give these shares or the real defect rate, not both.");
    if (rate && !good && !sought) throw this.good.problem("Choose the good class, which the defect rate leaves out.");
    if (rate) prevalence = good ? { [good]: complement(rate) } : { [sought]: rate };
    // The service refuses a class that has no effect.
    if (!this.needsClass && !prevalence) delete values.negative_class;
    return prevalence ? { ...values, prevalence } : values;
  }

  /** After the form has been filled from the same `parameters`. */
  restore({ prevalence }) {
    const [[name, share] = [], ...others] = Object.entries(prevalence ?? {});
    const isRate = share && !others.length && [this.good.text, this.sought.text].includes(name);
    if (isRate) this.rate.text = writePercent(name === this.good.text ? complement(share) : share);
    else this.byClass.value = prevalence;
  }
}
