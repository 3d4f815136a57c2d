"""How a data set shows itself in a notebook.

Styles are inline, because an untrusted notebook drops style sheets. Text takes the page's colour
and greys are translucent, so one design serves light and dark themes.
"""

from collections.abc import Iterator
from functools import reduce
from html import escape
from typing import TYPE_CHECKING

import numpy as np

from milviz._palette import EITHER
from milviz._types import Indices
from milviz._words import listed, shortened
from milviz.bags import NO_LABEL
from milviz.datasets._positive import is_known

if TYPE_CHECKING:
    from milviz.datasets._data import BagData

_POSITIVE, _NEGATIVE, _NEUTRAL = EITHER["positive"], EITHER["negative"], EITHER["grey"]
_RULE = "1px solid rgba(128,136,150,0.35)"
_SOFT = "opacity:0.75;font-size:13px"
_SECTION = f"margin-top:10px;padding-top:10px;border-top:{_RULE}"
_MOST_CLASSES, _MOST_NAMES, _MOST_BARS = 5, 6, 24


def card_html(data: "BagData") -> str:
    sizes = np.array([len(bag) for bag in data.bags])
    classes = _classes(data)
    counts = {"bag": len(sizes), "instance": sizes.sum(), "feature": len(data.feature_names)}
    top = [_div("flex:1 1 auto;font-size:20px;font-weight:600", _text(data.name, 60))] + [
        _div("margin-left:22px", f'<b style="font-size:20px">{count:,}</b> ', _noun(count, noun))
        for noun, count in counts.items()
    ]
    panels = [
        _div("flex:1 1 260px", _div(f"margin-bottom:4px;{_SOFT}", heading), content)
        for heading, content in (("Classes", classes), ("Bag sizes", _sizes(sizes)))
    ]
    card = _div(
        f"max-width:720px;padding:14px 20px;border:{_RULE};border-radius:10px;font-size:14px;"
        "line-height:1.5;font-family:var(--jp-ui-font-family,system-ui,sans-serif)",
        _div("display:flex;flex-wrap:wrap;align-items:baseline", *top),
        _div(f"display:flex;flex-wrap:wrap;gap:12px 40px;{_SECTION}", *panels),
        _div(_SECTION, *_facts(data)),
    )
    # The classes keep MathJax from typesetting a name such as $x$.
    return f'<div class="milviz-data tex2jax_ignore mathjax_ignore">{card}</div>'


def _classes(data: "BagData") -> str:
    y, names = data.y, data._label_names or {}
    positive, note = data.positive, data.positive_note
    labels, counts = np.unique(y, return_counts=True)
    shown = [(at, "", _NEUTRAL) for at in np.argsort(-counts, kind="stable")[:_MOST_CLASSES]]
    if len(labels) == 2:
        at = labels.tolist().index(positive)
        shown = [(at, "<b>positive</b> · ", _POSITIVE), (1 - at, "<b>negative</b> · ", _NEGATIVE)]
    html = ""
    for at, role, colour in shown:
        share = counts[at] / len(y)
        count = f"{counts[at]:,} {_noun(counts[at], 'bag')} · {share:.0%}"
        label = _text(labels[at])
        if labels[at] in names:
            label = f"{_text(names[labels[at]])} (y = {label})"
        html += _spread(NO_LABEL if label == NO_LABEL else f"{role}label {label}", count)
        bar = _div(f"width:{share:.1%};height:7px;background:{colour}")
        html += _div("margin:2px 0 8px;background:rgba(128,136,150,0.2)", bar)
    if len(labels) > len(shown):
        html += _div(_SOFT, f"the largest {len(shown)} of {len(labels):,} classes")
    return html + (_div(_SOFT, escape(note)) if note else "")


def _sizes(sizes: Indices) -> str:
    low, high = int(sizes.min()), int(sizes.max())
    if low == high:
        return f"Every bag has <b>{low:,}</b> {_noun(low, 'instance')}."
    step = -(-(high - low + 1) // _MOST_BARS)
    counts, bars = np.bincount((sizes - low) // step), ""
    for start, count in zip(range(low, high + 1, step), counts, strict=True):
        span = f"{start:,}" if step == 1 else f"{start:,} to {start + step - 1:,}"
        height = max(2, round(52 * count / counts.max())) if count else 0
        style = f"flex:1 1 0;height:{height}px;margin:0 1px;background:{_NEUTRAL}"
        title = f"{count:,} {_noun(count, 'bag')} of size {span}"
        bars += f'<div title="{title}" style="{style}"></div>'
    axis = _spread(f"{low:,}", f"median <b>{np.median(sizes):,g}</b> instances", f"{high:,}")
    return _div(f"display:flex;align-items:flex-end;height:54px;border-bottom:{_RULE}", bars) + axis


def _facts(data: "BagData") -> Iterator[str]:
    first = data.bags[0][0]
    varies = reduce(np.logical_or, ((bag != first).any(axis=0) for bag in data.bags))
    constant = [data.feature_names[column] for column in np.flatnonzero(~varies)]
    names = listed(constant, _MOST_NAMES, _text)
    said = f"<b>{len(constant):,}</b> of {len(first):,}: {names}" if constant else "none"
    yield _fact("Features", listed(data.feature_names, _MOST_NAMES, _text))
    yield _fact("Constant columns", said)
    if data.instance_y is not None:
        n_known, witnesses = is_known(np.concatenate(data.instance_y)).sum(), data.witnesses
        said = "not known: no single instance label fits. Name it, as in data.witness = 9."
        if witnesses:
            kind = "instances" if n_known == sum(map(len, data.bags)) else "labelled instances"
            said = f"{np.concatenate(witnesses).sum():,} of {n_known:,} {kind}"
        yield _fact("Witnesses", said)
    if data.groups is not None:
        groups = np.unique(data.groups)
        yield _fact("Groups", f"<b>{len(groups):,}</b>: {listed(groups, _MOST_NAMES, _text)}")
    if data.variance_share is not None:
        yield _fact("Projection", f"keeps {data.variance_share:.0%} of the variance")
    yield from (_fact("On reading", escape(note)) for note in data._notes[:_MOST_NAMES])


def _fact(heading: str, content: str) -> str:
    cells = _div(f"flex:0 0 130px;{_SOFT}", heading), _div("overflow-wrap:anywhere", content)
    return _div("display:flex;align-items:baseline", *cells)


def _spread(*items: str) -> str:
    return _div("display:flex;justify-content:space-between", *(_div("", item) for item in items))


def _div(style: str, *contents: str) -> str:
    return f'<div style="{style}">{"".join(contents)}</div>'


def _text(value: object, longest: int = 40) -> str:
    return escape(shortened(value, longest))


def _noun(count: int, noun: str) -> str:
    return noun if count == 1 else noun + "s"
