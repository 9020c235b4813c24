import { setUpCalculator } from "./calculator.js";
import { setUpCurve } from "./curve.js";
import { byId } from "./fields.js";
import { reset, showProblem } from "./outcome.js";
import { setUpPilot } from "./pilot.js";
import { loadSpec } from "./spec.js";

const mode = () => document.querySelector("[name=mode]:checked").value;

document.querySelector(".modes").addEventListener("change", () => {
  for (const form of document.forms) form.hidden = form.id !== mode();
  reset();
});
document.addEventListener("submit", (event) => event.preventDefault());
byId("api-key").addEventListener("keydown", (event) => {
  if (event.key !== "Enter") return;
  event.preventDefault();
  byId("key-box").open = false;
  byId("key-box").firstElementChild.focus();
  if (byId("api-key").hasAttribute("aria-invalid")) byId(mode()).requestSubmit();
});
byId("cancel").addEventListener("click", () => {
  reset();
  byId(mode()).querySelector("button:not([hidden]), input").focus();
});

try {
  const spec = await loadSpec();
  setUpPilot(spec);
  setUpCurve(spec);
  setUpCalculator(spec);
  document.querySelector(".question").inert = false;
} catch (error) {
  showProblem(error);
}
