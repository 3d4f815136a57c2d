/** What a cell shows, and whether that still belongs to the code on the page. */
import { addHtml, setText } from "../../drawing/player/dom.js";
import { startPlayers } from "../../drawing/player/page.js";
import { explorersPython, LiveExplorer } from "./explorer.js";
import { boxes, cellsUsed, originals, sources } from "./work.js";

export class CellResults {
  /** @param {number} index */
  constructor(index) {
    this.index = index;
    this.box = boxes[index];
    this.inside = document.createElement("div");
    this.inside.className = "cell-result";
    this.inside.setAttribute("aria-live", "polite");
    this.box.children[0].after(this.inside);
    this.warning = addHtml("p", "stale", this.box);
    /** @type {Element[]} the results that the page came with */
    this.stored = [];
    let node = /** @type {Element} */ (this.box);
    while (this.stored.length < Number(this.box.dataset.results)) {
      node = /** @type {Element} */ (node.nextElementSibling);
      this.stored.push(node);
    }
    /** What stands beneath the box: those, or a later picture. */
    this.beneath = this.stored;
    /** The code of all the cells down to this one, when its results were made. */
    this.madeFrom = originals.slice(0, index + 1);
    /** @type {LiveExplorer | undefined} */
    this.explorer = undefined;
  }

  /** @param {Element[]} beneath @param {string[]} madeFrom */
  replace(beneath, madeFrom) {
    if (this.explorer) this.explorer.isClosed = true;
    this.inside.replaceChildren();
    for (const old of this.beneath) old.remove();
    this.box.after(...beneath);
    Object.assign(this, { beneath, madeFrom, explorer: undefined });
  }

  showStored() {
    this.replace(this.stored, originals.slice(0, this.index + 1));
    this.update();
  }

  /**
   * @param {{ shows: string | null, printed: string, html: string, start: object }} answer
   * @param {string[]} madeFrom
   */
  show({ shows, printed, html, start }, madeFrom) {
    const figure = Object.assign(document.createElement("figure"), { className: `wide ${shows}` });
    this.replace(shows === "player" || shows === "explorer" ? [figure] : [], madeFrom);
    if (shows === "player") {
      figure.innerHTML = html;
      figure.querySelector("style")?.remove(); // the page has it already
      startPlayers();
    } else if (shows === "explorer") {
      addHtml("span", "", addHtml("p", "aside", figure), { role: "status" });
      const key = -1 - this.index; // those that the page came with count up from 0
      this.explorer = new LiveExplorer(figure, explorersPython(), key);
      this.explorer.open(start).catch(() => {});
    } else {
      this.inside.innerHTML = html; // the notebook's own card, which escapes what the student wrote
    }
    if (printed) setText(addHtml("pre", "printed", this.inside, { tabindex: 0 }), printed);
    this.update();
  }

  /** An old result is marked. It is taken away if it could pass for a verdict on the new code. */
  update() {
    const isChanged = (/** @type {number} */ index) => this.madeFrom[index] !== sources[index];
    const isExercise = this.box.matches(".exercise");
    const isEdited = isChanged(this.index);
    const misleads = cellsUsed(this.madeFrom).some(isChanged);
    if (misleads || (isEdited && this.inside.querySelector(".milviz-passed"))) {
      this.inside.replaceChildren();
    }
    const isHidden = misleads || (isEdited && isExercise);
    if (isHidden) for (const node of this.beneath) node.remove();
    else if (!this.beneath[0]?.isConnected) this.box.after(...this.beneath);

    const press = `Press ${isExercise ? "Check" : "Run"}`;
    const isShown = this.inside.hasChildNodes() || (this.beneath.length > 0 && !isHidden);
    let words = "";
    if (!this.box.dataset.results) {
      if (misleads) words = "Any result below comes from the lesson's code, not from yours.";
    } else if (misleads && this.beneath.length) {
      words = `This cell uses code that you have changed. ${press} to see your result.`;
    } else if (isShown && this.madeFrom.some((_, index) => isChanged(index))) {
      words = `This result is from before your change${isEdited ? "" : " above"}. ${press}.`;
    }
    setText(this.warning, words);
  }
}
