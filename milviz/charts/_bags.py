"""Bags in space: real ones projected on a plane, and toy ones on the density of negatives."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from milviz._palette import LIGHT
from milviz._parameters import whole_number
from milviz._types import Floats
from milviz.bags import Bags, check_bags, check_labels
from milviz.charts._style import new_figure, text
from milviz.datasets import BagData
from milviz.fitting import Density, MilisTraining

_MOST_MARKS = 4000
_GRID = 70
_SYMBOLS = ("circle", "triangle-up", "square", "diamond", "cross", "x", "star")


def projection(
    data: BagData, *, highlight: Sequence[int] = (), standardize: bool = True
) -> go.Figure:
    """Every instance on the first two principal components, marked by its bag's label.

    `highlight` lists bags, by position, whose instances are joined to their mean.
    """
    view = check_data(data).project(standardize=standardize)
    bags, classes = check_bags(view.bags), np.unique(view.y)
    shown = np.sort(np.random.default_rng(0).permutation(bags.n_instances)[:_MOST_MARKS])
    thinned = f" {len(shown):,} of {bags.n_instances:,} instances are shown."
    figure = new_figure(
        f"{text(data.name)}: a projection of {len(data.feature_names)} features on a plane",
        f"It keeps {view.variance_share:.0%} of the variance, so points that look close may not be."
        + (thinned if len(shown) < bags.n_instances else ""),
        height=560,
        xaxis={"title": {"text": text(view.feature_names[0])}},
        yaxis={"title": {"text": text(view.feature_names[1])}, "scaleanchor": "x"},
        margin={"t": 124},
        showlegend=True,
    )
    if len(classes) > 4:
        figure.update_layout(legend={"orientation": "v", "x": 1.01, "yanchor": "top"})
    colours = [f"k{k}" for k in range(8)]
    if len(classes) == 2:
        colours, classes = ["negative", "positive"], classes[np.argsort(classes == data.positive)]
    for index, label in enumerate(classes):
        rows = shown[view.y[bags.owners[shown]] == label]
        kind = f"{colours[index]} bags ({text(label)})" if len(classes) == 2 else text(label)
        figure.add_scatter(
            x=bags.instances[rows, 0],
            y=bags.instances[rows, 1],
            name=kind,
            mode="markers",
            marker={
                "color": LIGHT[colours[index % len(colours)]],
                "symbol": _SYMBOLS[index % len(_SYMBOLS)],
                "size": 9 if len(shown) < 1000 else 6,
                "opacity": 0.65,
            },
            hovertext=[f"bag {text(view.bag_ids[bag])}" for bag in bags.owners[rows]],
            hoverinfo="text",
        )
    for order, bag in enumerate(bag_positions("highlight", highlight, data)):
        points = bags[bag]
        spokes = np.stack([np.broadcast_to(points.mean(axis=0), points.shape), points], axis=1)
        figure.add_scatter(
            x=spokes[..., 0].ravel(),
            y=spokes[..., 1].ravel(),
            name=f"bag {text(view.bag_ids[bag])}",
            mode="lines+markers",
            line={"color": LIGHT[("ink", "k0", "k1", "k3")[order % 4]], "width": 1.5},
            marker={"size": [0, 14] * len(points), "symbol": "circle-open", "line": {"width": 2}},
            hoverinfo="name",
        )
    return figure


def terrain(data: BagData, *, beta: float | str = "scale", squared: bool = False) -> go.Figure:
    """The log density of negatives of 2-D bags as a landscape, with MILIS's first prototypes on it.

    `beta` and `squared` are as in `MILIS`. The features are not standardised.
    """
    bags = check_bags(check_data(data).bags)
    if bags.n_features != 2:
        raise ValueError(
            f"The terrain needs 2 features, not {bags.n_features}. Pass data.project()."
        )
    classes = np.unique(check_labels(data.y, bags))
    if len(classes) != 2:
        raise ValueError(f"The terrain needs two classes, not {len(classes)}. Use data.subset().")
    positive = data.y == data.positive
    density = Density(MilisTraining(bags), positive, beta, squared)
    x, y = _grid_lines(bags)
    ground = density.at(np.dstack(np.meshgrid(x, y)).reshape(-1, 2)).reshape(_GRID, _GRID)
    log_f, prototypes = density.at_instances, bags.offsets[:-1] + density.first_prototypes()
    figure = new_figure(
        f"{text(data.name)}: the density of negatives as a landscape",
        "A negative bag's first prototype is its highest point; a positive bag's is its lowest. "
        "Drag to turn.",
        height=600,
        scene=_scene(data.feature_names, np.ptp(y) / np.ptp(x)),
        margin={"t": 116, "b": 0},
    )
    figure.add_surface(
        x=x,
        y=y,
        z=ground,
        colorscale=[[0, "#fbfaf6"], [0.6, "#dbe7f0"], [1, "#8fbfe4"]],
        showscale=False,
        opacity=0.8,  # a prototype in a pit shows through its rim
        lighting={"ambient": 0.85, "diffuse": 0.35, "specular": 0.02},
        contours={"z": {"show": True, "color": LIGHT["grey"], "width": 1, "highlight": False}},
        hovertemplate="log density %{z:.1f}<extra></extra>",
    )
    others = np.setdiff1d(np.arange(bags.n_instances), prototypes)
    for name, rows, colour, symbol, size in [
        ("other instances", others[:: 1 + len(others) // _MOST_MARKS], "soft", "circle", 2),
        ("prototypes of negative bags", prototypes[~positive], "negative", "circle", 6),
        ("prototypes of positive bags", prototypes[positive], "positive", "diamond", 6),
    ]:
        figure.add_scatter3d(
            x=bags.instances[rows, 0],
            y=bags.instances[rows, 1],
            z=log_f[rows] + 0.015 * np.ptp(ground),  # or the ground would bury half of each mark
            name=name,
            mode="markers",
            marker={"color": LIGHT[colour], "symbol": symbol, "size": size},
            hovertext=[
                f"bag {text(data.bag_ids[bags.owners[row]])}: log density {log_f[row]:.1f}"
                for row in rows
            ],
            hoverinfo="text",
        )
    return figure


def check_data(data: object) -> BagData:
    if not isinstance(data, BagData):
        raise ValueError(
            f"data must be a data set; got a {type(data).__name__}. Wrap bags and labels in "
            "milviz.datasets.BagData(bags, y)."
        )
    return data


def bag_positions(name: str, given: Any, data: BagData) -> list[int]:
    positions = [
        whole_number(f"Each of {name}", bag, minimum=0) for bag in np.ravel(given).tolist()
    ]
    if max(positions, default=0) >= len(data):
        raise ValueError(f"{name} names bag {max(positions)}; the bags are 0 to {len(data) - 1}.")
    return positions


def _grid_lines(bags: Bags) -> Floats:
    low, high = bags.instances.min(axis=0), bags.instances.max(axis=0)
    margin = 0.03 * (float(np.max(high - low)) or 1.0)
    return np.linspace(low - margin, high + margin, _GRID).T


def _scene(feature_names: list[str], depth: float) -> dict[str, Any]:
    titles = {"xaxis": feature_names[0], "yaxis": feature_names[1], "zaxis": "log density"}
    style = {
        "gridcolor": LIGHT["grid"],
        "showspikes": False,
        "zeroline": False,
        "tickfont": {"size": 12},
        "nticks": 6,
    }
    longest = max(1, depth) / 1.7
    return {
        **{axis: {"title": {"text": text(title)}, **style} for axis, title in titles.items()},
        "dragmode": "turntable",
        "aspectratio": {"x": 1 / longest, "y": depth / longest, "z": 0.5},
        "camera": {"eye": {"x": 0.8, "y": 1.6, "z": 1.45}, "center": {"z": -0.4}},
    }
