/** Run by Node when the site is built: puts each request to the Python that a page will have. */
import { runPython } from "./in-node.js";

await runPython(
  "packages.tar.zst",
  `
import json, pathlib
from milviz.live import answer
file = pathlib.Path("/site/trial.json")
replies = [json.loads(answer(json.dumps(request))) for request in json.loads(file.read_text())]
file.write_text(json.dumps([reply.get("value", {}) for reply in replies]))
`,
);
