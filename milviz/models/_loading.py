"""Opening a model that `save` wrote."""

import json
import os
from pathlib import Path
from zipfile import BadZipFile, ZipFile

import numpy as np

from milviz.datasets import arrays_in, file_bytes
from milviz.models._attention import AttentionMIL
from milviz.models._embedding import EmbeddingClassifier, MiFV, MiVF, MiVLAD
from milviz.models._milis import MILIS
from milviz.models._saving import VERSION, restore

Saveable = EmbeddingClassifier | MILIS | AttentionMIL
_KINDS = {kind.__name__: kind for kind in (MiVLAD, MiFV, MiVF, MILIS, AttentionMIL)}


def load_model(path: str | os.PathLike[str]) -> Saveable:
    """The fitted model that ``model.save(path)`` wrote. Nothing in the file is run as code."""
    file = Path(path).expanduser()
    try:
        with ZipFile(file) as archive:  # which reads only the list of contents
            archive.getinfo("milviz_model.npy")
        arrays = {name: own.copy(order="K") for name, own in arrays_in(file_bytes(file)).items()}
        if (version := int(arrays["milviz_model"])) <= VERSION:
            about = json.loads(str(arrays["about"]))
            model: Saveable = _KINDS[about["model"]]()
            restore(model, about, arrays)
            # One bag shows whether the parts fit together.
            scores = model.decision_function([arrays["shift"][None]])
            if not np.isfinite(scores).all() or max(2, scores.size) != len(model.classes_):
                raise ValueError
            return model
    except (ValueError, LookupError, TypeError, AttributeError, BadZipFile, NotImplementedError):
        raise ValueError(
            f"{path} is damaged, or was not written by model.save. Save the model again; or, if "
            "it is a data set, open it with datasets.read."
        ) from None
    raise ValueError(f"{path} was saved by a newer milviz (format {version}). Upgrade milviz.")
