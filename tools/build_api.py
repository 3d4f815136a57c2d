"""Write docs/api.md from the code: python tools/build_api.py"""

import inspect
import re
from importlib import import_module
from pathlib import Path

PAGE = Path(__file__).parents[1] / "docs" / "api.md"
MATHS = "mivlad mifv mivf kmeans vlad gmm fisher normalization density milis svm attention"
MODULES = {
    "milviz": "algorithms.md",
    "milviz.baselines": "baselines.md",
    "milviz.datasets": "data.md",
    "milviz.walkthroughs": "walkthroughs.md",
    "milviz.explore": "explorers.md",
    "milviz.evaluation": "evaluation.md",
    "milviz.charts": "evaluation.md",
    "milviz.course": "your-course.md",
    "milviz.maths": "algorithms.md",
    **{f"milviz.maths.{name}": "" for name in MATHS.split()},
}
# Keyword arguments that the page states once, for all the names that take the whole group.
CLASSIFIER = (
    "positive=None, class_weight=None, standardize='auto', max_memory_gb=2.0, random_state=None"
)
WALKTHROUGH = "bag=None, reveal=False, view=None, standardize=None"
LAYER = "key=None, colour='ink', opacity=1.0, link=None, tip=None, legend=()"
LINEAR = "  - `.classes_`, `.coef_`, `.intercept_`<br>as in scikit-learn's linear classifiers."

INTRODUCTION = f"""# API

Use this page to look up a name and its arguments. These names are public, and they will keep
working in later releases. To read about each parameter, call `help`, as in `help(milviz.MiFV)`.
`python tools/build_api.py` writes this page from the code.

Throughout, `bags` is a sequence of `(n_i, d)` arrays, and `y` has one label for each bag. You can
pass a data set in place of both.

Encoders have `fit` and `transform`. Classifiers follow scikit-learn. They have `fit(bags, y)`,
`predict`, `decision_function`, `score`, `set_params` and `instance_scores(bags, how=None)`. Some
also have [`save(path)`](saving-models.md).

Besides the arguments that are listed below, every classifier takes
`{CLASSIFIER}`.

After `fit`, encoders and classifiers have `n_features_in_`. Classifiers also have `classes_` and
[`positive_`](data.md#the-positive-class). `MiVLAD`, `MiFV`, `MiVF`, `MultiView` and `MILES` have
`coef_` and `intercept_`. Their `bag_vectors(bags)` gives the vectors that `coef_` weighs.
"""
NOTES = {
    "milviz.walkthroughs": f"Every function also takes `{WALKTHROUGH}`. Its `frame` argument "
    f"chooses the frame to open on. Every layer of marks also takes `{LAYER}`.",
}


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


def shortened(line, module):
    """An entry without what the page says once for many names, or what its guide says."""
    usage, _, summary = line.partition("<br>")
    for shared in (CLASSIFIER, WALKTHROUGH, LAYER):
        if shared in usage:
            usage = usage.replace(f", {shared}", "").replace(", *)", ")")
            if shared == WALKTHROUGH or module == "milviz.baselines":
                return usage  # the guide describes each of these
    return f"{usage}<br>{summary}" if summary else usage


def section(name, full):
    module = import_module(name)
    explorers = []
    for public in module.__all__:
        if inspect.ismodule(thing := getattr(module, public)):
            continue
        lines = list(entries(public, thing))
        if full:
            yield from lines
        elif "controls=None" in lines[0]:
            explorers.append(f"`{public}`")
        elif name == "milviz.maths":  # described below, in its own module
            yield lines[0].partition("<br>")[0]
        else:
            yield from (shortened(line, name) for line in lines if line != LINEAR)
    if explorers:
        yield f"\nThese functions each open an explorer: {', '.join(explorers)}."
        yield "Each takes the keywords of its walkthrough, and also `controls` and `tasks`."


def page(*, full=False):
    """With `full`, every name has its own entry with all its arguments, as a release pins them."""
    lines = [INTRODUCTION]
    for name, guide in MODULES.items():
        lines += [f"## {name}", ""]
        if guide:
            lines += [f"See [{guide}]({guide}). {NOTES.get(name, '')}".strip(), ""]
        lines += [*section(name, full), ""]
    return "\n".join(lines)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8", newline="\n")
