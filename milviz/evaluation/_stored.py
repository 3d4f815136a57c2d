"""Results of the long studies, which come with the package."""

import pandas as pd

from milviz._files import bundled
from milviz._parameters import one_of

_STUDIES = (
    "accuracy",
    "corel",
    "webkb",
    "published",
    "tuning",
    "tuned_baselines",
    "codebooks",
    "witnesses",
    "fit_time",
    "fit_time_large",
)


def stored_results(study: str = "accuracy") -> pd.DataFrame:
    """Figures measured beforehand by the commands in ``benchmarks/``; nothing runs now.

    Parameters
    ----------
    study :
        "accuracy": every method's defaults on five sets, as `compare` returns them, without times.
        "corel", "webkb", "tuned_baselines", "codebooks": the same for the Corel sets, for Course
        and Faculty, for four methods with nested tuning, and for the representative codebook.
        "published": the papers' accuracies, by dataset and method.
        "tuning": accuracy with the defaults, tuned inside the training folds, and tuned on the
        test folds.
        "witnesses": how well instance scores find the true witnesses.
        "fit_time": as `fit_times` returns it.
        "fit_time_large": single fits on WebKB and on large synthetic bags, under a time limit.
    """
    name = one_of("study", study, _STUDIES)
    path = bundled("data") / "results" / f"{name}.csv"
    table = pd.read_csv(path, encoding="utf-8", dtype={"parameters": str, "error": str})
    return table.fillna({column: "" for column in ("parameters", "error") if column in table})
