"""Named, seeded scenes in two dimensions, with any number of features of noise."""

import hashlib
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.random import Generator

from milviz._parameters import call, flag, generator, one_of, positive_number, whole_number
from milviz._types import Floats, Labels, Seed
from milviz.datasets._data import BagData
from milviz.datasets._witnesses import witness_counts

Source = Callable[[Generator, int, float], Floats]  # rng, n, noise -> (n, 2)

_HOLE = (1.5, 1.0)


def _blobs(sd: float, *centres: tuple[float, float], in_turn: bool = False) -> Source:
    def draw(rng: Generator, n: int, noise: float) -> Floats:
        which = np.arange(n) % len(centres) if in_turn else rng.integers(len(centres), size=n)
        return rng.normal(np.array(centres)[which], sd * noise, (n, 2))

    return draw


def _ring(radius: float, sd: float) -> Source:
    def draw(rng: Generator, n: int, noise: float) -> Floats:
        angles = rng.uniform(0, 2 * np.pi, n)
        radii = rng.normal(radius, sd * noise, n)
        return np.column_stack([radii * np.cos(angles), radii * np.sin(angles)])

    return draw


def _square_with_hole(rng: Generator, n: int, noise: float) -> Floats:
    points = np.empty((0, 2))
    while len(points) < n:
        drawn = rng.uniform(-4, 4, (n, 2))
        points = np.vstack([points, drawn[np.linalg.norm(drawn - _HOLE, axis=1) > 1]])
    return points[:n]


def _strays(rng: Generator, n: int, noise: float) -> Floats:
    return np.asarray(_ring(1, 0)(rng, n, noise) * rng.uniform(3.5, 5.5, (n, 1)) * [1.4, 1])


@dataclass(frozen=True)
class _Scene:
    background: Source
    witnesses: Source
    witness_rate: float = 2 / 12
    bag_size: int = 12
    stray_rate: float = 0.0  # the share of all bags in which one instance is a far outlier
    strays: Source | None = None

    def draw(self, rng: Generator, size: int, count: int, noise: float) -> tuple[Floats, Labels]:
        """One bag with `count` witnesses, and which they are."""
        background = self.background(rng, size - count, noise)
        if rng.random() < self.stray_rate and self.strays and len(background):
            background[0] = self.strays(rng, 1, noise)[0]
        order = rng.permutation(size)
        bag = np.vstack([self.witnesses(rng, count, noise), background])[order]
        return bag, (order < count).astype(int)


_SCENES = {
    "between": _Scene(
        _blobs(0.5, (-3, 0), (3, 0)), _blobs(0.25, (-1.2, 0), (1.2, 0), in_turn=True), 4 / 12
    ),
    "witness": _Scene(_blobs(0.6, (-2, 0), (2, 0)), _blobs(0.3, (0, 3.5))),
    "spread": _Scene(_blobs(0.8, (0, 0)), _blobs(1.6, (0, 0)), 1.0),
    "needle": _Scene(_square_with_hole, _blobs(0.15, _HOLE), 1 / 20, bag_size=20),
    "decoy": _Scene(
        _blobs(0.6, (-2, 0), (2, 0)), _blobs(0.3, (0, 3.5)), stray_rate=0.4, strays=_ring(7, 0)
    ),
    "ring": _Scene(_blobs(0.8, (0, 0)), _ring(3.5, 0.1)),
    "strays": _Scene(_blobs(0.5, (-2, 0), (2, 0)), _blobs(0.2, (0, 1)), 1 / 6, 6, 1.0, _strays),
}
SCENES = tuple(_SCENES)
MARKER = 3  # its instance label
_MARKERS = _blobs(0.2, (0, -10))


@dataclass(frozen=True)
class _Rule:
    """No single instance decides a bag's label, but how many it holds of each concept does."""

    concepts: tuple[Source, ...]  # their instance labels are 1 and 2
    negative: tuple[tuple[int, ...], ...]  # the counts that such a bag may hold
    positive: tuple[tuple[int, ...], ...]

    def draw(self, rng: Generator, size: int, label: int, noise: float) -> tuple[Floats, Labels]:
        """Concepts replace ordinary instances, so that a bag's size says nothing."""
        options = self.positive if label else self.negative
        counts = options[rng.integers(len(options))]
        counts = (size - sum(counts), *counts)
        sources = (_SCENES["witness"].background, *self.concepts)
        bag = np.vstack([draw(rng, n, noise) for draw, n in zip(sources, counts, strict=True)])
        order = rng.permutation(size)
        return bag[order], np.repeat(range(len(counts)), counts)[order]


_ABOVE = (_SCENES["witness"].witnesses,)
_RULES = {
    "both": _Rule((_blobs(0.3, (-4, 4)), _blobs(0.3, (4, 4))), ((2, 0), (0, 2)), ((1, 1),)),
    "count": _Rule(_ABOVE, ((0,), (1,), (2,)), ((3,), (4,), (5,))),
    "absence": _Rule(_ABOVE, ((2,),), ((0,),)),
}
RULES = tuple(_RULES)


