/** What the browser keeps for the reader, and how far the contents page says that they are. */

/**
 * Read the value of this name, after setting it if one is given.
 * @param {string} name
 * @param {unknown} [value]
 */
export function kept(name, value) {
  try {
    if (value !== undefined) localStorage.setItem(`milviz ${name}`, JSON.stringify(value));
    return JSON.parse(localStorage.getItem(`milviz ${name}`) ?? "null");
  } catch {
    return value; // the reader has forbidden storage, and the page must work all the same
  }
}

export function noteProgress() {
  const { page } = document.querySelector("article")?.dataset ?? {};
  const count = (/** @type {string} */ kind, /** @type {string} */ done) =>
    [kind + done, kind].map((selector) => document.querySelectorAll(selector).length);
  if (!page) return;
  kept(`progress: ${page}`, {
    questions: count(".milviz-question", ":has(.milviz-right[open])"),
    exercises: count(".exercise[data-passed]", "[data-passed=true]"),
  });
}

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
