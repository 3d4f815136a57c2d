"""How a data set shows itself in a notebook.

Styles are inline, because an untrusted notebook drops style sheets. Text takes the page's colour
and greys are translucent, so one design serves light and dark themes.
"""

from html import escape

import numpy as np

from milviz._types import Indices
from milviz.datasets._fields import Fields

# Between the pictures' light and dark shades, to stand out on either ground.
_POSITIVE, _NEGATIVE, _NEUTRAL = "#e26a1f", "#2f8bd0", "#8a93a0"
_RULE = "1px solid rgba(128,136,150,0.35)"
_SOFT = "opacity:0.75;font-size:13px"
_MOST_CLASSES, _MOST_NAMES, _MOST_BARS = 5, 6, 24


def card_html(data: Fields) -> str:
    sizes = np.array([len(bag) for bag in data.bags])
    counts = (
        (len(data.bags), "bag"),
        (sizes.sum(), "instance"),
        (len(data.feature_names), "feature"),
    )
    figures = "".join(
        _div("margin-left:22px", f'<b style="font-size:20px">{count:,}</b> {_noun(count, noun)}')
        for count, noun in counts
    )
    title = _div("flex:1 1 auto;font-size:20px;font-weight:600", _text(data.name, 60))
    panels = _panel("Classes", _classes(data)) + _panel("Bag sizes", _sizes(sizes))
    card = _div(
        f"max-width:720px;padding:14px 20px;border:{_RULE};border-radius:10px;font-size:14px;"
        "line-height:1.5;font-family:var(--jp-ui-font-family,system-ui,sans-serif)",
        _div("display:flex;flex-wrap:wrap;align-items:baseline", title + figures)
        + _div(f"display:flex;flex-wrap:wrap;gap:12px 40px;{_section()}", panels)
        + _div(_section(), "".join(_fact(*fact) for fact in _facts(data))),
    )
    # The classes keep MathJax from typesetting a name such as $x$.
    return f'<div class="milviz-data tex2jax_ignore mathjax_ignore">{card}</div>'


def _classes(data: Fields) -> str:
    labels, counts = np.unique(data.y, return_counts=True)
    looks = [("", _NEUTRAL)] * len(labels)
    order = np.argsort(-counts, kind="stable")[:_MOST_CLASSES]
    if len(labels) == 2:
        looks, order = [("negative", _NEGATIVE), ("positive", _POSITIVE)], np.array([1, 0])
    rows = []
    for index in order:
        role, colour = looks[index]
        name = f"label {_text(labels[index])}"
        name = f"<b>{role}</b> · {name}" if role else name
        share = counts[index] / len(data.bags)
        count = f"{counts[index]:,} {_noun(counts[index], 'bag')} · {share:.0%}"
        bar = f"width:{share:.1%};height:7px;background:{colour}"
        rows.append(
            _spread(name, count)
            + _div("margin:2px 0 8px;background:rgba(128,136,150,0.2)", _div(bar, ""))
        )
    if len(labels) > len(order):
        rows.append(_div(_SOFT, f"the largest {len(order)} of {len(labels):,} classes"))
    return "".join(rows)


def _sizes(sizes: Indices) -> str:
    low, high = int(sizes.min()), int(sizes.max())
    if low == high:
        return f"Every bag has <b>{low:,}</b> {_noun(low, 'instance')}."
    step = -(-(high - low + 1) // _MOST_BARS)
    counts = np.bincount((sizes - low) // step)
    bars = []
    for index, count in enumerate(counts):
        start = low + index * step
        span = f"{start:,}" if step == 1 else f"{start:,} to {start + step - 1:,}"
        height = max(2, round(52 * count / counts.max())) if count else 0
        bars.append(
            f'<div title="{count:,} {_noun(count, "bag")} of size {span}" '
            f'style="flex:1 1 0;height:{height}px;margin:0 1px;background:{_NEUTRAL}"></div>'
        )
    median = f"median <b>{np.median(sizes):,g}</b> instances"
    return _div(
        f"display:flex;align-items:flex-end;height:54px;border-bottom:{_RULE}", "".join(bars)
    ) + _spread(f"{low:,}", median, f"{high:,}")


def _facts(data: Fields) -> list[tuple[str, str]]:
    first = data.bags[0][0]
    varies = np.zeros(len(first), dtype=bool)
    for bag in data.bags:
        varies |= (bag != first).any(axis=0)
    constant = [data.feature_names[column] for column in np.flatnonzero(~varies)]
    said = f"<b>{len(constant):,}</b> of {len(first):,}: {_names(constant)}" if constant else "none"
    facts = [("Features", _names(data.feature_names)), ("Constant columns", said)]
    if data.instance_y is not None:
        truths = np.concatenate(data.instance_y)
        if set(np.unique(truths).tolist()) <= {0, 1}:
            facts.append(("Witnesses", f"{int(truths.sum()):,} of {len(truths):,} instances"))
    if data.variance_share is not None:
        facts.append(("Projection", f"keeps {data.variance_share:.0%} of the variance"))
    return facts + [("On reading", escape(note)) for note in data._notes[:_MOST_NAMES]]


def _fact(heading: str, content: str) -> str:
    return _div(
        "display:flex;align-items:baseline",
        _div(f"flex:0 0 130px;{_SOFT}", heading) + _div("overflow-wrap:anywhere", content),
    )


def _panel(heading: str, content: str) -> str:
    return _div("flex:1 1 260px", _div(f"margin-bottom:4px;{_SOFT}", heading) + content)


def _section() -> str:
    return f"margin-top:10px;padding-top:10px;border-top:{_RULE}"


def _spread(*items: str) -> str:
    return _div("display:flex;justify-content:space-between", "".join(_div("", i) for i in items))


def _div(style: str, content: str) -> str:
    return f'<div style="{style}">{content}</div>'


def _names(names: list[str]) -> str:
    rest = f" and {len(names) - _MOST_NAMES:,} more" if len(names) > _MOST_NAMES else ""
    return ", ".join(map(_text, names[:_MOST_NAMES])) + rest


def _text(value: object, longest: int = 40) -> str:
    text = str(value)
    return escape(text if len(text) <= longest else text[: longest - 1] + "…")


def _noun(count: int, noun: str) -> str:
    return noun if count == 1 else noun + "s"
