/** What every page does: starts its players and charts, and keeps the reader's progress. */
import "../../drawing/player/page.js";
import "./charts.js";
import "./overviews.js";
import "./present.js";
import "./progress.js";
import "./puzzle.js";
import "./terms.js";

const menu = /** @type {HTMLDetailsElement} */ (document.querySelector(".menu"));
document.addEventListener("click", ({ target }) => {
  if (!menu.contains(/** @type {Node} */ (target))) menu.open = false;
});
document.addEventListener("keydown", ({ key }) => {
  if (key === "Escape") menu.open = false;
});
