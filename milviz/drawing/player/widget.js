/** The host with a kernel: an anywidget that carries a connection's messages. */
/** @import { Model } from "./types" */
import { Connection } from "./connection.js";
import { addHtml, setText } from "./dom.js";

const UNANSWERED_MS = 1500;

/** @param {{ model: Model, el: HTMLElement }} widget */
function render({ model, el }) {
  el.classList.add("milviz-explorer");
  const connection = new Connection(el, model.get("_theme"), (message) => {
    try {
      model.send(message);
    } catch {
      connection.end(); // the kernel has been shut down
    }
  });
  const style = addHtml("style", "", el);
  const receive = (/** @type {any} */ message) => {
    connection.receive(message);
    if (connection.greeted) setText(style, `.${model.get("_still")} { display: none !important }`);
  };
  const end = () => connection.end();
  model.on("msg:custom", receive);
  model.on("comm_live_update", end);
  addEventListener("milviz-ended", end); // the demo page watches its kernel

  // anywidget drops every message to a widget that took over two seconds to load, as happens in a
  // busy page. If the kernel has dealt with our hello and we hear nothing, we ask to be replaced.
  const complain = () => connection.greeted || model.send({ type: "replace-me" });
  const status = (/** @type {any} */ { content }) => {
    if (content.execution_state === "idle") setTimeout(complain, UNANSWERED_MS);
  };
  model.send({ type: "hello" }, { iopub: { status } });
  return () => {
    model.off("msg:custom", receive);
    model.off("comm_live_update", end);
    removeEventListener("milviz-ended", end);
    connection.close();
  };
}

export default { render };
