"""Python and the editor for the live site: fetched once, checked, and laid out as its files."""

import hashlib
import io
import json
import posixpath
import shutil
import subprocess
import sys
import tarfile
import tempfile
import tomllib
import zipfile
from collections.abc import Iterator
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Any, NamedTuple

from platformdirs import user_cache_path

from milviz._files import replacing
from milviz.datasets import ON_THE_LIVE_SITE, load

_HERE = Path(__file__).parent
_PINS = tomllib.loads((_HERE / "runtime.toml").read_text(encoding="utf-8"))
_PYODIDE = (
    "pyodide.mjs",
    "pyodide.asm.mjs",
    "pyodide.asm.wasm",
    "python_stdlib.zip",
    "pyodide-lock.json",
    "README.md",
)
_NPM = ["npm", "pack", "--ignore-scripts"]
_PIP = ["pip", "download", "--no-deps", "--only-binary=:all:", *_PINS["pip-options"]]
_REPIN = f"""
If the network works, that version may have been deleted. Upgrade milviz, or pin another \
version. For numpy:
  1. In an empty folder, run: {" ".join(_PIP)} numpy
  2. Run pip hash on the file that arrives.
  3. Write its version and that hash under [wheels] in {_HERE / "runtime.toml"}, or in your \
copy of the repository if a workflow builds the site."""
_NOT_RUN = {"tests", "include", "f2py", "__pycache__", "_bundled", "cli", "demo", "site"}


class Runtime(NamedTuple):
    folder: str  # named after its contents, so that a browser can keep them for good
    files: dict[str, bytes]
    imports: dict[str, str]  # the editor's import map


def runtime() -> Runtime:
    (pyodide,) = map(_members, _fetched("pyodide").values())
    # Some hosts do not know that .mjs is JavaScript.
    files = {name.replace(".mjs", ".js"): pyodide[name] for name in _PYODIDE}
    files |= _precompiled(files | {"packages.zip": _zipped(dict(_python_files()))})
    files["worker.js"] = (_HERE / "live" / "worker.js").read_bytes()
    files |= {f"{p.stem}-LICENSE.txt": p.read_bytes() for p in sorted(_HERE.glob("licences/*"))}
    imports = {}
    for package in map(_members, _fetched("editor").values()):
        about = json.loads(package["package.json"])
        name, entry = about["name"], about.get("module") or about["exports"]["import"]
        imports[name] = f"editor/{name.strip('@')}.js"
        files[imports[name]] = package[posixpath.normpath(entry)]
        files[imports[name].replace(".js", "-LICENSE.txt")] = package["LICENSE"]
    folder = f"milviz-files/live-{hashlib.sha256(b''.join(files.values())).hexdigest()[:12]}"
    return Runtime(
        folder,
        {f"{folder}/{name}": content for name, content in files.items()},
        {name: f"./{folder}/{place}" for name, place in imports.items()},
    )


def _precompiled(files: dict[str, bytes]) -> dict[str, bytes]:
    """The standard library and the packages, with bytecode. They are kept until milviz changes."""
    recipe = b"".join([*files.values(), *_with_helper("precompile.js").values()])
    kept = _cache() / f"compiled-{hashlib.sha256(recipe).hexdigest()}"
    if not kept.is_file():
        made = _in_node("precompile.js", files, "*.z*", "compile milviz for the browser")
        for old in _cache().glob("compiled-*"):
            old.unlink()
        with replacing(kept) as new:
            new.write_bytes(_zipped(made))
    with zipfile.ZipFile(kept) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def tried(python: Runtime, runs: list[tuple[str, list[str]]]) -> list[dict[str, Any]]:
    """What a page's Python answers to each cell with its earlier ones; empty if it fails."""
    files = {posixpath.basename(name): content for name, content in python.files.items()}
    files["trial.json"] = json.dumps([["run", *run] for run in runs]).encode()
    made = _in_node("trial.js", files, "trial.json", "try a lesson's cells")
    return list(json.loads(made["trial.json"]))


