// The pilot's file, and the data set that the service has made of it.

import { isSame } from "../dom.js";
import { Problem } from "../problem.js";
import { ask, get, remove } from "../service/api.js";

export class Source {
  file;
  dataset;
  /** The reading options that the data set was made with. */
  options = {};
  #isMeasured = false;

  /** A data set that a job has measured is left to expire, so that the job can be run again from its address. */
  replace(file) {
    if (this.dataset && !this.#isMeasured) remove(`v1/datasets/${this.dataset.id}`).catch(() => {});
    this.file = file;
    this.dataset = undefined;
    this.#isMeasured = false;
  }

  /** Whether the data set was read with these options. */
  isReadAs(options) {
    return Boolean(this.dataset) && isSame(options, this.options);
  }

  async read(options, signal) {
    if (!this.file) throw new Problem({ field: "file", detail: "Choose the file that holds your labelled rows." });
    const dataset = await ask({ path: "v1/datasets", fields: options, file: this.file }, signal);
    this.replace(this.file);
    this.dataset = dataset;
    this.options = options;
  }

  /** Takes the data set of an earlier job, unless it is gone. */
  async recall(id, signal) {
    if (id === this.dataset?.id) return;
    const dataset = await get(`v1/datasets/${id}`, { signal }).catch((problem) => {
      if (problem.status !== 404) throw problem;
    });
    this.replace(undefined);
    this.dataset = dataset;
    this.options = {};
    this.#isMeasured = true;
  }

  /** Starts a job on the data set. */
  async measure(fields, signal) {
    const submit = () => ask({ path: "v1/jobs/learning-curve", fields: { ...fields, dataset_id: this.dataset.id } });
    const job = await submit().catch(async (problem) => {
      if (problem.code !== "dataset_not_found") throw problem;
      await this.read(this.options, signal); // It expired while the page stood open.
      return submit();
    });
    this.#isMeasured = true;
    signal.throwIfAborted();
    return job;
  }
}
