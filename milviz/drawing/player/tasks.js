/** An explorer's guided tasks, one at a time. The session says what to light, and what happened. */
/** @import { Action, Task, TaskState } from "./types" */
/** @import { Player } from "./player.js" */
import { addHtml, addSvg, setAttributes, setText } from "./dom.js";

/** Text with **bold** and `code` in it. @param {Element} node @param {string} text */
function addProse(node, text) {
  for (const piece of text.split(/(\*\*.+?\*\*|`.+?`)/)) {
    const [, bold, code] = piece.match(/^\*\*(.+)\*\*$|^`(.+)`$/) ?? [];
    if (bold || code) setText(addHtml(bold ? "b" : "code", "", node), bold ?? code);
    else node.append(piece);
  }
}

export class Tasks {
  /**
   * @param {Player} player
   * @param {{ name: string, tasks: Task[] }} list
   * @param {(action: Action) => void} act
   */
  constructor(player, { name, tasks }, act) {
    this.player = player;
    this.name = name;
    this.tasks = tasks;
    this.act = act;
    this.at = 0;
    /** By each task's id: what was said when it was done, and the option that was chosen. */
    this.memory = {
      said: /** @type {Record<string, string>} */ (Object.create(null)),
      chosen: /** @type {Record<string, number>} */ (Object.create(null)),
      isClosed: false,
    };
    /** @type {TaskState | undefined} the session's last word */
    this.state = undefined;
    /** The last task that Show me was asked for. */
    this.performed = -1;
    this.written = "";

    this.node = addHtml("div", "milviz-task", player.body, { role: "group" });
    player.body.prepend(this.node);
    const button = (/** @type {string} */ text, label = text, respond = () => {}) => {
      const node = addHtml("button", "", this.node, { type: "button", "aria-label": label });
      setText(node, text);
      node.addEventListener("click", respond);
      return node;
    };
    this.number = addHtml("span", "mv-task-number", this.node);
    this.words = addHtml("div", "mv-task-words", this.node, { "aria-live": "polite" });
    button("Show me", undefined, () => this.show(this.at));
    this.back = button("‹", "Previous task", () => this.goTo(this.at - 1));
    this.next = button("›", "Next task", () => this.goTo(this.at + 1));
    this.next.classList.add("mv-task-next");
    this.closer = button("×", "Close the tasks", () => {
      this.memory.isClosed = !this.memory.isClosed;
      this.changed();
    });
    this.rings = player.pictures.map(({ svg }) => addSvg("g", svg, { class: "mv-task-rings" }));
    this.node.addEventListener("milviz-present", (event) => {
      if (this.present(/** @type {CustomEvent} */ (event).detail)) event.preventDefault();
    });
  }

  /** Go on from where the reader left off, if the page remembers that. */
  begin() {
    this.tellThePage("milviz-recall");
    const open = this.tasks.findIndex(({ id }) => !this.memory.said[id]);
    if (open > 0) this.goTo(open);
    this.draw();
  }

  /** @param {string} type */
  tellThePage(type) {
    const detail = { name: this.name, memory: this.memory };
    this.node.dispatchEvent(new CustomEvent(type, { bubbles: true, detail }));
  }

  changed() {
    this.draw();
    this.tellThePage("milviz-remember");
  }

  /** @param {number} at */
  goTo(at) {
    if (!this.tasks[at]) return;
    this.at = at;
    this.act({ type: "task", value: at });
    this.draw();
  }

  /** @param {number} at */
  show(at) {
    [this.at, this.performed] = [at, at];
    this.act({ type: "show", value: at });
    this.draw();
  }

  /** Whether a presenter's key was used here. @param {"begin" | "next"} wanted */
  present(wanted) {
    if (wanted === "begin") {
      // The presenter's own ticks would give the answers away.
      if (Object.keys(this.memory.said).length) this.act({ type: "press", name: "reset" });
      Object.assign(this.memory, { said: Object.create(null), chosen: Object.create(null) });
      this.performed = -1;
      this.goTo(0);
      return true;
    }
    const isDone = this.performed === this.at || this.memory.said[this.tasks[this.at].id];
    const at = isDone ? this.at + 1 : this.at;
    if (this.memory.isClosed || !this.tasks[at]) return false;
    // The class must see a question before its answer.
    if (isDone && this.tasks[at].ask) this.goTo(at);
    else this.show(at);
    return true;
  }

