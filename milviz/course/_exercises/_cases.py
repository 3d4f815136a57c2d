"""The inputs that each exercise is tried on, the easiest to follow by hand first."""

from typing import Any

import numpy as np

from milviz._types import Floats


def _floats(*entries: Any) -> Floats:
    return np.array(entries, dtype=float)


def _scattered(*shape: int) -> Floats:
    """Arbitrary short numbers, the same every time."""
    return np.random.default_rng(shape).normal(0, 2, shape).round(1)


def _digits(text: str, *types: type) -> list[tuple[Any, ...]]:
    """Arrays of one-digit entries: a space between arguments, a comma between cases."""
    cases = (zip(case.split(), types, strict=True) for case in text.split(","))
    return [tuple(np.array([*map(int, word)], kind) for word, kind in case) for case in cases]


# The bag and the codebook that the lessons work through by hand.
_FIVE, _TWO = _floats([1, 1], [2, 0], [1, -1], [4, 1], [7, 3]), _floats([0, 0], [6, 0])
_BAGS = [
    ([_floats([0, 1], [2, 5]), _FIVE, _floats([4, -2])],),
    ([_scattered(3, 4), _scattered(6, 4)],),
    ([_scattered(2, 3), _scattered(1, 3), _scattered(4, 3), _scattered(5, 3)],),
]
_CELLS = [
    (_FIVE, _TWO),
    (_floats([0, 0], [4, 3], [5, -1], [1, 3]), _floats([2, 2], [3, 0], [-4, 4])),  # one is empty
    (_scattered(9, 3), _scattered(2, 3)),
]
_SHARES = [
    (_floats(0, 2, 6), _floats(1, 0.5, 0.5)),
    (_floats(-3, 1, 2, 5, 9), _floats(0.1, 0.9, 0.8, 0.3, 0)),
    (_floats(1, 4), _floats(1, 1)),
]
_DENSITIES, _VARIANCES = _floats(0.3, 0.02, 0.5, 0.1), _floats(6, 3, 0.7, 0.3)

