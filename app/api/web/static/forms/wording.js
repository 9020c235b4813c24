// The page's words for the API's fields. A field that is not here shows its name and the API's description.

import { capitalised } from "../dom.js";

export const CLASS_COST_FIELDS = ["miss_cost", "false_alarm_cost"];
export const COST_FIELDS = ["label_cost", "predictions", "error_cost", "budget", ...CLASS_COST_FIELDS];

export const WORDING = {
  name: { label: "Name", hint: "For the report and the list of recent work." },
  label: { label: "Label column", hint: "What the model is to predict." },
  task: { label: "It holds", hint: "" },
  group: {
    label: "Group column",
    hint: "Ties together rows of one patient, lot or session, so that they do not predict each other.",
  },
  metric: { hint: "" },
  learner: { hint: "The kind of model that you will train." },
  negative_class: { label: "Good class", hint: "All others count as defects, or positives." },
  positive_class: { label: "Class to find", hint: "The defect or disease. Choose this or the good class." },
  prevalence_by_class: { label: "Real share of each class", hint: "Such as crack=2%, dent=1%." },
  at_specificity: { label: "At a specificity of", hint: "Such as 95%." },
  at_precision: { label: "Or at a precision of", hint: "Such as 80%." },
  budget: { label: "Budget, in rows", hint: "All the rows that you can afford, to get their chance of the target." },
  label_cost: { label: "Cost of one label", hint: "Such as $4." },
  predictions: { label: "Predictions in all", hint: "Over the model's life." },
  error_cost: { label: "Cost of one error", hint: "For a quantity: of being off by 1." },
  miss_cost: { label: "Or: cost of a miss", hint: "For two classes." },
  false_alarm_cost: { label: "And of a false alarm", hint: "" },
  at: { label: "Sizes to forecast", hint: "Such as 2,500, 5,000. By default 2, 4, 8 and 16 times today's." },
  confidence: { hint: "The chance that each range holds the truth." },
  assurance: { hint: "The chance with which the size to plan for reaches the target." },
  sizes: { label: "Sizes to measure", hint: "Those shown in the table. They do not change the forecast." },
  k: { label: "Neighbours" },
  n_per_class: { label: "Samples per class" },
  max_excess_error: { label: "Largest excess error" },
  r_squared: { label: "Expected R²" },
  c_statistic: { label: "C statistic" },
  expected_auc: { label: "Expected AUC" },
  points: {
    label: "Sizes and what your model scored",
    hint: "At least four sizes. Paste from a spreadsheet, or type one point to a line.",
  },
  size_column: { hint: "If the headings do not tell." },
  value_column: { hint: "The test errors or scores." },
  series_column: { label: "Model column", hint: "For several models in one table." },
  holds: { label: "The file holds", hint: "" },
  header: { label: "Has a header" },
  skip_rows: { label: "Rows to skip" },
  missing: { label: "Codes for missing" },
};

export const CHOICES = {
  auto: "Automatic",
  true: "Yes",
  false: "No",
  classification: "Classes",
  regression: "A quantity",
  best: "Best of three",
  knn: "Nearest neighbours",
  linear: "A linear model",
  boosting: "Gradient boosting",
  new: "Only new rows",
  all: "All rows so far",
  ".": "Point",
  ",": "Comma",
};

export const metricOptions = (metrics) => metrics.map(([key, { name }]) => [key, capitalised(name)]);
export const inWords = (name) => capitalised(name.replaceAll("_", " "));
