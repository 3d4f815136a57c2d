/** A method's steps beside the picture, as Python or in words. Those of the frame on show are lit. */
/** @import { Listing } from "./types" */
/** @import { Player } from "./player.js" */
import { addHtml, afterChoosing, isForTheHost, setAttributes, setText } from "./dom.js";

const KEYWORD_OR_COMMENT = /(#.*|\b(?:def|return|for|in|if|else|break|or|and|not|lambda)\b)/;
/** With fewer letters than this, there is room for larger type. */
const SHORT_LISTING = 540;

export class CodePanel {
  /** @param {Player} player */
  constructor(player) {
    this.player = player;
    this.node = addHtml("div", "mv-code", player.body, { role: "group", "aria-label": "Steps" });
    const head = addHtml("div", "mv-code-head", this.node);
    this.title = addHtml("b", "", head);
    const label = addHtml("label", "", head, { title: "In words (W)" });
    this.inWords = addHtml("input", "", label, { type: "checkbox", role: "switch" });
    label.append("In words");
    afterChoosing(this.inWords, player.root, () => this.update());
    this.list = addHtml("div", "mv-steps", this.node);
    /** @type {{ node: HTMLElement, line: number }[]} */
    this.steps = [];
    this.isOpen = false;
    this.shown = "";
  }

  /** @param {Listing | null} listing */
  write(listing) {
    this.list.replaceChildren();
    setText(this.title, listing?.title ?? "");
    this.steps = (listing?.steps ?? []).map((step) => this.addStep(step));
    const letters = listing?.steps.flatMap((step) => step.python).join("").length ?? 0;
    this.list.classList.toggle("mv-short", letters < SHORT_LISTING);
    this.player.transport.codeButton.hidden = !listing;
    this.shown = "";
    if (!listing && this.isOpen) this.toggle();
  }

  /** @param {Listing["steps"][number]} step */
  addStep({ line, python, words }) {
    const node = addHtml("div", "mv-step", this.list, { role: "link", tabindex: 0 });
    const source = addHtml("div", "mv-python", node);
    for (const text of python) writePython(addHtml("div", "", source), text);
    const prose = addHtml("div", "mv-words", node);
    prose.style.setProperty("--mv-depth", `${depthOf(python[0]) - 1}`);
    if (!depthOf(python[0])) {
      node.classList.add("mv-input");
      setText(addHtml("b", "mv-algorithm", prose), line === 1 ? "Training" : "Prediction");
      setText(addHtml("b", "", prose), "Input: ");
    }
    words.forEach((part, index) => {
      if (index % 2)
        prose.insertAdjacentHTML("beforeend", part); // our own MathML, with no names
      else prose.append(part);
    });
    const go = () => {
      if (this.firstFrame(line) >= 0) this.player.transport.jump(this.firstFrame(line));
    };
    node.addEventListener("click", () => {
      this.player.root.focus({ preventScroll: true, focusVisible: false });
      go();
    });
    node.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || isForTheHost(event)) return;
      event.stopPropagation();
      go();
    });
    return { node, line };
  }

  /** @param {number} line */
  firstFrame(line) {
    return this.player.show.lines.findIndex((lines) => lines.includes(line));
  }

  toggle() {
    const { player } = this;
    if (this.node.contains(document.activeElement)) player.root.focus({ preventScroll: true });
    this.isOpen = !this.isOpen && this.steps.length > 0;
    player.root.classList.toggle("mv-with-code", this.isOpen);
    setAttributes(player.transport.codeButton, { "aria-pressed": `${this.isOpen}` });
    player.hover.show(undefined);
    player.writeFormula(player.written.formula); // its room has changed
    this.shown = "";
    this.update();
  }

  toggleWords() {
    if (!this.isOpen) return;
    this.inWords.checked = !this.inWords.checked;
    this.update();
  }

  update() {
    if (!this.isOpen) return;
    const { show, step } = this.player;
    const state = JSON.stringify([show.lines, step, this.inWords.checked]);
    if (state === this.shown) return; // as in most of a drag
    this.shown = state;
    const lines = show.lines[step] ?? [];
    this.node.classList.toggle("mv-in-words", this.inWords.checked);
    for (const { node, line } of this.steps) {
      setAttributes(node, {
        "aria-current": lines.includes(line) ? "step" : "false",
        "aria-disabled": `${this.firstFrame(line) < 0}`,
      });
    }
    this.scrollToLit();
  }

  /** Only the list moves. `scrollIntoView` would move the notebook too. */
  scrollToLit() {
    const { list } = this;
    const lit = /** @type {HTMLElement[]} */ ([...list.querySelectorAll("[aria-current=step]")]);
    if (!lit.length) return;
    const last = lit[lit.length - 1];
    const least = last.offsetTop + last.offsetHeight - list.clientHeight;
    list.scrollTop = Math.min(Math.max(list.scrollTop, least), lit[0].offsetTop);
  }
}

/** @param {string} line */
function depthOf(line) {
  return line.search(/\S|$/) / 4;
}

/**
 * @param {HTMLElement} node
 * @param {string} line
 */
function writePython(node, line) {
  node.style.setProperty("--mv-depth", `${depthOf(line)}`);
  for (const [index, part] of line.trim().split(KEYWORD_OR_COMMENT).entries()) {
    if (index % 2) setText(addHtml(part.startsWith("#") ? "i" : "b", "", node), part);
    else node.append(part);
  }
}
