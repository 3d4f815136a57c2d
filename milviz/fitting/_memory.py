"""Methods whose cost is quadratic say so before they take the memory."""

from milviz._parameters import positive_number


def refuse_if_too_big(method: str, n_bytes: float, max_memory_gb: object) -> None:
    limit = positive_number("max_memory_gb", max_memory_gb)
    if n_bytes > limit * 1e9:
        raise ValueError(
            f"{method} would need about {n_bytes / 1e9:.3g} GB for these bags, above "
            f"max_memory_gb={limit:g}: its cost grows with the square of the data. Use MiVLAD "
            "(miVLAD) or MiFV (miFV), which grow linearly, or raise max_memory_gb."
        )