CASES: dict[str, list[Any]] = {
    **dict.fromkeys(("count_instances", "bag_means"), _BAGS),
    **dict.fromkeys(("nearest_centroid", "lloyd_step", "vlad_sum"), _CELLS),
    "cell_counts": [*_CELLS, (_FIVE, _floats([1, 0], [-9, 0], [5, 1]))],
    "accuracy": _digits("1010 1000, 001 001, 11000 01110", int, int),
    "bag_label": _digits("00100, 000, 110, 1, 1111", bool),
    "normalise": [_floats(4, 0, -1, 4), _floats(-9, 16), _scattered(6) / 100, _floats(0, 0, 0)],
    "squared_hinge": [
        (_floats(2, 0.5, -0.5), _floats(1, 1, 1)),
        (_floats(-3, -0.2, 1, 0.9), _floats(-1, -1, -1, 1)),
        (_floats(1, -4), _floats(1, -1)),
    ],
    "cancelling_instance": [
        (_floats([7, 1], [6, -2]), _floats(6, 0)),
        (_FIVE, _floats(3, 1)),
        (_scattered(4, 3), _scattered(3)),
    ],
    "posteriors": [
        (2.0, _floats(0.75, 0.25), _floats(0, 4), _floats(1, 1)),
        (1.0, _floats(0.5, 0.5), _floats(0, 0), _floats(1, 3)),
        (0.5, _floats(0.2, 0.3, 0.5), _floats(-1, 0, 3), _floats(2, 0.5, 1.5)),
    ],
    "refit": _SHARES,
    "weight_pull": [
        (_floats([1, 0], [1, 0], [0.5, 0.5], [0, 1]), _floats(0.25, 0.75)),
        (_floats([0.9, 0.1, 0], [0.2, 0.7, 0.1]), _floats(0.5, 0.3, 0.2)),
        (_floats([0.4, 0.6]), _floats(0.4, 0.6)),
    ],
    "width_pull": [
        (_floats(-4, 0, 4), _floats(1, 1, 1), 0.5, 0.0, 2.0),
        (*_SHARES[0], 0.3, 1.0, 3.0),
        (*_SHARES[1], 0.8, 2.0, 0.5),
    ],
    "density": [
        (_floats(0, 0), _floats([0, 1], [2, 0], [3, 4]), 1.0),
        (_floats(1, 1), _FIVE, 0.5),
        (_scattered(3), _scattered(6, 3), 0.3),
    ],
    "first_prototype": [(_DENSITIES, True), (_DENSITIES, False), (_floats(0.4, 0.2, 0.01), True)],
    "bag_similarity": [
        (_FIVE, _floats(4, 3), 0.25),
        (_FIVE, _floats(2, 0), 1.0),
        (_scattered(4, 3), _scattered(3), 0.1),
    ],
    "swap_loss": [
        (_floats(0.5, 0, -1), _floats(1, 1, -1), 1.0, _floats(1, 0, 0), _floats(1, 0.5, 0)),
        (_floats(2, -0.3, 0.4), _floats(1, -1, -1), -0.6, _floats(0, 1, 0.2), _floats(0.5, 1, 1)),
        (_floats(0.2, -0.9), _floats(1, -1), 2.0, _floats(1, 0.4), _floats(1, 0.1)),
    ],
    "best_prototype": [
        (_floats(0.9, 0.2, 0.5), 0),
        (_floats(0.3, 0.7, 0.3), 2),
        (_floats(0.4, 0.4, 0.6, 0.4), 1),
        (_floats(0.8, 0.6, 0.4, 0.1), 0),
        (_floats(2, 3, 5, 3), 3),
    ],
    "leaked_bags": _digits("001122 101100, 00011 00011, 3335558 1100110", int, bool),
    "components_for": [
        *((_VARIANCES, energy) for energy in (0.8, 0.5)),
        *((_floats(4, 2, 1, 1), energy) for energy in (0.95, 0.75)),
    ],
    "f1": _digits("111000 100100, 10000 11100, 1000 0000, 111100 110010", int, int),
    "mean_ranks": [
        _floats([0.9, 0.8, 0.7], [0.6, 0.9, 0.7]),
        _floats([0.8, 0.8, 0.5], [0.7, 0.9, 0.6]),
        _floats([0.5, 0.6], [0.9, 0.7], [0.4, 0.8]),
    ],
    "pick": [
        (_FIVE, _TWO),
        (_floats([3, 2], [-1, 0], [4, 0]), _TWO),
        (_floats([-1, 0], [3, 3], [4, 0]), _TWO),
        (_scattered(7, 3), _scattered(4, 3)),
    ],
    "paired_gap": [
        (_floats(0.9, 0.7, 0.8), _floats(0.8, 0.7, 0.6)),
        (_floats(0.55, 0.95, 0.75, 0.6), _floats(0.6, 0.97, 0.8, 0.68)),
        (_floats(0.5, 1), _floats(0.7, 0.6)),
    ],
    "cut_into_patches": [
        (np.arange(16.0).reshape(4, 4), 2),
        (np.arange(35.0).reshape(5, 7), 2),
        (_scattered(6, 10), 3),
    ],
    "hit_rate": [
        (_floats([0, 2, 1], [3, 0, 1], [1, 2, 0]), _floats([0, 1, 0], [0, 0, 1], [0, 0, 0]) > 0),
        (_floats([-5, 2], [1, 0], [0, 1], [4, 3]), _floats([0, 1], [1, 1], [1, 0], [1, 0]) > 0),
        (_scattered(9, 4), _scattered(4, 9).T > 1),
    ],
    "diverse_density": [
        (_floats(0, 0), [_floats([1, 0], [0, 1])], [_floats([1, 1], [0, 2])]),
        (_floats(1, 0), [_floats([1, 0.5], [2, 1]), _floats([0.5, 0])], [_floats([2, 0], [1, 1])]),
        (
            _floats(0, 0, 0),
            [_floats([0.5, 0, 0.5], [1, 1, 0])],
            [_floats([1, 0, 0]), _floats([0, 1, 1])],
        ),
    ],
    "next_guesses": [
        _floats(0.8, -0.3, 0.2),
        _floats(-0.9, -0.2, -1.4, -0.5),
        _floats(0.4, 1.5, -2, 0),
    ],
    "softmax": [
        np.log(_floats(1, 1, 2)),
        _scattered(5),
        _floats(2000, 2001, 0),
        _floats(-3000, 3000, 2999, 0, -1000),
        _floats(0, 3000, -5),  # only the largest can be subtracted safely
        _floats(-2000, -2001),
    ],
    "pooled_score": [
        (_floats([1, 0], [0, 1]), _floats(np.log(3), 0), _floats(4, -4), 1.0),
        (np.tanh(_scattered(5, 3)), _scattered(3), _floats(1, -2, 0.5), -0.5),
        (np.tanh(_scattered(3, 2)), _floats(-1, 2), _floats(0.3, 1), 2.0),
    ],
    "cell_bits": [*_CELLS, (_FIVE, _floats([1, 0], [-9, 0], [5, 1], [20, 20]))],
    "link_weights": [
        (_floats([0], [1], [2], [10]), 5.0),
        (_floats([0, 0], [3, 0], [0, 2], [1, 2]), 3.0),
        (_scattered(7, 3), 4.5),
    ],
    "bag_kernel": [
        (_floats([0], [0], [9]), _floats([0], [2]), 1.0, 1.0),
        (_FIVE, _scattered(4, 2), 2.5, 0.1),
        (_scattered(6, 3), _scattered(5, 3), 4.0, 0.05),
    ],
    "follows_rule": _digits("11 11 99, 20 11 99, 0 0 0, 2 0 0, 42 30 95, 15 11 34", int, int, int),
    "instances_to_turn": [
        (_floats(3, -0.5, -0.5), -0.5),
        (_floats(4, 2, -1, -0.5), -2.0),
        (_floats(5, -1, 0.5, 3, -0.25), -0.75),
    ],
    "removal_scores": [_floats(1, 5, 2), _floats(4, 1, 4, 3), _floats(-2, -0.5, -3, -1, -4)],
    "deletion_curve": [
        (_floats(1, 5, 2), _floats(0, 9, 3)),
        (_floats(4, 1, 6, 3), _floats(0.5, 2, 1, -1)),
        (_floats(-2, 0.5, 3, -1, 2), _floats(3, -1, 0, 1, 2)),
    ],
}


