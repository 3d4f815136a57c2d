/**
 * Keeps a quiz's opened options in the browser, as a 0 or a 1 for each. They are stored under the
 * question's id or, if it has none, under the card's whole text.
 * This file is sent as one line, so no line comments.
 */
const isSite = document.querySelector('meta[content="milviz site"]');
const shared = "milviz quiz: ";
/* Courses on one host share its storage, so a site's names hold its folder. */
const own = isSite ? `milviz ${new URL(".", location.href).pathname} quiz: ` : shared;

const crc32 = (/** @type {string} */ text) => {
  let sum = -1;
  for (const byte of new TextEncoder().encode(text)) {
    sum ^= byte;
    for (let bit = 0; bit < 8; bit++) sum = (sum >>> 1) ^ (sum & 1 ? 0xedb88320 : 0);
  }
  return (~sum >>> 0).toString(16);
};

/**
 * What was stored under a card's text. Each place is "hash:first": the CRC-32 of such a text, and
 * the position of this question's first option in that card.
 * @param {string[]} places
 */
const storedUnderText = (places) => {
  for (const prefix of [own, shared]) {
    const names = Object.keys(localStorage).filter((name) => name.startsWith(prefix));
    const byHash = new Map(names.map((name) => [crc32(name.slice(prefix.length)), name]));
    for (const [hash, first] of places.map((place) => place.split(":"))) {
      const name = byHash.get(hash);
      if (name) return localStorage.getItem(name)?.slice(Number(first));
    }
  }
  return "";
};

for (const card of document.querySelectorAll(".milviz-quiz")) {
  if (card.querySelector(".milviz-clear")) continue;
  const all = [...card.querySelectorAll("details")];
  const text = card.textContent ?? "";
  const hashes = [text, card.querySelector("[data-was]")?.getAttribute("data-was") ?? text].map(
    crc32,
  );
  /* JupyterLab would take Enter for itself. */
  card.addEventListener("keydown", (event) => {
    const { key, shiftKey, ctrlKey, metaKey, altKey } = /** @type {KeyboardEvent} */ (event);
    if (key === "Enter" && !(shiftKey || ctrlKey || metaKey || altKey)) event.stopPropagation();
  });
  const clear = document.createElement("button");
  Object.assign(clear, { className: "milviz-clear", textContent: "Clear my answers" });
  clear.disabled = true;
  card.prepend(clear);

  for (const question of card.querySelectorAll(".milviz-question")) {
    const id = question.getAttribute("data-id");
    const options = [...question.querySelectorAll("details")];
    const places = hashes.map((hash) => `${hash}:${all.indexOf(options[0])}`);
    places.push(...(question.getAttribute("data-released") ?? "").split(" "));
    const kept = (id && localStorage.getItem(own + id)) || storedUnderText(places);
    options.forEach((option, index) => {
      /* Opening fires "toggle", which stores an old answer under its id. */
      option.open = kept?.[index] === "1";
      clear.addEventListener("click", () => option.removeAttribute("open"));
      option.addEventListener("toggle", () => {
        clear.disabled = !all.some(({ open }) => open);
        const marks = (id ? options : all).map(({ open }) => Number(open));
        localStorage.setItem(own + (id || text), marks.join(""));
      });
    });
  }
}
