"""The methods that can be named in a comparison. Their classes are imported when needed."""

import re
from pkgutil import resolve_name
from typing import Any, NamedTuple


class NamedMethod(NamedTuple):
    name: str  # as the papers spell it
    estimator: str  # its class, under milviz
    walkthrough: str = ""
    map_parameter: str = ""  # the one that the accuracy map varies, beside C
    colour: str = ""  # in charts; baselines have none
    variant: str = ""

    def new_estimator(self, **parameters: Any) -> Any:
        return resolve_name(f"milviz:{self.estimator}")(**self.fixed | parameters)

    @property
    def fixed(self) -> dict[str, Any]:
        """The parameters that make it this method."""
        return {"variant": self.variant} if self.variant else {}


_ALL = (
    NamedMethod("miVLAD", "MiVLAD", "vlad", "n_clusters", "k0"),
    NamedMethod("miFV", "MiFV", "fisher", "n_components", "k1"),
    NamedMethod("miV&F", "MiVF", "mivf", "n_components", "k3"),
    NamedMethod("MILIS", "MILIS", "milis", "gamma", "k2"),
    NamedMethod("AttentionMIL", "AttentionMIL", "attention", colour="k4"),
    NamedMethod("Simple-MI", "baselines.SimpleMI", "", "gamma"),
    NamedMethod("MIWrapper", "baselines.MIWrapper", "miwrapper"),
    NamedMethod("CCE", "baselines.CCE", "cce"),
    NamedMethod("MILES", "baselines.MILES", "miles", "gamma"),
    NamedMethod("EM-DD", "baselines.EMDD", "emdd"),
    NamedMethod("mi-SVM", "baselines.MiSVM", "misvm", "gamma"),
    NamedMethod("MIBoosting", "baselines.MIBoosting", "miboosting"),
    NamedMethod("miGraph", "baselines.MiGraph", "migraph", "gamma"),
)
ESTIMATORS = {method.name: method for method in _ALL}
_MI_SVM = ESTIMATORS["mi-SVM"]._replace(name="MI-SVM", variant="MI")
BY_NAME = ESTIMATORS | {_MI_SVM.name: _MI_SVM}

# For `milviz benchmark --tune`. The first setting is the default, which wins ties.
GRIDS: dict[str, Any] = {
    "miVLAD": {"n_clusters": [2, 4, 8], "pca_energy": [None, 0.95], "C": [1.0, 10.0]},
    "miFV": {"n_components": [2, 1, 4], "pca_energy": [None, 0.95], "C": [1.0, 10.0]},
    "miV&F": {"n_clusters": [2, 8], "n_components": [2, 4], "pca_energy": [None, 0.95]},
    "MILIS": {"standardize": ["auto", False], "C": [10.0, 1.0, 100.0]},
    "AttentionMIL": {"C": [10.0, 1.0], "pooling": ["attention", "max"]},
    "Simple-MI": {"summary": ["mean", "minmax"], "C": [10.0, 1.0, 100.0]},
    "CCE": {
        "cluster_counts": [tuple(range(3, 24, 2)), tuple(range(40, 101, 10))],
        "C": [1.0, 10.0],
    },
    "MILES": {"standardize": ["auto", False], "C": [1.0, 10.0]},
    "mi-SVM": {"variant": ["mi", "MI"], "C": [1.0, 3.0, 10.0]},
    "MI-SVM": {"C": [1.0, 3.0, 10.0]},
    "MIBoosting": {"n_estimators": [50, 10]},
    "miGraph": [
        {"standardize": ["auto", False]},
        {"standardize": ["range"], "gamma": ["scale", 0.125, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0]},
    ],
}


def usual_name(name: str) -> str | None:
    """The papers' spelling of a method's name, whatever its punctuation.

    Case counts only in "MI-SVM", which is another method than mi-SVM.
    """

    def letters(text: str) -> str:
        return re.sub(r"[\W_]", "", text.lower())

    if letters(name) == "misvm" and name.strip().startswith("MI"):
        return _MI_SVM.name
    return next((known for known in ESTIMATORS if letters(known) == letters(name)), None)


def name_of(method: Any) -> str:
    """Of an estimator, or of one of our methods in any spelling."""
    if isinstance(method, str) and (name := usual_name(method)):
        return name
    if isinstance(method, type) or not (hasattr(method, "fit") and hasattr(method, "predict")):
        raise ValueError(
            f"{method!r} is not a method. Pass an estimator with fit and predict, such as "
            f"milviz.MiFV(), or one of {', '.join(ESTIMATORS)}."
        )
    return usual_name(type(method).__name__) or type(method).__name__
