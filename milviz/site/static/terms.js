/** A term of the glossary shows its meaning to a pointer, a finger or the keyboard's focus. */
import { addHtml, setText } from "../../drawing/player/dom.js";

const definition = addHtml("div", "definition", document.body, {
  id: "definition",
  role: "tooltip",
  hidden: "",
});

/** @param {HTMLElement} term */
function define(term) {
  const { english = "", chinese = "", meaning = "" } = term.dataset;
  definition.replaceChildren();
  setText(addHtml("b", "", definition), english.replaceAll(" †", ""));
  setText(addHtml("span", "", definition, { lang: "zh-Hans" }), chinese);
  setText(addHtml("p", "", definition), meaning);
  definition.hidden = false;
  const { left, top, bottom } = term.getClientRects()[0];
  const { offsetWidth: width, offsetHeight: height } = definition;
  const furthest = document.documentElement.clientWidth - width - 8;
  definition.style.left = `${Math.max(8, Math.min(left, furthest))}px`;
  definition.style.top = `${scrollY + (top > height + 8 ? top - height - 4 : bottom + 4)}px`;
}

function hideDefinition() {
  definition.hidden = true;
}

for (const term of /** @type {HTMLElement[]} */ ([...document.querySelectorAll(".term")])) {
  term.setAttribute("aria-describedby", definition.id);
  for (const type of ["mouseenter", "focus", "click"]) {
    term.addEventListener(type, () => define(term));
  }
  term.addEventListener("blur", hideDefinition);
  term.addEventListener("pointerleave", (event) => {
    if (event.pointerType === "mouse" && document.activeElement !== term) hideDefinition();
  });
  term.addEventListener("keydown", ({ key }) => key === "Enter" && define(term));
}
addEventListener("keydown", ({ key }) => key === "Escape" && hideDefinition());
addEventListener("pointerdown", hideDefinition);
addEventListener("resize", hideDefinition);
