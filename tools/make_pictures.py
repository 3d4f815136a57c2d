"""Redraw the lessons' headline pictures and the README's: python -m tools.make_pictures

The one plotly chart among them is photographed in Chromium, as the browser tests do.
"""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from PIL import Image
from scipy.ndimage import binary_opening

from milviz import AttentionMIL, MiFV, charts, course, datasets, explore, walkthroughs
from milviz._palette import EITHER
from tests.lab import chromium

IMAGES = Path(__file__).resolve().parents[1] / "notebooks" / "images"
DOCS = IMAGES.parents[1] / "docs" / "images"
WIDTH = 1200
CENTRED = {"ha": "center", "va": "center", "weight": "bold"}


def frames():
    """Each lesson's walkthrough, and a frame that raises its question without spoiling a quiz."""
    smears = [datasets.smears(24, random_state=seed) for seed in (0, 1)]
    many = datasets.toy("witness", witness_rate=0.5)
    return {
        "00_start_here": (walkthroughs.vlad(), "sum"),
        "02_codebook": (walkthroughs.kmeans(), "codebook"),
        "03_mivlad": (walkthroughs.vlad(), "residuals"),
        "04_vlad_goes_blind": (walkthroughs.vlad(datasets.toy("witness")), "sum"),
        "05_mixture": (walkthroughs.gmm(), "E-0"),
        "06_mifv": (walkthroughs.fisher(), "pull-sigma"),
        "07_density": (walkthroughs.density(), "choice"),
        "08_milis": (walkthroughs.milis(datasets.toy("strays", 16, random_state=12)), "hop-1-1"),
        "10_which_method": (explore.compare().walkthrough, "overview"),
        "11_open_problem": (walkthroughs.representatives(), "pick"),
        "12_pictures": (walkthroughs.bags(smears[0], unseen=smears[1]), "patches"),
        "13_attention": (walkthroughs.attention(), "result"),
        "14_guess_the_witnesses": (walkthroughs.emdd(), "bag-2"),
        "15_where_they_came_from": (walkthroughs.miles(datasets.toy("witness", 16)), "matrix"),
        "16_build_it_yourself": (course.draw(fit_mixture), -1),
        "17_which_rule_did_it_learn": (walkthroughs.fisher(unseen_bag=1, reveal=True), "overview"),
        "18_can_you_trust_the_heat_map": (explore.evidence(many, "MILIS").walkthrough, "kinds"),
    }


def fit_mixture(points, start, n_rounds):
    """A student's slip: it gives the widths, and not the variances."""
    weights, means, variances = course.EXERCISES["fit_mixture"].solution(points, start, n_rounds)
    return weights, means, np.sqrt(variances)


def digits_chart():
    digits = datasets.digit_bags(9)
    train, test = digits.subset(slice(0, 100)), digits.subset(slice(100, None))
    model = MiFV(random_state=0).fit(train.bags, train.y)
    return charts.digits(test, model.instance_scores(test.bags), bags=[1, 3, 0])


def why_anyone_cares(lesson, readme):
    """Labelled smears, an unseen one, and a heat map that was learnt from the labels alone."""
    smears, grey, orange = datasets.smears(62), "#787878", EITHER["positive"]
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
        axes.text(x, -0.3, title, c=grey, size=15, **CENTRED)
    figure.savefig(readme, dpi=WIDTH / 12, transparent=True)
    with Image.open(readme) as drawn:
        drawn.quantize(256).save(lesson, optimize=True)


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
    for lesson, (walk, frame) in frames().items():
        shrink(walk.save(IMAGES / f"{lesson}.png", frame))
    shrink(photograph(digits_chart(), IMAGES / "09_real_bags.png"))
    walkthroughs.vlad().save(DOCS / "mivlad.gif")
    why_anyone_cares(IMAGES / "01_bags.png", DOCS / "platelets.png")
