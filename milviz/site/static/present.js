/**
 * Present: a lesson's page as slides. A slide is a few of the page's own elements, shown in their
 * places while all else is hidden, so explorers stay live. The address ends in the slide's number.
 */
import { isForTheHost } from "../../drawing/player/dom.js";
import { players } from "../../drawing/player/page.js";
import { drawChart } from "./charts.js";

/** @type {Record<string, number>} what clickers and keyboards send */
const DIRECTIONS = { PageDown: 1, ArrowRight: 1, ArrowDown: 1, " ": 1 };
Object.assign(DIRECTIONS, { PageUp: -1, ArrowLeft: -1, ArrowUp: -1 });
const LARGEST_SCALE = 1.8;

/**
 * @typedef {object} Slide
 * @property {Element} place where it is in the lesson
 * @property {HTMLElement[]} parts
 */

/** @param {HTMLElement} article */
function* slidesOf(article) {
  const opening = /** @type {HTMLElement} */ (document.querySelector(".opening"));
  yield { place: opening, parts: [opening] };
  /** @type {HTMLElement[]} */
  let tasks = [];
  for (const place of /** @type {HTMLElement[]} */ ([...article.children])) {
    if (place.matches("figure")) {
      yield { place, parts: place.matches(".explorer") ? [...tasks, place] : [place] };
    }
    if (place.localName === "h2" && /Three things to keep|<!-- slide -->/.test(place.innerHTML)) {
      yield { place, parts: [copied(place, ...passageFrom(place.nextElementSibling))] };
    }
    for (const copy of predictionsIn(place)) yield { place, parts: [copy] };
    if (!place.matches(".cell, .printed")) tasks = place.matches(".needs") ? [place] : [];
  }
}

/** A paragraph or list, with the formulas that continue its sentence. @param {Element | null} part */
function* passageFrom(part) {
  while (part) {
    yield part;
    const next = part.nextElementSibling;
    const goesOn = next?.matches("p") && /^\p{Ll}/u.test(next.textContent ?? ""); // "where …"
    if (!beginsWithAFormula(next) && !(goesOn && part.querySelector(".math.block"))) return;
    part = next;
  }
}

/** @param {Element | null} part */
function beginsWithAFormula(part) {
  return part?.firstChild instanceof Element && part.firstChild.matches(".math.block");
}

/** Closed copies, since the presenter's own saved answers would give them away. @param {Element} card */
function* predictionsIn(card) {
  /** @type {Element | undefined} */
  let heading;
  for (const part of card.querySelectorAll(".milviz-quiz > :is(.milviz-heading, div)")) {
    if (part.matches(".milviz-heading")) heading = part;
    else if (heading?.textContent?.startsWith("Predict")) {
      const copy = copied(heading, part);
      copy.classList.add("milviz-card", "milviz-quiz");
      for (const option of copy.querySelectorAll("details")) option.open = false;
      yield copy;
    }
  }
}

/** @param {(Element | null)[]} nodes */
function copied(...nodes) {
  const copy = Object.assign(document.createElement("div"), { className: "copy" });
  copy.append(...nodes.map((node) => node?.cloneNode(true) ?? ""));
  copy.classList.toggle("with-table", copy.querySelector("table") !== null);
  return copy;
}

/** Words and charts keep their layout, and grow as a whole. @param {HTMLElement} part */
function fit(part) {
  const room = /** @type {HTMLElement} */ (document.querySelector("main"));
  const [across, down] = [
    room.clientWidth / part.offsetWidth,
    room.clientHeight / part.offsetHeight,
  ];
  part.style.setProperty("--scale", String(Math.min(LARGEST_SCALE, 0.9 * across, 0.95 * down)));
}

class Presentation {
  /** @param {HTMLElement} article */
  constructor(article) {
    this.article = article;
    /** @type {Slide[]} empty unless presenting */
    this.slides = [];
    this.at = 0;
    this.start = { at: 0, scrollY: 0 };
    this.bar = /** @type {HTMLElement} */ (document.querySelector(".clicker"));
    this.sizes = new ResizeObserver(() => this.slides[this.at]?.parts.forEach(fit));
  }

  /** @param {number} [wanted] by default, the first slide that the reader has not scrolled past */
  enter(wanted) {
    if (!this.slides.length) {
      this.slides = [...slidesOf(this.article)];
      const at = this.slides.findIndex(({ place }) => place.getBoundingClientRect().bottom > 0);
      this.start = { at: at < 0 ? this.slides.length - 1 : at, scrollY };
      document.documentElement.classList.add("presenting");
    }
    this.show(Math.max(0, Math.min(wanted ?? this.start.at, this.slides.length - 1)));
  }

  leave() {
    if (!this.slides.length) return;
    this.hide();
    const { place } = this.slides.splice(0)[this.at];
    document.documentElement.classList.remove("presenting");
    history.replaceState(null, "", location.pathname + location.search);
    if (document.fullscreenElement) document.exitFullscreen();
    if (this.at === this.start.at) scrollTo(0, this.start.scrollY);
    else place.scrollIntoView({ block: "center" });
    dispatchEvent(new Event("resize")); // charts take the page's width again
  }

