/** A player with a session behind it: sends what the reader does, and draws the answers. */
/** @import { Action, Theme } from "./types" */
import { Controls } from "./controls.js";
import { addHtml, setAttributes, setText } from "./dom.js";
import { Handles } from "./handles.js";
import { Player } from "./player.js";
import { Tasks } from "./tasks.js";

/** How long the reader must pause before the frames that are not on show are asked for. */
const QUIET_MS = 200;
/** A resumed fit takes this long for each frame, or less to be over in `REPLAY_MS`. */
const [REPLAY_STEP_MS, REPLAY_MS] = [800, 5000];

const PATIENCE_MS = 5000;

export class Connection {
  /**
   * @param {HTMLElement} parent
   * @param {Theme} theme
   * @param {(message: object) => void} send
   */
  constructor(parent, theme, send) {
    this.send = send;
    this.id = Math.random();
    const player = new Player(parent, "", theme);
    this.player = player;
    this.handles = new Handles(player, (action) => this.act(action));
    this.controls = new Controls(player.root, player.body, (action) => this.act(action));
    const status = addHtml("div", "mv-status", player.header, { role: "status" });
    this.status = [addHtml("div", "mv-status-value", status), addHtml("div", "", status)];
    this.news = addHtml("div", "mv-message", player.body, { role: "alert" });
    player.note.before(this.news);
    player.root.addEventListener("keydown", (event) => {
      if (!(event.ctrlKey || event.metaKey) || event.key.toLowerCase() !== "z") return;
      event.preventDefault();
      event.stopPropagation(); // or the notebook would undo the cell's code
      if (!event.shiftKey) this.act({ type: "press", name: "undo" });
    });
    /** @type {Action[]} */
    this.waiting = [];
    this.inFlight = false;
    this.greeted = false;
    this.revision = -1;
    this.timers = { rest: 0, replay: 0, patience: 0 };
    /** What to do if Python has gone. */
    const isPage = document.body.dataset.voila || document.documentElement.dataset.runtime;
    this.remedy = isPage ? "reload this page" : "run this cell again";
    /** @type {Tasks | undefined} */
    this.tasks = undefined;
    player.onDraw = () => {
      this.handles.placeCursor();
      this.tasks?.light();
    };
    player.onStep = () => {
      this.stopReplay();
      // Only after the paint: the kernel's status messages keep the page busy for a while.
      requestAnimationFrame(() => setTimeout(() => this.report({ type: "step" })));
      if (!player.show.frames[player.step]) this.askForRest(0);
    };
  }

  /** @param {object} message */
  report(message) {
    const place = this.timers.replay ? {} : { step: this.player.step };
    this.send({ ...message, ...place, revision: this.revision });
  }

  /**
   * One request is in flight at a time, and of a drag or a slide only the newest waits.
   * @param {Action} action
   */
  act(action) {
    clearTimeout(this.timers.rest);
    this.stopReplay();
    if (/drag|slide/.test(this.waiting.at(-1)?.type ?? "")) this.waiting.pop();
    this.waiting.push(action);
    this.sendNext();
  }

  sendNext() {
    const action = this.inFlight ? undefined : this.waiting.shift();
    if (action) {
      this.inFlight = true;
      this.report({ ...action, player: this.id });
      const words = `Python is not answering. If it is not just busy, ${this.remedy}.`;
      this.timers.patience = window.setTimeout(() => setText(this.news, words), PATIENCE_MS);
    }
    this.player.root.toggleAttribute("data-busy", this.inFlight);
  }

  /** @param {number} delay */
  askForRest(delay) {
    clearTimeout(this.timers.rest);
    this.timers.rest = window.setTimeout(() => this.report({ type: "rest" }), delay);
  }

  /** @param {any} message */
  receive(message) {
    this.greeted ||= message.everything;
    if (!this.greeted) return;
    this.showFrames(message);
    if (message.player === this.id) {
      clearTimeout(this.timers.patience);
      if (message.download) {
        const { name, data } = message.download;
        download(
          name,
          Uint8Array.from(atob(data), (letter) => letter.charCodeAt(0)),
        );
      }
      this.inFlight = false;
      this.sendNext();
      if (!this.inFlight) this.handles.settle();
    }
    if (message.controls && !this.inFlight) this.controls.update(message.controls);
    this.showTasks(message);
    const { frames, phases } = this.player.show;
    const complete = phases.every((_, step) => frames[step]);
    this.player.root.toggleAttribute("data-complete", complete);
    if (!complete && !this.inFlight && !this.handles.isDown) {
      this.askForRest(frames[this.player.step] ? QUIET_MS : 0);
    }
  }

  /** @param {any} message */
  showTasks({ tasks, task }) {
    if (tasks !== undefined) {
      this.tasks?.remove();
      this.tasks = tasks ? new Tasks(this.player, tasks, (action) => this.act(action)) : undefined;
      this.tasks?.begin();
    }
    if (task) this.tasks?.update(task);
  }

  /** @param {any} message */
  showFrames(message) {
    const { player } = this;
    const { show, root } = player;
    const isNew = message.revision !== this.revision;
    const wasMissing = !show.frames[player.step];
    if (isNew) {
      const { phases, names, lines } = message;
      Object.assign(show, { phases, names, lines, frames: [] });
      this.revision = message.revision;
      player.step = message.first;
    }
    Object.assign(show.parts, message.parts);
    message.frames.forEach((/** @type {any} */ frame, /** @type {number} */ index) => {
      show.frames[message.first + index] = frame;
    });
    for (const part of message.unused) delete show.parts[part];
    if ("listing" in message) player.code.write(message.listing);
    if (message.status) {
      for (const [index, node] of this.status.entries()) setText(node, message.status[index]);
      setText(this.news, message.news);
      setAttributes(player.note, { "data-hint": message.hint });
      setAttributes(root, { "data-tool": message.tool, "data-method": message.method });
      player.name(message.title);
      this.handles.explain(message);
    }
    if (isNew || wasMissing) player.draw(message.glide ?? true);
    if (isNew) this.replay(message.step, REPLAY_MS / (message.step - message.first));
    setAttributes(root, { "data-revision": this.revision });
  }

  /**
   * @param {number} last
   * @param {number} pace
   */
  replay(last, pace) {
    this.stopReplay();
    if (this.player.step >= last) return;
    const next = () => {
      this.player.step += 1;
      this.player.draw(true);
      this.replay(last, pace);
    };
    this.timers.replay = window.setTimeout(next, Math.min(pace, REPLAY_STEP_MS));
    this.player.root.toggleAttribute("data-replaying", true);
  }

  stopReplay() {
    clearTimeout(this.timers.replay);
    this.timers.replay = 0;
    this.player.root.toggleAttribute("data-replaying", false);
  }

  end() {
    this.close();
    this.player.root.toggleAttribute("data-ended", true);
    this.controls.node.inert = true;
    if (this.tasks) this.tasks.node.inert = true;
    this.act = () => {};
    setText(this.news, `Python has stopped, so this is a still picture. To go on, ${this.remedy}.`);
  }

  close() {
    Object.values(this.timers).forEach(clearTimeout);
    this.stopReplay();
    this.player.transport.pause();
  }
}

/**
 * @param {string} name
 * @param {BlobPart} content
 */
export function download(name, content) {
  const href = URL.createObjectURL(new Blob([content]));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
