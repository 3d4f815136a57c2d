/**
 * Run by Node when the site is built: turns all that a page imports into bytecode, in both archives.
 * Only this Python can write it, and compiling would take two fifths of every page's start.
 */
import { runPython } from "./in-node.js";

await runPython(`
import shutil, sys
import milviz.live, milviz.live._cell, milviz.explore
milviz.walkthroughs.listing_for(milviz.walkthroughs.WALKTHROUGHS["vlad"], {})
milviz.datasets.load("musk1")
milviz.live.answer('["open", 0, {"method": "compare"}]')
milviz.live.answer('["send", 0, {"type": "hello"}]')
imported = {str(getattr(module, "__file__", "")) for module in [*sys.modules.values()]}

import importlib.util, marshal, os, zipfile
header = importlib.util.MAGIC_NUMBER + (1).to_bytes(12, "little")  # never check the source
for archive, folder in [("python_stdlib", os.path.dirname(shutil.__file__)), ("packages", os.getcwd())]:
    with zipfile.ZipFile(f"/site/{archive}.zip") as old:
        files = {name: old.read(name) for name in old.namelist()}
    for name in [name for name in files if name.endswith(".py") and f"{folder}/{name}" in imported]:
        is_ours = name.startswith("milviz/")  # the Code panel and the exercises read our source
        source = files[name] if is_ours else files.pop(name)
        code = compile(source, f"{folder}/{name}", "exec", optimize=0 if is_ours else 2)
        files[importlib.util.cache_from_source(name) if is_ours else name + "c"] = header + marshal.dumps(code)
    with zipfile.ZipFile(f"/site/{archive}.zip", "w") as new:
        for name, content in files.items():
            new.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
`);
