/** Brings one explorer to life in place of its stand-in. */
import { Connection } from "../../drawing/player/connection.js";
import { addHtml, setText } from "../../drawing/player/dom.js";
import { theme } from "../../drawing/player/page.js";
import { Python } from "./python.js";

/** @type {Python | undefined} */
let sharedPython;

/** All of a page's explorers share one, which no Stop button ends. */
export function explorersPython() {
  sharedPython ??= new Python();
  return sharedPython;
}

export class LiveExplorer {
  /**
   * @param {Element} figure
   * @param {Python} python
   * @param {number} key
   */
  constructor(figure, python, key) {
    this.figure = figure;
    this.python = python;
    this.key = key;
    this.isClosed = false;
    /** Holds the link, until the scene changes. */
    this.linkBox = document.createElement("span");
    /** Called when the reader has changed something. */
    this.onChange = () => {};
  }

  /** If it fails, the stand-in stays, with the reason. @param {object} start */
  async open(start) {
    const status = /** @type {Element} */ (this.figure.querySelector(".aside [role=status]"));
    try {
      await this.python.loaded(status);
      await this.python.ask("open", this.key, start);
      if (!this.isClosed) await this.takeOver();
    } catch (error) {
      setText(status, /** @type {Error} */ (error).message);
      throw error;
    }
  }

  async takeOver() {
    const host = addHtml("div", "milviz-explorer", this.figure);
    const send = async (/** @type {any} */ message) => {
      if (this.isClosed) return;
      const answers = await this.python.ask("send", this.key, message).catch(() => undefined);
      if (!answers) return connection.end();
      for (const answer of answers) connection.receive(answer);
      if (/hello|rest/.test(message.type)) return;
      if (message.name !== "json") this.linkBox.replaceChildren();
      if (!/drag|slide/.test(message.type)) this.onChange();
    };
    const connection = new Connection(host, theme, send);
    await send({ type: "hello" });
    const hadFocus = this.figure.contains(document.activeElement);
    this.figure.replaceChildren(host);
    connection.player.root.toggleAttribute("data-live", true);
    if (hadFocus) connection.player.root.focus({ preventScroll: true });
    this.offerLink(connection);
  }

  /** @param {Connection} connection */
  offerLink(connection) {
    const line = addHtml("p", "aside share", this.figure);
    const button = addHtml("button", "", line, { type: "button" });
    setText(button, "Copy a link to this scene");
    const result = line.appendChild(this.linkBox);
    result.setAttribute("role", "status");
    button.addEventListener("click", async () => {
      try {
        const address = await this.address();
        result.replaceChildren();
        const attributes = { readonly: "", "aria-label": "The link", value: address };
        const input = addHtml("input", "", result, attributes);
        input.select();
        navigator.clipboard?.writeText(address).then(
          () => input.after("Copied."),
          () => {},
        );
      } catch (error) {
        if (this.python.failure) return setText(result, /** @type {Error} */ (error).message);
        connection.act({ type: "press", name: "json" }); // a lesson may not show the Share tab
        setText(
          result,
          " It is too large for a link, so here is a file for the playground to open.",
        );
      }
    });
  }

  get method() {
    return this.figure.querySelector("[data-live]")?.getAttribute("data-method") ?? "";
  }

  async address() {
    const scene = await this.python.ask("link", this.key);
    return new URL(`playground.html#${this.method}:${scene}`, location.href).href;
  }
}
