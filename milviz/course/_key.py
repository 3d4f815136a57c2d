"""What the colours and shapes mean, drawn from the player's own palette."""

from milviz._palette import SHAPES, centre_colours, centre_shapes
from milviz.course._card import Card, heading

_CENTRES = [(str(centre_shapes(k)), str(centre_colours(k))) for k in range(3)]
_MEANINGS = {
    "Orange triangle: a positive bag, or an instance in one": [("triangle", "positive")],
    "Blue circle: a negative bag, or an instance in one": [("circle", "negative")],
    "Star: a witness, when we show the truth": [("star", "positive")],
    "Grey: an instance, with its label ignored": [("circle", "grey")],
    "Other colours: one for each cluster, or for each concept where there is no witness": _CENTRES,
    "Cross: an instance of the bag being tested": [("spark", "ink")],
}


def colour_key() -> Card:
    """The colours and shapes that every picture in the course uses."""
    rows = "".join(f"<p>{_marks(marks)}{meaning}</p>" for meaning, marks in _MEANINGS.items())
    body = f'{heading("The colour key")}<div class="milviz-keys">{rows}</div>'
    return Card("plain", body, "\n".join(_MEANINGS))


def _marks(marks: list[tuple[str, str]]) -> str:
    drawn = ""
    for position, (shape, colour) in enumerate(marks):
        corners = " ".join(f"{x},{y}" for x, y in SHAPES[shape])
        outline = f'polygon points="{corners}"' if corners else 'circle r="1"'
        x = 3 * position - 1.5 * (len(marks) - 1)
        drawn += f'<{outline} transform="translate({x})" style="fill:var(--mv-{colour})"/>'
    return f'<svg width="48" height="20" viewBox="-4.5 -1.9 9 3.8" aria-hidden="true">{drawn}</svg>'
