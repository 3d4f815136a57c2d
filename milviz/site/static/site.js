/** What every page does: starts its players and charts, and keeps the reader's progress. */
import "../../drawing/player/page.js";
import "./progress.js";

/** @type {Promise<unknown> | undefined} */
let plotly;

/** @param {Element} chart */
async function drawChart(chart) {
  plotly ??= new Promise((onload) => {
    const script = { src: "milviz-files/plotly.min.js", onload };
    document.head.append(Object.assign(document.createElement("script"), script));
  });
  await plotly;
  const figure = JSON.parse(chart.removeChild(chart.children[0]).textContent ?? "");
  const font = { family: getComputedStyle(document.body).fontFamily, ...figure.layout.font };
  figure.layout.font = innerWidth < 640 ? { ...font, size: 12 } : font;
  // The wheel must scroll the page, and no button may send a chart elsewhere.
  const config = { responsive: true, displayModeBar: false, scrollZoom: false };
  /** @type {any} */ (window).Plotly.newPlot(chart, { ...figure, config });
}

// Where Python has to start too, a chart waits until the reader comes to it.
const charts = new IntersectionObserver(
  (entries) => {
    for (const { target, isIntersecting } of entries) {
      if (!isIntersecting && document.documentElement.dataset.runtime) continue;
      charts.unobserve(target);
      drawChart(/** @type {Element} */ (target.querySelector(".chart")));
    }
  },
  { rootMargin: "200px" },
);
for (const figure of document.querySelectorAll("figure:has(.chart)")) charts.observe(figure);

const menu = /** @type {HTMLDetailsElement} */ (document.querySelector(".menu"));
document.addEventListener("click", ({ target }) => {
  if (!menu.contains(/** @type {Node} */ (target))) menu.open = false;
});
document.addEventListener("keydown", ({ key }) => {
  if (key === "Escape") menu.open = false;
});
