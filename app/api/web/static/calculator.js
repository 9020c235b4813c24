// Every question that needs no file. Its form follows from the API's own description, with the example filled in.

import { Fields, byId, prose, setOptions } from "./fields.js";
import { answer, attempt, reset } from "./outcome.js";

const FIRST = "v1/estimates/gaussian-sample-size";

export function setUpCalculator(spec) {
  const form = byId("calculator");
  const [question, main, rest] = ["question", "calculator-main", "calculator-rest"].map(byId);
  const paths = spec.questions.filter((path) => !spec.has(`${path}/upload`));
  let fields;

  function build() {
    const { description, example, fields: schemas } = spec.operation(question.value);
    byId("question-hint").replaceChildren(...prose(description));
    main.replaceChildren();
    rest.replaceChildren();
    fields = new Fields(schemas);
    for (const [name, { required }] of Object.entries(schemas)) {
      fields.add(required || name in example ? main : rest, name, { value: example[name] });
    }
  }

  setOptions(question, paths.map((path) => [path, spec.operation(path).summary]), FIRST);
  build();
  question.addEventListener("change", () => {
    reset();
    build();
  });
  form.addEventListener("submit", () =>
    attempt(form, (signal) => answer(spec, { path: question.value, fields: fields.values() }, signal)),
  );
}
