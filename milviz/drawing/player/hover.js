/** Pointing at a mark shows its tooltip and lights the marks linked to it, on both sides. */
/** @import { Drawn, Mark } from "./types" */
/** @import { Picture } from "./picture.js" */
import { addHtml, setText } from "./dom.js";

/**
 * The pointer's position in a picture's own pixels.
 * @param {Picture} picture
 * @param {MouseEvent} event
 */
export function pointerIn(picture, event) {
  const toPicture = picture.svg.getScreenCTM()?.inverse();
  return new DOMPoint(event.clientX, event.clientY).matrixTransform(toPicture);
}

/**
 * The nearest point within reach, since points are too small to hit; else the mark underneath.
 * @param {Picture} picture
 * @param {PointerEvent} event
 * @param {(mark: Mark) => unknown} wanted
 */
export function markUnder(picture, event, wanted) {
  const { x, y } = pointerIn(picture, event);
  let reach = event.pointerType === "touch" ? 16 : 7;
  /** @type {Drawn | undefined} */
  let nearest;
  /** @type {Drawn | undefined} */
  let underneath;
  for (const drawn of picture.marks()) {
    const mark = drawn.to;
    if (!wanted(mark) || !mark.opacity) continue;
    if (mark.kind === "points") {
      // Large, solid points win over the faint crowd round them.
      const gap = Math.hypot(mark.x - x, mark.y - y) - mark.size * mark.opacity ** 2;
      if (gap <= reach) [nearest, reach] = [drawn, gap];
    } else if (drawn.node.contains(/** @type {Node} */ (event.target))) underneath = drawn;
  }
  return nearest ?? underneath;
}

/** @param {Mark} mark */
export function tipText(mark) {
  /** @type {(match: string, index: string) => string} */
  const column = (_, index) => mark[`tip${index}`];
  return String(mark.tip ?? "").replace(/\{(\d+)\}/g, column);
}

export class Hover {
  /**
   * @param {HTMLElement} stage
   * @param {Picture[]} pictures
   */
  constructor(stage, pictures) {
    this.stage = stage;
    this.pictures = pictures;
    this.tip = addHtml("div", "mv-tip", stage, { role: "tooltip", hidden: "" });
    /** @type {Drawn | undefined} */
    this.current = undefined;
    /** @type {SVGElement[]} */
    this.lit = [];
    for (const picture of pictures) {
      const follow = (/** @type {PointerEvent} */ event) => {
        if (!picture.held) this.show(markUnder(picture, event, (mark) => mark.tip || mark.link));
      };
      picture.svg.addEventListener("pointermove", follow);
      picture.svg.addEventListener("pointerdown", follow);
      picture.svg.addEventListener("pointerleave", (event) => {
        if (event.pointerType !== "touch") this.show(undefined);
      });
    }
  }

  /** @param {Drawn | undefined} drawn */
  show(drawn) {
    if (drawn === this.current) return;
    this.current = drawn;
    this.light(drawn?.to.link);
    const text = drawn ? tipText(drawn.to) : "";
    this.tip.hidden = !text;
    if (!drawn || !text) return;
    this.tip.replaceChildren();
    setText(this.tip, text);
    const src = drawn.to.tipPicture;
    if (src) addHtml("img", "mv-patch", this.tip, { src, alt: "" });
    const [mark, stage] = [drawn.node.getBoundingClientRect(), this.stage.getBoundingClientRect()];
    const { offsetWidth: width, offsetHeight: height } = this.tip;
    const left = mark.left + mark.width / 2 - stage.left - width / 2;
    const above = mark.top - stage.top - height - 12;
    this.tip.style.left = `${Math.max(0, Math.min(left, stage.width - width))}px`;
    this.tip.style.top = `${above > -30 ? above : mark.bottom - stage.top + 12}px`;
  }

  /** @param {string | undefined} link */
  light(link) {
    for (const node of this.lit.splice(0)) node.removeAttribute("data-lit");
    this.stage.classList.toggle("mv-hovering", Boolean(link));
    if (!link) return;
    const words = link.split(" ");
    for (const picture of this.pictures) {
      for (const { node, to } of picture.marks()) {
        const others = to.link ? to.link.split(" ") : [];
        if (!others.includes(words[0]) && !words.includes(others[0])) continue;
        node.setAttribute("data-lit", "");
        this.lit.push(node);
      }
    }
  }
}