def _in_node(script: str, files: dict[str, bytes], wanted: str, purpose: str) -> dict[str, bytes]:
    """Run one of our scripts among these files, and read back those that match `wanted`."""
    files = files | _with_helper(script) | {"package.json": b'{"type": "module"}'}
    with tempfile.TemporaryDirectory() as scratch:
        for name, content in files.items():
            Path(scratch, name).write_bytes(content)
        _run("node", [script], scratch, purpose)
        return {path.name: path.read_bytes() for path in sorted(Path(scratch).glob(wanted))}


def _with_helper(script: str) -> dict[str, bytes]:
    return {name: (_HERE / "live" / name).read_bytes() for name in (script, "in-node.js")}


def _cache() -> Path:
    return user_cache_path("milviz", appauthor=False) / "runtime"


def _python_files() -> Iterator[tuple[str, bytes]]:
    for wheel in map(zipfile.ZipFile, _fetched("wheels").values()):
        yield from ((name, wheel.read(name)) for name in wheel.namelist() if _is_run(name))
    for path in sorted(_HERE.parent.rglob("*.*")):
        name = path.relative_to(_HERE.parents[1]).as_posix()
        if _is_run(name) and path.is_file():
            yield name, path.read_bytes()
    with tempfile.TemporaryDirectory() as scratch:
        for name in ON_THE_LIVE_SITE:
            load(name).save(saved := Path(scratch, f"{name}.npz"))
            yield f"milviz/_bundled/data/{saved.name}", saved.read_bytes()


def _is_run(name: str) -> bool:
    return _NOT_RUN.isdisjoint(name.split("/")) and not name.endswith((".pyi", ".a", ".pxd", "/"))


def _zipped(files: dict[str, bytes]) -> bytes:
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in files.items():  # with no dates, the same files give the same bytes
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def _members(path: Path) -> dict[str, bytes]:
    with tarfile.open(path) as archive:
        opened = ((member.name, archive.extractfile(member)) for member in archive)
        return {name.partition("/")[2]: file.read() for name, file in opened if file}


def _fetched(kind: str) -> dict[str, Path]:
    """The cached download of each package of this kind; a missing or damaged one is fetched."""
    cache = _cache()
    paths = {package: cache / digest for package, digest in _PINS[kind].items()}

    def missing() -> list[str]:
        return [p for p, path in paths.items() if not path.is_file() or _sha256(path) != path.name]

    if wanted := missing():
        print(f"Fetching {', '.join(wanted)} into {cache}", flush=True)
        cache.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory() as scratch:
            tool, *words = _PIP if kind == "wheels" else _NPM
            purpose = f"fetch {', '.join(wanted)} from the network"
            _run(tool, [*words, *wanted], scratch, purpose, _REPIN if kind == "wheels" else "")
            for download in Path(scratch).iterdir():
                with replacing(cache / _sha256(download)) as kept:
                    shutil.copyfile(download, kept)
    if wanted := missing():
        raise ValueError(
            f"The download of {wanted[0]} does not have the checksum that milviz expects. Check "
            "which registry pip or npm uses here, or leave out --live."
        )
    return paths


def _run(tool: str, words: list[str], folder: str, purpose: str, remedy: str = "") -> None:
    # After importlib.util.find_spec("pip"), setuptools could no longer be imported.
    if tool == "pip" and not PathFinder.find_spec("pip"):
        raise ValueError(
            f"--live needs pip to {purpose}, and this Python has none. Run uv pip install pip, "
            "or python -m ensurepip, or leave out --live."
        )
    command = [sys.executable, "-m", tool] if tool == "pip" else [shutil.which(tool) or ""]
    if not command[0]:
        raise ValueError(
            f"--live needs {tool} to {purpose}, and it is not on PATH. Install Node.js 20 or "
            "later, which includes npm, or leave out --live."
        )
    done = subprocess.run(
        [*command, *words], cwd=folder, capture_output=True, encoding="utf-8", errors="replace"
    )
    if done.returncode:
        said = done.stderr.strip()[-600:]
        raise ValueError(f"{tool} could not {purpose}. It said:\n{said}{remedy}")


def _sha256(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()
