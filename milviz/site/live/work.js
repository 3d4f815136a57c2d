/** The reader's code for each cell, as the browser keeps it. It needs no editor and no Python. */
import { download } from "../../drawing/player/connection.js";
import { kept } from "../static/progress.js";

const LESSON_PAGE = document.querySelector("article")?.dataset.page;
export const boxes = /** @type {HTMLElement[]} */ ([...document.querySelectorAll(".cell")]);
const listings = boxes.map((box) => (box.children[0].textContent ?? "").trimEnd());
/** The lesson's code, with a line to type on. */
export const originals = listings.map((code) => code.replace(/# Your code here$/, "$&\n    "));
/** What each cell holds now. */
export const sources = [...originals];
/** @type {(string | undefined)[]} for a cell that has passed, all the code that was checked */
const passedWith = [];
/** @type {(string | undefined)[]} each cell's code in the storage, when this tab last looked */
const lastRead = [];

/** A cell is known by its own text, so that a changed lesson cannot misplace a reader's code. */
function storageName(/** @type {number} */ index) {
  const twins = listings.slice(0, index).filter((code) => code === listings[index]).length;
  return `code: ${boxes[index].dataset.exercise ?? `${LESSON_PAGE} ${twins} ${listings[index]}`}`;
}

/** Takes in what an earlier visit, or another tab, has saved. */
export function readSaved() {
  boxes.forEach((box, index) => {
    if (!box.dataset.results) return;
    const record = kept(storageName(index));
    if (record && record.code !== lastRead[index]) sources[index] = record.code;
    lastRead[index] = record?.code;
    passedWith[index] = kept(`passed ${storageName(index)}`) ?? passedWith[index];
    // The first release kept the tick with the code.
    if (record?.passed && passedWith[index] === undefined) savePass(index, true);
  });
}

/**
 * Says whether the browser has kept it.
 * @param {number} index
 * @param {string} code
 */
export function saveCode(index, code) {
  sources[index] = code;
  kept(storageName(index), { code });
  lastRead[index] = kept(storageName(index))?.code;
  return lastRead[index] === code;
}

/**
 * It is kept apart from the code, so that a check can never overwrite another tab's typing.
 * @param {number} index
 * @param {boolean} passed
 */
export function savePass(index, passed) {
  passedWith[index] = passed ? checkedCode(index) : "";
  kept(`passed ${storageName(index)}`, passedWith[index]);
}

/** A pass holds only while the cell, and the functions that it calls, are unchanged. */
export const hasPassed = (/** @type {number} */ index) => passedWith[index] === checkedCode(index);

function checkedCode(/** @type {number} */ index) {
  const cells = [index, ...cellsUsed(sources.slice(0, index + 1))];
  return JSON.stringify(cells.map((cell) => sources[cell]));
}

/**
 * The cells whose functions the last one names, itself or through others.
 * This only says which ticks and results are out of date. It never decides what is run.
 * @param {string[]} cells
 */
export function cellsUsed(cells) {
  const used = [];
  let code = cells[cells.length - 1];
  for (let index = cells.length - 2; index >= 0; index--) {
    const words = new Set(code.match(/\w+/g));
    const defined = [...cells[index].matchAll(/^(?:def|class) +(\w+)/gm)].map((found) => found[1]);
    const exercise = boxes[index].dataset.exercise;
    if (exercise) defined.push(exercise, "borrow"); // a borrowed stage calls the earlier ones
    if (!defined.some((name) => words.has(name))) continue;
    used.push(index);
    code += `\n${cells[index]}`;
  }
  return used;
}

/** The page leaves the check out of the course's exercises. @param {number} index */
export function wholeCell(index) {
  const name = boxes[index].dataset.exercise;
  return name ? `${sources[index].trimEnd()}\n\n\ncourse.check(${name})` : sources[index];
}

/** @returns {string[]} what the reader wrote in cells that the lesson has since changed */
export function codeWithoutACell() {
  const current = boxes.flatMap((box, index) => (box.dataset.results ? storageName(index) : []));
  let keys = [""];
  try {
    keys = Object.keys(localStorage);
  } catch {} // the reader has forbidden storage
  const names = new Set(keys.map((key) => key.slice(key.indexOf("code: "))));
  return [...names].flatMap((name) => {
    if (!name.startsWith(`code: ${LESSON_PAGE} `) || current.includes(name)) return [];
    const code = kept(name)?.code;
    return code && !name.endsWith(` ${code.trimEnd()}`) ? code : [];
  });
}

/** The lesson's notebook, with the reader's code in its cells. @param {string} file */
export async function downloadNotebook(file) {
  const notebook = await (await fetch(`milviz-files/${encodeURIComponent(file)}`)).json();
  const cells = notebook.cells.filter((/** @type {any} */ cell) => !cell.metadata.milviz_files);
  readSaved();
  boxes.forEach((box, index) => {
    if (sources[index] === originals[index]) return;
    const cell = cells[Number(box.dataset.position)];
    Object.assign(cell, { source: wholeCell(index), outputs: [], execution_count: null });
  });
  download(file, JSON.stringify(notebook, null, 1));
}
