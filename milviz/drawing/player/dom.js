/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {Element} parent
 * @param {Record<string, string | number>} [attributes]
 */
export function addHtml(tag, className, parent, attributes = {}) {
  const node = document.createElement(tag);
  node.className = className;
  setAttributes(node, attributes);
  return parent.appendChild(node);
}

/**
 * @param {string} tag
 * @param {Element} parent
 * @param {Record<string, string | number>} [attributes]
 */
export function addSvg(tag, parent, attributes = {}) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  setAttributes(node, attributes);
  return parent.appendChild(node);
}

/**
 * @param {Element} node
 * @param {Record<string, string | number>} attributes
 */
export function setAttributes(node, attributes) {
  for (const name in attributes) {
    const value = String(attributes[name]);
    if (node.getAttribute(name) !== value) node.setAttribute(name, value);
  }
}

/**
 * After a choice with the pointer, the keys go back to `root`. A keyboard's user keeps their place.
 * @param {HTMLElement} input
 * @param {HTMLElement} root
 * @param {() => void} respond
 */
export function afterChoosing(input, root, respond) {
  let byKey = false;
  for (const type of ["keydown", "pointerdown", "blur"]) {
    input.addEventListener(type, () => {
      byKey = type === "keydown";
    });
  }
  input.addEventListener("change", () => {
    if (!byKey) root.focus({ preventScroll: true, focusVisible: false });
    respond();
  });
}

/** Such as Ctrl+S and Shift+Enter. @param {KeyboardEvent} event */
export function isForTheHost({ ctrlKey, metaKey, altKey, shiftKey, key }) {
  return ctrlKey || metaKey || altKey || (shiftKey && key === "Enter");
}

/**
 * Text only ever goes into the page through here, so a name can never become markup.
 * @param {Element} node
 * @param {string} text
 */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}
