/** Keeps a quiz's opened options in the browser. It is sent as one line, so no line comments. */
const isSite = document.querySelector('meta[content="milviz site"]');
const shared = "milviz quiz: ";
const own = isSite ? `milviz ${new URL(".", location.href).pathname} quiz: ` : shared;

/**
 * What was kept under `prefix` for this quiz, or else for an earlier wording of it: one with as many
 * options, one of its questions and most of its sentences.
 * @param {Element} card
 * @param {string} prefix
 */
const keptFor = (card, prefix) => {
  const parts = [...card.querySelectorAll(".milviz-question :is(p, summary)")];
  const questions = [...card.querySelectorAll(".milviz-question > p")];
  const isLike = (/** @type {string} */ name) =>
    name.startsWith(prefix) &&
    localStorage[name].length === card.querySelectorAll("details").length &&
    questions.some((question) => name.includes(question.textContent ?? "")) &&
    parts.filter((part) => name.includes(part.textContent ?? "")).length > parts.length / 2;
  const like = Object.keys(localStorage).find(isLike);
  return localStorage.getItem(prefix + card.textContent) ?? (like && localStorage.getItem(like));
};

for (const card of document.querySelectorAll(".milviz-quiz")) {
  if (card.querySelector(".milviz-clear")) continue;
  const options = [...card.querySelectorAll("details")];
  const name = own + card.textContent;
  /* JupyterLab would take Enter for itself. */
  card.addEventListener("keydown", (event) => {
    const { key, shiftKey, ctrlKey, metaKey, altKey } = /** @type {KeyboardEvent} */ (event);
    if (key === "Enter" && !(shiftKey || ctrlKey || metaKey || altKey)) event.stopPropagation();
  });
  const kept = keptFor(card, own) ?? keptFor(card, shared) ?? "";
  const clear = document.createElement("button");
  Object.assign(clear, { className: "milviz-clear", textContent: "Clear my answers" });
  clear.disabled = true;
  card.prepend(clear);
  options.forEach((option, index) => {
    option.open = kept[index] === "1";
    clear.addEventListener("click", () => option.removeAttribute("open"));
    option.addEventListener("toggle", () => {
      clear.disabled = !options.some(({ open }) => open);
      localStorage.setItem(name, options.map(({ open }) => Number(open)).join(""));
    });
  });
}
