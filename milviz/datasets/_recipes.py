"""How pictures or documents were made into bags. A data set hands this on to its model."""

import dis
import hashlib
import sys
from dataclasses import dataclass, field
from functools import partial
from types import CodeType, FunctionType, MethodType
from typing import Any

import numpy as np

from milviz.bags import Schema

_OWN = "your function "
_DEEPEST = 8  # closures and objects may refer to themselves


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
            recipe.check_function(function, fingerprint(function))
    return arguments


def fingerprint(function: Any) -> str | None:
    """Tells two of the user's functions apart where their names cannot, without calling them."""
    if not callable(function):
        return None
    digest = hashlib.sha256(repr(_contents(function, 0)).encode()).hexdigest()[:16]
    return f"{sys.version_info.major}.{sys.version_info.minor} {digest}"


def _contents(value: Any, depth: int) -> Any:
    """Plain values as they are, and anything else as the plain values that it holds."""
    if isinstance(value, str | bytes | int | float | slice | np.generic | None):
        return value
    if isinstance(value, np.ndarray):
        return value.shape, value.flat[:100].tolist()
    if isinstance(value, set | frozenset):
        return sorted(map(str, value))
    return [_contents(part, depth + 1) for part in _parts(value)] if depth < _DEEPEST else []


def _parts(value: Any) -> list[Any]:
    if isinstance(value, list | tuple):
        return list(value)
    if isinstance(value, dict):
        return list(value.items())
    if isinstance(value, partial):
        return [value.func, value.args, value.keywords]
    if isinstance(value, MethodType):
        return [value.__self__]  # the method itself may be a library's, which upgrades change
    if isinstance(value, FunctionType):
        closure = [cell.cell_contents for cell in value.__closure__ or ()]
        return [value.__code__, value.__defaults__, value.__kwdefaults__, closure]
    if isinstance(value, CodeType):
        return [_operand(value, instruction) for instruction in _telling_instructions(value)]
    settings = getattr(value, "__dict__", {}).items()
    plain = [(k, v) for k, v in settings if isinstance(v, str | int | float) and k[0] != "_"]
    return [getattr(value, "__name__", type(value).__name__), *plain]


def _telling_instructions(code: CodeType) -> list[dis.Instruction]:
    """Names, constants and operators. The rest differs between a script and a notebook."""
    return [
        instruction
        for instruction in dis.get_instructions(code)
        if instruction.opcode in (*dis.hasname, *dis.hasconst)
        or instruction.opname.startswith(("BINARY", "COMPARE", "UNARY"))
    ]


def _operand(code: CodeType, instruction: dis.Instruction) -> Any:
    if instruction.opcode in dis.hasconst:
        return code.co_consts[instruction.arg or 0]
    return instruction.opname if instruction.argval is None else instruction.argval
