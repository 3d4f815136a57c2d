/** Times from an input event to the paint of its result, for explorer_speed.py. */
window.stopwatch = (() => {
  const player = () => document.querySelector(".milviz-explorer .milviz-player");

  /** A task queued from an animation frame runs once that frame has been painted. */
  const painted = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));

  const until = (node, holds) =>
    new Promise((done, fail) => {
      setTimeout(() => fail(new Error("Nothing changed for 30 seconds.")), 30_000);
      const observer = new MutationObserver(() => {
        if (!holds()) return;
        observer.disconnect();
        done();
      });
      observer.observe(node, { attributes: true, childList: true, subtree: node !== player() });
    });

  const press = (node, key) =>
    node.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true, cancelable: true }));

  async function time(act) {
    const start = performance.now();
    await act();
    await painted();
    return performance.now() - start;
  }

  function answered() {
    const before = player().dataset.revision;
    return until(
      player(),
      () => player().dataset.revision !== before && !("busy" in player().dataset),
    );
  }

  return {
    step: (key) => time(() => press(player(), key)),
    turn: (name, key) =>
      time(() => {
        const slider = player().querySelector(`[type=range][aria-label="${name}"]`);
        slider.stepUp(key === "ArrowLeft" ? -1 : 1);
        slider.dispatchEvent(new Event("input"));
        return answered();
      }),
    redraw: (key) =>
      time(async () => {
        const box = document.querySelector(".widget-interact");
        const before = box.querySelector("img").src;
        press(box.querySelector(".noUi-handle"), key);
        await until(box, () => (box.querySelector("img")?.src ?? before) !== before);
        await box.querySelector("img").decode();
      }),
    afterPointer: (type) =>
      new Promise((done) => {
        addEventListener(type, () => done(time(answered)), { once: true, capture: true });
      }),
  };
})();
