"""What AttentionMIL gains by starting again, and its cost:  python -m benchmarks.restarts

Writes a table of docs/algorithms.md.
"""

from typing import Any
from unittest.mock import patch

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.results import fill
from milviz import AttentionMIL, datasets
from milviz.maths import attention

SCENES: dict[str, dict[str, Any]] = {
    "Rare witness": {"bag_size": 50, "witness_rate": 0.02, "n_noise": 5},
    "Usual": {},
}


def row(scene: dict[str, Any], n_init: int | str) -> dict[str, str]:
    unseen, accuracies = datasets.toy("witness", 200, random_state=99, **scene), []
    with patch.object(attention, "random_start", wraps=attention.random_start) as starts:
        for seed in range(20):
            data = datasets.toy("witness", 60, random_state=seed, **scene)
            accuracies.append(
                AttentionMIL(n_init=n_init, random_state=seed).fit(data).score(unseen)
            )
    return {
        "Mean accuracy": f"{np.mean(accuracies):.1%}",
        "Seeds below 70%": str(np.sum(np.array(accuracies) < 0.7)),
        "Mean starts": f"{starts.call_count / len(accuracies):.2f}",
    }


if __name__ == "__main__":
    with threadpool_limits(1):
        rows = {
            f"{name}, `n_init={n_init!r}`": row(scene, n_init)
            for name, scene in SCENES.items()
            for n_init in (1, "auto")
        }
    fill("algorithms.md", "restarts", pd.DataFrame(rows).T)
