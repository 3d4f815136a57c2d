/** The host with a kernel: an anywidget that carries a connection's messages. */
/** @import { Model } from "./types" */
import { Connection } from "./connection.js";
import { addHtml, setText } from "./dom.js";

/** @param {{ model: Model, el: HTMLElement }} widget */
async function render({ model, el }) {
  // anywidget drops every message to a widget that took over two seconds to load, as happens in a
  // busy page. So messages travel through the plain box around this widget, which has no deadline.
  const box = await model.widget_manager.get_model(model.get("_box"));
  el.classList.add("milviz-explorer");
  const connection = new Connection(el, model.get("_theme"), (message) => {
    try {
      box.send(message);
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
  box.on("msg:custom", receive);
  box.on("comm_live_update", end);
  addEventListener("milviz-ended", end); // the demo page watches its kernel
  box.send({ type: "hello" });
  return () => {
    box.off("msg:custom", receive);
    box.off("comm_live_update", end);
    removeEventListener("milviz-ended", end);
    connection.close();
  };
}

export default { render };
