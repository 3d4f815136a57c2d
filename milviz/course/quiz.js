/** Keeps a quiz's opened options in the browser. It is sent as one line, so no line comments. */
const isSite = document.querySelector('meta[content="milviz site"]');
const shared = "milviz quiz: ";
/* Courses on one host share its storage, so a site's names hold its folder. */
const own = isSite ? `milviz ${new URL(".", location.href).pathname} quiz: ` : shared;

for (const card of document.querySelectorAll(".milviz-quiz")) {
  if (card.querySelector(".milviz-clear")) continue;
  const options = [...card.querySelectorAll("details")];
  const name = own + card.textContent;
  /* JupyterLab would take Enter for itself. */
  card.addEventListener("keydown", (event) => {
    const { key, shiftKey, ctrlKey, metaKey, altKey } = /** @type {KeyboardEvent} */ (event);
    if (key === "Enter" && !(shiftKey || ctrlKey || metaKey || altKey)) event.stopPropagation();
  });
  const texts = [card.textContent, card.querySelector("[data-was]")?.getAttribute("data-was")];
  const names = [own, shared].flatMap((prefix) => texts.map((text) => prefix + text));
  const kept = names.map((one) => localStorage.getItem(one)).find(Boolean) ?? "";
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
