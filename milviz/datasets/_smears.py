"""Drawn blood smears: red cells on a pale slide, and in the positive ones a platelet."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from milviz._parameters import generator, whole_number
from milviz._types import Floats, Mask, Seed
from milviz.datasets._data import BagData
from milviz.datasets._images import image_bags

SIDE, PATCH = 192, 32
_SLIDE = np.array([214, 213, 208])
# How much of the red, green and blue light each one takes.
_RED_CELL, _PLATELET, _DUST = np.array([[0.2, 0.62, 0.5], [0.62, 0.74, 0.24], [0.4, 0.42, 0.42]])
_LEAST_SHOWN = 20  # pixels of a platelet that make a patch a witness


def smears(n_bags: int = 100, random_state: Seed = 0) -> BagData:
    """Drawn pictures of blood, labelled 0, 1, 0, 1, ... by whether they hold a platelet.

    A bag is 36 patches, each with its brightness and blueness; ``instance_y`` marks those that
    show the platelet. ``load("platelets")`` gives real ones.
    """
    y, rng = np.arange(whole_number("n_bags", n_bags, minimum=2)) % 2, generator(random_state)
    pictures, platelets = zip(*(_smear(bool(label), rng) for label in y), strict=True)
    return smear_bags(pictures, platelets, _LEAST_SHOWN, "smears")


def smear_bags(
    pictures: Sequence[Floats], platelets: Sequence[Mask], least: int, name: str
) -> BagData:
    """`platelets` marks each picture's pixels; a witness has at least `least` of them."""
    n = SIDE // PATCH
    shown = np.reshape(platelets, (-1, n, PATCH, n, PATCH)).sum(axis=(2, 4)).reshape(-1, n * n)
    truth = (shown >= least).astype(np.int64)
    data = image_bags(pictures, truth.max(axis=1), PATCH, "stain")
    data.instance_y, data.name = list(truth), name
    return data


def _smear(positive: bool, rng: Generator) -> tuple[Floats, Mask]:
    cells, centres = np.zeros((SIDE, SIDE), np.float32), np.empty((0, 2))
    for centre in rng.uniform(-15, SIDE + 15, (rng.integers(22, 50), 2)):
        if np.all(np.linalg.norm(centres - centre, axis=1) > 47):  # they overlap only a little
            centres, r = np.vstack([centres, centre]), _reach(centre, rng.uniform(23, 29), rng)
            pale_middle = rng.uniform(0.35, 0.8) * np.exp(-((r / rng.uniform(0.4, 0.55)) ** 3))
            cells += rng.uniform(0.8, 1.15) * _inside(r, 14) * (1 - pale_middle)
    dust = sum(_inside(_reach(at, 1.8, rng), 2) for at in rng.uniform(0, SIDE, (2, 2)))
    spots = rng.uniform(14, SIDE - 14, (4, 2))  # it tends to lie between the cells
    spot = spots[cells[*spots.astype(int).T].argmin()]
    r = _reach(spot, rng.uniform(7, 10), rng)
    grains = sum(_inside(_reach(at, 2, rng), 2) for at in rng.normal(spot, 2.5, (4, 2)))
    platelet = positive * rng.uniform(0.65, 1.1) * (0.8 * _inside(r, 4) + 0.2 * grains)
    taken = np.dstack([cells, platelet, dust]) @ [_RED_CELL, _PLATELET, _DUST]
    light = _SLIDE + rng.normal(0, 4) + rng.normal(0, 2, 3)  # each slide is lit a little otherwise
    return (light * np.exp(-taken)).clip(0, 255).astype(np.uint8), positive & (r < 1)


def _reach(centre: Floats, radius: float, rng: Generator) -> Floats:
    """Each pixel's distance from the centre of a slightly squashed disc, whose rim is at 1."""
    y, x = ((np.arange(SIDE) - centre[:, None]) / radius).astype(np.float32)
    stretch, shear = float(rng.uniform(0.9, 1.1)), float(rng.uniform(-0.15, 0.15))
    return np.asarray(
        np.sqrt((stretch * x + shear * y[:, None]) ** 2 + (y[:, None] / stretch) ** 2)
    )


def _inside(reach: Floats, sharpness: float) -> Floats:
    return np.asarray((1 - np.tanh(sharpness * (reach - 1))) / 2)
