"""What stands in for an explorer where Python does not run: a player over its main parameter."""

from dataclasses import replace
from functools import partial
from typing import Any

from IPython.core.getipython import get_ipython
from IPython.display import publish_display_data

from milviz._words import count, parameter
from milviz.datasets import ON_THE_LIVE_SITE, SCENES
from milviz.drawing import Frame, Frames, LazyFrame, embed
from milviz.explore import Explorer
from milviz.session import RunResult, Session, Setup, edits, read, scene_text, turned
from milviz.walkthroughs import Walkthrough

EXPLORER = "application/vnd.milviz.explorer+json"
_SWEPT = ("n_clusters", "n_components", "gamma", "beta", "C")
_COUNTS, _NOISES = range(1, 7), (0, 1, 2, 5, 10)
_COSTS = (0.001, 0.01, 0.1, 1, 10, 100)
_FACTORS = (0.03, 0.1, 0.3, 1, 3, 10)


def prepare_kernel() -> None:
    """From now on, show each explorer as its sweep, and spend no time on notebooks' stills."""

    def show(explorer: Explorer) -> None:
        publish_display_data({EXPLORER: for_a_page(explorer._setup)})  # type: ignore[no-untyped-call]

    shell: Any = get_ipython()
    display = shell.display_formatter
    display.ipython_display_formatter.for_type(Explorer, show)
    display.formatters["text/html"].for_type(
        Walkthrough, lambda w: embed(w.frames, w.title, step=w.frames.first)
    )


def for_a_page(setup: Setup) -> dict[str, Any]:
    """Its sweep and, unless it holds the lesson's own code, the scene that a live page opens."""
    symbol, frames, opening = sweep(setup)
    what = "the scene" if symbol == "scene" else symbol
    text, left_out = scene_text(setup, by_name=ON_THE_LIVE_SITE)
    is_live = setup.method.is_live and not left_out
    is_live &= not any(map(callable, setup.settings.values()))
    return {
        "player": embed(frames, f"The effect of {what}", step=opening),
        "what": what,
        "tasks": [f"{task.ask} {task.say}".strip() for task in setup.tasks.tasks]
        if setup.tasks
        else [],
        "start": {"scene": text} if is_live else None,
    }


def sweep(setup: Setup) -> tuple[str, Frames, int]:
    """The parameter's symbol, a frame for each of its values, and the step of the scene's own."""
    session = Session(setup)
    own, place = session.result, session.result.place_of(session.step)
    symbol, variants = _variants(own)
    # A slider may leave this frame as it is, as CCE's largest K leaves its first member.
    for control in setup.method.own_controls if not setup.method.is_live else ():
        if control.label == symbol and control.name not in _SWEPT and control.shows_on:
            place = own.place_of(own.frames.position(control.shows_on[0]))

    def draw(label: str, variant: Setup) -> Frame:
        result = own if variant is own.setup else RunResult(variant)
        frame, (accuracy, how) = result.frames[result.step_for(place)], result.score
        score = "" if accuracy is None else f", {how} {accuracy:.0%}"
        lead = f"Scene {label}" if symbol == "scene" else label
        return replace(frame, caption=f"{lead}{score}. {frame.caption}")

    # Under the scrubber, a long name would leave no room for its value.
    long_name = f"{symbol} = " if len(symbol) > 1 else ""
    plans = [
        LazyFrame(label.removeprefix(long_name), label, partial(draw, label, variant))
        for label, variant in variants.items()
    ]
    return symbol, Frames(plans), list(variants.values()).index(own.setup)


def _variants(result: RunResult) -> tuple[str, dict[str, Setup]]:
    setup = result.setup
    known = [name for name in _SWEPT if name in setup.settings]
    shown = setup.controls or [setup.method.own_controls[0].name]
    offered = [name for name in known if name in shown]
    if "how" in setup.settings:
        kinds, now = read(setup.method.controls["how"], result)
        return "the kind of score", {
            text.capitalize(): setup if how == now else setup.with_settings(how=how)
            for how, text in kinds.items()
        }
    if "view" in shown and not result.data.is_flat:
        views = {"Principal components": "pca", "The classifier's direction": "classifier"}
        others = {label: setup.with_settings(view=view) for label, view in views.items()}
        mine = [label for label, view in views.items() if view == result.data.wanted_view]
        return "the view", others | {mine[0] if mine else "Two features": setup}
    if "n_noise" in shown and setup.toy_arguments:
        n_now = setup.toy_arguments.get("n_noise", 0)
        return "the noise", {
            count(n, "noise feature"): setup if n == n_now else edits.redrawn(setup, n_noise=n)
            for n in sorted({*_NOISES, n_now})
        }
    sliders = [c for c in setup.method.own_controls if c.name in shown and c.kind == "slider"]
    if sliders and not offered and not setup.method.is_live:
        control, (options, now) = sliders[0], read(sliders[0], result)
        some = list(options)[:: 1 + len(options) // 8]
        return control.label, {
            f"{control.label} = {text}": setup
            if value == now
            else turned(setup, control.name, value)
            for value, text in options.items()
            if value in some or value == now
        } or {"as given": setup}
    if not offered and not setup.method.landmarks:
        own_name = setup.train.name if setup.toy_arguments else "as given"
        others = {name: edits.redrawn(setup, scene=name) for name in SCENES if name != own_name}
        return "scene", {own_name: setup} | others

    name = (offered or known)[0]
    own, symbol = setup.settings[name], setup.method.controls[name].label
    if name == "C":
        values = sorted({*_COSTS, own})
    elif name in ("beta", "gamma"):
        own = result.walk.story.scales[name]() if own == "scale" and result.walk else own
        values = [own if factor == 1 else float(f"{own * factor:.1g}") for factor in _FACTORS]
    else:
        values = sorted({*_COUNTS, own})
    return symbol, {
        f"{symbol} = {parameter(value)}": (
            setup if value == own else edits.changed(setup, **{name: value})
        )
        for value in values
    }
