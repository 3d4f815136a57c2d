/** An explorer's controls, drawn from the rows of plain values that its session sends. */
/** @import { Action, Control } from "./types" */
import { addHtml, afterChoosing, setAttributes, setText } from "./dom.js";

/** @typedef {(node: HTMLElement, control: () => Control) => (control: Control) => void} Builder */

export class Controls {
  /**
   * @param {HTMLElement} root the player, whose keys must work after any control
   * @param {HTMLElement} parent
   * @param {(action: Action) => void} act
   */
  constructor(root, parent, act) {
    this.root = root;
    this.act = act;
    this.node = addHtml("div", "mv-controls", parent);
    parent.prepend(this.node);
    this.rows = [0, 1].map(() => addHtml("div", "mv-row", this.node));
    /** @type {Map<string, { node: HTMLElement, control: Control, show: (c: Control) => void }>} */
    this.drawn = new Map();
    this.isSliding = false;
  }

  /** @param {Control[][]} rows */
  update(rows) {
    if (this.isSliding) return; // its notches must not change under the finger
    const hadFocus = this.node.contains(document.activeElement);
    const gone = new Set(this.drawn.keys());
    rows.forEach((row, index) => {
      const nodes = row.map((control) => {
        gone.delete(control.name);
        const drawn = this.drawn.get(control.name) ?? this.add(control, this.rows[index]);
        drawn.control = control;
        drawn.show(control);
        return drawn.node;
      });
      const { children } = this.rows[index];
      if (nodes.length !== children.length || nodes.some((node, i) => node !== children[i])) {
        this.rows[index].replaceChildren(...nodes);
      }
    });
    for (const name of gone) this.drawn.delete(name);
    if (hadFocus && !this.node.querySelector(":focus:enabled")) this.handBack();
  }

  /**
   * @param {Control} control
   * @param {HTMLElement} row
   */
  add(control, row) {
    const { name, kind } = control;
    const isLabelled = ["slider", "menu", "switch"].includes(kind);
    const node = addHtml(isLabelled ? "label" : "span", `mv-control mv-is-${kind}`, row, {
      "data-control": name,
    });
    const drawn = { node, control, show: (/** @type {Control} */ _) => {} };
    drawn.show = this[kind](node, () => drawn.control);
    this.drawn.set(name, drawn);
    return drawn;
  }

  handBack() {
    this.root.focus({ preventScroll: true, focusVisible: false });
  }

  /** @type {Builder} */
  slider(node, control) {
    const { name, label, description } = control();
    setText(addHtml(description ? "b" : "span", "", node), label);
    if (description) setText(addHtml("span", "mv-description", node), description);
    const input = addHtml("input", "", node, { type: "range", "aria-label": label });
    if (description) setAttributes(input, { "aria-description": description });
    const readout = addHtml("span", "mv-readout", node, { "aria-hidden": "true" });
    const write = (/** @type {string} */ text) => {
      setText(readout, text);
      setAttributes(input, { "aria-valuetext": text });
    };
    const send = (/** @type {"slide" | "turn"} */ type) => {
      const [value, text] = control().options[input.valueAsNumber];
      write(text);
      this.act({ type, name, value });
    };
    let slid = false;
    input.addEventListener("pointerdown", () => {
      [this.isSliding, slid] = [true, false];
    });
    input.addEventListener("input", () => {
      slid = this.isSliding;
      send(slid ? "slide" : "turn");
    });
    const release = () => {
      this.isSliding = false;
      if (slid) send("turn");
      slid = false;
      this.handBack();
    };
    input.addEventListener("pointerup", release);
    // A browser cancels the pointer when it takes over a finger's slide, but touches go on.
    input.addEventListener("touchend", release);
    input.addEventListener("touchcancel", release);
    return ({ options, value }) => {
      const index = options.findIndex(([own]) => own === value);
      Object.assign(input, { max: Math.max(options.length - 1, 0), disabled: index < 0 });
      input.valueAsNumber = Math.max(index, 0);
      write(options[index]?.[1] ?? String(value));
      readout.style.minWidth = `${Math.max(1, ...options.map(([, text]) => text.length))}ch`;
    };
  }

  /** @type {Builder} */
  menu(node, control) {
    const { name, label } = control();
    setText(addHtml("span", "", node), label);
    const select = addHtml("select", "", node, { "aria-label": label });
    afterChoosing(select, this.root, () => {
      this.act({ type: "turn", name, value: control().options[select.selectedIndex][0] });
    });
    return ({ options, value }) => {
      const texts = options.length ? options.map(([, text]) => text) : [String(value)];
      if (texts.join("\n") !== [...select.options].map((o) => o.textContent).join("\n")) {
        select.replaceChildren(...texts.map((text) => new Option(text)));
      }
      select.selectedIndex = Math.max(
        options.findIndex(([own]) => own === value),
        0,
      );
      select.disabled = !options.length;
    };
  }

  /** @type {Builder} */
  switch(node, control) {
    const { name, label } = control();
    const box = addHtml("input", "", node, { type: "checkbox" });
    setText(addHtml("span", "", node), label);
    afterChoosing(box, this.root, () => this.act({ type: "turn", name, value: box.checked }));
    return ({ options, value }) => {
      box.checked = value === true;
      box.disabled = !options.length;
    };
  }

  /** Buttons of which one is on or, if the value is a list, any number. @type {Builder} */
  toggles(node, control) {
    const { name, label } = control();
    if (label) setText(addHtml("span", "", node), label);
    /** @type {HTMLButtonElement[]} */
    const buttons = [];
    const press = (/** @type {number} */ index) => {
      const { options, value } = control();
      const [chosen] = options[index];
      const isOn = (/** @type {any} */ own) => value.includes(own) !== (own === chosen);
      const next = Array.isArray(value) ? options.map(([own]) => own).filter(isOn) : chosen;
      control().value = next; // a second press may come before the answer
      this.act({ type: "turn", name, value: next });
    };
    return ({ options, value }) => {
      for (const spare of buttons.splice(options.length)) spare.remove();
      options.forEach(([own, text], index) => {
        buttons[index] ??= this.addButton(node, () => press(index));
        setText(buttons[index], text);
        setAttributes(buttons[index], { "aria-pressed": String([value].flat().includes(own)) });
      });
    };
  }

  /** @type {Builder} */
  button(node, control) {
    const button = this.addButton(node, () => this.act({ type: "press", name: control().name }));
    return ({ label, value }) => {
      setText(button, label);
      button.disabled = !value;
    };
  }

  /** @type {Builder} */
  file(node) {
    const input = addHtml("input", "", node, { type: "file", accept: ".json", hidden: "" });
    input.addEventListener("change", async () => {
      const [file] = input.files ?? [];
      if (file) this.act({ type: "open", name: file.name, text: await file.text() });
      input.value = "";
    });
    const button = this.addButton(node, () => input.click());
    return ({ label }) => setText(button, label);
  }

  /** @type {Builder} */
  text(node) {
    return ({ label }) => setText(node, label);
  }

  /**
   * @param {HTMLElement} parent
   * @param {() => void} respond
   */
  addButton(parent, respond) {
    const button = addHtml("button", "", parent, { type: "button" });
    button.addEventListener("click", (event) => {
      if (event.detail) this.handBack();
      respond();
    });
    return button;
  }
}
