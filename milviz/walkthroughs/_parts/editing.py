"""How instance space looks while the reader of an explorer drags or draws in it."""

from dataclasses import replace

from milviz.drawing import Frame, Layer, LazyFrame, Panel, Points, Texts, legend_of
from milviz.walkthroughs._parts.plane import pool_by_label, spotlight
from milviz.walkthroughs._run import Editing, PreparedBags


def while_editing(data: PreparedBags, editing: Editing, lazy: LazyFrame) -> Frame:
    def edited(panel: Panel) -> Panel:
        if editing.tool:
            panel = _for_drawing(data, panel, editing.tool)
        if editing.test_bag is not None and data.new_bag:
            test_bag = replace(spotlight(data.new_bag, size=6), id="test-bag")
            panel = replace(panel, layers=[*panel.layers, data.view.shown(test_bag)])
        if editing.frozen_view and editing.frozen_view.frame == lazy.name:
            panel = replace(panel, x=editing.frozen_view.x, y=editing.frozen_view.y)
        return panel

    frame = lazy.draw()
    panels = [edited(panel) if panel.id.startswith("plane") else panel for panel in frame.panels]
    legend = frame.legend or legend_of(panels)
    if editing.tool:  # few enough for one line, so that the explorer keeps its height
        legend = [item for i, item in enumerate(legend) if i < 5 or item.symbol == "spark"]
    return replace(frame, panels=panels, legend=legend)


def _for_drawing(data: PreparedBags, panel: Panel, tool: str) -> Panel:
    """Every bag in plain view, and nothing in the way of a click on it."""
    areas = [layer for layer in panel.layers if not isinstance(layer, Points | Texts)]
    marks = [layer for layer in panel.layers if layer not in areas and layer.id != "pool"]
    if tool != "move":
        marks = list(map(_untouchable, marks))
    pool = pool_by_label(data, size=4 if panel.id == "plane" else 2.8)
    x, y = (data.view.x, data.view.y) if panel.id == "plane" else (panel.x, panel.y)
    return replace(panel, layers=[*areas, pool, *marks], x=x, y=y)


def _untouchable(layer: Layer) -> Layer:
    if isinstance(layer, Points) and layer.id not in ("spotlight", "chosen"):
        return replace(layer, handle=None)
    return layer
