/** Cells that are edited and run in the page. An exercise is one that ends in a check. */
import { download } from "../../drawing/player/connection.js";
import { addHtml, setText } from "../../drawing/player/dom.js";
import { startPlayers } from "../../drawing/player/page.js";
import { kept, noteProgress } from "../static/progress.js";
import { LiveExplorer } from "./explorer.js";
import { Python } from "./python.js";

const EDITOR = ["view", "commands", "language", "lang-python"].map((part) => `@codemirror/${part}`);
const boxes = /** @type {HTMLElement[]} */ ([...document.querySelectorAll(".cell")]);
const originals = boxes.map((box) => (box.children[0].textContent ?? "").trimEnd());
/** What each cell holds now. */
const sources = [...originals];
/** @type {Python | undefined} Not the explorers': only ending it can stop an endless loop. */
let runner;

function startRunner() {
  if (!runner || runner.failure) runner = new Python();
  return runner;
}

/** The page leaves the check out of the course's exercises. @param {number} index */
function wholeCell(index) {
  const name = boxes[index].dataset.exercise;
  return name ? `${sources[index].trimEnd()}\n\n\ncourse.check(${name})` : sources[index];
}

/** A cell is known by its own text, so that a changed lesson cannot misplace a reader's code. */
function storageName(/** @type {number} */ index) {
  const twins = originals.slice(0, index).filter((code) => code === originals[index]).length;
  const page = document.querySelector("article")?.dataset.page;
  return `code: ${boxes[index].dataset.exercise ?? `${page} ${twins} ${originals[index]}`}`;
}

export async function startCells() {
  if (!boxes.length) return;
  const modules = await Promise.all([...EDITOR, "@lezer/highlight"].map((name) => import(name)));
  boxes.forEach((box, index) => {
    if (box.dataset.results) bringToLife(box, index, Object.assign({}, ...modules));
  });
  noteProgress();
}

/**
 * @param {HTMLElement} box
 * @param {number} index
 * @param {any} cm all that CodeMirror exports
 */
function bringToLife(box, index, cm) {
  const isExercise = box.matches(".exercise");
  const original = originals[index].replace(/# Your code here$/, "$&\n    ");
  const holder = document.createElement("div");
  box.children[0].replaceWith(holder);
  /** @type {Element[]} what stands beneath the box: its stored results, or a later picture */
  const beneath = [];
  for (let node = /** @type {Element} */ (box); beneath.length < Number(box.dataset.results); ) {
    node = /** @type {Element} */ (node.nextElementSibling);
    beneath.push(node);
  }
  const remember = (/** @type {string} */ code, /** @type {boolean} */ passed) => {
    sources[index] = code;
    kept(storageName(index), { code, passed });
    box.dataset.passed = String(passed);
    noteProgress();
  };
  const { code, passed } = kept(storageName(index)) ?? { code: original, passed: false };
  const run = () => Boolean(runCell());
  const label = `Your code for ${box.dataset.exercise ?? `cell ${index + 1}`}`;
  const view = new cm.EditorView({
    parent: holder,
    doc: code,
    extensions: [
      cm.keymap.of(["Shift-Enter", "Mod-Enter"].map((key) => ({ key, run }))),
      cm.keymap.of([...cm.defaultKeymap, ...cm.historyKeymap, cm.indentWithTab]),
      cm.history(),
      cm.lineNumbers(),
      cm.pythonLanguage,
      cm.indentUnit.of("    "),
      cm.syntaxHighlighting(cm.classHighlighter),
      cm.EditorView.lineWrapping,
      cm.EditorView.contentAttributes.of({ "aria-label": label }),
      cm.EditorView.updateListener.of((/** @type {any} */ update) => {
        if (update.docChanged) remember(update.state.doc.toString(), false);
      }),
    ],
  });
  sources[index] = code;
  box.dataset.passed = String(passed);
  holder.addEventListener("focusin", () => runner ?? startRunner());

  const bar = addHtml("div", "cell-bar", holder);
  const verb = isExercise ? "Check" : "Run";
  const [starter, stopper, restarter] = [verb, "Stop", "Start again"].map((words) => {
    const button = addHtml("button", "", bar, { type: "button" });
    setText(button, words);
    return button;
  });
  const status = addHtml("span", "", bar, { role: "status" });
  const keys = `Shift+Enter ${verb.toLowerCase()}s. Esc, then Tab, leaves the editor.`;
  setText(addHtml("span", "keys", bar), keys);
  const result = addHtml("div", "cell-result", holder, { "aria-live": "polite" });
  const rest = (words = "") => {
    [starter.disabled, stopper.hidden] = [false, true];
    setText(status, words);
  };
  /** @type {LiveExplorer | undefined} */
  let explorer;

  async function runCell() {
    if (starter.disabled) return;
    [starter.disabled, stopper.hidden] = [true, false];
    const python = startRunner();
    const typed = sources[index];
    const request = ["run", index, wholeCell(index), sources.slice(0, index)];
    result.replaceChildren();
    try {
      await python.loaded(status);
      setText(status, "Running…");
      const { shows, printed, html, passed } = await python.ask(...request);
      if (explorer) explorer.isClosed = true;
      explorer = undefined;
      for (const old of beneath.splice(0)) old.remove();
      if (shows === "player" || shows === "explorer") {
        const figure = Object.assign(document.createElement("figure"), { className: "wide" });
        beneath.push(figure);
        box.after(figure);
        figure.innerHTML = html;
        figure.querySelector("style")?.remove(); // the page has it already
        figure.classList.add(shows);
        startPlayers();
        if (shows === "explorer") explorer = new LiveExplorer(figure, python, index);
        await explorer?.takeOver();
      } else {
        result.innerHTML = html; // the notebook's own card, which escapes what the student wrote
      }
      if (printed) setText(addHtml("pre", "printed", result, { tabindex: 0 }), printed);
      if (isExercise && typed === sources[index]) remember(typed, passed);
      rest(printed || html || explorer ? "" : "Done. The cells below will use it.");
    } catch (error) {
      rest(/** @type {Error} */ (error).message);
    }
  }
  starter.addEventListener("click", runCell);
  stopper.addEventListener("click", () => {
    runner?.stop("Stopped. If it would not end by itself, look at your loops.");
    startRunner();
    view.focus();
  });
  restarter.addEventListener("click", () => {
    view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert: original } });
    view.focus();
    rest("Ctrl+Z brings your code back.");
  });
  const isStale = code !== original && beneath.length;
  rest(isStale ? `The result below is from before your change. Press ${verb}.` : "");
}

/** The lesson's notebook, with the reader's code in its cells. @param {string} file */
export async function downloadNotebook(file) {
  const notebook = await (await fetch(`milviz-files/${encodeURIComponent(file)}`)).json();
  boxes.forEach((box, index) => {
    if (sources[index] === originals[index]) return;
    notebook.cells[Number(box.dataset.position)].source = wholeCell(index);
  });
  download(file, JSON.stringify(notebook, null, 1));
}
