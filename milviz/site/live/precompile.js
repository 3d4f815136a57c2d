/**
 * Run by Node when the site is built: turns all that a page imports into bytecode, in both archives.
 * Only this Python can write it, and compiling would take two fifths of every page's start.
 */
import { runPython } from "./in-node.js";

await runPython(
  "packages.zip",
  `
import compression.zstd, shutil, sys, tarfile
import milviz.live, milviz.live._cell, milviz.explore
milviz.walkthroughs.listing_for(milviz.walkthroughs.WALKTHROUGHS["vlad"], {})
milviz.datasets.load("musk1")
milviz.live.answer('["open", 0, {"method": "compare"}]')
milviz.live.answer('["send", 0, {"type": "hello"}]')
imported = {str(getattr(module, "__file__", "")) for module in [*sys.modules.values()]}

import importlib.util, io, marshal, os, zipfile
header = importlib.util.MAGIC_NUMBER + (1).to_bytes(12, "little")  # never check the source

def compiled(archive, folder):
    with zipfile.ZipFile(archive) as old:
        files = {name: old.read(name) for name in old.namelist()}
    os.remove(archive)
    for name in [name for name in files if name.endswith(".py") and f"{folder}/{name}" in imported]:
        is_ours = name.startswith("milviz/")  # the Code panel and the exercises read our source
        source = files[name] if is_ours else files.pop(name)
        code = compile(source, f"{folder}/{name}", "exec", optimize=0 if is_ours else 2)
        files[importlib.util.cache_from_source(name) if is_ours else name + "c"] = header + marshal.dumps(code)
    return sorted(files.items())

files = compiled("/site/python_stdlib.zip", os.path.dirname(shutil.__file__))
with zipfile.ZipFile("/site/python_stdlib.zip", "w") as new:
    for name, content in files:
        new.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, 9)

# A zip compresses each file alone, which takes half as much room again. Higher levels gain little.
with tarfile.open("/site/packages.tar.zst", "w:zst", level=16) as new:
    for name, content in compiled("/site/packages.zip", os.getcwd()):
        member = tarfile.TarInfo(name)
        member.size = len(content)
        new.addfile(member, io.BytesIO(content))
`,
);
