"""Redraw the lessons' headline pictures and the README's: python -m tools.make_pictures

The one plotly chart among them is photographed in Chromium, as the browser tests do.
"""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from PIL import Image
from scipy.ndimage import binary_opening

from milviz import AttentionMIL, MiFV, charts, datasets, walkthroughs
from milviz._palette import EITHER
from milviz.site._openings import OPENINGS, PUZZLES
from milviz.site._puzzle import smear_puzzle
from tests.lab import chromium

IMAGES = Path(__file__).resolve().parents[1] / "notebooks" / "images"
DOCS = IMAGES.parents[1] / "docs" / "images"
WIDTH, GREY = 1200, "#787878"
CENTRED = {"ha": "center", "va": "center", "weight": "bold"}


def smears_in_rows(puzzle, path, *rows):
    """Each row is a title, and whether it shows what the method found."""
    height = 2.35 * len(rows) + 0.4 * sum(bool(title) for title, _ in rows)
    figure = Figure(figsize=(12, height))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, 12), ylim=(height, 0))
    axes.set_axis_off()
    n, side, top = puzzle.columns, 1.86, 0.4
    for title, is_solved in rows:
        if title:
            axes.text(6, top - 0.15, title, c=GREY, size=19, **CENTRED)
            top += 0.4
        for left, card in zip(np.arange(0.07, 12, 2), puzzle.cards, strict=True):
            label = "positive" if card.is_positive else "negative"
            axes.text(left + side / 2, top - 0.17, label, c=EITHER[label], size=16, **CENTRED)
            patches = np.array(card.picture).reshape(n, -1, n, card.picture.width // n, 3)
            if is_solved:
                patches = np.uint8(patches * (0.4 + 0.6 * card.light.reshape(n, 1, n, 1, 1)))
            else:
                patches[:, 0] = patches[:, :, :, 0] = 235
            pixels = patches.reshape(card.picture.height, -1, 3)
            axes.imshow(pixels, extent=(left, left + side, top + side, top), aspect="auto")
            if is_solved and card.found is not None:
                corner = np.array(divmod(card.found, n)[::-1]) * side / n + (left, top)
                ring = {"fill": False, "ec": EITHER["positive"], "lw": 4}
                axes.add_patch(Rectangle(corner, side / n, side / n, **ring))
        top += 2.35
    save_small(figure, path)


def save_small(figure, path):
    figure.savefig(path, dpi=WIDTH / 12, transparent=True)
    with Image.open(path) as drawn:
        drawn.quantize(256).save(path, optimize=True)


def digits_chart():
    digits = datasets.digit_bags(9)
    train, test = digits.subset(slice(0, 100)), digits.subset(slice(100, None))
    model = MiFV(random_state=0).fit(train.bags, train.y)
    return charts.digits(test, model.instance_scores(test.bags), bags=[1, 3, 0])


def why_anyone_cares(path):
    """Labelled smears, an unseen one, and a heat map that was learnt from the labels alone."""
    smears, orange = datasets.smears(62), EITHER["positive"]
    model = AttentionMIL(random_state=0).fit(smears.bags[:60], smears.y[:60])
    scores, new = model.instance_scores(smears.bags[61:])[0], smears.origins[61]
    figure = Figure(figsize=(12, 3.9))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(-0.1, 11.9), ylim=(3.3, -0.6))
    axes.set_axis_off()

    def put(picture, x, y, side):
        axes.imshow(picture, extent=(x, x + side, y + side, y), aspect="auto")

    for row, (label, colour) in enumerate([("platelet", orange), ("none", EITHER["negative"])]):
        axes.text(0.2, 0.75 + 1.6 * row, label, c=colour, size=17, rotation=90, **CENTRED)
        for column in range(3):
            put(
                smears.origins[2 * column + 1 - row].picture(), 0.45 + 1.55 * column, 1.6 * row, 1.5
            )
    for patch, box in zip(new.patches(range(len(new))), new.boxes * 3.1 / 192, strict=True):
        put(patch, 5.43 + box[0], box[1] + 0.02, 0.47)
    light = np.kron((scores.clip(0) / scores.max()).reshape(6, 6), np.ones((32, 32)))
    put(np.uint8(new.picture() * (0.4 + 0.6 * light[..., None])), 8.78, 0, 3.1)
    corner = new.boxes[scores.argmax(), :2] * 3.1 / 192 + (8.78, 0)
    axes.add_patch(Rectangle(corner, 3.1 / 6, 3.1 / 6, fill=False, ec=orange, lw=4))
    titles = ["Learn from one label per picture", "Cut up a new one", "Find the platelet"]
    for x, title in zip([2.75, 6.96, 10.3], titles, strict=True):
        axes.text(x, -0.3, title, c=GREY, size=15, **CENTRED)
    save_small(figure, path)


def photograph(chart, path):
    with chromium() as browser:
        page = browser.new_page(viewport={"width": 940, "height": 900}, device_scale_factor=2)
        page.set_content(chart.to_html(config={"staticPlot": True}), timeout=0)
        page.locator(".plotly-graph-div .main-svg").first.screenshot(path=path)
    return path


def for_any_theme(image, has_photographs):
    """A notebook's text cannot ask for the theme, so paper turns clear, and black turns grey."""
    light = np.asarray(image) / 255
    is_photograph = has_photographs & binary_opening(light.max(axis=2) < 0.93, np.ones((9, 9)))
    light += 0.5 * (1 - light.max(axis=2, keepdims=True)) ** 2.5
    opacity = np.minimum(1.9 * (1 - light.min(axis=2, keepdims=True)), 1)
    colour = np.where(opacity > 0, 1 - (1 - light) / np.maximum(opacity, 1e-9), 0.5)  # on white
    pixels = np.uint8(255 * np.dstack([colour, opacity]).round(2))
    pixels[is_photograph] = np.asarray(image.convert("RGBA"))[is_photograph]
    return Image.fromarray(pixels)


def shrink(path):
    with Image.open(path) as drawn:
        image = drawn.convert("RGB")
    image.thumbnail((WIDTH, WIDTH), Image.Resampling.LANCZOS)
    for_any_theme(image, path.stem == "12_pictures").quantize(256).save(path, optimize=True)
    print(path.name, path.stat().st_size // 1000, "kB")


if __name__ == "__main__":
    for lesson, opening in OPENINGS.items():
        shrink(opening.walkthrough().save(IMAGES / f"{lesson}.png", opening.frame))
    shrink(photograph(digits_chart(), IMAGES / "09_real_bags.png"))
    walkthroughs.vlad().save(DOCS / "mivlad.gif")
    why_anyone_cares(IMAGES / "01_bags.png")
    question = "Which patch makes a smear positive?", False
    answer = "What miFV found, from the labels alone", True
    smears_in_rows(PUZZLES["00_start_here"](), IMAGES / "00_start_here.png", question, answer)
    smears_in_rows(smear_puzzle(), DOCS / "smears.png", ("", False))
    smears_in_rows(smear_puzzle(), DOCS / "smears-found.png", ("", True))
