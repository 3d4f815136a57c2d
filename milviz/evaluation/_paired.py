"""Two methods on one data set: the corrected resampled t-test (Nadeau and Bengio 2003)."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

from milviz._methods import usual_name
from milviz._parameters import one_of, positive_number
from milviz._types import Floats
from milviz.evaluation._tables import SCORES, WITNESS_SCORES, errors, require_columns


@dataclass(frozen=True)
class PairedTest:
    """What `paired_test` found.

    Attributes
    ----------
    difference : the first method's mean score minus the second's.
    interval : (low, high), which holds the true difference with confidence 1 - `alpha`.
    statistic, p_value : t, and its two-sided p, of the hypothesis that there is no difference.
    n_pairs : the folds that were compared, over all repeats. One that came again counts once.
    """

    difference: float
    interval: tuple[float, float]
    statistic: float
    p_value: float
    alpha: float
    n_pairs: int

    def __str__(self) -> str:
        low, high = (100 * end for end in self.interval)
        return (
            f"{100 * self.difference:+.1f} points, {100 * (1 - self.alpha):g}% interval "
            f"{low:+.1f} to {high:+.1f}, p = {self.p_value:.2g}"
        )


def paired_test(
    results: pd.DataFrame, first: str, second: str, metric: str = "accuracy", *, alpha: float = 0.05
) -> PairedTest:
    """Whether two methods differ on one data set of `compare`'s results, over the repeats of both.

    Folds share training bags, so the plain t-test finds differences that are not there. This one
    adds n_test / n_train to the 1 / n_pairs in the variance of the mean. With groups, repeats
    cannot raise the degrees of freedom above `effective_groups` - 1: they bring no new patients.
    """
    if positive_number("alpha", alpha) >= 1:
        raise ValueError(f"alpha must be below 1; got {alpha!r}.")
    gaps, n_folds = _gaps(results, first, second, one_of("metric", metric, SCORES))
    test_to_train = 1 / (n_folds - 1)
    difference = float(gaps.mean())
    error = float(np.sqrt((1 / gaps.size + test_to_train) * gaps.var(ddof=1)))
    with np.errstate(divide="ignore"):  # every fold has the same gap
        statistic = float(np.divide(difference, error)) if difference else 0.0
    n_independent = gaps.size
    if "effective_groups" in results and (n_groups := results.effective_groups.max()) > 0:
        n_independent = min(gaps.size, max(n_folds, n_groups))
    reach = float(stats.t.isf(alpha / 2, n_independent - 1)) * error
    p_value = float(2 * stats.t.sf(abs(statistic), n_independent - 1))
    interval = max(difference - reach, -1.0), min(difference + reach, 1.0)
    return PairedTest(difference, interval, statistic, p_value, alpha, gaps.size)


def _gaps(results: pd.DataFrame, first: str, second: str, metric: str) -> tuple[Floats, int]:
    """The first method's score minus the second's, on each distinct fold; and n_folds."""
    require_columns(results, ["dataset", "method", "repeat", "fold", metric], "compare")
    known = results.method.unique().tolist()
    names = [
        one_of(role, name if name in known else usual_name(str(name)) or name, known)
        for role, name in (("first", first), ("second", second))
    ]
    if names[0] == names[1]:
        raise ValueError(f"first and second are both {names[0]!r}. Name two methods.")
    if len(sets := results.dataset.unique().tolist()) > 1:
        raise ValueError(
            f"results holds {len(sets)} data sets. Pass one, as "
            f"results[results.dataset == {sets[0]!r}], or rank over all of them with friedman."
        )
    both = results[results.method.isin(names)]
    if both.duplicated(["method", "repeat", "fold"]).any():
        raise ValueError("results holds some folds twice. Pass those of one call of compare.")
    one, other = (
        both[both.method == name].pivot(index="repeat", columns="fold", values=metric)
        for name in names
    )
    repeats = one.index.intersection(other.index)
    gaps: Floats = (one - other).loc[repeats].to_numpy(float)
    is_missing = np.isnan(gaps)
    if metric in WITNESS_SCORES and not errors(both).any():
        if np.sum(~is_missing) < 2:
            raise ValueError(
                f"{names[0]!r} and {names[1]!r} do not both have the {metric} on two folds or "
                "more. It needs instance scores, and test bags with known witnesses."
            )
        # A fold without a known witness judges neither method.
        is_missing &= (one.notna() | other.notna()).loc[repeats].to_numpy()
    if results.attrs.get("interrupted") or not gaps[:, 1:].size or is_missing.any():
        raise ValueError(
            f"results lacks the {metric} of {names[0]!r} or {names[1]!r} on some folds. Fix what "
            "its error column or compare's warnings name, and let compare run to the end."
        )
    if "split" not in both or both.split.isna().any():
        # Older results do not tell their splits, but a repeated one gives the same scores.
        pairs = zip(one.loc[repeats].to_numpy(), other.loc[repeats].to_numpy(), strict=True)
        scores = pd.Series([tuple(sorted(zip(*pair, strict=True))) for pair in pairs])
        return gaps[~scores.duplicated()].ravel(), gaps.shape[1]
    own = both[both.method == names[0]].pivot(index="repeat", columns="fold", values="split")
    by_split = pd.Series(gaps.ravel()).groupby(own.loc[repeats].to_numpy().ravel())
    return by_split.mean().dropna().to_numpy(), gaps.shape[1]
