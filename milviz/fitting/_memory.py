"""A method that would need too much memory says so before it takes any."""

from milviz._parameters import positive_number
from milviz.bags import Bags

QUADRATIC = (
    "its cost grows with the square of the data. Use MiVLAD (miVLAD) or MiFV (miFV), which grow "
    "linearly"
)
DENSE = "it must hold them, or their vectors, as dense arrays. Use fewer features"


def dense_bytes(bags: Bags) -> int:
    """Of one float64 copy of all the instances."""
    return 8 * bags.n_instances * bags.n_features


def refuse_if_too_big(method: str, n_bytes: float, max_memory_gb: object, cause: str) -> None:
    limit = positive_number("max_memory_gb", max_memory_gb)
    if n_bytes > limit * 1e9:
        raise ValueError(
            f"{method} would need about {n_bytes / 1e9:.3g} GB for these bags, above "
            f"max_memory_gb={limit:g}: {cause}, or raise max_memory_gb."
        )
