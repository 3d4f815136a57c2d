"""Files that we may not redistribute: fetched once, checked, and kept in a folder."""

import os
from collections.abc import Callable
from pathlib import Path

from milviz._files import replacing

ADDRESS = (
    "https://raw.githubusercontent.com/aaasss0636/em-dd/"
    "80a588490ebe8ca6af2437c46cf6bab232947fe1/training-data/"
)
TIMEOUT_SECONDS = 20


def fetch(
    name: str, sha256: str, address: str = "", checksum: Callable[[Path], str] | None = None
) -> Path:
    """The file's local path. One that is already there is used as it is, without a checksum."""
    from platformdirs import user_cache_path

    folder = os.environ.get("MILVIZ_DATA") or user_cache_path("milviz", appauthor=False)
    path = Path(folder).expanduser() / name
    if path.is_file():
        return path
    import pooch

    address = address or ADDRESS + name
    download = pooch.HTTPDownloader(progressbar=True, timeout=TIMEOUT_SECONDS)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        # pooch.retrieve would leave a file that a class sharing the folder cannot read.
        with replacing(path) as scratch:
            download(address, scratch, None)
            if (checksum or pooch.file_hash)(scratch) != sha256:
                raise OSError("what arrived has the wrong checksum or contents, and was not kept")
    except OSError as error:
        raise OSError(
            f"Could not fetch {name}. Get it from\n{address}\nand put it in {path.parent} as "
            f"{name},\nor set MILVIZ_DATA to a folder that holds it.\nThe cause: {error}"
        ) from None
    return path