def toy(
    scene: str | Callable[[bool, Generator], Any] = "witness",
    n_bags: int = 40,
    *,
    bag_size: int | None = None,
    witness_rate: float | None = None,
    noise: float = 1.0,
    n_noise: int = 0,
    marker: bool = False,
    random_state: Seed = 0,
) -> BagData:
    """Two-dimensional bags, labelled 0, 1, 0, 1, ...; ``instance_y`` marks the witnesses.

    Parameters
    ----------
    scene : "between", "witness", "spread", "needle", "decoy", "ring" or "strays"; or your own
        ``make(positive, rng)``, which returns one bag, or a bag and its instances' labels. Three
        more have no witness, but concepts A and B, with the instance labels 1 and 2. A bag is
        positive in "both" if it holds an A and a B, in "count" if it holds three or more of A,
        and in "absence" if it holds no A.
    bag_size : instances per bag; None is the scene's own (12; 20 in "needle", 6 in "strays").
    witness_rate : the witnesses' share of a positive bag; None is the scene's own.
    noise : multiplies the width of every blob.
    n_noise : adds this many features of standard normal noise; the others stay as they are.
    marker : puts one far instance, with the instance label 3, in each negative bag. It gives
        the label away, though it has no part in the rule.
    """
    noise = positive_number("noise", noise, or_zero=True)
    is_int = isinstance(random_state, int | np.integer)
    seed = random_state if is_int else int(generator(random_state).integers(2**31))
    arguments: dict[str, Any] = {
        "scene": scene,
        "n_bags": whole_number("n_bags", n_bags, minimum=2),
    }
    rng = generator(seed)
    if callable(scene):
        if (bag_size, witness_rate, noise) != (None, None, 1) or marker:
            raise ValueError(
                "bag_size, witness_rate, noise and marker apply to named scenes. Leave them out."
            )
        data = _own_scene(scene, n_bags, rng)
    elif one_of("scene", scene, (*SCENES, *RULES)) in RULES:
        if witness_rate is not None:
            raise ValueError(f"The scene {scene!r} has no witnesses. Leave witness_rate out.")
        size = 12 if bag_size is None else whole_number("bag_size", bag_size, minimum=6)
        y = [bag % 2 for bag in range(n_bags)]
        bags, truths = zip(*(_RULES[scene].draw(rng, size, one, noise) for one in y), strict=True)
        data = BagData(bags, y, instance_y=truths, name=scene, positive=1, witness=[])
        arguments |= {"bag_size": size, "witness_rate": None, "noise": noise}
    else:
        design = _SCENES[scene]
        size = design.bag_size if bag_size is None else bag_size
        rate = design.witness_rate if witness_rate is None else witness_rate
        counts = witness_counts(n_bags, size, rate)
        bags, truths = zip(*(design.draw(rng, size, n, noise) for n in counts), strict=True)
        data = BagData(bags, np.sign(counts), instance_y=truths, name=scene)
        arguments |= {"bag_size": int(size), "witness_rate": float(rate), "noise": noise}
    if flag("marker", marker):
        _add_markers(data, noise, rng)
        arguments["marker"] = True
    if whole_number("n_noise", n_noise, minimum=0):
        _add_noise(data, n_noise, rng)
        arguments["n_noise"] = int(n_noise)
    data._toy_arguments = arguments | {
        "random_state": np.asarray(seed).item(),
        "digest": _digest(data),
    }
    return data


def toy_arguments_of(data: BagData) -> dict[str, Any] | None:
    """The arguments of `toy` that drew these bags, unless they have been changed since."""
    arguments = dict(data._toy_arguments or {})
    return arguments if arguments and arguments.pop("digest") == _digest(data) else None


def _add_markers(data: BagData, noise: float, rng: Generator) -> None:
    """Each takes the place of an ordinary instance."""
    data.positive, data.witness = 1, data.witness  # the markers would leave both in doubt
    for bag, truth in list(zip(data.bags, data.instance_y or (), strict=True))[::2]:
        row = rng.choice(np.flatnonzero(truth == 0))
        bag[row], truth[row] = _MARKERS(rng, 1, noise)[0], MARKER


def _add_noise(data: BagData, n_noise: int, rng: Generator) -> None:
    """One feature is drawn after another, so that adding more leaves the earlier ones alone."""
    ends = np.cumsum([len(bag) for bag in data.bags])
    noise = np.split(rng.standard_normal((n_noise, ends[-1])).T, ends[:-1])
    data.bags = [np.hstack(pair) for pair in zip(data.bags, noise, strict=True)]
    data.feature_names += [f"noise{column + 1}" for column in range(n_noise)]


def _digest(data: BagData) -> bytes:
    values = np.concatenate([np.ravel(bag) for bag in data.bags])
    return hashlib.sha256(values.tobytes() + str(list(data.y)).encode()).digest()


def _own_scene(make: Callable[[bool, Generator], Any], n_bags: int, rng: Generator) -> BagData:
    y = np.arange(n_bags) % 2
    # A function may fill the same array each time.
    made = [deepcopy(call("make", make, positive=bool(label), rng=rng)) for label in y]
    try:
        pairs = [isinstance(one, tuple) and len(one) == 2 and np.ndim(one[0]) == 2 for one in made]
        if any(pairs) and not all(pairs):
            raise ValueError(f"Bag {pairs.index(False)} came without labels, but others have them.")
        bags, truths = zip(*made, strict=True) if all(pairs) else (made, None)
        truths = truths and tuple(np.asarray(truth, dtype=int) for truth in truths)
        return BagData(bags, y, instance_y=truths, name=getattr(make, "__name__", "scene"))
    except (TypeError, ValueError) as error:
        raise ValueError(
            "make(positive, rng) must return one bag, an (n_instances, n_features) array, or "
            f"always a pair of that and a 1 or 0 for each instance. {error}"
        ) from None
