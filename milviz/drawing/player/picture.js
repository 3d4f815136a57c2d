/** One side of the player: keeps an SVG in step with a list of layers, gliding between them. */
/** @import { Drawn, Layer, Mark, Theme } from "./types" */
import { addSvg, setAttributes } from "./dom.js";
import { beforeEntry, createMark, dressMark, GLIDING, marksOf, poseMark } from "./marks.js";

/**
 * A layer comes and goes by its group's opacity: one change to the page in place of hundreds.
 * @typedef {object} Group
 * @property {SVGElement} node
 * @property {Layer} layer
 * @property {Map<string, Drawn>} marks
 * @property {{ from: number, now: number, to: number }} fade
 */

export class Picture {
  /**
   * @param {Element} parent
   * @param {number} width
   * @param {Theme} theme
   */
  constructor(parent, width, theme) {
    this.theme = theme;
    const attributes = { viewBox: `0 0 ${width} ${theme.height}`, role: "img", class: "mv-side" };
    this.svg = /** @type {SVGSVGElement} */ (addSvg("svg", parent, attributes));
    this.svg.style.flexGrow = String(width);
    /** @type {Map<string, Group>} */
    this.groups = new Map();
    /** @type {Set<Drawn>} */
    this.moving = new Set();
    /** @type {Drawn | undefined} the mark under the reader's finger, which frames leave alone */
    this.held = undefined;
  }

  /** The marks on show, bottom layer first. */
  *marks() {
    for (const { marks, fade } of this.groups.values()) {
      if (fade.to) for (const drawn of marks.values()) if (!drawn.leaving) yield drawn;
    }
  }

  /**
   * Aim every mark at its place in `layers`; `advance` takes them there.
   * @param {Layer[]} layers
   */
  aim(layers) {
    for (const drawn of this.moving) drawn.from = drawn.now;
    for (const { fade } of this.groups.values()) Object.assign(fade, { from: fade.now, to: 0 });
    /** @type {Element | null} */
    let below = null;
    for (const layer of layers) {
      const group = this.groups.get(layer.id) ?? this.addGroup(layer);
      this.groups.delete(layer.id);
      this.groups.set(layer.id, group);
      group.fade.to = 1;
      if (group.layer !== layer) this.update(group, layer);
      if (!below) {
        if (!group.node.parentNode) this.svg.prepend(group.node);
      } else if (!group.node.parentNode || !follows(group.node, below)) below.after(group.node);
      below = group.node;
    }
  }

  /** @param {number} progress from 0 to 1 */
  advance(progress) {
    for (const drawn of this.moving) {
      drawn.now = progress < 1 ? between(drawn.from, drawn.to, progress) : drawn.to;
      if (drawn !== this.held) poseMark(drawn.node, drawn.now, this.theme);
      if (progress === 1 && drawn.leaving) {
        drawn.node.remove();
        this.groups.get(drawn.layer.id)?.marks.delete(drawn.key);
      }
    }
    if (progress === 1) this.moving.clear();
    for (const [id, { node, fade }] of this.groups) {
      fade.now = progress < 1 ? fade.from + (fade.to - fade.from) * progress : fade.to;
      setAttributes(node, { opacity: fade.now, display: fade.now ? "inline" : "none" });
      if (progress < 1 || fade.to) continue;
      node.remove();
      this.groups.delete(id);
    }
  }

  /**
   * @param {Layer} layer
   * @returns {Group}
   */
  addGroup(layer) {
    const attributes = { "data-layer": layer.id, display: "none" };
    const node = addSvg(layer.clip ? "svg" : "g", this.svg, attributes);
    node.remove();
    return { node, layer: { ...layer }, marks: new Map(), fade: { from: 0, now: 0, to: 1 } };
  }

  /**
   * @param {Group} group
   * @param {Layer} layer
   */
  update(group, layer) {
    group.layer = layer;
    const isFaint = layer.kind === "points" && layer.opacity > 0 && layer.opacity < 0.45;
    group.node.classList.toggle("mv-faint", isFaint);
    if (layer.clip) {
      // A nested svg clips without the id that a clipPath needs, which players would fight over.
      const [x, y, width, height] = layer.clip;
      setAttributes(group.node, { x, y, width, height, viewBox: layer.clip.join(" ") });
    }
    const gone = new Set(group.marks.values());
    for (const [index, to] of marksOf(layer).entries()) {
      const key = String(to.key ?? index);
      let drawn = group.marks.get(key);
      if (drawn) {
        gone.delete(drawn);
        dressMark(drawn.node, to, drawn.to);
      } else {
        const [node, now] = [createMark(layer.kind, group.node), beforeEntry(to, group.fade.now)];
        node.dataset.key = key;
        drawn = { node, layer, key, now, from: now, to, leaving: false };
        group.marks.set(key, drawn);
        dressMark(node, to);
        poseMark(node, now, this.theme);
      }
      const { now } = drawn;
      Object.assign(drawn, { layer, from: now, to, leaving: false });
      const changes = (/** @type {string} */ name) => now[name] !== to[name];
      if (changes("colour") || changes("shape") || GLIDING.some(changes)) this.moving.add(drawn);
    }
    for (const drawn of gone) {
      Object.assign(drawn, { from: drawn.now, to: { ...drawn.now, opacity: 0 }, leaving: true });
      this.moving.add(drawn);
    }
  }
}

/**
 * @param {Element} node
 * @param {Element} other
 */
function follows(node, other) {
  return other.compareDocumentPosition(node) & Node.DOCUMENT_POSITION_FOLLOWING;
}

/**
 * @param {Mark} from
 * @param {Mark} to
 * @param {number} progress
 */
function between(from, to, progress) {
  /** @type {Mark} */
  const mark = { ...to, fadingFrom: from.colour, faded: progress };
  for (const name of GLIDING) {
    if (name in to && name in from) mark[name] = from[name] + (to[name] - from[name]) * progress;
  }
  return mark;
}
