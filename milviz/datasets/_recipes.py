"""How pictures or documents were made into bags. A data set hands this on to its model."""

from dataclasses import dataclass, field
from typing import Any

from milviz.bags import Schema
from milviz.datasets._fingerprint import PYTHON, fingerprint

_OWN = "your function "


@dataclass(frozen=True)
class Recipe:
    maker: str  # "image_bags" or "text_bags"
    settings: dict[str, Any]  # its arguments, with a function's name in place of the function
    tile: list[int] | None = None  # width and height of ready-cut patches, if they have one size
    code: str | None = None  # the fingerprint of the user's function
    function: Any = field(default=None, repr=False)

    def record(self) -> dict[str, Any]:
        """Without the user's function, which a file cannot hold."""
        return {name: value for name, value in vars(self).items() if name != "function"}

    def __getstate__(self) -> dict[str, Any]:
        return self.record()

    def __deepcopy__(self, memo: object) -> "Recipe":
        return self

    def __str__(self) -> str:
        arguments = ", ".join(f"{name}={value!r}" for name, value in self.settings.items())
        size = "" if self.tile is None else " from patches of {} × {} pixels".format(*self.tile)
        return f"{self.maker}({arguments}){size}"

    def check(self, other: "Recipe") -> None:
        """Refuse bags that were made in another way."""
        if other.settings != self.settings:
            remedy = f"Make them with datasets.{self.maker}(..., like=model)."
        elif self.tile and other.tile and self.tile != other.tile:
            remedy = "Cut them to the same size or, if size does not matter, pass data.bags."
        else:
            return self.check_function(other.function, other.code)
        raise ValueError(f"The model learnt from {self}, but these bags are {other}. {remedy}")

    def check_function(self, function: Any, code: str | None) -> None:
        """Fingerprints can only be compared within one version of Python."""
        if not (self.code and code) or (function is not None and function is self.function):
            return
        if code != self.code and code.split()[0] == self.code.split()[0]:
            raise ValueError(
                "The model learnt from another function of the same name: its code or its "
                "settings differ. Pass the function that it learnt from, or fit the model again."
            )


def described(value: Any) -> Any:
    return _OWN + getattr(value, "__name__", type(value).__name__) if callable(value) else value


def code_of(value: Any) -> str | None:
    return f"{PYTHON} {fingerprint(value)}" if callable(value) else None


def fitted_model(like: Any) -> Any:
    """The estimator of ours that reads the bags, also inside a search or a pipeline."""
    if hasattr(like, "best_estimator_"):
        return fitted_model(like.best_estimator_)
    if hasattr(like, "steps"):
        return fitted_model(like.steps[0][1])
    if len(getattr(like, "_schemas", ())) != 1:
        raise ValueError(f"like must be a fitted milviz model; got {like!r}. Call fit first.")
    return like


def schema_of(model: Any) -> Schema:
    schema: Schema = model._schemas[0]
    return schema


def arguments_like(model: Any, maker: str, given: dict[str, Any]) -> dict[str, Any]:
    """The arguments that made the model's training bags. Those `given` must agree with them."""
    recipe = schema_of(model).recipe
    if recipe is None or recipe.maker != maker:
        raise ValueError(
            f"like must be a model that was fitted on a data set from {maker}. Fit it with "
            "model.fit(data), since data.bags alone does not say how the bags were made."
        )
    arguments = {}
    for name, learnt in recipe.settings.items():
        if name in given and described(given[name]) != learnt:
            raise ValueError(
                f"The model learnt from {name}={learnt!r}, not {described(given[name])!r}. "
                f"Leave {name} out, or pass the same."
            )
        arguments[name] = learnt
        if str(learnt).startswith(_OWN):
            arguments[name] = function = given.get(name, recipe.function)
            if function is None:
                raise ValueError(f"A saved model holds no code. Pass {learnt} again, as {name}=.")
            recipe.check_function(function, code_of(function))
    return arguments
