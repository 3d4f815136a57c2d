"""Fit centroids and mixtures."""

import warnings
from collections import deque
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from milviz._numerics import in_blocks, squared_distances
from milviz._parameters import call, draw_seed, generator, whole_number
from milviz._types import Floats, Indices, Seed
from milviz.bags import Bags, check_centres, check_labels, class_numbers
from milviz.fitting._representatives import Representatives
from milviz.fitting._users import returned_numbers, seeded_copy
from milviz.maths import gmm, kmeans

MAX_INSTANCES = 20_000
_STEP_BY_STEP_UP_TO = 2_000_000  # numbers in the data; beyond it, scikit-learn runs the same loops
_STARTS_ON_ALL_UP_TO = 7_000  # instances; beyond it, the ten starts compete on a sample
_STARTS_SAMPLE = 1_000
# Numbers in k-means's sample of sparse instances. EM needs to see rare features vary, so it reads
# its whole sample, in batches.
_MADE_DENSE_UP_TO = 15_000_000


def is_kmeans(codebook: object) -> bool:
    return isinstance(codebook, str) and codebook == "kmeans"


def reads_labels(codebook: object) -> bool:
    if isinstance(codebook, str):
        return codebook == "representatives"
    return isinstance(codebook, Representatives) or callable(codebook)


def kmeans_start(points: Floats, name: str, count: object, random_state: Seed) -> Floats:
    n_centres = check_centres(name, count, len(points))
    rng = generator(random_state)
    rivals = points if len(points) <= _STARTS_ON_ALL_UP_TO else _few(points, n_centres, rng)
    return kmeans.best_start(rivals, n_centres, rng, settle_each=settle_together)


def settle_together(points: Floats, starts: list[Floats]) -> list[Floats]:
    """`maths.kmeans.settle_each`, with one pass over the points for a round of all the runs."""
    ends = np.array(starts)
    running, (_, K, d) = np.arange(len(ends)), ends.shape
    for _ in range(100):
        old = ends[running].reshape(-1, d)
        distances = squared_distances(points, old).T.reshape(len(running), K, -1)
        members = distances == distances.min(axis=1, keepdims=True)
        if np.count_nonzero(members) > len(running) * len(points):  # a tie goes to the first
            members = distances.argmin(axis=1)[:, None] == np.arange(K)[:, None]
        shares = members.reshape(len(old), -1).astype(float)
        counts = shares.sum(axis=1, keepdims=True)
        new = np.where(counts > 0, shares @ points / np.maximum(counts, 1), old)
        ends[running] = new.reshape(-1, K, d)
        running = running[(new != old).reshape(len(running), -1).any(axis=1)]
        if not len(running):
            break
    return list(ends)


def mixture_start(points: Floats, start: Floats) -> gmm.Mixture:
    """From where k-means begins."""
    return gmm.round_start(points, kmeans.settle(points, start))


def fit_centroids(
    bags: Bags, n_clusters: int, random_state: Seed, y: Any, codebook: object,
    most: int | None = MAX_INSTANCES,
) -> Floats:  # fmt: skip
    """`maths.kmeans.fit` on at `most` so many instances; or the `codebook` that takes its place."""
    if isinstance(codebook, str) and codebook == "representatives":
        codebook = Representatives()
    if isinstance(codebook, Representatives):
        return codebook.choose(bags, y, n_clusters, random_state)
    rng = generator(random_state)
    if not is_kmeans(codebook):
        return _users_centroids(bags, y, codebook, n_clusters, rng, most)
    points = _sample(bags, "n_clusters", n_clusters, most, rng)
    if _is_large(points, bags):
        return _large_kmeans(points, n_clusters, rng)
    start = kmeans_start(points, "n_clusters", n_clusters, rng)
    return kmeans.settle(points, start)


