/** How each kind of mark becomes SVG. The only file that knows the kinds. */
/** @import { Layer, Mark, Theme } from "./types" */
import { addSvg, setAttributes, setText } from "./dom.js";

/** The fields that change gradually between frames. */
export const GLIDING = "x y x2 y2 rx ry angle dx dy size width opacity fill".split(" ");

const FLAGS = ["link", "dashed", "hollow", "bold", "halo"];

/** @type {Record<string, string>} */
const TAGS = { ellipses: "ellipse", texts: "text", heatmap: "image", segments: "g", pictures: "g" };

const CAN_MIX = CSS.supports("color", "color-mix(in srgb, red, blue)");

/**
 * An older browser gets the colour with the larger share.
 * @param {string} first
 * @param {number} percent
 * @param {string} second
 */
function mix(first, percent, second) {
  if (CAN_MIX) return `color-mix(in srgb, ${first} ${percent}%, ${second})`;
  return percent < 50 ? second : first;
}

/** @param {string} name a colour, or a blend such as "k0 k1 70" */
function cssColour(name) {
  const [first, second, percent] = name.split(" ");
  if (!second) return `var(--mv-${first})`;
  return mix(`var(--mv-${first})`, Number(percent), `var(--mv-${second})`);
}

/** @param {Mark} mark */
function colourOf({ colour, fadingFrom = colour, faded }) {
  if (fadingFrom === colour) return cssColour(colour);
  const percent = 20 * Math.round(5 * faded); // few steps, since each restyles the mark
  return mix(cssColour(colour), percent, cssColour(fadingFrom));
}

/**
 * @param {Layer} layer
 * @returns {Mark[]}
 */
export function marksOf(layer) {
  const columns = Object.keys(layer).filter(
    (name) => name !== "clip" && Array.isArray(layer[name]),
  );
  return Array.from({ length: layer.count }, (_, index) => {
    const mark = { ...layer };
    for (const name of columns) mark[name] = layer[name][index];
    if (mark.origin) [mark.x, mark.y, mark.rx] = mark.origin.split(" ").map(Number);
    return mark;
  });
}

/**
 * A new mark fades in; an arrow or a bar also grows from its base.
 * @param {Mark} mark
 * @param {number} layerOpacity 0 if the whole layer fades in, so that the mark need not
 */
export function beforeEntry(mark, layerOpacity) {
  const faded = layerOpacity ? { ...mark, opacity: 0 } : mark;
  if (mark.arrow) return { ...faded, x2: mark.x, y2: mark.y };
  return mark.grow ? { ...faded, x2: mark.x } : faded;
}

/**
 * @param {string} kind
 * @param {Element} parent
 */
export function createMark(kind, parent) {
  const node = addSvg(TAGS[kind] ?? "path", parent);
  if (kind === "segments")
    for (const part of ["mv-shaft", "mv-head"]) addSvg("path", node, { class: part });
  if (kind === "pictures") {
    addSvg("image", node, { preserveAspectRatio: "none" });
    addSvg("path", node, { fill: "none", stroke: "currentColor" });
  }
  return node;
}

/**
 * What does not glide: set once per frame.
 * @param {SVGElement} node
 * @param {Mark} mark
 * @param {Mark} [old]
 */
export function dressMark(node, mark, old) {
  if (!old || mark.outline !== old.outline || FLAGS.some((name) => !mark[name] !== !old[name])) {
    const flags = FLAGS.filter((name) => mark[name]);
    if (mark.outline === "ink") flags.push("outlined");
    setAttributes(node, { class: [mark.kind, ...flags].map((name) => `mv-${name}`).join(" ") });
  }
  if (mark.kind === "texts") {
    setText(node, String(mark.text));
    setAttributes(node, { "text-anchor": mark.anchor });
  } else if (mark.kind === "areas") {
    const rings = mark.rings.map((/** @type {number[]} */ ring) => `M${ring.join(" ")}Z`);
    setAttributes(node, { d: rings.join("") });
  } else if (mark.kind === "pictures" && mark.url !== old?.url) {
    setAttributes(node.children[0], { href: mark.url });
  } else if (mark.kind === "heatmap" && mark.levels !== old?.levels) {
    setAttributes(node, { href: heatmapImage(mark), preserveAspectRatio: "none" });
  }
}

