"""A fitted model as an .npz file of plain arrays. docs/formats.md describes the format.

A classifier that can be saved gives what it has learnt in `_arrays`, gets it back in
`_from_arrays`, and takes `save` as a method.
"""

import json
import os
from typing import Any

import numpy as np

from milviz._files import replacing
from milviz.bags import Schema
from milviz.datasets import Recipe
from milviz.fitting import Rescaling
from milviz.models._classifier import BagClassifier, remember_input
from milviz.models._encoders import RepresentativeCodebook

VERSION = 1
Arrays = dict[str, Any]
_LEFT_OUT = "(your own object was not saved: set it again)"


def save(self: BagClassifier, path: str | os.PathLike[str]) -> None:
    """Write an .npz file for `milviz.load_model`. A failure keeps the old file."""
    if not self.__sklearn_is_fitted__():
        raise ValueError("The model has learnt nothing yet. Call fit before save.")
    if not type(self).__module__.startswith("milviz.models."):
        raise ValueError(f"A file cannot hold the code of {type(self).__name__}. Use pickle.")
    if self.classes_.dtype.hasobject:
        raise ValueError("Cannot save labels of this type. Use numbers or text.")
    (schema,) = self._schemas
    about = {
        "model": type(self).__name__,
        "parameters": {name: _to_json(v) for name, v in self.get_params(deep=False).items()},
        "recipe": schema.recipe and schema.recipe.record(),
        "columns": schema.feature_names,
        "label_names": schema.label_names and list(schema.label_names.items()),
        "sign": self._sign,
        "note": "Nothing settled the positive class." if self._has_guessed_positive else "",
    }
    arrays: Arrays = {"milviz_model": VERSION, "about": json.dumps(about)}
    arrays |= {name: v for name, v in vars(self._rescalings[0]).items() if v is not None}
    with replacing(path) as scratch, scratch.open("wb") as file:
        np.savez(file, classes=self.classes_, **arrays, **self._arrays())


def restore(model: BagClassifier, about: dict[str, Any], arrays: Arrays) -> None:
    model.set_params(**{name: _from_json(v) for name, v in about["parameters"].items()})
    model._sign, model.classes_ = about["sign"], arrays["classes"]
    model._has_guessed_positive = bool(about["note"])
    recipe = about["recipe"] and Recipe(**about["recipe"])
    label_names = dict(about.get("label_names") or ()) or None
    remember_input(model, [Schema(len(arrays["shift"]), about["columns"], recipe, label_names)])
    parts = arrays["shift"], arrays["scale"], arrays["rest"], arrays.get("axes")
    model._rescalings = [Rescaling(*parts)]
    model._from_arrays(arrays)


def _to_json(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, list | tuple):
        return list(map(_to_json, value))
    if isinstance(value, dict):  # its keys may be numbers
        return {"dict": _to_json(list(value.items()))}
    if type(value) is RepresentativeCodebook:
        return {"representatives": _to_json(list(value.get_params().items()))}
    return value if isinstance(value, str | int | float | None) else _LEFT_OUT


def _from_json(value: Any) -> Any:
    if isinstance(value, list):
        return tuple(map(_from_json, value))
    if isinstance(value, dict) and "dict" in value:
        return dict(value["dict"])
    if isinstance(value, dict):
        return RepresentativeCodebook(**dict(value["representatives"]))
    return value
