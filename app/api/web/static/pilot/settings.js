// The pilot's form: it offers what fits the table, and turns what is entered into a job's fields.

import { byId, setOptions } from "../dom.js";
import { Target } from "../forms/target.js";
import { CHOICES, CLASS_COST_FIELDS, COST_FIELDS, metricOptions } from "../forms/wording.js";
import { ClassFields } from "./classes.js";
import { ColumnChoices } from "./columns.js";
import { cautions, classList, classesOf, roleList } from "./overview.js";

const NO_GROUP = " ";
const NOT_OFFERED = ["dataset_id", "X", "y", ...ColumnChoices.FIELDS];
const pairs = (names) => [...new Set(names)].map((name) => [name, name]);

export class PilotSettings {
  /** `readingFields` are the form's fields that belong to the upload. */
  constructor(form, spec, readingFields) {
    Object.assign(this, { form, columns: new ColumnChoices(byId("pilot-columns")) });
    this.metrics = Object.fromEntries(spec.metricsOf(form.schemas.metric));
    this.label = form.add("label", "label", { options: [] });
    this.task = form.add("label", "task");
    this.group = form.add("group", "group", { options: [] });
    this.metric = form.add("goal", "metric", { options: [] });
    this.target = new Target(form, "goal");
    form.addAll("operating-point", ["at_specificity", "at_precision"]);
    form.addAll("learner", ["learner", "name"]);
    form.addAll("costs", COST_FIELDS);
    form.aliases.set("no_group", "group");
    form.phrases = { ...ColumnChoices.PHRASES, no_group: "“Group column: None”" };
    this.classes = new ClassFields(form);
    form.addTheRest("rest", NOT_OFFERED);
    this.jobFields = [...form.fields.keys()].filter((name) => !readingFields.includes(name));
    form.root.addEventListener("input", () => this.dataset && this.#follow());
  }

  /** Offers the columns of `dataset`, and keeps the choices that still apply. */
  offer(dataset) {
    this.dataset = dataset;
    this.followedLabel = undefined;
    if (!dataset) return;
    byId("pilot-cautions").replaceChildren(...cautions(dataset, this.form));
    const names = dataset.columns.map(({ name }) => name);
    setOptions(this.label.input, [["", "Choose a column…"], ...pairs([...dataset.label_candidates, ...names])]);
    this.label.text ||= dataset.label ?? "";
    // Left alone, the service still guards against a grouping that would leak. Only the user may rule one out.
    const unnamed = [
      ["", `Automatic: ${dataset.group ?? "none found"}`],
      [NO_GROUP, "None: rows are independent"],
    ];
    setOptions(this.group.input, [...unnamed, ...pairs([...dataset.group_candidates, ...names])]);
    this.#follow();
  }

  /** Empties every field but those that a job's `parameters` set. */
  fill(parameters) {
    const group = parameters.no_group ? NO_GROUP : parameters.group;
    this.columns.fill(parameters);
    // A job's parameters have these filled in, and they must not outlast a change of learner or distance.
    const usual = { distance: "euclidean", scale: parameters.distance === "cosine" ? "none" : "standard" };
    const isChosen = ([name, value]) => value !== usual[name];
    this.form.fill({ ...Object.fromEntries(Object.entries(parameters).filter(isChosen)), group });
    if (!this.dataset) return;
    this.label.text ||= this.dataset.label ?? "";
    if (group === this.dataset.group) this.group.text = "";
    // The label decides which metrics and classes are on offer, and the metric which fields.
    this.#follow(this.metrics[parameters.metric]?.task);
    for (const field of [this.metric, this.classes.good, this.classes.sought]) field.value = parameters[field.name];
    this.#follow();
    this.classes.restore(parameters);
    this.target.restore(parameters);
    this.form.countSettings();
  }

  get values() {
    if (!this.label.text) throw this.label.problem("Choose the column that the model is to predict.");
    const { group, ...values } = this.classes.translate(this.target.translate(this.form.values(this.jobFields)));
    const grouping = group === NO_GROUP ? { no_group: true } : group && { group };
    // Given `k` and no learner, the service would measure k-NN alone.
    return { learner: "best", ...values, ...grouping, ...this.columns.values };
  }

  /** Fits the metrics, classes and fields on offer to the label that is chosen. */
  #follow(knownTask) {
    const classes = classesOf(this.dataset, this.label.text);
    if (this.label.text !== this.followedLabel || knownTask) this.usualTask = knownTask ?? this.#guessTask(classes);
    this.followedLabel = this.label.text;
    const task = this.task.text || this.usualTask;
    this.task.input.options[0].text = `${CHOICES[this.usualTask]} (automatic)`;
    const fitting = Object.entries(this.metrics).filter(([, metric]) => metric.task === task);
    setOptions(this.metric.input, metricOptions(fitting));
    this.target.follow(this.metrics[this.metric.text]);
    this.classes.offer(classes.map(([name]) => name));
    this.#showFittingFields(task === "classification");
    this.#describe(task === "classification" ? classes : []);
  }

  /** The service has read only the likeliest label. It refuses a metric that does not fit another. */
  #guessTask(classes) {
    const { label, task, columns } = this.dataset;
    if (this.label.text === label && task) return task;
    const isNumber = columns.find(({ name }) => name === this.label.text)?.type === "number";
    return isNumber && !classes.length ? "regression" : "classification";
  }

  #showFittingFields(hasClasses) {
    const field = (name) => this.form.fields.get(name);
    const { takesClass, takesOperatingPoint } = this.target.metric;
    this.form.setShown(["at_specificity", "at_precision"], takesOperatingPoint);
    this.form.setShown(CLASS_COST_FIELDS, hasClasses);
    this.form.setShown(["k", "distance", "scale"], ["", "knn"].includes(field("learner").text));
    this.classes.show({ hasClasses, needsClass: takesClass || field("miss_cost").text !== "" });
  }

  #describe(classes) {
    const { dataset } = this;
    const group = this.group.text || dataset.group;
    const isUsual = ({ role }) => role && role !== "label" && role !== "group";
    const others = dataset.columns.filter(({ name }) => name !== this.label.text && name !== group);
    this.columns.offer(others.map((column) => (isUsual(column) ? column : { name: column.name, role: "unknown" })));
    const roles = this.columns.columns;
    if (group && group !== NO_GROUP) roles.push({ name: group, role: "group" });
    byId("pilot-overview").replaceChildren(...(classes[0]?.[1] ? [classList(classes)] : []), roleList(roles));
    // The cautions are about a job without options, so they go once the user sets one.
    const isOverruled = this.task.text || this.group.text || Object.keys(this.columns.values).length;
    byId("pilot-cautions").hidden = this.label.text !== (dataset.label ?? "") || Boolean(isOverruled);
  }
}
