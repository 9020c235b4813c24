// A learning curve that the user pastes. It is sent as a file, so that the service reads it as it would any other.

import { Problem } from "./api.js";
import { Fields, byId } from "./fields.js";
import { answer, attempt } from "./outcome.js";
import { PERCENT_HINT, addCosts } from "./planning.js";

export function setUpCurve(spec) {
  const form = byId("curve");
  const { path, fields: schemas } = spec.operation("v1/estimates/curve-forecast/upload");
  const fields = new Fields(schemas);
  fields.add(byId("curve-main"), "target_error", { hint: PERCENT_HINT });
  fields.add(byId("curve-main"), "test_size", { label: "Test cases behind each error" });
  addCosts(fields, byId("curve-costs"));
  fields.addTheRest(byId("curve-rest"));

  form.addEventListener("submit", () =>
    attempt(form, (signal) => {
      const pasted = byId("points").value;
      if (!pasted.trim()) throw new Problem({ detail: "Paste the sizes and errors first.", field: "points" });
      return answer(spec, { path, fields: fields.values(), file: new File([pasted], "curve.csv"), pasted }, signal);
    }),
  );
}
