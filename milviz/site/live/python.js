/** A worker with Python in it, seen from the page. */
import { addHtml, setText } from "../../drawing/player/dom.js";

const LOADING_STEPS = 6;

export class Python {
  constructor() {
    /** @type {{ resolve: (value: any) => void, reject: (error: Error) => void }[]} */
    this.asked = [];
    this.steps = 0;
    this.isReady = false;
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
      this.start();
    }
  }

  start() {
    this.runtime = document.documentElement.dataset.runtime;
    const address = `${this.runtime}/worker.js?touch=${navigator.maxTouchPoints}`;
    this.worker = new Worker(address, { type: "module" });
    this.worker.onmessage = ({ data }) => this.hear(data);
    this.worker.onerror = ({ message }) => this.hear({ failure: message ?? "no answer" });
  }

  /**
   * If the site was published again while this page was open, its Python is in a new folder.
   * @param {string} failure
   */
  async startAgainOrFail(failure) {
    this.worker?.terminate();
    const index = await fetch("index.html", { cache: "no-store" })
      .then((response) => response.text())
      .catch(() => "");
    const newest = index.match(/data-runtime="([^"]+)"/)?.[1];
    const type = await fetch(`${this.runtime}/worker.js`, { method: "HEAD", cache: "no-store" })
      .then((response) => (response.ok ? response.headers.get("Content-Type") : null))
      .catch(() => null);
    if (this.failure) return; // the reader has pressed Stop meanwhile
    if (newest && newest !== this.runtime && !this.isReady) {
      document.documentElement.dataset.runtime = newest;
      this.start();
    } else if (type && !/(java|ecma)script/i.test(type)) {
      this.fail(`the web server sends .js files as ${type}. Use milviz site --preview`);
    } else {
      const cause = `the connection was lost, or this browser is too old (${failure.slice(0, 80)})`;
      this.fail(`${cause}. Reload the page to try again`);
    }
  }

  /** @param {{ progress?: true, ready?: true, reply?: string, failure?: string }} data */
  hear({ progress, reply, failure }) {
    if (progress) {
      this.steps += 1;
      for (const bar of this.bars) bar.value = this.steps;
    } else if (failure !== undefined) {
      this.startAgainOrFail(failure);
    } else {
      this.isReady = true;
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
