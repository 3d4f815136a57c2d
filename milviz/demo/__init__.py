"""The demo's Voilà template, in ``jupyter``, laid out as Jupyter's data folder is.

Voilà also looks among nbconvert's templates. A second folder called ``voila`` would hide its own.
"""

from pathlib import Path

from milviz.walkthroughs import INSTANCES, LIKENESS, TOGETHER, VECTORS, WALKTHROUGHS

FAMILIES = {
    family: [method for method in WALKTHROUGHS.values() if method.family == family]
    for family in (VECTORS, LIKENESS, INSTANCES, TOGETHER)
}
GALLERY = [method for family in FAMILIES.values() for method in family]
JUPYTER_FILES = Path(__file__).with_name("jupyter")
TEMPLATE = JUPYTER_FILES / "nbconvert" / "templates" / "milviz"
STATIC = TEMPLATE / "static"
