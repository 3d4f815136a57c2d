/** Run by Node when the site is built: puts each request to the Python that a page will have. */
const [{ loadPyodide }, core] = await Promise.all(
  ["./pyodide.js", "./pyodide.asm.js"].map((name) => import(name)),
);
const pyodide = await loadPyodide({ indexURL: "./", createPyodideModule: core.default });
pyodide.FS.mkdir("/site");
pyodide.mountNodeFS("/site", ".");
pyodide.runPython(`
import json, pathlib, shutil
shutil.unpack_archive("/site/packages.zip")
from milviz.live import answer
file = pathlib.Path("/site/trial.json")
replies = [json.loads(answer(json.dumps(request))) for request in json.loads(file.read_text())]
file.write_text(json.dumps([reply.get("value", {}).get("shows") for reply in replies]))
`);

export {};