  hide() {
    this.player?.transport.pause();
    this.sizes.disconnect();
    for (const part of document.querySelectorAll(".on-show")) {
      part.classList.remove("on-show");
      if (part.matches(".copy")) part.remove();
    }
  }

  /** @param {number} at */
  show(at) {
    this.hide();
    this.at = at;
    const { place, parts } = this.slides[at];
    for (const part of parts) {
      if (part.matches(".copy")) this.bar.before(part);
      part.classList.add("on-show");
    }
    this.bar.getElementsByTagName("output")[0].value = `${at + 1} / ${this.slides.length}`;
    history.replaceState(null, "", `#slide-${at + 1}`);
    this.player?.root.focus({ preventScroll: true, focusVisible: false });
    tellTheTasks("begin");
    const chart = place.querySelector(".chart");
    if (chart) drawChart(chart);
    for (const node of [...parts, this.bar]) this.sizes.observe(node);
  }

  /** This slide's recorded frames. A live explorer has none: it stays where the lesson opens it. */
  get player() {
    const root = this.slides[this.at]?.parts.at(-1)?.querySelector(".milviz-player");
    return root ? players.get(root) : undefined;
  }

  /** @param {number} direction */
  step(direction) {
    const { player } = this;
    if (direction > 0 && tellTheTasks("next")) return;
    if (player?.show.frames[player.step + direction]) {
      player.transport.jump(player.step + direction);
    } else if (this.slides[this.at + direction]) {
      this.show(this.at + direction);
      const isWalkthrough = !this.slides[this.at].place.matches(".explorer");
      if (isWalkthrough) this.player?.transport.jump(direction > 0 ? 0 : Infinity);
    }
  }

  /** Whether it has acted on this key. @param {string} key */
  press(key) {
    if (key in DIRECTIONS) this.step(DIRECTIONS[key]);
    else if (key === "Escape") this.leave();
    else if (key === "f" || key === "F") fillTheScreen();
    else if (key === "c" || key === "C") clickOnTheSlide(".mv-code-button");
    else if (key === "w" || key === "W") clickOnTheSlide(".mv-with-code [role=switch]");
    else return false;
    return true;
  }
}

/** A live explorer does not have the focus until it is clicked. @param {string} selector */
function clickOnTheSlide(selector) {
  /** @type {HTMLElement | null} */ (document.querySelector(`.on-show ${selector}`))?.click();
}

/** Whether the tasks of this slide's explorer have acted on it. @param {"begin" | "next"} detail */
function tellTheTasks(detail) {
  const event = new CustomEvent("milviz-present", { detail, cancelable: true });
  document.querySelector(".on-show .milviz-task")?.dispatchEvent(event);
  return event.defaultPrevented;
}

function fillTheScreen() {
  document.documentElement.requestFullscreen?.().catch(() => {});
}

/** Page Up and Page Down are always the clicker's, but a control keeps the keys that work it. */
function isForAControl(/** @type {KeyboardEvent} */ { key, target }) {
  const node = /** @type {Element} */ (target);
  if (key === " ") return Boolean(node.closest("button, summary, input, select, .milviz-player"));
  if (/^[cw]$/i.test(key)) return Boolean(node.closest(".milviz-player"));
  if (!key.startsWith("Arrow")) return false;
  if (node.matches("input, select, .mv-editable:focus-visible")) return true;
  // In a live explorer that has been clicked, arrows go through its frames before they go on.
  const { step, steps } = /** @type {HTMLElement} */ (node.closest("[data-live]"))?.dataset ?? {};
  const next = Number(step) + DIRECTIONS[key];
  return /Left|Right/.test(key) && next >= 0 && next < Number(steps);
}

/** @param {HTMLElement} article */
function offerSlides(article) {
  const presentation = new Presentation(article);
  const followAddress = () => {
    const number = location.hash.match(/^#slide-(\d+)$/)?.[1];
    if (number) presentation.enter(Number(number) - 1);
  };
  document.querySelector(".present")?.addEventListener("click", () => {
    presentation.enter();
    fillTheScreen();
  });
  for (const button of presentation.bar.querySelectorAll("button")) {
    button.addEventListener("click", () => presentation.press(button.value));
  }
  const onKey = (/** @type {KeyboardEvent} */ event) => {
    if (!presentation.slides.length || isForTheHost(event) || isForAControl(event)) return;
    if (!presentation.press(event.key)) return;
    event.preventDefault();
    event.stopPropagation();
  };
  addEventListener("keydown", onKey, true);
  // In full screen, the browser keeps Esc to itself.
  document.addEventListener("fullscreenchange", () => {
    if (!document.fullscreenElement) presentation.leave();
  });
  addEventListener("hashchange", followAddress);
  followAddress();
}

for (const article of document.querySelectorAll("article")) offerSlides(article);
