"""Data sets known by name."""

import sys

import numpy as np

from milviz._files import bundled
from milviz._parameters import one_of
from milviz.datasets._data import BagData
from milviz.datasets._digits import digit_bags
from milviz.datasets._download import fetch
from milviz.datasets._options import Options
from milviz.datasets._platelets import platelets
from milviz.datasets._read import read_with_options
from milviz.datasets._webkb import webkb

FILES = {
    "elephant": "elephant_100x100_matlab.mat",
    "fox": "fox_100x100_matlab.mat",
    "tiger": "tiger_100x100_matlab.mat",
    "corel1000": "imagefeatures.mat",
    "corel2000": "imagefeatures.mat",
}
NAMES = ("musk1", "musk2", "digits", *FILES, "platelets", "course", "faculty")
ON_THE_LIVE_SITE = ("musk1", "digits")
SHA256 = {
    FILES["elephant"]: "b871820b5df11ef9050e0c0ec73e3d4d95b3e59b64bac237ec115548a5024a13",
    FILES["fox"]: "9c550a12a4417f99eb81ad6fd16506ab1772a18dcb5fcb2e7a555a99f07c7ad2",
    FILES["tiger"]: "b37a443b25ed98089d86900db6dc3774ce4293e56c186337518e977ffff0b817",
    FILES["corel2000"]: "0216f12dd3e18fb3969f2afeee5a517bca96b837d52442b2ab18ac8ea264b516",
}


def load(name: str) -> BagData:
    """A named set. With two classes, the labels are 0 and 1.

    "musk1", "musk2" and "digits" come with milviz. "elephant", "fox", "tiger", "corel1000",
    "corel2000", "platelets" (real blood, as `smears` draws it), "course" and "faculty" (the web
    pages of WebKB) are downloaded once, into the folder named by MILVIZ_DATA or the user's cache.
    """
    name = one_of("name", name, NAMES)
    data = _in_a_browser(name) if sys.platform == "emscripten" else _loaded(name)
    data._named = name
    return data


def _in_a_browser(name: str) -> BagData:
    """A page has neither downloads nor scikit-learn, so the site's build saves these for it."""
    if name not in ON_THE_LIVE_SITE:
        raise ValueError(f"This page lacks the set {name}, so it is only in the notebook.")
    return read_with_options(bundled("data") / f"{name}.npz", Options())


def _loaded(name: str) -> BagData:
    if name == "digits":
        return digit_bags()
    if name == "platelets":
        return platelets()
    if name in ("course", "faculty"):
        return webkb(name)
    file = FILES.get(name)
    path = fetch(file, SHA256[file]) if file else bundled("data") / f"{name}.csv.gz"
    try:
        data = read_with_options(path, Options())
    except ValueError as error:
        remedy = f"Delete {path} to fetch it again." if file else "Reinstall milviz."
        raise ValueError(f"{error} {remedy}") from None
    if name == "corel1000":
        data = data.subset(data.y < 10)
    elif name != "corel2000":
        data.y = (data.y > 0).astype(np.int64)
    data.name = name
    return data
