"""``milviz benchmark``: compare methods on named sets or on files, and write a report."""

import argparse
import sys
import warnings
from collections import Counter
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from sklearn.exceptions import FitFailedWarning

from milviz import datasets, evaluation
from milviz._files import replacing
from milviz._methods import GRIDS
from milviz._words import count
from milviz.charts import report_page
from milviz.cli._read_options import add_read_options, in_our_words, read_options
from milviz.evaluation import data_called, has_hit_rates, named_methods, with_guessing

_OUTPUTS = ("folds.csv", "summary.csv", "report.html")
_PASSED_OVER = "--tune skipped settings that failed, such as more centres than instances."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("data", nargs="*", help="set names, toy scenes or files (default: musk1)")
    names = ", ".join(evaluation.METHODS)
    add("--methods", nargs="+", metavar="NAME", help=f"default: all of {names}")
    add("--folds", type=int, default=10, help="default: 10")
    add("--repeats", type=int, default=1, help="default: 1")
    add("--tune", action="store_true", help="search a small grid inside each training fold")
    add("--jobs", type=int, default=1, help="folds to run at once; -1 uses every core")
    add("--seed", type=int, default=0, help="default: 0")
    add("--out", type=Path, default=Path("milviz-benchmark"), help="default: milviz-benchmark")
    add("--quiet", action="store_true", help="show no progress")
    add_read_options(parser)


def run(arguments: argparse.Namespace) -> int:
    said: list[str] = []

    def show(message: object, *_: Any, **__: Any) -> None:
        line = _PASSED_OVER if isinstance(message, FitFailedWarning) else in_our_words(message)
        if line not in said:
            said.append(line)
            print(line, file=sys.stderr)

    try:
        with warnings.catch_warnings(action="always", category=UserWarning):
            warnings.showwarning = show
            warnings.filterwarnings("ignore", ".*scores are non-finite")  # follows a failed fit
            return _run(arguments, said)
    except ValueError as error:
        raise ValueError(in_our_words(error)) from None


def _run(arguments: argparse.Namespace, said: list[str]) -> int:
    methods, (sets, about) = named_methods(arguments.methods), _read_sets(arguments)
    folder = arguments.out.expanduser()
    checkpoint = folder / "checkpoint.jsonl"
    for name in _OUTPUTS:
        if (folder / name).exists() and not checkpoint.exists():
            raise ValueError(f"{folder / name} would be overwritten. Choose another --out.")
    folder.mkdir(parents=True, exist_ok=True)
    grids = {name: GRIDS.get(name) for name in methods}
    results = evaluation.compare(
        sets,
        methods,
        n_folds=arguments.folds,
        n_repeats=arguments.repeats,
        grids={name: grid for name, grid in grids.items() if grid and arguments.tune},
        n_jobs=arguments.jobs,
        checkpoint=checkpoint,
        progress=not arguments.quiet,
        random_state=arguments.seed,
    )
    results["error"] = results.error.map(in_our_words)
    if len(results):
        page = report_page(results, _protocol(arguments, results), about, said)
        files = [_csv(results), _csv(evaluation.summarize(results)), page.encode()]
        kept = _copies_of_earlier(folder, files[0])
        _write_all(kept | {folder / name: file for name, file in zip(_OUTPUTS, files, strict=True)})
        _say(_table(results, "accuracy", "accuracy (%)"))
        if has_hit_rates(results):
            _say(_table(results, "hit_rate", "hit rate (%)"))
            _say(_table(results, "instance_auc", "instance AUC (%)"))
        _say(f"Wrote {', '.join(_OUTPUTS)} in {folder}")
        if kept:
            _say(f"Kept the earlier results as {', '.join(path.name for path in kept)}")
    if results.attrs["interrupted"]:
        print("Run the same command again to go on from here.", file=sys.stderr)
        return 130
    return int((results.error != "").any())


def _table(results: Any, metric: str, heading: str) -> str:
    table = 100 * evaluation.score_table(with_guessing(results, metric), metric)
    table = table.rename_axis(index=None, columns=heading)
    return table.to_string(float_format="{:.1f}".format, na_rep="no result") + "\n"


