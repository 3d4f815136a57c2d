/** Keeps a quiz's opened options in the browser. It is sent as one line, so no line comments. */
for (const card of document.querySelectorAll(".milviz-quiz:not(:has(.milviz-clear))")) {
  const options = [...card.querySelectorAll("details")];
  const name = `milviz quiz: ${card.textContent}`;
  /* JupyterLab would take Enter for itself. */
  card.addEventListener("keydown", (event) => {
    const { key, shiftKey, ctrlKey, metaKey, altKey } = /** @type {KeyboardEvent} */ (event);
    if (key === "Enter" && !(shiftKey || ctrlKey || metaKey || altKey)) event.stopPropagation();
  });
  const kept = localStorage.getItem(name) ?? "";
  const clear = document.createElement("button");
  Object.assign(clear, { className: "milviz-clear", textContent: "Clear my answers" });
  card.prepend(clear);
  options.forEach((option, index) => {
    option.open = kept[index] === "1";
    clear.addEventListener("click", () => option.removeAttribute("open"));
    option.addEventListener("toggle", () => {
      localStorage.setItem(name, options.map(({ open }) => Number(open)).join(""));
    });
  });
}
