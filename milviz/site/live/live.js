/** A page of the live site. All of it can be read at once; Python takes over as it arrives. */
import "../static/site.js";
import { setText } from "../../drawing/player/dom.js";
import { startCells } from "./cells.js";
import { explorersPython, LiveExplorer } from "./explorer.js";
import { startPlayground } from "./playground.js";
import { downloadNotebook } from "./work.js";

const starts = [...document.querySelectorAll(".explorer > script")];
const isPlayground = Boolean(document.getElementById("stage"));
const byline = document.querySelector(".download");

/** Shows the marks on the steps that cannot be done. @param {string} why */
function fallBack(why) {
  document.documentElement.toggleAttribute("data-fallen-back", true);
  if (!byline) return;
  byline.parentElement?.replaceChildren(`${why} `, byline);
  byline.toggleAttribute("hidden", location.protocol === "file:"); // such a page can fetch nothing
}

/** A large scene is fetched only when its explorer comes near. @param {Element} script */
async function startOf(script) {
  const start = JSON.parse(script.textContent ?? "");
  if (!start.file) return start;
  await new Promise((resolve) => {
    const observer = new IntersectionObserver(
      (entries) => entries.some((entry) => entry.isIntersecting) && resolve(undefined),
      { rootMargin: "1500px" },
    );
    observer.observe(/** @type {Element} */ (script.parentElement));
  });
  return (await fetch(start.file)).json();
}

if (starts.length || isPlayground || location.protocol === "file:") {
  const python = explorersPython();
  python.ready.catch((error) => fallBack(error.message));
  if (isPlayground) startPlayground(python);
  starts.forEach((start, key) => {
    const explorer = new LiveExplorer(/** @type {Element} */ (start.parentElement), python, key);
    startOf(start)
      .then((scene) => explorer.open(scene))
      .catch(() => {});
  });
}
if (location.protocol !== "file:") {
  startCells().catch(() => fallBack("The editor could not be loaded. Reload to try again."));
}
byline?.addEventListener("click", () => {
  downloadNotebook(byline.getAttribute("data-notebook") ?? "").catch(() => {
    setText(byline, "The connection was lost. Try the download again");
  });
});
