/** One page for the gallery and every explorer. After its "#" comes a name, and maybe a scene. */
/** @import { Python } from "./python.js" */
import { setText } from "../../drawing/player/dom.js";
import { startPlayers } from "../../drawing/player/page.js";
import { LiveExplorer } from "./explorer.js";

const ADDRESS_DELAY_MS = 250;

/** @param {Python} python */
export function startPlayground(python) {
  const [gallery, stage, trouble] = ["gallery", "stage", "trouble"].map(
    (id) => /** @type {HTMLElement} */ (document.getElementById(id)),
  );
  const named = (/** @type {string} */ name) => (/** @type {HTMLElement} */ node) =>
    node.dataset.method === name;
  /** @type {LiveExplorer | undefined} */
  let shown;
  let timer = 0;
  let followed = "";

  const announce = (/** @type {string} */ name) => {
    for (const task of document.querySelectorAll("header.task")) {
      task.toggleAttribute("hidden", !named(name)(/** @type {HTMLElement} */ (task)));
    }
    const heading = document.querySelector(".task:not([hidden]) h1")?.textContent;
    document.title = `${heading ?? "Playground"} · ${document.querySelector(".brand")?.textContent}`;
  };

  const keepInAddress = async (/** @type {LiveExplorer} */ explorer) => {
    const address = await explorer.address().catch(() => `#${explorer.method}`);
    // A click on a link changes the address at once, but `follow` hears of it only later.
    if (explorer !== shown || location.hash !== followed) return;
    history.replaceState(null, "", address);
    followed = location.hash;
  };

  const follow = async () => {
    followed = location.hash;
    const [name, ...rest] = followed.slice(1).split(":");
    const standIn = [...document.querySelectorAll("template")].find(named(name));
    if (shown) shown.isClosed = true;
    shown = undefined;
    gallery.hidden = Boolean(standIn);
    stage.replaceChildren(standIn?.content.cloneNode(true) ?? "");
    setText(trouble, name && !standIn ? "This link is damaged: it names no explorer." : "");
    announce(name);
    scrollTo(0, 0);
    if (!standIn) return;
    startPlayers();
    if (!standIn.hasAttribute("data-runs")) return; // it needs scikit-learn, so the player stays
    const explorer = new LiveExplorer(stage.children[0], python, 0);
    shown = explorer;
    explorer.onChange = () => {
      announce(explorer.method); // a scene file may hold another explorer
      clearTimeout(timer);
      timer = window.setTimeout(() => keepInAddress(explorer), ADDRESS_DELAY_MS);
    };
    const open = (/** @type {object} */ start) => explorer.open(start);
    try {
      await open(rest.length ? { link: rest.join(":") } : { method: name });
      if (explorer === shown) announce(explorer.method);
    } catch (error) {
      if (!rest.length || explorer !== shown) return;
      setText(trouble, `${/** @type {Error} */ (error).message} Below is the usual scene.`);
      await open({ method: name }).catch(() => {});
    }
  };
  addEventListener("hashchange", follow);
  follow();
}
