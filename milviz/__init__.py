"""Watch multiple-instance learning work.

Names load on first use, so that ``import milviz`` is quick.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from milviz.models import (
        MILIS,
        AttentionMIL,
        FisherEncoder,
        MiFV,
        MiVF,
        MiVLAD,
        MultiView,
        RepresentativeCodebook,
        VLADEncoder,
        load_model,
    )

__version__ = "0.2.0"
__all__ = [
    "MILIS",
    "AttentionMIL",
    "FisherEncoder",
    "MiFV",
    "MiVF",
    "MiVLAD",
    "MultiView",
    "RepresentativeCodebook",
    "VLADEncoder",
    "load_model",
]

_SUBPACKAGES = (
    "baselines",
    "charts",
    "course",
    "datasets",
    "evaluation",
    "explore",
    "maths",
    "walkthroughs",
)


def __getattr__(name: str) -> Any:
    if name in _SUBPACKAGES:
        return import_module(f"milviz.{name}")
    if name in __all__:
        return getattr(import_module("milviz.models"), name)
    raise AttributeError(f"module 'milviz' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted([*__all__, *_SUBPACKAGES])
