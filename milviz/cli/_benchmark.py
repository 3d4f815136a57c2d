"""``milviz benchmark``: compare methods on named sets or on files, and write a report."""

import argparse
import sys
import warnings
from pathlib import Path
from typing import Any

from milviz import datasets, evaluation
from milviz._files import replacing
from milviz._methods import ESTIMATORS
from milviz.charts import report_page
from milviz.evaluation import named_data, named_methods

_READ_OPTIONS = ("bag", "label")
_OUTPUTS = ("folds.csv", "summary.csv", "report.html")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "data", nargs="*", default=["musk1"], help="set names, toy scenes or files (default: musk1)"
    )
    names = ", ".join(evaluation.METHODS)
    add("--methods", nargs="+", metavar="NAME", help=f"default: all of {names}")
    add("--folds", type=int, default=10, help="default: 10")
    add("--repeats", type=int, default=1, help="default: 1")
    add("--tune", action="store_true", help="search a small grid inside each training fold")
    add("--jobs", type=int, default=1, help="folds to run at once; -1 uses every core")
    add("--seed", type=int, default=0, help="default: 0")
    add("--out", type=Path, default=Path("milviz-benchmark"), help="default: milviz-benchmark")
    add("--quiet", action="store_true", help="show no progress")
    for option in _READ_OPTIONS:
        add(f"--{option}", metavar="COLUMN", help=f"the {option} column, where a file is ambiguous")


def run(arguments: argparse.Namespace) -> int:
    methods, sets = named_methods(arguments.methods), _read_sets(arguments)
    folder = arguments.out.expanduser()
    checkpoint = folder / "checkpoint.jsonl"
    for name in _OUTPUTS:
        if (folder / name).exists() and not checkpoint.exists():
            raise ValueError(f"{folder / name} would be overwritten. Choose another --out.")
    folder.mkdir(parents=True, exist_ok=True)
    with warnings.catch_warnings():
        warnings.showwarning = lambda message, *_, **__: print(message, file=sys.stderr)
        results = evaluation.compare(
            sets,
            methods,
            n_folds=arguments.folds,
            n_repeats=arguments.repeats,
            grids={
                name: grid for name in methods if arguments.tune and (grid := ESTIMATORS[name].grid)
            },
            n_jobs=arguments.jobs,
            checkpoint=checkpoint,
            progress=not arguments.quiet,
            random_state=arguments.seed,
        )
    if len(results):
        _write(results, folder, _protocol(arguments))
        table = 100 * evaluation.score_table(results).rename_axis(
            index=None, columns="accuracy (%)"
        )
        _say(table.to_string(float_format="{:.1f}".format, na_rep="no result"))
        _say(f"\nWrote {', '.join(_OUTPUTS)} in {folder}")
    if results.attrs["interrupted"]:
        print("Run the same command again to go on from here.", file=sys.stderr)
        return 130
    return int((results.error != "").any())


def _read_sets(arguments: argparse.Namespace) -> dict[str, Any]:
    options = {name: getattr(arguments, name) for name in _READ_OPTIONS if getattr(arguments, name)}
    sets: dict[str, Any] = {}
    for word in arguments.data:
        path = Path(word).expanduser()
        if path.exists() or path.suffix or len(path.parts) > 1:
            namesakes = sum(Path(other).name == path.name for other in arguments.data)
            sets[path.name if namesakes == 1 else word] = datasets.read(path, **options)
            continue
        try:
            sets |= named_data(word)
        except ValueError as error:
            scenes = ", ".join(datasets.SCENES)
            raise ValueError(f"{word!r} is no file, and no toy scene ({scenes}). {error}") from None
    return sets


def _protocol(arguments: argparse.Namespace) -> str:
    tuning = "Parameters were tuned inside the training folds."
    return (
        f"{arguments.repeats} × {arguments.folds}-fold stratified cross-validation by bag, on the "
        f"same folds for every method, with seed {arguments.seed}. "
        + (tuning if arguments.tune else "Every method has its default parameters.")
    )


def _write(results: Any, folder: Path, protocol: str) -> None:
    for name, table in [("folds.csv", results), ("summary.csv", evaluation.summarize(results))]:
        with replacing(folder / name) as scratch:
            table.map(_as_text).to_csv(scratch, index=False, encoding="utf-8-sig")
    with replacing(folder / "report.html") as scratch:
        scratch.write_text(report_page(results, protocol), encoding="utf-8")


def _as_text(cell: Any) -> Any:
    """A spreadsheet would run a cell that starts like a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(tuple("=+-@\t\r")) else cell


def _say(words: str) -> None:
    encoding = sys.stdout.encoding or "utf-8"  # a Windows console may lack a name's letters
    print(words.encode(encoding, "replace").decode(encoding))
