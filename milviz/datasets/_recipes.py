"""How pictures or documents were made into bags. A data set hands this on to its model."""

from dataclasses import dataclass, field
from typing import Any

_OWN = "your function "


@dataclass(frozen=True)
class Recipe:
    maker: str  # "image_bags" or "text_bags"
    settings: dict[str, Any]  # its arguments, with a function's name in place of the function
    tile: list[int] | None = None  # width and height of ready-cut patches, if they have one size
    function: Any = field(default=None, repr=False)

    def __getstate__(self) -> dict[str, Any]:
        """Without the user's function, which a file cannot hold."""
        return {"maker": self.maker, "settings": self.settings, "tile": self.tile}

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
            return
        raise ValueError(f"The model learnt from {self}, but these bags are {other}. {remedy}")


def described(value: Any) -> Any:
    return _OWN + getattr(value, "__name__", type(value).__name__) if callable(value) else value


def arguments_like(model: Any, maker: str, given: dict[str, Any]) -> dict[str, Any]:
    """The arguments that made the model's training bags. Those `given` must agree with them."""
    recipe = getattr(model, "_made_by", None)
    if recipe is None or recipe.maker != maker or not hasattr(model, "classes_"):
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
            arguments[name] = given.get(name, recipe.function)
            if arguments[name] is None:
                raise ValueError(f"A saved model holds no code. Pass {learnt} again, as {name}=.")
    return arguments
