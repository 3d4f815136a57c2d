"""The look that all charts share, in the player's colours."""

import html
from typing import Any

import plotly.graph_objects as go

from milviz._methods import ESTIMATORS
from milviz._palette import LIGHT

BLUES = [[0, "#f7fafd"], [0.5, "#cfe3f4"], [1, "#6fb0e2"]]  # pale enough for dark text throughout
METRIC_NAMES = {
    "accuracy": "Accuracy (%)",
    "f1": "F1 (%)",
    "auc": "AUC (%)",
    "hit_rate": "Hit rate of the top instance (%)",
    "hit_chance": "Hit rate of a random pick (%)",
    "instance_auc": "Instance AUC (%; chance is 50)",
    "fit_time": "Fit time (s)",
    "predict_time": "Predict time (s)",
}
MAIN_METHODS = {name: LIGHT[method.colour] for name, method in ESTIMATORS.items() if method.colour}

_AXIS = {
    "gridcolor": LIGHT["grid"],
    "zeroline": False,
    "automargin": True,
    "title": {"font": {"color": LIGHT["soft"], "size": 15}, "standoff": 10},
}
_TEMPLATE = go.layout.Template(
    layout={
        "font": {
            "family": 'system-ui, "Segoe UI", Inter, Roboto, "Helvetica Neue", Arial, sans-serif',
            "size": 15,
            "color": LIGHT["ink"],
        },
        "paper_bgcolor": LIGHT["paper"],
        "plot_bgcolor": LIGHT["paper"],
        "colorway": [LIGHT[f"k{k}"] for k in range(8)],
        "margin": {"l": 24, "r": 24, "t": 96, "b": 24},
        "hoverlabel": {"bgcolor": LIGHT["paper"], "font": {"color": LIGHT["ink"], "size": 14}},
        "legend": {
            "orientation": "h",
            "x": 0,
            "y": 1,
            "yanchor": "bottom",
            "itemsizing": "constant",
        },
        "dragmode": False,  # a swipe scrolls the page; the toolbar still zooms
        "annotationdefaults": {"showarrow": False},
        "xaxis": _AXIS,
        "yaxis": _AXIS,
    }
)


# Plotly knows no theme. A chart that can be turned would take every swipe, so it waits for a tap.
_CHART = ".jp-OutputArea:has(.milviz-chart) .js-plotly-plot"
_IN_A_NOTEBOOK = f"""<span class="milviz-chart"><style>
[data-jp-theme-light=false] {_CHART} {{ filter: invert(0.933) hue-rotate(180deg) }}
[data-jp-theme-light=false] {_CHART} .imagelayer image {{ filter: invert(1) hue-rotate(180deg) }}
@media (pointer: coarse) {{ {_CHART}:not(:hover) canvas {{ pointer-events: none }} }}
</style></span>"""


class Chart(go.Figure):  # type: ignore[misc]
    def _ipython_display_(self) -> None:
        from IPython.display import publish_display_data

        publish_display_data({"text/html": _IN_A_NOTEBOOK})  # type: ignore[no-untyped-call]
        super()._ipython_display_()


def new_figure(title: str, subtitle: str, height: float, **layout: Any) -> go.Figure:
    """An empty chart. Users' words in the titles must have been through `text`."""
    heading = {
        "text": title,
        "font": {"size": 20, "weight": 600},
        "subtitle": {"text": subtitle, "font": {"size": 14, "color": LIGHT["soft"]}},
        "x": 0,
        "y": 1,
        "yanchor": "top",
        "pad": {"l": 24, "t": 16},
    }
    return Chart(layout={"template": _TEMPLATE, "title": heading, "height": height, **layout})


def text(name: object) -> str:
    """A name as plotly must be given it to show it as it is: not as HTML, TeX or a template."""
    return html.escape(str(name), quote=False).replace("$", "&#36;").replace("%{", "&#37;{")


def named_axis(names: Any, **options: Any) -> dict[str, Any]:
    """An axis with one name at each of 0, 1, ...; plotly would read some names as numbers."""
    labels = [text(name) for name in names]
    return {"tickvals": list(range(len(labels))), "ticktext": labels, "showgrid": False, **options}


def method_colour(name: object) -> str:
    """The papers' own methods have a colour each; all others are grey."""
    return MAIN_METHODS.get(str(name), LIGHT["soft"])


def add_numbered_cells(figure: go.Figure, shades: Any, labels: Any, hover: Any) -> None:
    """A table of labels, each on a blue as deep as its shade, from 0 to 1."""
    figure.add_heatmap(
        z=shades,
        zmin=0,
        zmax=1,
        colorscale=BLUES,
        showscale=False,
        xgap=3,
        ygap=3,
        text=labels,
        texttemplate="%{text}",
        textfont={"size": 15, "color": LIGHT["ink"]},
        hovertext=hover,
        hovertemplate="%{hovertext}<extra></extra>",
    )
