"""Users' own parts: how they are called, and what they must return."""

import copy
from typing import Any

import numpy as np

from milviz._parameters import call, draw_seed
from milviz._types import Floats, Indices, Seed
from milviz.bags import Bags
from milviz.fitting._encodings import Encoding


def seeded_copy(estimator: Any, seed: int, positive: Any = None) -> Any:
    """A copy in which every `random_state` left at None is `seed`, and likewise `positive`."""
    own = copy.deepcopy(estimator)
    for name, value in own.get_params().items() if hasattr(own, "get_params") else ():
        if name.endswith("random_state") and value is None:
            own.set_params(**{name: seed})
        elif name.rpartition("__")[2] == "positive" and value is None:
            own.set_params(**{name: positive})
    return own


def returned_numbers(result: Any, shape: tuple[int | None, ...], expected: str) -> Floats:
    """`result` as finite floats of this shape, in which None is any length but 0."""
    try:
        values = np.array(result.toarray() if hasattr(result, "toarray") else result, dtype=float)
    except (TypeError, ValueError):
        values = np.empty(())
    sides = zip(values.shape, shape, strict=False)
    if values.ndim != len(shape) or not all(n and side in (n, None) for n, side in sides):
        got = f"shape {values.shape}" if values.ndim else repr(result)[:60]
        raise ValueError(f"{expected}; got {got}.")
    if not np.isfinite(values).all():
        raise ValueError(f"{expected}; got NaN or infinity among them.")
    return values


class UsersEncoding(Encoding):
    """A function from one bag to its vector, or an object with `fit` and `transform`."""

    def __init__(self, encoder: Any, bags: Bags, codes: Indices, random_state: Seed) -> None:
        self._is_function = not hasattr(encoder, "fit")
        if isinstance(encoder, type) or not (
            callable(encoder) if self._is_function else hasattr(encoder, "transform")
        ):
            raise ValueError(
                "encoder must be a function from one bag to its vector, or an object with "
                f"fit(bags, y) and transform(bags), such as VLADEncoder(); got {encoder!r}."
            )
        self.encoder = encoder
        if not self._is_function:
            self.encoder = seeded_copy(encoder, draw_seed(random_state))
            call("encoder.fit", self.encoder.fit, bags=bags.copies(), y=codes.copy())
        self.length = self._vectors([bags[0].astype(float)], None).shape[1]

    def encode(self, bags: Bags) -> Floats:
        return self._vectors(bags.copies(), self.length)

    def _vectors(self, bags: list[Floats], length: int | None) -> Floats:
        size = length or "length"
        if not self._is_function:
            expected = f"encoder.transform must return a row for each bag, ({len(bags)}, {size})"
            return returned_numbers(self.encoder.transform(bags), (len(bags), length), expected)
        expected = f"encoder(bag) must return a vector of the same shape for every bag, ({size},)"
        vectors = enumerate(call("encoder", self.encoder, bag=bag) for bag in bags)
        return np.array(
            [returned_numbers(v, (length,), f"{expected}, also for bag {i}") for i, v in vectors]
        )
