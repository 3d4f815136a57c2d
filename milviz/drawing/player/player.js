/** The player: shows one frame of a show at a time. It knows marks, never algorithms. */
/** @import { Layer, Show, Theme } from "./types" */
import { CodePanel } from "./code.js";
import { addHtml, setAttributes, setText } from "./dom.js";
import { Hover } from "./hover.js";
import { drawLegend } from "./legend.js";
import { Picture } from "./picture.js";
import { Transport } from "./transport.js";

const GLIDE_MS = 650;

/** Browsers break no line in a formula, so it is cut into several. @param {HTMLElement} parent */
function wrap(parent) {
  const whole = /** @type {Element} */ (parent.firstElementChild);
  let piece = whole;
  let before = "";
  for (const node of [...whole.children[0].children]) {
    const isInfix = /^[=≈+↦]$/.test(node.textContent ?? "");
    if (isInfix && !node.hasAttribute("form")) node.setAttribute("form", "infix");
    if (piece === whole || isInfix || (before === "," && node.localName === "mspace")) {
      piece = parent.appendChild(/** @type {Element} */ (whole.cloneNode()));
    }
    before = piece.appendChild(node).textContent ?? "";
  }
  whole.remove();
}

export class Player {
  /**
   * @param {Element} parent
   * @param {string} title
   * @param {Theme} theme
   */
  constructor(parent, title, theme) {
    this.theme = theme;
    this.root = addHtml("div", "milviz-player mathjax_ignore tex2jax_ignore", parent, {
      tabindex: 0,
      role: "group",
    });
    this.name(title);
    const body = addHtml("div", "mv-body", this.root);
    this.body = body;
    this.header = addHtml("div", "mv-header", body);
    this.caption = addHtml("div", "mv-caption", this.header, { "aria-live": "polite" });
    const stage = addHtml("div", "mv-stage", body);
    this.pictures = theme.widths.map((width) => new Picture(stage, width, theme));
    this.hover = new Hover(stage, this.pictures);
    for (const picture of this.pictures) {
      picture.svg.addEventListener("pointermove", (event) => {
        if (event.buttons) return;
        picture.svg.classList.toggle("mv-leads-on", this.destination(picture, event) >= 0);
      });
    }
    this.legend = addHtml("div", "mv-legend", body);
    this.formula = addHtml("div", "mv-formula", body);
    this.note = addHtml("div", "mv-note", body, { role: "status" });
    this.transport = new Transport(body, this);
    this.code = new CodePanel(this);

    /** @type {Show} */
    this.show = { phases: [], names: [], lines: [], frames: [], parts: {} };
    this.step = 0;
    this.animation = 0;
    this.written = { formula: "", legend: -1 };
    /** @type {(step: number) => void} called when the reader moves to another frame */
    this.onStep = () => {};
    /** @type {() => void} called once a frame is drawn */
    this.onDraw = () => {};
  }

  /** @param {string} title */
  name(title) {
    const label = `${title}. The left and right arrow keys step, and Space plays.`;
    setAttributes(this.root, { "aria-label": label });
  }

  get atEnd() {
    return this.step >= this.show.phases.length - 1;
  }

  /** @param {number} wanted */
  goTo(wanted) {
    const step = Math.max(0, Math.min(wanted, this.show.phases.length - 1));
    if (step === this.step) return;
    this.step = step;
    this.draw(true);
    this.onStep(step);
  }

  /**
   * The frame that the top mark with a `goes_to` under the pointer names, or -1.
   * Other marks may cover that one, so this goes by its place and not by the event's target.
   * @param {Picture} picture
   * @param {MouseEvent} event
   */
  destination(picture, { clientX: x, clientY: y }) {
    let step = -1;
    for (const { node, to } of picture.marks()) {
      if (!to.goes_to) continue;
      const { left, right, top, bottom } = node.getBoundingClientRect();
      if (left <= x && x <= right && top <= y && y <= bottom) {
        step = this.show.names.indexOf(to.goes_to);
      }
    }
    return step;
  }