def _read_sets(arguments: argparse.Namespace) -> tuple[dict[str, Any], dict[str, str]]:
    """The data sets by name, and a description of each."""
    options, words, sets, about = read_options(arguments), arguments.data, {}, {}
    if options["bag"] and not words:  # in `--bag id mine.csv`, the list has swallowed the file
        options["bag"], *words = options["bag"]
    unused = [name for name, value in options.items() if value is not None]
    for word in words or ["musk1"]:
        path = Path(word).expanduser()
        if path.exists() or path.suffix or len(path.parts) > 1:
            namesakes = sum(Path(other).name == path.name for other in words)
            name = path.name if namesakes == 1 and path.name else word
            data = original = datasets.read(path, **options)
            unused = []
            if arguments.positive is not None:  # which turns the labels into 1 and 0
                with suppress(ValueError), warnings.catch_warnings(action="ignore"):
                    original = datasets.read(path, **options | {"positive": None})
        else:
            try:
                name, data = word, (original := data_called(word))
            except ValueError as error:
                scenes = ", ".join([*datasets.SCENES, *datasets.RULES])
                message = f"{word!r} is not a file or a toy scene ({scenes}). {error}"
                raise ValueError(message) from None
        sets[name], about[name] = data, _description(data, original.y)
        data.positive = data.positive  # reading has warned of any doubt already
    for name in unused:
        warnings.warn(f"{name}= applies only to files, so it was not used.", stacklevel=1)
    return sets, about


def _description(data: Any, labels: Any) -> str:
    is_positive = (data.y == data.positive) & (len(set(data.y)) == 2)
    classes = [
        f"{label!r} ({'positive, ' * is_positive[labels == label].any().item()}{count(n, 'bag')})"
        for label, n in Counter(sorted(labels.tolist())).items()
    ]
    sizes = [count(len(data), "bag"), count(sum(map(len, data.bags)), "instance")]
    sizes.append(count(len(data.feature_names), "feature"))
    about = f"{', '.join(sizes)}. Classes: {', '.join(classes)}."
    share = max(Counter(data.y.tolist()).values()) / len(data)
    about += f" Always guessing the commonest class is right on {share:.1%} of the bags."
    if data.groups is None:
        return about
    return f"{about} The folds, inner ones too, keep each of {len(set(data.groups))} groups whole."


def _protocol(arguments: argparse.Namespace, results: Any) -> str:
    used = results.groupby("dataset").fold.nunique()  # few groups mean fewer folds
    folds = arguments.folds if results.attrs["interrupted"] else "/".join(map(str, used.unique()))
    tuning = "Parameters were tuned inside the training folds."
    return (
        f"{arguments.repeats} × {folds}-fold stratified cross-validation by bag, on the "
        f"same folds for every method, with seed {arguments.seed}. "
        + (tuning if arguments.tune else "Every method has its default parameters.")
    )


def _copies_of_earlier(folder: Path, folds: bytes) -> dict[Path, bytes]:
    """The last run's files under numbered names, unless the new `folds` hold all of its own."""
    earlier, table = [folder / name for name in _OUTPUTS], folder / _OUTPUTS[0]
    if table.exists() and set(table.read_bytes().splitlines()) <= set(folds.splitlines()):
        return {}
    number = 1
    while any(path.with_stem(f"{path.stem}-{number}").exists() for path in earlier):
        number += 1
    return {p.with_stem(f"{p.stem}-{number}"): p.read_bytes() for p in earlier if p.exists()}


def _write_all(files: dict[Path, bytes]) -> None:
    """All of them or none: a disk fills up, and Windows locks a table that Excel has open."""
    before = {path: path.read_bytes() for path in files if path.exists()}
    try:
        with ExitStack() as stack:
            for path, content in files.items():
                stack.enter_context(replacing(path)).write_bytes(content)
    except BaseException:
        for path in files:
            if path not in before:
                path.unlink(missing_ok=True)
            elif path.read_bytes() != before[path]:
                path.write_bytes(before[path])
        raise


def _csv(table: Any) -> bytes:
    return str(table.map(_as_text).to_csv(index=False)).encode("utf-8-sig")


def _as_text(cell: Any) -> Any:
    """A spreadsheet would run a cell that starts like a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(tuple("=+-@\t\r")) else cell


def _say(words: str) -> None:
    encoding = sys.stdout.encoding or "utf-8"  # a Windows console may lack a name's letters
    print(words.encode(encoding, "replace").decode(encoding))
