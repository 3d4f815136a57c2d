"""Which rule did a method learn? Tests in the manner of Raff and Holt (2023)."""

import warnings
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from milviz._parameters import draw_seed, whole_number
from milviz._types import Floats, Labels, Seed
from milviz.datasets import BagData, shifted, toy
from milviz.evaluation._fold import describe
from milviz.evaluation._inputs import named_methods
from milviz.evaluation._splits import derived_seed
from milviz.fitting import seeded_copy

PASS_MARK = 0.85
_N_TRAINING, _N_TEST = 50, 100
# For each test, the arguments of `toy`, and those of `shifted` for its test bags.
RULE_TESTS: dict[str, tuple[dict[str, Any], dict[str, Any]]] = {
    "one": ({"scene": "witness"}, {}),
    "larger": ({"scene": "witness"}, {"size_factor": 5}),
    "poison": ({"scene": "witness", "marker": True}, {"move_marker": True}),
    "absence": ({"scene": "absence"}, {}),
    "both": ({"scene": "both"}, {}),
    "count": ({"scene": "count"}, {}),
}


def rule_tests(methods: Any = None, *, n_seeds: int = 5, random_state: Seed = 0) -> pd.DataFrame:
    """Accuracy from 0 to 1, with a row per method and a column per test. Chance is 0.5.

    Each figure is a mean over `n_seeds` draws of 50 training bags and 100 test bags. In "one",
    positive bags hold witnesses. In "larger", the test bags are five times as large, with no more
    witnesses. In "poison", a marker is in the negative training bags, but in the positive test
    bags. "absence", "both" and "count" are those scenes of `datasets.toy`.

    Parameters
    ----------
    methods : as in `compare`; your own needs only `fit` and `predict`. One that fails a test with
        an error gets NaN there, and a warning.
    random_state : seeds the bags, and each method that has no seed of its own.
    """
    estimators, seed = named_methods(methods), draw_seed(random_state)
    seeds = [derived_seed(seed, draw) for draw in range(whole_number("n_seeds", n_seeds))]
    table = pd.DataFrame(np.nan, index=list(estimators), columns=list(RULE_TESTS))
    for test in RULE_TESTS:
        draws = [(*_draw(test, seed), seed) for seed in seeds]
        for name, estimator in estimators.items():
            try:
                table.loc[name, test] = np.mean([_accuracy(estimator, *draw) for draw in draws])
            except Exception as error:
                warnings.warn(f"{name} failed on {test}. {describe(error)}", stacklevel=2)
    return table.rename_axis(index="method", columns="test")


def _draw(test: str, seed: int) -> tuple[BagData, BagData]:
    scene, shift = RULE_TESTS[test]
    training = toy(n_bags=_N_TRAINING, random_state=seed, **scene)
    unseen = toy(n_bags=_N_TEST, random_state=derived_seed(seed), **scene)
    return training, shifted(unseen, **shift)


def _accuracy(estimator: Any, training: BagData, unseen: BagData, seed: int) -> float:
    model, rng = clone(seeded_copy(estimator, seed), safe=False), np.random.default_rng(seed)
    model.fit(*_shuffled(training, rng))
    bags, y = _shuffled(unseen, rng)
    predicted = np.asarray(model.predict(bags))
    if predicted.shape != y.shape or not np.isin(predicted, y).all():
        raise ValueError("predict must return one label, 0 or 1, for each bag.")
    return float(np.mean(predicted == y))


def _shuffled(data: BagData, rng: np.random.Generator) -> tuple[list[Floats], Labels]:
    """Plain copies, in which no bag's position, and no instance's, gives a label away."""
    order = rng.permutation(len(data))
    return [rng.permutation(data.bags[bag]) for bag in order], data.y[order]
