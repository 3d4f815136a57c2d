/** The host with no kernel: start a player on every show in the page that has none yet. */
/** @import { Theme } from "./types" */
import { Player } from "./player.js";

/** @type {Theme} as the last show gave it; all have the same */
export let theme;

/** @type {Map<Element, Player>} by their roots */
export const players = new Map();

export function startPlayers() {
  for (const data of document.querySelectorAll('.milviz-host > script[type="application/json"]')) {
    const host = /** @type {HTMLElement} */ (data.parentElement);
    const show = JSON.parse(data.textContent ?? "");
    theme = show.theme;
    host.replaceChildren();
    const player = new Player(host, show.title, show.theme);
    players.set(player.root, player);
    for (const picture of player.pictures) {
      picture.svg.addEventListener("click", (click) => player.follow(picture, click));
    }
    player.show = show;
    player.step = show.step;
    player.code.write(show.listing);
    player.draw(false);
    if (document.documentElement.matches(".milviz-page"))
      player.root.focus({ focusVisible: false });
  }
}
startPlayers();
