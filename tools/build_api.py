"""Write docs/api.md from the code: python tools/build_api.py"""

import inspect
import re
from importlib import import_module
from pathlib import Path

PAGE = Path(__file__).parents[1] / "docs" / "api.md"
MATHS = ("kmeans", "vlad", "gmm", "fisher", "normalization", "density", "milis", "svm")
MODULES = {
    "milviz": "algorithms.md",
    "milviz.baselines": "baselines.md",
    "milviz.datasets": "data.md",
    "milviz.walkthroughs": "walkthroughs.md",
    "milviz.explore": "explorers.md",
    "milviz.evaluation": "evaluation.md",
    "milviz.charts": "evaluation.md",
    "milviz.course": "writing-lessons.md",
    "milviz.maths": "algorithms.md",
    **{f"milviz.maths.{name}": "algorithms.md" for name in MATHS},
}
INTRODUCTION = """# API

Everything here is public, and keeps working in later releases; other names may change. `help()`
on a name gives its parameters in full. `python tools/build_api.py` writes this page.

`bags` is any sequence of `(n_i, d)` arrays, and `y` has one label per bag. Classifiers follow
scikit-learn, with `fit(bags, y)`, `predict`, `decision_function`, `score` and `set_params`; most
also have `instance_scores(bags)`, which gives one array per bag. Each of these takes a data set in
place of `bags`, and then needs no `y`. `positive_` is the class that was taken as positive.
miVLAD, miFV, miV&F, MILIS and AttentionMIL have [`save(path)`](saving-models.md).
Encoders have `fit` and `transform`.
Once fitted, all have `n_features_in_`, classifiers have `classes_`, and each has the
attributes listed under it. Those with `coef_` have `bag_vectors(bags)`, the vectors that it weighs.
Of two labels, [`positive`](algorithms.md#the-positive-class) names
the one whose bags hold the witnesses.
"""


def call(name, function):
    """The name with its parameters and their defaults."""
    signature = inspect.signature(function)
    parameters = [
        parameter.replace(annotation=parameter.empty)
        for parameter in signature.parameters.values()
        if parameter.name != "self"
    ]
    text = f"{name}{inspect.Signature(parameters)}"
    return re.sub(
        r"<function (\w+) at \w+>|(?<==)(?:Axis|Slot)\(.*?\)\)??(?=, [a-z]+=)|<factory>",
        lambda m: m[1] or "...",
        text,
    )


def entry(usage, thing, indent=""):
    summary = " ".join((inspect.getdoc(thing) or "").split("\n\n")[0].split()).replace("``", "`")
    own = thing.__doc__ and not summary.startswith(f"{usage.partition('(')[0]}(")
    return f"{indent}- `{usage}`" + (f"<br>{summary}" if own else "")


def entries(name, thing):
    if not callable(thing):
        yield f"- `{name} = {thing!r}`"
        return
    yield entry(name if name == "Explorer" else call(name, thing), thing)
    attributes = (inspect.getdoc(thing) or "").partition("Attributes\n----------\n")[2]
    for names, text in re.findall(r"(?m)^(\w[\w, ]*) : (.*(?:\n +.*)*)", attributes):
        listed = ", ".join(f"`.{attribute}`" for attribute in names.split(", "))
        yield f"  - {listed}<br>{' '.join(text.split())}"
    if name in ("Walkthrough", "Explorer", "BagData"):
        for member, value in vars(thing).items():
            if not member.startswith("_") and value is not None and value.__doc__:
                usage = call(member, value) if inspect.isfunction(value) else member
                yield entry(f".{usage}", value, "  ")


def page():
    lines = [INTRODUCTION]
    for name, guide in MODULES.items():
        module = import_module(name)
        lines += [f"## {name}", "", f"See [{guide}]({guide}).", ""]
        for public in module.__all__:
            if not inspect.ismodule(thing := getattr(module, public)):
                lines += entries(public, thing)
        lines.append("")
    return "\n".join(lines)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8", newline="\n")
