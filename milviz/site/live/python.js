/** A worker with Python in it, seen from the page. */
import { addHtml, setText } from "../../drawing/player/dom.js";

const LOADING_STEPS = 6;

export class Python {
  constructor() {
    /** @type {{ resolve: (value: any) => void, reject: (error: Error) => void }[]} */
    this.asked = [];
    this.steps = 0;
    /** @type {Set<HTMLProgressElement>} */
    this.bars = new Set();
    /** @type {Error | undefined} */
    this.failure = undefined;
    this.ready = new Promise((resolve, reject) => this.asked.push({ resolve, reject }));
    this.ready.catch(() => {});
    if (location.protocol === "file:") {
      this.fail("this page was opened as a file, and browsers run it only from a web server");
    } else if (!window.WebAssembly || !window.Worker) {
      this.fail("this browser is too old, or has WebAssembly switched off");
    } else {
      const address = `${document.documentElement.dataset.runtime}/worker.js`;
      this.worker = new Worker(address, { type: "module" });
      this.worker.onmessage = ({ data }) => this.hear(data);
      this.worker.onerror = ({ message }) => this.hear({ failure: message ?? "no answer" });
    }
  }

  /** @param {{ progress?: true, ready?: true, reply?: string, failure?: string }} data */
  hear({ progress, reply, failure }) {
    if (progress) {
      this.steps += 1;
      for (const bar of this.bars) bar.value = this.steps;
    } else if (failure !== undefined) {
      this.fail(
        `the connection was lost, or this browser is too old (${failure.slice(0, 80)}). ` +
          "Reload the page to try again",
      );
    } else {
      const { value, error } = JSON.parse(reply ?? "{}");
      const asked = this.asked.shift();
      if (error) asked?.reject(new Error(error));
      else asked?.resolve(value);
    }
  }

  /** @param {string} why */
  fail(why) {
    this.stop(`Python cannot run here: ${why}.`);
  }

  /** @param {string} words what those who are waiting are told */
  stop(words) {
    this.worker?.terminate();
    this.failure = new Error(words);
    for (const { reject } of this.asked.splice(0)) reject(this.failure);
  }

  /** Shows in `status` how far loading has come. @param {Element} status */
  async loaded(status) {
    setText(status, "Python is loading… ");
    const attributes = { max: LOADING_STEPS, value: this.steps, "aria-label": "Loading Python" };
    const bar = addHtml("progress", "", status, attributes);
    this.bars.add(bar);
    await this.ready.finally(() => this.bars.delete(bar));
  }

  /** Call a function of `milviz.live`. @param {unknown[]} request */
  async ask(...request) {
    await this.ready;
    if (this.failure) throw this.failure;
    this.worker?.postMessage(JSON.stringify(request));
    return new Promise((resolve, reject) => this.asked.push({ resolve, reject }));
  }
}