def _bags_in_a_table(*sizes: int) -> tuple[Any, ...]:
    """The similarities, each instance's bag, each bag's last instance, and the signs."""
    owners = np.repeat(range(len(sizes)), sizes)
    table = np.random.default_rng(sizes).random((len(sizes), len(owners))).round(2)
    return table, owners, np.cumsum(sizes) - 1, np.resize([1.0, -1.0], len(sizes))


# Lesson 16.
_MIXTURES = [
    (_floats([0], [1], [3]), _floats(0.75, 0.25), _floats([0], [2]), _floats([1], [4])),
    (_scattered(5, 3), _floats(0.3, 0.7), _scattered(2, 3), abs(_scattered(3, 2).T) + 2),
    (_floats([90, 0], [1, 2]), _floats(0.4, 0.6), _TWO, _floats([2, 3], [2, 1])),  # one is far
    (_floats([50]), _floats(0.5, 0.5), _floats([0], [0.01]), _floats([1], [1])),
]
_TABLES = [_bags_in_a_table(*sizes) for sizes in [(2, 2), (3, 2, 4, 3), (4, 3, 5, 2, 4, 4)]]
CASES |= {
    **dict.fromkeys(("squared_distances", "vlad_encode"), _CELLS),
    "fit_codebook": [(*_CELLS[0], 1), (*_CELLS[1], 2), (_scattered(20, 3), _scattered(4, 3), 2)],
    "normalise_rows": [_floats([9, -16], [0, 4]), _scattered(3, 4) / 50, _floats([0, 0], [1, 3])],
    "fit_svm": [
        (_floats([1], [-2]), _floats(1, -1), 0.5, 1),
        (_FIVE, _floats(-1, -1, -1, 1, 1), 2.0, 3),
        (_floats([1, 0], [6, 1], [-1, 2], [-2, 0]), _floats(1, 1, -1, -1), 3.0, 12),
    ],
    "mixture_posteriors": [
        *_MIXTURES,
        (_floats([0], [80]), _floats(0.5, 0.5), _floats([0], [80]), _floats([1], [1])),
    ],
    "fisher_encode": _MIXTURES,
    "fit_mixture": [
        (_floats([0], [1], [3]), _floats([0], [2]), 1),
        (_FIVE, _TWO, 2),
        (_FIVE, _TWO, 0),
        (_scattered(12, 3) / 2, _scattered(4, 3) / 4, 3),
    ],
    "negative_density": [
        *[(*_CELLS[0], 1.0), (*_CELLS[1], 0.5), (*_CELLS[2], 0.3)],
        (_scattered(10, 16), _scattered(10, 16), 0.3),  # as in MILIS: a negative meets itself
    ],
    "bag_distances": [(*_BAGS[0], _TWO), (*_BAGS[1], _scattered(5, 4))],
    "move_prototypes": [
        (*_TABLES[0], _floats(2, -1, 0)),
        (*_TABLES[1], _floats(3, 0, 2, -4, 0.5)),  # a weight of 0 makes a tie
        (*_TABLES[2], _floats(4, -3, 2, -4, 3, -2, -1)),
        (*_TABLES[2], _floats(1, -1, 1, -1, 1, -1, 0)),
        (*_bags_in_a_table(*[5] * 8), 2 * _scattered(9)),
    ],
    "fit_milis": [(*_TABLES[0], 1.0, 2, 1), (*_TABLES[1], 3.0, 3, 0), (*_TABLES[2], 5.0, 4, 2)],
}