/**
 * What glides: set on every animation frame.
 * @param {SVGElement} node
 * @param {Mark} mark
 * @param {Theme} theme
 */
export function poseMark(node, mark, theme) {
  const { x, y, x2, y2, opacity } = mark;
  /** @type {Record<string, string | number>} */
  const pose = {
    color: colourOf(mark),
    "fill-opacity": opacity * (mark.fill ?? 1),
    "stroke-opacity": opacity,
  };
  if (mark.width !== undefined) pose["stroke-width"] = mark.width;
  switch (mark.kind) {
    case "points":
      pose.d = shapePath(theme.shapes[mark.shape], mark.size);
      pose.transform = `translate(${x} ${y})`;
      break;
    case "segments":
      poseSegment(node, mark);
      break;
    case "ellipses":
      Object.assign(pose, { cx: x, cy: y, rx: mark.rx, ry: mark.ry });
      pose.transform = `rotate(${-mark.angle} ${x} ${y})`;
      break;
    case "areas": {
      // Outlines cannot glide, but they can go along with the origin and the unit of their axes.
      const [left, top, unit] = mark.origin.split(" ");
      const zoom = mark.rx / unit;
      pose.transform = `translate(${x - zoom * left} ${y - zoom * top})scale(${zoom})`;
      break;
    }
    case "boxes":
      pose.d = `M${x} ${y}H${x2}V${y2}H${x}Z`;
      break;
    case "texts":
      pose["font-size"] = mark.size;
      pose.transform = `translate(${x + mark.dx} ${y + mark.dy})${mark.upright ? "rotate(-90)" : ""}`;
      break;
    case "pictures":
      setAttributes(node.children[0], { x, y, width: x2 - x, height: y2 - y, opacity });
      setAttributes(node.children[1], { d: `M${x} ${y}H${x2}V${y2}H${x}Z` });
      break;
    case "heatmap":
      Object.assign(pose, { x, y, width: x2 - x, height: y2 - y, opacity });
  }
  setAttributes(node, pose);
}

/**
 * @param {number[][]} corners none for a circle
 * @param {number} r
 */
function shapePath(corners, r) {
  if (!corners.length) return `M${-r} 0a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0Z`;
  return `M${corners.map(([x, y]) => `${(x * r).toFixed(1)} ${(y * r).toFixed(1)}`).join(" ")}Z`;
}

/**
 * @param {SVGElement} node
 * @param {Mark} mark
 */
function poseSegment(node, { x, y, x2, y2, width, arrow }) {
  const length = Math.hypot(x2 - x, y2 - y);
  const share = arrow && length ? Math.min(1, (4.5 + 2.2 * width) / length) : 0;
  const [dx, dy] = [(x2 - x) * share, (y2 - y) * share];
  const [neckX, neckY, wingX, wingY] = [x2 - dx, y2 - dy, 0.42 * dy, -0.42 * dx];
  setAttributes(node.children[0], { d: `M${x} ${y}L${neckX} ${neckY}` });
  const wings = `${neckX + wingX} ${neckY + wingY} ${neckX - wingX} ${neckY - wingY}`;
  setAttributes(node.children[1], { d: share ? `M${x2} ${y2}L${wings}Z` : "" });
}

/**
 * An image cannot follow the theme, so it has the hue that shows on both.
 * @param {Mark} mark
 */
function heatmapImage(mark) {
  const levels = atob(mark.levels);
  const canvas = document.createElement("canvas");
  canvas.width = mark.columns;
  canvas.height = levels.length / mark.columns;
  const context = canvas.getContext("2d", { willReadFrequently: true });
  if (!context) return "";
  context.fillStyle = mark.hue;
  context.fillRect(0, 0, canvas.width, canvas.height);
  const image = context.getImageData(0, 0, canvas.width, canvas.height);
  for (let i = 0; i < levels.length; i++) image.data[4 * i + 3] = levels.charCodeAt(i);
  context.putImageData(image, 0, 0);
  return canvas.toDataURL();
}