def fit_mixture(
    bags: Bags, n_components: int, random_state: Seed, given: object = None,
    most: int | None = MAX_INSTANCES,
) -> gmm.Mixture:  # fmt: skip
    """`maths.gmm.fit` on at `most` so many instances; or the mixture `given`, checked."""
    if given is not None:
        return check_mixture("mixture", given, bags.n_features)
    rng = generator(random_state)
    rows = codebook_rows(bags, "n_components", n_components, most, rng)
    if bags.is_sparse and len(rows) * bags.n_features > _MADE_DENSE_UP_TO:
        few = _sample(bags, "n_components", n_components, len(rows), rng, n_copies=3)
        start = gmm.round_start(few, _large_kmeans(few, n_components, rng))
        return _large_em(lambda: bags.picked_blocks(rows), start)
    points = bags.instances if len(rows) == bags.n_instances else bags.pick(rows)
    if _is_large(points, bags):
        start = gmm.round_start(points, _large_kmeans(points, n_components, rng))
        return _large_em(lambda: in_blocks(points, points.shape[1]), start)
    start = mixture_start(points, kmeans_start(points, "n_components", n_components, rng))
    (last,) = deque(gmm.steps(points, start), maxlen=1)
    return gmm.Mixture(*map(np.array, last.mixture))


def quick_kmeans(points: Floats, n_clusters: int, **options: Any) -> Floats:
    """scikit-learn's centroids, without the warnings that are about its own arguments."""
    from sklearn.cluster import KMeans  # small data never needs it
    from sklearn.exceptions import ConvergenceWarning

    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        warnings.filterwarnings("ignore", ".*memory leak on Windows")
        centroids: Floats = KMeans(n_clusters, n_init=1, **options).fit(points).cluster_centers_
    return centroids


def check_centroids(name: str, given: Any, n_features: int | None) -> Floats:
    expected = f"{name} must hold finite numbers in the shape (K, {n_features or 'd'})"
    return returned_numbers(given, (None, n_features), expected)


def check_mixture(name: str, given: Any, n_features: int | None) -> gmm.Mixture:
    try:
        weights, means, variances = (np.array(part, dtype=float) for part in given)
    except (TypeError, ValueError):
        raise ValueError(f"{name} must be three arrays: (weights, means, variances).") from None
    means = check_centroids(f"The means of {name}", means, n_features)
    for part, values, shape in [
        ("weights", weights, means.shape[:1]),
        ("variances", variances, means.shape),
    ]:
        if values.shape != shape or not np.all((values > 0) & np.isfinite(values)):
            raise ValueError(f"The {part} of {name} must be above 0 and have shape {shape}.")
    if not np.isclose(weights.sum(), 1):
        raise ValueError(f"The weights of {name} must sum to 1; they sum to {weights.sum():g}.")
    return gmm.Mixture(weights, means, variances)


def _users_centroids(
    bags: Bags, y: Any, codebook: Any, n_clusters: int, rng: np.random.Generator, most: int | None
) -> Floats:
    d = bags.n_features
    if isinstance(codebook, str | type):
        raise ValueError(
            'codebook must be "kmeans", "representatives", a (K, d) array, a clusterer such as '
            f"MiniBatchKMeans(3), or a rule(bags, y, n_clusters, rng); got {codebook!r}."
        )
    if hasattr(codebook, "fit"):
        clusterer = seeded_copy(codebook, draw_seed(rng))
        clusterer.fit(_sample(bags, "n_clusters", 1, most, rng).astype(float))
        expected = f"A clusterer as codebook must have cluster_centers_, (K, {d}), once fitted"
        return returned_numbers(getattr(clusterer, "cluster_centers_", None), (None, d), expected)
    if not callable(codebook):
        return check_centroids("codebook", codebook, d)
    K = check_centres("n_clusters", n_clusters, bags.n_instances)
    codes = None if y is None else class_numbers(check_labels(y, bags))
    centroids = call("codebook", codebook, bags=bags.copies(), y=codes, n_clusters=K, rng=rng)
    expected = f"codebook(bags, y, n_clusters, rng) must return centroids in the shape ({K}, {d})"
    return returned_numbers(centroids, (K, d), expected)


