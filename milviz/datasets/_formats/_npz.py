"""NumPy archives: the one that `save` writes, and other people's. Nothing is unpickled."""

import io
import json
import math
from pathlib import Path
from zipfile import ZipFile

import numpy as np
from numpy.lib import format as npy

from milviz._types import Floats
from milviz._words import quoted
from milviz.datasets import _limits
from milviz.datasets._data import BagData
from milviz.datasets._formats._arrays import Arrays, from_arrays
from milviz.datasets._formats._csv import check_version
from milviz.datasets._options import Options
from milviz.datasets._recipes import Recipe
from milviz.datasets._text import file_bytes


def read(path: Path, options: Options) -> BagData:
    arrays = arrays_in(file_bytes(path))
    if "milviz_model" in arrays:
        raise ValueError("It holds a model, not bags. Open it with milviz.load_model.")
    if "milviz_format" not in arrays:
        return from_arrays(arrays, options)
    options.is_saved = True
    with _limits.refusing_damage("a data set that milviz saved"):
        return _saved(arrays)


def arrays_in(raw: bytes) -> Arrays:
    with _limits.refusing_damage("an .npz file"), ZipFile(io.BytesIO(raw)) as archive:
        _limits.check_archive(archive, len(raw))
        if "milviz_format.npy" in archive.namelist():
            version = array_in(archive.read("milviz_format.npy"), "milviz_format")
            check_version(int(version.item()))
        names = [name.removesuffix(".npy") for name in archive.namelist() if name.endswith(".npy")]
        return {name: array_in(archive.read(f"{name}.npy"), name) for name in names}


def array_in(raw: bytes, name: str) -> Floats:
    """The array in .npy bytes. numpy would allocate whatever the header asks for, so look first."""
    with _limits.refusing_damage("a NumPy array"):
        stream = io.BytesIO(raw)
        is_first_version = npy.read_magic(stream) == (1, 0)
        header = npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0
        shape, is_fortran, dtype = header(stream)
        if dtype.hasobject:
            raise _limits.Refusal(
                f"{quoted(name)} is a pickled object array, and unpickling can run any code. If "
                "you trust it, open it with numpy.load(..., allow_pickle=True) and pass the "
                "arrays to milviz.datasets.BagData."
            )
        _limits.check_values(math.prod(max(1, side) for side in shape))
        flat = np.frombuffer(raw, dtype, offset=stream.tell())
        if dtype.kind == "U" and np.any(flat.view(dtype.byteorder + "u4") > 0x10FFFF):
            raise ValueError("it holds characters that do not exist")
        return flat.reshape(shape, order="F" if is_fortran else "C")


def _saved(arrays: Arrays) -> BagData:
    sizes, instances = arrays["bag_sizes"], arrays["instances"]
    _limits.check_shape(*instances.shape)
    if sizes.min() < 1 or sizes.sum() != len(instances):
        raise ValueError("its bag sizes do not add up to its instances")
    starts = np.cumsum(sizes[:-1])
    instance_y = arrays.get("instance_y")
    data = BagData(
        np.split(instances, starts),
        arrays["y"].copy(),
        instance_y=None if instance_y is None else np.split(instance_y, starts),
        bag_ids=arrays["bag_ids"].tolist(),
        feature_names=arrays["feature_names"].tolist(),
        name=str(arrays["name"].item()),
        groups=arrays.get("groups"),
    )
    data.positive = arrays["positive"].item() if "positive" in arrays else None
    data._witness = arrays["witness"].tolist() if "witness" in arrays else None
    if "recipe" in arrays:
        data._made_by = Recipe(**json.loads(arrays["recipe"].item()))
    if "variance_share" in arrays:
        data.variance_share = float(arrays["variance_share"].item())
    return data
