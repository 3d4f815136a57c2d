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
/** @type {(string | undefined)[]} for a cell that has passed, the earlier code that it used */
const passedWith = [];
/** @type {string[]} each cell's record in the storage, when this tab last looked */
const lastRead = [];

/** A cell is known by its own text, so that a changed lesson cannot misplace a reader's code. */
function storageName(/** @type {number} */ index) {
  const twins = listings.slice(0, index).filter((code) => code === listings[index]).length;
  return `code: ${boxes[index].dataset.exercise ?? `${LESSON_PAGE} ${twins} ${listings[index]}`}`;
}

/** Takes in what an earlier visit, or another tab, has saved. */
export function readSaved() {
  boxes.forEach((box, index) => {
    const record = kept(storageName(index));
    if (!box.dataset.results || !record || JSON.stringify(record) === lastRead[index]) return;
    lastRead[index] = JSON.stringify(record);
    sources[index] = record.code;
    passedWith[index] = record.passed ? record.used : undefined;
    if (record.passed && record.used === undefined) save(index, record.code, true);
  });
}

/**
 * Says whether the browser has kept it.
 * @param {number} index
 * @param {string} code
 * @param {boolean} passed
 */
export function save(index, code, passed) {
  sources[index] = code;
  passedWith[index] = passed ? usedCode(index) : undefined;
  kept(storageName(index), { code, passed, used: passedWith[index] });
  const record = kept(storageName(index));
  lastRead[index] = JSON.stringify(record);
  return record?.code === code;
}

/** A pass holds only as long as the functions that it called are unchanged. */
export const hasPassed = (/** @type {number} */ index) => passedWith[index] === usedCode(index);

function usedCode(/** @type {number} */ index) {
  return cellsUsed(sources.slice(0, index + 1))
    .map((earlier) => sources[earlier])
    .join("\n");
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