def codebook_rows(
    bags: Bags, name: str, count: object, max_instances: object, rng: np.random.Generator
) -> Indices:
    """All the instances, or `max_instances` of them, drawn without replacement."""
    n_centres, size = check_centres(name, count, bags.n_instances), bags.n_instances
    if max_instances is not None:
        size = whole_number("max_instances", max_instances, minimum=n_centres)
    if size >= bags.n_instances:
        return np.arange(bags.n_instances)
    return np.sort(rng.choice(bags.n_instances, size, replace=False, shuffle=False))


def _sample(
    bags: Bags,
    name: str,
    count: int,
    max_instances: int | None,
    rng: np.random.Generator,
    n_copies: int = 1,
) -> Floats:
    """The instances at `codebook_rows`, and of sparse ones what fits `n_copies` times."""
    if bags.is_sparse and max_instances is not None:
        K = whole_number(name, count)
        room = max(K, _MADE_DENSE_UP_TO // (n_copies * bags.n_features))
        max_instances = min(room, whole_number("max_instances", max_instances, minimum=K))
    rows = codebook_rows(bags, name, count, max_instances, rng)
    return bags.instances if len(rows) == bags.n_instances else bags.pick(rows)


def _few(points: Floats, n_centres: int, rng: np.random.Generator) -> Floats:
    return rng.choice(points, min(len(points), max(_STARTS_SAMPLE, 10 * n_centres)), replace=False)


def _is_large(points: Floats, bags: Bags) -> bool:
    return len(points) < bags.n_instances or points.size > _STEP_BY_STEP_UP_TO


def _large_kmeans(points: Floats, n_clusters: int, rng: np.random.Generator) -> Floats:
    few = _few(points, n_clusters, rng)
    start = kmeans.settle(few, kmeans.best_start(few, n_clusters, rng))
    return quick_kmeans(points.astype(float, copy=False), n_clusters, init=start, max_iter=100)


def _large_em(blocks: Callable[[], Iterator[Floats]], start: gmm.Mixture) -> gmm.Mixture:
    """`maths.gmm.steps` by matrix products, on one block of the points at a time."""
    origin = start.means.mean(axis=0)  # measured from here, little cancels in the squares
    weights, means, variances = start.weights, start.means - origin, start.variances
    floor, previous = None, -np.inf
    for _ in range(100):
        counts, (sums, squares), likelihood = np.zeros(len(weights)), np.zeros((2, *means.shape)), 0
        constants = np.log(weights) - np.sum(np.log(variances) + means**2 / variances, axis=1) / 2
        linear, quadratic = means / variances, -0.5 / variances
        for block in blocks():
            x = block - origin
            x_squared = x * x
            log_joint = constants[:, None] + linear @ x.T + quadratic @ x_squared.T  # (K, n)
            log_evidence = np.logaddexp.reduce(log_joint)
            g = np.exp(log_joint - log_evidence) + 1e-15
            counts += g.sum(axis=1)
            sums += g @ x
            squares += g @ x_squared
            likelihood += log_evidence.sum()
        n = counts.sum()
        if floor is None:
            mean = sums.sum(axis=0) / n
            spread = np.sqrt(_variances(mean, squares.sum(axis=0) / n))
            # Two points with the mean and the variance of them all.
            floor = gmm.variance_floor(origin + mean + np.array([-spread, spread]))
        weights, means = counts / n, sums / counts[:, None]
        variances = _variances(means, squares / counts[:, None]) + floor
        if abs(likelihood / n - previous) < 1e-3:
            break
        previous = likelihood / n
    return gmm.Mixture(weights, means + origin, variances)


def _variances(means: Floats, mean_squares: Floats) -> Floats:
    """Exactly 0 where the difference is only rounding."""
    variances = mean_squares - means**2
    return np.where(variances > 1e-12 * mean_squares, variances, 0)
