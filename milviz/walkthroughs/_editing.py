"""How instance space looks while the reader of an explorer drags or draws in it."""

from dataclasses import replace

from milviz.drawing import Frame, Layer, LazyFrame, Panel, Points, Texts
from milviz.walkthroughs._plane import LABEL_LEGEND, bag_legend, pool_by_label, spotlight
from milviz.walkthroughs._plotted import Editing, PlottedData


def while_editing(plot: PlottedData, editing: Editing, lazy: LazyFrame) -> Frame:
    frame, test_bag = lazy.draw(), plot.new_bag if editing.test_bag is not None else None

    def edited(panel: Panel) -> Panel:
        layers, x, y = list(panel.layers), panel.x, panel.y
        if editing.tool:  # every bag in plain view, and nothing in the way of a click on it
            pool = pool_by_label(plot, size=4 if panel.id == "plane" else 2.8)
            areas = [layer for layer in layers if not isinstance(layer, Points | Texts)]
            marks = [layer for layer in layers if layer not in areas and layer.id != "pool"]
            layers = [
                *areas,
                pool,
                *(marks if editing.tool == "move" else map(_untouchable, marks)),
            ]
            x, y = editing.axes if panel.id == "plane" else (x, y)
        if test_bag:
            layers.append(replace(spotlight(test_bag, size=6), id="test-bag"))
        if editing.held and editing.held[0] == lazy.name:
            x, y = editing.held[1:]
        return replace(panel, layers=layers, x=x, y=y)

    legend = [*LABEL_LEGEND * bool(editing.tool), *([bag_legend(test_bag)] if test_bag else [])]
    return replace(
        frame,
        panels=[edited(panel) if panel.id.startswith("plane") else panel for panel in frame.panels],
        legend=list(dict.fromkeys([*frame.legend[: 3 if editing.tool else None], *legend])),
    )


def _untouchable(layer: Layer) -> Layer:
    if isinstance(layer, Points) and layer.id not in ("spotlight", "chosen"):
        return replace(layer, handle=None)
    return layer
