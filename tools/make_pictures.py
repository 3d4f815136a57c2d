"""Redraw the lessons' headline pictures and the README's GIF: python -m tools.make_pictures

The one plotly chart among them is photographed in Chromium, as the browser tests do.
"""

from pathlib import Path

import numpy as np
from PIL import Image

from milviz import MiFV, charts, datasets, explore, walkthroughs
from tests.lab import chromium

IMAGES = Path(__file__).resolve().parents[1] / "notebooks" / "images"
WIDTH = 1200


def frames():
    """Each lesson's walkthrough, and a frame that raises its question without spoiling a quiz."""
    return {
        "00_start_here": (walkthroughs.vlad(), "sum"),
        "01_bags": (walkthroughs.bags(), "one-bag"),
        "02_codebook": (walkthroughs.kmeans(), "codebook"),
        "03_mivlad": (walkthroughs.vlad(), "residuals"),
        "04_vlad_goes_blind": (walkthroughs.vlad(datasets.toy("witness")), "sum"),
        "05_mixture": (walkthroughs.gmm(), "E-0"),
        "06_mifv": (walkthroughs.fisher(), "pull-sigma"),
        "07_density": (walkthroughs.density(), "choice"),
        "08_milis": (walkthroughs.milis(datasets.toy("strays", 16, random_state=12)), "hop-2-3"),
        "10_which_method": (explore.compare().walkthrough, "overview"),
        "11_open_problem": (walkthroughs.representatives(), "pick"),
    }


def digits_chart():
    digits = datasets.digit_bags(9)
    train, test = digits.subset(slice(0, 100)), digits.subset(slice(100, None))
    model = MiFV(random_state=0).fit(train.bags, train.y)
    return charts.digits(test, model.instance_scores(test.bags), bags=[1, 3, 0])


def photograph(chart, path):
    with chromium() as browser:
        page = browser.new_page(viewport={"width": 940, "height": 900}, device_scale_factor=2)
        page.set_content(chart.to_html(config={"staticPlot": True}), timeout=0)
        page.locator(".plotly-graph-div .main-svg").first.screenshot(path=path)
    return path


def for_any_theme(image):
    """A notebook's text cannot ask for the theme, so paper turns clear, and black turns grey."""
    light = np.asarray(image) / 255
    white = light.min(axis=2, keepdims=True)
    hue = (light - white) / np.maximum(1 - white, 1e-9)
    greyness = (1 - hue.max(axis=2, keepdims=True)) ** 1.6
    colour = np.where(white < 1, hue + 0.5 * greyness, 0.47)
    opacity = np.minimum((1 - white) * (1 + 0.7 * greyness), 1)
    return Image.fromarray(np.uint8(255 * np.dstack([colour, opacity]).round(2)))


def shrink(path):
    with Image.open(path) as drawn:
        image = drawn.convert("RGB")
    image.thumbnail((WIDTH, WIDTH), Image.Resampling.LANCZOS)
    for_any_theme(image).quantize(256).save(path, optimize=True)
    print(path.name, path.stat().st_size // 1000, "kB")


if __name__ == "__main__":
    for lesson, (walk, frame) in frames().items():
        shrink(walk.save(IMAGES / f"{lesson}.png", frame))
    shrink(photograph(digits_chart(), IMAGES / "09_real_bags.png"))
    walkthroughs.vlad().save(IMAGES.parents[1] / "docs" / "images" / "mivlad.gif")