  /**
   * Go where a click leads, and say whether it leads anywhere.
   * @param {Picture} picture
   * @param {PointerEvent} click
   */
  follow(picture, click) {
    const pointedAt = this.hover.current?.to;
    // A finger cannot hover, so its tap on a mark asks for that mark's tooltip.
    if (click.pointerType === "touch" && pointedAt && !pointedAt.goes_to) return false;
    const step = this.destination(picture, click);
    if (step < 0) return false;
    picture.svg.classList.remove("mv-leads-on");
    this.transport.jump(step);
    return true;
  }

  /** @param {boolean} glide */
  draw(glide) {
    const frame = this.show.frames[this.step];
    this.transport.update(this.show.phases, this.step);
    this.code.update();
    if (!frame) return; // still on its way from the kernel
    // First, since an explorer is hidden until then, and a hidden formula cannot be measured.
    setAttributes(this.root, { "data-step": this.step, "data-steps": this.show.phases.length });
    this.hover.show(undefined);
    setText(this.caption, frame.caption);
    setText(this.note, frame.note);
    if (frame.formula !== this.written.formula) this.writeFormula(frame.formula);
    if (frame.legend !== this.written.legend) {
      drawLegend(this.legend, this.show.parts[frame.legend], this.theme);
    }
    this.written = frame;

    const still = !glide || matchMedia("(prefers-reduced-motion: reduce)").matches;
    const duration = still ? 0 : GLIDE_MS / Math.max(1, this.transport.speed);
    frame.sides.forEach(({ label, layers }, side) => {
      setAttributes(this.pictures[side].svg, { "aria-label": label || "Empty" });
      this.pictures[side].svg.classList.toggle("mv-unused", !layers.length);
      this.pictures[side].aim(layers.map((part) => this.layer(part)));
    });
    const isOneSide = frame.sides.some(({ layers }) => !layers.length);
    this.hover.stage.classList.toggle("mv-one-side", isOneSide);
    this.glide(duration);
    this.onDraw();
  }

  /** @param {string} mathml the only markup ever inserted: it holds numbers and no names */
  writeFormula(mathml) {
    const { formula } = this;
    formula.innerHTML = mathml;
    formula.style.removeProperty("--mv-fit");
    const isPhone = innerWidth < 640;
    const mayWrap = isPhone || this.code.isOpen; // it then has room for two lines
    const alwaysFits = isPhone ? 1 : mayWrap ? 45 : 80; // letters
    if ((formula.textContent?.length ?? 0) < alwaysFits) return; // measuring forces a layout
    const fit = formula.clientWidth / (formula.firstElementChild?.scrollWidth ?? 0);
    if (fit < 1 && (mayWrap || fit < 0.72)) wrap(formula);
    if (fit < 1 && !isPhone) formula.style.setProperty("--mv-fit", `${Math.max(0.7, 0.98 * fit)}`);
  }

  /**
   * A layer with its shared columns filled in. The same object each time, so a picture can skip it.
   * @param {number} part
   * @returns {Layer}
   */
  layer(part) {
    const { parts } = this.show;
    if (parts[part].shared) {
      const { shared, ...layer } = parts[part];
      for (const name in shared) layer[name] = parts[shared[name]];
      parts[part] = layer;
    }
    return parts[part];
  }

  /** @param {number} duration */
  glide(duration) {
    cancelAnimationFrame(this.animation);
    const start = performance.now();
    const tick = () => {
      const time = duration ? Math.min(1, (performance.now() - start) / duration) : 1;
      for (const picture of this.pictures) picture.advance(time * time * (3 - 2 * time));
      this.root.toggleAttribute("data-gliding", time < 1);
      if (time < 1) this.animation = requestAnimationFrame(tick);
    };
    if (!duration) return tick();
    // The first paint of a glide has the new words, and the marks where they already are.
    this.root.toggleAttribute("data-gliding", true);
    this.animation = requestAnimationFrame(() => {
      this.animation = requestAnimationFrame(tick);
    });
  }
}
