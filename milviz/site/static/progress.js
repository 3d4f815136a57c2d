/** What the browser keeps for the reader, and how far the contents page says that they are. */

/** Two courses on one host share its storage, so each name starts with the course's folder. */
const COURSE = new URL(".", location.href).pathname;

/**
 * Read the value of this name, after setting it if one is given.
 * @param {string} name
 * @param {unknown} [value]
 */
export function kept(name, value) {
  const [own, ofVersion1] = [`milviz ${COURSE} ${name}`, `milviz ${name}`];
  try {
    if (value !== undefined) localStorage.setItem(own, JSON.stringify(value));
    return JSON.parse(localStorage.getItem(own) ?? localStorage.getItem(ofVersion1) ?? "null");
  } catch {
    return value; // the reader has forbidden storage, and the page must work all the same
  }
}

export function noteProgress() {
  const article = document.querySelector("article");
  if (!article) return;
  const count = (/** @type {string} */ selector) => article.querySelectorAll(selector).length;
  kept(`progress: ${article.dataset.page}`, {
    questions: [count(".milviz-right[open]"), count(".milviz-question")],
    exercises: [count(".exercise[data-passed=true]"), count(".exercise[data-passed]")],
  });
}

// An explorer's tasks ask what was done before, and tell what is done now.
document.addEventListener("milviz-recall", (event) => {
  const { name, memory } = /** @type {CustomEvent} */ (event).detail;
  if (document.documentElement.matches(".presenting")) return;
  const { said, chosen, isClosed } = kept(`tasks: ${name}`) ?? {};
  Object.assign(memory.said, said);
  Object.assign(memory.chosen, chosen);
  memory.isClosed = Boolean(isClosed);
});
document.addEventListener("milviz-remember", (event) => {
  const { name, memory } = /** @type {CustomEvent} */ (event).detail;
  const said = { ...kept(`tasks: ${name}`)?.said, ...memory.said };
  kept(`tasks: ${name}`, { ...memory, said });
});

document.addEventListener("toggle", noteProgress, true);
addEventListener("pageshow", () => {
  for (const line of document.querySelectorAll(".progress")) {
    const counts = Object.entries(kept(`progress: ${line.getAttribute("data-page")}`) ?? {});
    const parts = counts.filter(([, [, all]]) => all);
    const words = parts.map(([kind, [done, all]]) => `${done} of ${all} ${kind}`).join(" · ");
    const tick = parts.every(([, [done, all]]) => done === all) ? "✓ " : "";
    line.textContent = parts.some(([, [done]]) => done) ? tick + words : "";
  }
});
