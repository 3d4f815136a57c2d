/** The reader guesses which instance makes a bag positive, and then sees what a method found. */

/** @param {Element} puzzle */
function startPuzzle(puzzle) {
  const reveal = /** @type {HTMLElement} */ (puzzle.querySelector(".reveal"));
  const invitation = reveal.textContent;

  /** @param {string} reply @param {Element} [guess] */
  function answer(reply, guess) {
    puzzle.classList.toggle("solved", reply !== "none");
    puzzle.querySelector(".guess")?.classList.remove("guess");
    guess?.classList.add("guess");
    for (const words of puzzle.querySelectorAll("[data-reply]")) {
      words.toggleAttribute("hidden", words.getAttribute("data-reply") !== reply);
    }
    reveal.textContent = reply === "none" ? invitation : "Hide the answer";
  }

  reveal.addEventListener("click", () => answer(puzzle.matches(".solved") ? "none" : "shown"));
  for (const card of puzzle.querySelectorAll(".patches")) {
    const patches = [...card.querySelectorAll("button")];
    const columns = Math.sqrt(patches.length);
    /** @type {Record<string, number>} */
    const moves = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns };
    patches.forEach((patch, index) => {
      patch.addEventListener("click", () => answer(patch.value, patch));
      patch.addEventListener("keydown", (event) => {
        if (!(event.key in moves) || event.altKey) return;
        event.preventDefault();
        patches[index + moves[event.key]]?.focus();
      });
      // A card is one stop for the Tab key.
      patch.addEventListener("focus", () => {
        for (const other of patches) other.tabIndex = other === patch ? 0 : -1;
      });
    });
  }
}

for (const puzzle of document.querySelectorAll(".puzzle")) startPuzzle(puzzle);
