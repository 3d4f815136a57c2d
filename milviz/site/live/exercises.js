/** Exercises that are typed and checked in the page. */
import { download } from "../../drawing/player/connection.js";
import { addHtml, setText } from "../../drawing/player/dom.js";
import { kept, noteProgress } from "../static/progress.js";
import { Python } from "./python.js";

const EDITOR = ["view", "commands", "language", "lang-python"].map((part) => `@codemirror/${part}`);
const boxes = /** @type {HTMLElement[]} */ ([...document.querySelectorAll(".exercise")]);
/** @type {Map<string, { code: string, passed: boolean }>} */
const answers = new Map();
/** @type {Python | undefined} Not the explorers': only ending it can stop an endless loop. */
let examiner;

function startExaminer() {
  if (!examiner || examiner.failure) examiner = new Python();
  return examiner;
}

export async function startExercises() {
  if (!boxes.length) return;
  const modules = await Promise.all([...EDITOR, "@lezer/highlight"].map((name) => import(name)));
  for (const box of boxes) bringToLife(box, Object.assign({}, ...modules));
  noteProgress();
}

/**
 * @param {HTMLElement} box
 * @param {any} cm all that CodeMirror exports
 */
function bringToLife(box, cm) {
  const name = box.dataset.exercise ?? "";
  const stub = (box.children[0].textContent ?? "").trimEnd();
  const holder = document.createElement("div");
  box.children[0].replaceWith(holder);
  const remember = (/** @type {string} */ code, /** @type {boolean} */ passed) => {
    answers.set(name, kept(`code: ${name}`, { code, passed }));
    box.dataset.passed = String(passed);
    noteProgress();
  };
  const { code, passed } = kept(`code: ${name}`) ?? { code: `${stub}\n    `, passed: false };
  const run = () => Boolean(check());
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
      cm.EditorView.contentAttributes.of({ "aria-label": `Your code for ${name}` }),
      cm.EditorView.updateListener.of((/** @type {any} */ update) => {
        if (update.docChanged) remember(update.state.doc.toString(), false);
      }),
    ],
  });
  answers.set(name, { code, passed });
  box.dataset.passed = String(passed);
  holder.addEventListener("focusin", () => examiner ?? startExaminer());

  const bar = addHtml("div", "exercise-bar", holder);
  const [checker, stopper, restarter] = ["Check", "Stop", "Start again"].map((label) => {
    const button = addHtml("button", "", bar, { type: "button" });
    setText(button, label);
    return button;
  });
  const status = addHtml("span", "", bar, { role: "status" });
  const result = addHtml("div", "exercise-result", holder, { "aria-live": "polite" });
  const rest = (words = "Shift+Enter checks. Esc, then Tab, leaves the editor.") => {
    [checker.disabled, stopper.hidden] = [false, true];
    setText(status, words);
  };

  async function check() {
    if (checker.disabled) return;
    [checker.disabled, stopper.hidden] = [true, false];
    const python = startExaminer();
    const typed = view.state.doc.toString();
    const before = [...answers.values()].slice(0, boxes.indexOf(box));
    const earlier = before.flatMap((answer) => (answer.passed ? answer.code : [])).join("\n");
    result.replaceChildren();
    try {
      await python.loaded(status);
      setText(status, "Running…");
      const { passed, printed, html } = await python.ask("check", name, typed, earlier);
      result.innerHTML = html; // the notebook's own card, which escapes what the student wrote
      if (printed) setText(addHtml("pre", "printed", result, { tabindex: 0 }), printed);
      if (typed === view.state.doc.toString()) remember(typed, passed);
      rest();
    } catch (error) {
      rest(/** @type {Error} */ (error).message);
    }
  }
  checker.addEventListener("click", check);
  stopper.addEventListener("click", () => {
    examiner?.stop("Stopped. If it would not end by itself, look at your loops.");
    startExaminer();
    view.focus();
  });
  restarter.addEventListener("click", () => {
    view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert: `${stub}\n    ` } });
    view.focus();
    rest("Ctrl+Z brings your code back.");
  });
  rest();
}

/** The lesson's notebook, with the student's code in each exercise. @param {string} file */
export async function downloadNotebook(file) {
  const notebook = await (await fetch(`milviz-files/${encodeURIComponent(file)}`)).json();
  for (const cell of notebook.cells) {
    const [line, name] = /^course\.check\((\w+)\)\s*$/m.exec([cell.source].flat().join("")) ?? [];
    const answer = answers.get(name);
    if (answer && cell.cell_type === "code") cell.source = `${answer.code.trimEnd()}\n\n\n${line}`;
  }
  download(file, JSON.stringify(notebook, null, 1));
}
