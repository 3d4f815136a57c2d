/** The page's plotly charts. */

/** @type {Promise<unknown> | undefined} */
let plotly;

/** Draws it or, if that is done, fits it to its present size. @param {Element} chart */
export async function drawChart(chart) {
  plotly ??= new Promise((onload) => {
    const script = { src: "milviz-files/plotly.min.js", onload };
    document.head.append(Object.assign(document.createElement("script"), script));
  });
  await plotly;
  const { Plotly } = /** @type {any} */ (window);
  const data = chart.querySelector("script");
  if (!data) return Plotly.relayout(chart, { autosize: true });
  const figure = JSON.parse(chart.removeChild(data).textContent ?? "");
  const font = { family: getComputedStyle(document.body).fontFamily, ...figure.layout.font };
  figure.layout.font = innerWidth < 640 ? { ...font, size: 12 } : font;
  // The wheel must scroll the page, and no button may send a chart elsewhere.
  const config = { responsive: true, displayModeBar: false, scrollZoom: false };
  return Plotly.newPlot(chart, { ...figure, config });
}

// Where Python has to start too, a chart waits until the reader comes to it.
const charts = new IntersectionObserver(
  (entries) => {
    for (const { target, isIntersecting } of entries) {
      if (!isIntersecting && document.documentElement.dataset.runtime) continue;
      charts.unobserve(target);
      drawChart(target);
    }
  },
  { rootMargin: "200px" },
);
for (const chart of document.querySelectorAll(".chart")) charts.observe(chart);
