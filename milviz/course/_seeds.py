"""The same experiment on many draws of a toy scene, since one draw proves little."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from milviz._methods import BY_NAME, name_of
from milviz._parameters import whole_number
from milviz.datasets import BagData, toy
from milviz.walkthroughs import fresh_bags

_AS_IN_THE_PICTURES = {"standardize": False, "random_state": 0}


def over_seeds(
    scene: str | Callable[..., Any], models: Mapping[str, Any], *, n_seeds: int = 10
) -> pd.DataFrame:
    """Held-out accuracy, with a row for each seed and a column for each of the named models.

    Each seed draws the scene's 40 training bags and 100 unseen ones. Models are copied and set
    to ``standardize=False, random_state=0``, so each figure is that of the matching walkthrough.
    """
    if not isinstance(models, Mapping) or not models:
        raise ValueError('models must name its estimators, as in {"miVLAD": milviz.MiVLAD()}.')
    rows = []
    for seed in range(whole_number("n_seeds", n_seeds)):
        arguments: dict[str, Any] = {"scene": scene, "random_state": seed}
        train, unseen = toy(**arguments), fresh_bags(arguments)
        rows.append([_accuracy(model, train, unseen) for model in models.values()])
    return pd.DataFrame(rows, columns=list(models)).rename_axis("seed")


def _accuracy(given: Any, train: BagData, unseen: BagData) -> float:
    name = name_of(given)  # refuses what is no estimator
    model = BY_NAME[name].new_estimator() if isinstance(given, str) else clone(given, safe=False)
    for setting in _AS_IN_THE_PICTURES.keys() & getattr(model, "get_params", dict)():
        model.set_params(**{setting: _AS_IN_THE_PICTURES[setting]})
    model.fit(train.bags, train.y)
    return float(np.mean(model.predict(unseen.bags) == unseen.y))
