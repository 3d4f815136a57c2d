/** What every page does: starts its players and charts, and keeps the reader's progress. */
import "../../drawing/player/page.js";
import "./progress.js";

document.getElementById("plotly")?.addEventListener("load", () => {
  for (const data of document.querySelectorAll(".chart > script")) {
    const chart = data.parentElement;
    const figure = JSON.parse(data.textContent ?? "");
    data.remove();
    const font = { family: getComputedStyle(document.body).fontFamily, ...figure.layout.font };
    figure.layout.font = innerWidth < 640 ? { ...font, size: 12 } : font;
    // The wheel must scroll the page, and no button may send a chart elsewhere.
    const config = { responsive: true, displayModeBar: false, scrollZoom: false };
    /** @type {any} */ (window).Plotly.newPlot(chart, { ...figure, config });
  }
});

const menu = /** @type {HTMLDetailsElement} */ (document.querySelector(".menu"));
document.addEventListener("click", ({ target }) => {
  if (!menu.contains(/** @type {Node} */ (target))) menu.open = false;
});
document.addEventListener("keydown", ({ key }) => {
  if (key === "Escape") menu.open = false;
});
