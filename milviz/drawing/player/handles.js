/** Dragging, clicking and their keyboard equivalents, for marks that have a `handle`. */
/** @import { Action, Drawn } from "./types" */
/** @import { Player } from "./player.js" */
/** @import { Picture } from "./picture.js" */
import { addHtml, addSvg, isForTheHost, setAttributes, setText } from "./dom.js";
import { markUnder, pointerIn, tipText } from "./hover.js";
import { poseMark } from "./marks.js";

const CLICK_SLOP = 3;
/** Instances are everywhere, so a finger must rest on one for this long, or it is a swipe. */
const REST_MS = 300;
/** @type {Record<string, number[]>} */
const NUDGES = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const keyHelp = (/** @type {boolean} */ canDraw) =>
  `N and P choose a point, the arrow keys move it, Enter picks it, ${canDraw ? "A adds one, " : ""}` +
  "Delete removes it, and Escape lets go.";

export class Handles {
  /**
   * @param {Player} player
   * @param {(action: Action) => void} act
   */
  constructor(player, act) {
    this.player = player;
    this.act = act;
    this.picture = player.pictures[0];
    const { svg } = this.picture;
    setAttributes(svg, { tabindex: 0, role: "application" });
    svg.classList.add("mv-editable");
    this.help = addHtml("div", "mv-key-help", player.hover.stage);
    this.touchHelp = addHtml("div", "mv-touch-help", player.body);
    setText(this.touchHelp, "To drag an instance, rest your finger on it first.");
    player.hover.stage.before(this.touchHelp);
    this.cursor = addSvg("circle", svg, { class: "mv-cursor", r: 0 });
    this.spoken = addHtml("div", "mv-spoken", player.root, { "aria-live": "polite" });
    /** @type {Drawn | undefined} chosen with the keyboard */
    this.chosen = undefined;
    this.heldAt = { x: 0, y: 0 };
    this.isDown = false;
    this.isGripped = false;

    for (const picture of player.pictures) {
      const keep = (/** @type {Event} */ event) => this.isGripped && event.preventDefault();
      picture.svg.addEventListener("touchmove", keep, { passive: false });
      picture.svg.addEventListener("contextmenu", keep);
      picture.svg.addEventListener("pointerdown", (event) => this.press(picture, event));
      picture.svg.addEventListener("pointermove", (event) => {
        const isOver = () => Boolean(markUnder(picture, event, (mark) => mark.handle));
        if (!event.buttons) picture.svg.classList.toggle("mv-grabbable", isOver());
      });
    }
    svg.addEventListener("keydown", (event) => this.type(event));
    svg.addEventListener("keyup", (event) => event.key in NUDGES && this.letGo());
    svg.addEventListener("blur", () => this.choose(undefined));
  }

  /** @param {{ canDraw: boolean, canDrag: boolean }} scene */
  explain({ canDraw, canDrag }) {
    this.touchHelp.hidden = !canDrag;
    setText(this.help, keyHelp(canDraw));
    setAttributes(this.player.pictures[0].svg, { "aria-description": keyHelp(canDraw) });
  }

  /**
   * @param {Picture} picture
   * @param {PointerEvent} down
   */
  press(picture, down) {
    if (down.button || !down.isPrimary) return;
    this.settle(true);
    this.picture = picture;
    const { svg } = picture;
    const drawn = markUnder(picture, down, (mark) => mark.handle);
    const from = pointerIn(picture, down);
    const link = markUnder(picture, down, (mark) => mark.link)?.to.link;
    const offset = drawn ? { x: drawn.to.x - from.x, y: drawn.to.y - from.y } : from;
    const gesture = new AbortController();
    const until = { signal: gesture.signal };
    let moved = false;
    this.choose(undefined);
    svg.setPointerCapture(down.pointerId);
    const isTouch = down.pointerType === "touch";
    this.isGripped = Boolean(drawn) && (!isTouch || drawn?.to.handle !== "instance");
    const rest = window.setTimeout(() => {
      this.isGripped ||= Boolean(drawn) && !moved;
      if (isTouch && this.isGripped && !moved) this.choose(drawn);
    }, REST_MS);

    const move = (/** @type {PointerEvent} */ event) => {
      if (event.pointerId !== down.pointerId) return;
      const at = pointerIn(this.picture, event);
      moved ||= Math.hypot(at.x - from.x, at.y - from.y) > CLICK_SLOP * (isTouch ? 3 : 1);
      if (moved && drawn && this.isGripped) this.hold(drawn, at.x + offset.x, at.y + offset.y);
    };
    const release = (/** @type {PointerEvent} */ event) => {
      if (event.pointerId !== down.pointerId) return;
      gesture.abort();
      clearTimeout(rest);
      this.isGripped = false;
      if (isTouch) this.choose(undefined);
      if (moved) return this.letGo();
      if (event.type !== "pointerup") return;
      const isDrawing = this.player.root.dataset.tool !== "move" && svg.matches(".mv-editable");
      const hasLeft = !drawn && !isDrawing && this.player.follow(picture, event);
      if (!hasLeft) this.send("click", drawn, from, link);
    };
    svg.addEventListener("pointermove", move, until);
    svg.addEventListener("pointerup", release, until);
    svg.addEventListener("pointercancel", release, until);
  }

