/** The buttons and keys that move a player through its frames. */
/** @import { Player } from "./player.js" */
import { addHtml, addSvg, afterChoosing, isForTheHost, setAttributes, setText } from "./dom.js";
import { Scrubber } from "./scrubber.js";

const ICONS = {
  back: "M5 5h2v14H5zM19 5v14L8 12z",
  forward: "M17 5h2v14h-2zM5 5v14l11-7z",
  play: "M8 4.5v15L20 12z",
  pause: "M6.5 5h4v14h-4zM13.5 5h4v14h-4z",
  full: "M4 4h6v2H6v4H4zM14 4h6v6h-2V6h-4zM4 14h2v4h4v2H4zM18 14h2v6h-6v-2h4z",
};
const SPEEDS = [0.5, 1, 2, 4];
/** The keys that a control keeps for someone who has reached it with Tab. */
const KEYS_OF_CONTROLS = {
  "button, [type=checkbox]": /^( |Enter)$/,
  "[type=range]": /^(Arrow|Home|End)/,
  select: /^(ArrowUp|ArrowDown|Enter|[^Ff ]$)/,
};
const READING_MS_PER_LETTER = 28;

export class Transport {
  /**
   * @param {HTMLElement} parent
   * @param {Player} player
   */
  constructor(parent, player) {
    this.player = player;
    this.speed = 1;
    this.timer = 0;
    const bar = addHtml("div", "mv-transport", parent);
    const back = () => this.jump(player.step - 1);
    const forward = () => this.jump(player.step + 1);
    addButton(bar, "Back (←)", ICONS.back, back);
    this.playButton = addButton(bar, "Play (Space)", ICONS.play, () => this.toggle());
    this.playButton.classList.add("mv-play");
    addButton(bar, "Forward (→)", ICONS.forward, forward);
    bar.addEventListener("click", ({ detail, target }) => {
      const isButton = /** @type {Element} */ (target).closest("button");
      if (detail && isButton) player.root.focus({ preventScroll: true, focusVisible: false });
    });
    this.scrubber = new Scrubber(bar, (step) => this.jump(step));
    this.counter = addHtml("span", "mv-counter", bar);
    const attributes = { type: "button", title: "Code (C)", "aria-pressed": "false", hidden: "" };
    this.codeButton = addHtml("button", "mv-code-button", bar, attributes);
    setText(this.codeButton, "Code");
    this.codeButton.addEventListener("click", () => player.code.toggle());
    this.addSpeeds(bar);
    addButton(bar, "Full screen (F)", ICONS.full, () => this.toggleFullScreen());

    /** @type {Record<string, () => void>} */
    const keys = {
      ArrowLeft: back,
      ArrowRight: forward,
      PageUp: back, // what a presenter's clicker sends
      PageDown: forward,
      Home: () => this.jump(0),
      End: () => this.jump(Infinity),
      " ": () => this.toggle(),
      f: () => this.toggleFullScreen(),
      F: () => this.toggleFullScreen(),
      c: () => player.code.toggle(),
      C: () => player.code.toggle(),
      w: () => player.code.toggleWords(),
      W: () => player.code.toggleWords(),
    };
    player.root.addEventListener("keydown", (event) => {
      const { key, target } = event;
      if (isForTheHost(event)) return;
      const isControl = Object.entries(KEYS_OF_CONTROLS).some(
        ([kind, own]) => /** @type {Element} */ (target).matches(kind) && own.test(key),
      );
      if (isControl || keys[key]) event.stopPropagation();
      if (isControl || !keys[key]) return;
      event.preventDefault();
      keys[event.key]();
    });
  }

  /** @param {HTMLElement} bar */
  addSpeeds(bar) {
    const attributes = { "aria-label": "Speed", title: "Speed" };
    const select = addHtml("select", "mv-speed", bar, attributes);
    for (const speed of SPEEDS) select.add(new Option(`${speed}×`, `${speed}`, false, speed === 1));
    afterChoosing(select, this.player.root, () => {
      this.speed = Number(select.value);
      if (this.timer) this.waitThenStep();
    });
  }

  /** @param {number} step */
  jump(step) {
    this.pause();
    this.player.goTo(step);
  }

  toggle() {
    if (this.timer) return this.pause();
    this.player.goTo(this.player.atEnd ? 0 : this.player.step + 1);
    this.waitThenStep();
  }

  waitThenStep() {
    this.pause();
    if (this.player.atEnd) return;
    const letters = this.player.caption.textContent?.length ?? 0;
    const wait = Math.max(1200, READING_MS_PER_LETTER * letters) / this.speed;
    this.timer = window.setTimeout(() => {
      if (!this.player.root.isConnected) return this.pause();
      this.player.goTo(this.player.step + 1);
      this.waitThenStep();
    }, wait);
    relabel(this.playButton, "Pause (Space)", ICONS.pause);
  }

  pause() {
    clearTimeout(this.timer);
    this.timer = 0;
    relabel(this.playButton, "Play (Space)", ICONS.play);
  }

  toggleFullScreen() {
    const { root } = this.player;
    if (document.fullscreenElement) document.exitFullscreen();
    else root.requestFullscreen?.().catch(() => {});
    root.focus({ preventScroll: true });
  }

  /**
   * @param {string[]} phases
   * @param {number} step
   */
  update(phases, step) {
    this.scrubber.setPhases(phases);
    this.scrubber.setStep(step);
    setText(this.counter, `${step + 1} / ${phases.length}`);
  }
}

/**
 * @param {HTMLElement} parent
 * @param {string} label
 * @param {string} icon
 * @param {() => void} act
 */
function addButton(parent, label, icon, act) {
  const button = addHtml("button", "mv-button", parent, { type: "button" });
  addSvg("path", addSvg("svg", button, { viewBox: "0 0 24 24", "aria-hidden": "true" }));
  relabel(button, label, icon);
  button.addEventListener("click", act);
  return button;
}

/**
 * @param {HTMLElement} button
 * @param {string} label
 * @param {string} icon
 */
function relabel(button, label, icon) {
  setAttributes(button, { "aria-label": label, title: label });
  setAttributes(button.children[0].children[0], { d: icon });
}
