/** Cells that are edited and run in the page. An exercise is one that ends in a check. */
import { addHtml, setText } from "../../drawing/player/dom.js";
import { noteProgress } from "../static/progress.js";
import { Python } from "./python.js";
import { CellResults } from "./results.js";
import {
  boxes,
  codeWithoutACell,
  hasPassed,
  originals,
  readSaved,
  saveCode,
  savePass,
  sources,
  wholeCell,
} from "./work.js";

const EDITOR = ["view", "commands", "language", "lang-python"].map((part) => `@codemirror/${part}`);
const NOT_KEPT = "This browser is not keeping your code. Download the notebook before you leave.";
const cellResults = boxes.map((_, index) => new CellResults(index));
/** Each puts code into a cell: into its listing at first, and then into its editor. */
const showCode = boxes.map((box, index) => {
  let shown = originals[index];
  return (/** @type {string} */ code) => {
    if (code !== shown) setText(box.children[0].children[0], code);
    shown = code;
  };
});
/** @type {Python | undefined} Not the explorers': only ending it can stop an endless loop. */
let runner;
/** The earlier cell, if any, that Stop would interrupt. */
let running = "";
/** Runs take turns, so that none undoes what another has just caught up on. */
let lastRun = Promise.resolve();

function startRunner() {
  if (!runner || runner.failure) runner = new Python();
  return runner;
}

/** Brings every cell's code, tick and results into line with the reader's work. */
function showWork() {
  readSaved();
  boxes.forEach((box, index) => {
    showCode[index](sources[index]);
    if (box.dataset.results) box.dataset.passed = String(hasPassed(index));
    cellResults[index].update();
  });
  noteProgress();
}

function showCodeWithoutACell() {
  const saved = codeWithoutACell();
  if (!saved.length) return;
  const fold = addHtml(
    "details",
    "earlier-code",
    document.querySelector("article") ?? document.body,
  );
  setText(addHtml("summary", "", fold), "Your code from an earlier version of this lesson");
  for (const code of saved) setText(addHtml("pre", "printed", fold, { tabindex: 0 }), code);
}

export async function startCells() {
  if (!boxes.length) return;
  showWork();
  showCodeWithoutACell();
  addEventListener("storage", ({ key }) => key?.includes(" code: ") && showWork());
  for (const event of ["pageshow", "focus"]) addEventListener(event, showWork); // after a sleep
  const modules = await Promise.all([...EDITOR, "@lezer/highlight"].map((name) => import(name)));
  boxes.forEach((box, index) => {
    if (box.dataset.results) bringToLife(box, index, Object.assign({}, ...modules));
  });
}

/** Words by which a reader can find a cell. @param {string} code */
function earlierCell(code) {
  return `the earlier cell that begins “${code.trim().split("\n")[0].slice(0, 50)}”`;
}

/**
 * @param {HTMLElement} box
 * @param {number} index
 * @param {any} cm all that CodeMirror exports
 */
function bringToLife(box, index, cm) {
  const isExercise = box.matches(".exercise");
  const results = cellResults[index];
  const holder = document.createElement("div");
  box.children[0].replaceWith(holder);
  const run = () => {
    runCell();
    return true; // the key is dealt with
  };
  const label = `Your code for ${box.dataset.exercise ?? `cell ${index + 1}`}`;
  const view = new cm.EditorView({
    parent: holder,
    doc: sources[index],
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
        const code = update.state.doc.toString();
        if (!update.docChanged || code === sources[index]) return;
        if (!saveCode(index, code)) setText(status, NOT_KEPT);
        queueMicrotask(showWork); // an editor cannot be changed while it reports a change
      }),
    ],
  });
  const type = (/** @type {string} */ insert) => {
    if (insert === view.state.doc.toString()) return;
    view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert } });
  };
  showCode[index] = type;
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
  const rest = (words = "") => {
    [starter.disabled, stopper.hidden] = [false, true];
    setText(status, words);
  };

  /** Runs the cells above, if need be. Says which of them had an error, if the reader can mend it. */
  async function catchUp(/** @type {Python} */ python, /** @type {string[]} */ earlier) {
    let trouble = "";
    for (const [at, code] of earlier.entries()) {
      running = earlierCell(code);
      setText(status, `Running the cells above: ${at + 1} of ${earlier.length}…`);
      const mistake = await python.ask("catch_up", earlier.slice(0, at + 1));
      if (mistake && boxes[at].dataset.results) {
        trouble ||= `There was an error in ${running}. ${mistake.split("\n").pop()}`;
      }
    }
    return trouble;
  }

  function runCell() {
    if (starter.disabled) return;
    [starter.disabled, stopper.hidden] = [true, false];
    const python = startRunner();
    setText(status, "Waiting for another cell…");
    lastRun = lastRun.then(() => runIn(python));
  }

  async function runIn(/** @type {Python} */ python) {
    showWork(); // another tab may have newer code
    const [code, cells] = [wholeCell(index), sources.slice(0, index + 1)];
    results.inside.replaceChildren();
    try {
      await python.loaded(status);
      const trouble = await catchUp(python, cells.slice(0, -1));
      running = "";
      setText(status, "Running…");
      const answer = await python.ask("run", code, cells.slice(0, -1));
      readSaved();
      const isCurrent = cells.every((typed, at) => typed === sources[at]);
      if (isExercise && isCurrent) savePass(index, answer.passed);
      results.show(answer, cells);
      const isSilent = answer.shows === "text" && !answer.printed;
      rest(trouble || (isSilent ? "Done. The cells below will use it." : ""));
    } catch (error) {
      rest(/** @type {Error} */ (error).message);
    }
    running = "";
    showWork();
  }
  starter.addEventListener("click", runCell);
  stopper.addEventListener("click", () => {
    const where = running && ` in ${running}`;
    runner?.stop(`Stopped${where}. If it would not end by itself, look at your loops.`);
    startRunner();
    view.focus();
  });
  restarter.addEventListener("click", () => {
    showWork();
    type(originals[index]);
    savePass(index, false);
    results.showStored();
    showWork();
    view.focus();
    setText(status, "Ctrl+Z brings your code back.");
  });
  rest();
}
