"""How much a file may ask for. Each check runs before the memory is taken."""

from collections.abc import Iterator
from contextlib import contextmanager
from zipfile import ZipFile

from milviz.datasets._options import BY_HAND

MAX_BYTES = 2**30  # on disk, and again once unpacked
MAX_VALUES = 100_000_000  # instances × features: 800 MB as float64
MAX_INSTANCES = 5_000_000
MAX_FEATURES = 200_000
MAX_LINE = 2**26  # characters; a relational ARFF line holds a whole bag
MAX_GROWTH = 200  # unpacked ÷ packed, or dense ÷ stored; measurements seldom pass 20
HARMLESS_BYTES = 2**26  # below this, any growth is allowed


class Refusal(ValueError):
    """Our own refusal of a file, which `refusing_damage` lets through."""


def too_large(what: str) -> Refusal:
    return Refusal(f"It is too large: {what}. If it is not damaged: {BY_HAND}")


def check_bytes(size: int) -> None:
    if size > MAX_BYTES:
        raise too_large(f"{size:,} bytes, and the limit is {MAX_BYTES:,}")


def check_values(count: int) -> None:
    if count > MAX_VALUES:
        raise too_large(f"{count:,} values, and the limit is {MAX_VALUES:,}")


def check_shape(n_instances: int, n_features: int) -> None:
    if n_instances > MAX_INSTANCES:
        raise too_large(f"{n_instances:,} rows, and the limit is {MAX_INSTANCES:,}")
    if n_features > MAX_FEATURES:
        raise too_large(f"{n_features:,} columns, and the limit is {MAX_FEATURES:,}")
    check_values(n_instances * n_features)


def check_sparse(n_instances: int, n_features: int, n_stored: int) -> None:
    check_shape(n_instances, n_features)
    check_unpacked(8 * n_instances * n_features, packed=8 * n_stored)


def unpacked_limit(packed: int) -> int:
    return min(MAX_BYTES, max(HARMLESS_BYTES, MAX_GROWTH * packed))


def check_unpacked(size: int, *, packed: int) -> None:
    if size > (limit := unpacked_limit(packed)):
        raise too_large(f"{packed:,} bytes would unpack to more than the limit of {limit:,}")


def check_archive(archive: ZipFile, packed: int) -> None:
    """zipfile stops at a member's declared size, but only deflate is unpacked in bounded steps."""
    check_unpacked(sum(member.file_size for member in archive.infolist()), packed=packed)
    if any(member.compress_type not in (0, 8) for member in archive.infolist()):
        raise Refusal("It is packed by an unusual method. Open it and save it again.")


@contextmanager
def refusing_damage(kind: str) -> Iterator[None]:
    """Libraries answer a damaged file with any exception at all; answer with ours."""
    try:
        yield
    except Refusal:
        raise
    except Exception as error:
        detail = str(error)[:200] or type(error).__name__
        raise Refusal(
            f"It is damaged, cut short or not {kind} ({detail}). Get a fresh copy."
        ) from None
