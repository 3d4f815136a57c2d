/** The front page's overviews. Dragging the point goes to the frame that was recorded nearest. */
/** @import { Player } from "../../drawing/player/player.js" */
import { pointerIn } from "../../drawing/player/hover.js";
import { players } from "../../drawing/player/page.js";

/** In the picture's pixels. */
const GRIP_REACH = 34;

/** @param {Player} player */
function offerDragging(player) {
  const [picture] = player.pictures;
  const { svg } = picture;
  const path = [...picture.marks()].filter(({ layer }) => layer.id.endsWith("/path"));
  const distances = (/** @type {PointerEvent} */ event) => {
    const { x, y } = pointerIn(picture, event);
    return path.map(({ to }) => Math.hypot(to.x - x, to.y - y));
  };
  let isHeld = false;
  const follow = (/** @type {PointerEvent} */ event) => {
    const gaps = distances(event);
    svg.classList.toggle("mv-grabbable", Math.min(...gaps) < GRIP_REACH);
    if (!isHeld) return;
    player.step = gaps.indexOf(Math.min(...gaps));
    player.draw(false);
  };
  svg.addEventListener("pointerdown", (event) => {
    isHeld = !event.button && Math.min(...distances(event)) < GRIP_REACH;
    if (!isHeld) return;
    svg.setPointerCapture(event.pointerId);
    player.transport.pause();
    follow(event);
  });
  svg.addEventListener("pointermove", follow);
  svg.addEventListener("lostpointercapture", ({ target }) => {
    if (target === svg) isHeld = false;
  });
  // Away from the path, a finger scrolls the page.
  svg.addEventListener("touchmove", (event) => isHeld && event.preventDefault(), {
    passive: false,
  });
}

function startOverviews() {
  const figures = [...document.querySelectorAll(".overview")];
  const buttons = [...document.querySelectorAll(".methods button")];
  const all = [...players.values()].filter(({ root }) => root.closest(".overview"));
  let chosen = 0;
  /** The point stays where it is, so that the methods can be compared. @param {number} index */
  const choose = (index) => {
    all[chosen].transport.pause();
    all[index].step = all[chosen].step;
    chosen = index;
    figures.forEach((figure, i) => {
      figure.toggleAttribute("hidden", i !== index);
      buttons[i].setAttribute("aria-pressed", String(i === index));
    });
    all[index].draw(false);
  };
  all.forEach((player, index) => {
    offerDragging(player);
    buttons[index].addEventListener("click", () => choose(index));
  });
  if (all.length) choose(0);
}

startOverviews();
