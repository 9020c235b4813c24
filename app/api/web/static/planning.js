// The fields that a pilot and a pasted curve share.

export const PERCENT_HINT = "Such as 5% or 0.05. Optional.";

export function addCosts(fields, box) {
  fields.add(box, "label_cost", { label: "Cost of one label" });
  fields.add(box, "error_cost", { label: "Cost of one error" });
  fields.add(box, "predictions", { label: "Number of predictions" });
  fields.add(box, "budget", { label: "Budget, in rows" });
}