  /**
   * The mark follows at once; the rest of the picture follows when the kernel answers.
   * @param {Drawn} drawn
   * @param {number} x
   * @param {number} y
   */
  hold(drawn, x, y) {
    if (this.picture.held !== drawn) this.settle(true);
    this.player.transport.pause();
    this.player.hover.show(undefined);
    this.picture.held = drawn;
    this.heldAt = { x, y };
    this.isDown = true;
    poseMark(drawn.node, { ...drawn.now, x, y }, this.picture.theme);
    this.send("drag", drawn, this.heldAt);
    this.placeCursor();
  }

  letGo() {
    if (!this.isDown) return;
    this.isDown = false;
    this.send("drop", this.picture.held, this.heldAt);
  }

  /**
   * Once the kernel has caught up, the held mark goes where the frame says.
   * @param {boolean} [evenIfDown]
   */
  settle(evenIfDown = false) {
    const { held } = this.picture;
    if (!held || (this.isDown && !evenIfDown)) return;
    this.picture.held = undefined;
    poseMark(held.node, held.now, this.picture.theme);
    this.placeCursor();
  }

  /**
   * @param {Action["type"]} type
   * @param {Drawn | undefined} drawn
   * @param {{ x: number, y: number }} at
   * @param {string} [link]
   */
  send(type, drawn, { x, y }, link) {
    const side = this.player.pictures.indexOf(this.picture);
    const [panel] = drawn?.layer.id.split("/") ?? [];
    this.act({ type, handle: drawn?.to.handle, key: drawn?.key, panel, link, side, x, y });
  }

  /** @param {KeyboardEvent} event */
  type(event) {
    if (isForTheHost(event)) return;
    const { chosen } = this;
    this.picture = this.player.pictures[0];
    const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
    const at = this.cursorAt() ?? { x: 280, y: 170 };
    if (key === "n" || key === "p") this.chooseNext(key === "n" ? 1 : -1);
    else if (key === "a") this.send("add", undefined, { x: at.x + 12, y: at.y - 12 });
    else if (!chosen) return;
    else if (key in NUDGES) {
      const [dx, dy] = NUDGES[key].map((unit) => unit * (event.shiftKey ? 20 : 4));
      this.hold(chosen, at.x + dx, at.y + dy);
    } else if (key === "Enter") this.send("click", chosen, at);
    else if (key === "Delete" || key === "Backspace") this.send("remove", chosen, at);
    else if (key === "Escape") this.choose(undefined);
    else return;
    event.preventDefault();
    event.stopPropagation();
  }

  /** @param {number} direction */
  chooseNext(direction) {
    const handles = [...this.picture.groups.values()]
      .filter((group) => group.fade.to)
      .reverse() // the top layers, with the centres and the bag in the spotlight, come first
      .flatMap((group) => [...group.marks.values()])
      .filter((drawn) => drawn.to.handle && drawn.to.opacity);
    const now = this.chosen ? handles.indexOf(this.chosen) : Math.min(0, -direction);
    this.choose(handles.at((now + direction) % handles.length));
    this.player.hover.show(this.chosen);
  }

  /** @param {Drawn | undefined} drawn */
  choose(drawn) {
    this.letGo();
    if (this.chosen && !drawn) this.player.hover.show(undefined);
    this.chosen = drawn;
    setText(this.spoken, drawn ? tipText(drawn.to) : "");
    this.placeCursor();
  }

  cursorAt() {
    if (!this.chosen?.node.isConnected || this.chosen.leaving) return undefined;
    if (this.picture.held === this.chosen) return this.heldAt;
    return { x: this.chosen.to.x, y: this.chosen.to.y };
  }

  placeCursor() {
    const at = this.cursorAt();
    if (!at) this.chosen = undefined;
    setAttributes(this.cursor, at ? { cx: at.x, cy: at.y, r: 15 } : { r: 0 });
  }
}