  /** @param {TaskState} state */
  update(state) {
    this.state = state;
    const { id, say } = this.tasks[state.at];
    const { said, chosen } = this.memory;
    const isAnswered = Boolean(say) || id in chosen || this.performed === state.at;
    if (!state.said || !isAnswered) return this.draw();
    said[id] = state.said;
    this.changed();
  }

  draw() {
    const { at, node, memory, tasks } = this;
    const said = memory.said[tasks[at].id];
    node.toggleAttribute("data-done", Boolean(said));
    setAttributes(node, { "aria-label": `Task ${at + 1} of ${tasks.length}` });
    setAttributes(this.player.root, { "data-tasks": memory.isClosed ? "closed" : "open" });
    setText(this.number, `${said ? "✓" : "Try"} ${at + 1}/${tasks.length}`);
    // Not `disabled`, which would take the keyboard's place away.
    setAttributes(this.back, { "aria-disabled": String(at === 0) });
    setAttributes(this.next, { "aria-disabled": String(at === tasks.length - 1) });
    setText(this.closer, memory.isClosed ? "Tasks" : "×");
    setAttributes(this.closer, { "aria-label": `${memory.isClosed ? "Open" : "Close"} the tasks` });
    const written = JSON.stringify([at, said, memory.chosen[tasks[at].id]]);
    if (written !== this.written) this.write(tasks[at], said);
    this.written = written;
    this.light();
  }

  /**
   * @param {Task} task
   * @param {string | undefined} said
   */
  write({ id, say, ask, options }, said) {
    const { words } = this;
    const guess = options[this.memory.chosen[id]];
    if (words.contains(document.activeElement)) this.next.focus({ preventScroll: true });
    words.replaceChildren();
    if (said) {
      setText(addHtml("span", "mv-spoken", words), "Done. ");
      const verdict = guess?.isRight ? "**You were right.**" : `**Not “${guess?.text}”.**`;
      addProse(words, guess ? `${verdict} ${guess.why} ${said}` : said);
    } else if (!ask || (guess && say)) addProse(words, say);
    else {
      addProse(words, `${say ? "**Predict:** " : ""}${ask} `);
      options.forEach(({ text }, index) => {
        const button = addHtml("button", "mv-task-option", words, { type: "button" });
        addProse(button, text);
        button.addEventListener("click", () => {
          this.memory.chosen[id] = index;
          this.changed();
          if (!say) this.show(this.at); // the answer is about the task's own scene
        });
      });
    }
  }

  /** The controls and marks that the task needs, unless it is done or still asks its question. */
  light() {
    const { player, state, memory } = this;
    const isAsking = Boolean(this.words.querySelector("button"));
    const isQuiet = memory.isClosed || this.node.matches("[data-done]") || isAsking;
    const { controls = [], marks = [] } = state?.at === this.at && !isQuiet ? state : {};
    for (const node of player.root.querySelectorAll("[data-control], .mv-scrubber")) {
      const name = node.getAttribute("data-control") ?? "go";
      node.classList.toggle("mv-wanted", controls.includes(name));
    }
    for (const tab of player.root.querySelectorAll("[data-control=tab] button")) {
      tab.classList.toggle("mv-wanted", controls.includes(`tab ${tab.textContent}`));
    }
    player.pictures.forEach((picture, side) => {
      this.rings[side].replaceChildren();
      if (!marks.length) return;
      picture.svg.append(this.rings[side]);
      for (const { layer, key, to } of picture.marks()) {
        const own = [layer.id.split("/")[0], to.handle, key].join();
        if (!marks.some((mark) => mark.join() === own)) continue;
        addSvg("circle", this.rings[side], { cx: to.x, cy: to.y, r: Math.min(to.size, 14) + 8 });
      }
    });
  }

  remove() {
    this.state = undefined;
    this.light();
    for (const node of [this.node, ...this.rings]) node.remove();
    this.player.root.removeAttribute("data-tasks");
  }
}
