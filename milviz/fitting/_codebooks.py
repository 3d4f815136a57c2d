"""Fit centroids and mixtures."""

import warnings
from collections import deque
from typing import Any

import numpy as np

from milviz._numerics import squared_distances
from milviz._parameters import call, draw_seed, generator, whole_number
from milviz._types import Floats, Seed
from milviz.bags import Bags, check_centres, check_labels, class_numbers
from milviz.fitting._representatives import Representatives
from milviz.fitting._users import returned_numbers, seeded_copy
from milviz.maths import gmm, kmeans

MAX_INSTANCES = 20_000
_STEP_BY_STEP_UP_TO = 2_000_000  # numbers in the data; beyond it, scikit-learn runs the same loops
_STARTS_ON_ALL_UP_TO = 7_000  # instances; beyond it, the ten starts compete on a sample
_STARTS_SAMPLE = 1_000
# Numbers in k-means's sample of sparse instances. Not in EM's: it needs to see rare features vary.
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
    bags: Bags,
    y: Any,
    codebook: object,
    n_clusters: int,
    random_state: Seed,
    max_instances: int | None = MAX_INSTANCES,
) -> Floats:
    if isinstance(codebook, str) and codebook == "representatives":
        codebook = Representatives()
    if isinstance(codebook, Representatives):
        return codebook.choose(bags, y, n_clusters, random_state)
    rng = generator(random_state)
    if not is_kmeans(codebook):
        return _users_centroids(bags, y, codebook, n_clusters, rng, max_instances)
    if bags.is_sparse and max_instances is not None:
        K = whole_number("n_clusters", n_clusters)
        room = max(K, _MADE_DENSE_UP_TO // bags.n_features)
        max_instances = min(room, whole_number("max_instances", max_instances, minimum=K))
    points = _sample(bags, "n_clusters", n_clusters, max_instances, rng)
    if _is_large(points, bags):
        return _large_kmeans(points, n_clusters, rng)
    start = kmeans_start(points, "n_clusters", n_clusters, rng)
    return kmeans.settle(points, start)


def fit_mixture(
    bags: Bags,
    given: object,
    n_components: int,
    random_state: Seed,
    max_instances: int | None = MAX_INSTANCES,
) -> gmm.Mixture:
    if given is not None:
        return check_mixture("mixture", given, bags.n_features)
    rng = generator(random_state)
    points = _sample(bags, "n_components", n_components, max_instances, rng)
    if _is_large(points, bags):
        return _large_em(points, gmm.round_start(points, _large_kmeans(points, n_components, rng)))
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


def _sample(
    bags: Bags, name: str, count: object, max_instances: object, rng: np.random.Generator
) -> Floats:
    """All the instances, or `max_instances` of them, drawn without replacement."""
    n_centres = check_centres(name, count, bags.n_instances)
    if max_instances is None:
        return bags.instances
    size = whole_number("max_instances", max_instances, minimum=n_centres)
    if size >= bags.n_instances:
        return bags.instances
    return bags.pick(np.sort(rng.choice(bags.n_instances, size, replace=False, shuffle=False)))


def _few(points: Floats, n_centres: int, rng: np.random.Generator) -> Floats:
    return rng.choice(points, min(len(points), max(_STARTS_SAMPLE, 10 * n_centres)), replace=False)


def _is_large(points: Floats, bags: Bags) -> bool:
    return len(points) < bags.n_instances or points.size > _STEP_BY_STEP_UP_TO


def _large_kmeans(points: Floats, n_clusters: int, rng: np.random.Generator) -> Floats:
    few = _few(points, n_clusters, rng)
    start = kmeans.settle(few, kmeans.best_start(few, n_clusters, rng))
    return quick_kmeans(points.astype(float, copy=False), n_clusters, init=start, max_iter=100)


def _large_em(points: Floats, start: gmm.Mixture) -> gmm.Mixture:
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.mixture import GaussianMixture

    # scikit-learn adds one number to all variances, so measure each feature in units of its floor.
    origin, floor = start.means.mean(axis=0), gmm.variance_floor(points)
    unit = np.sqrt(floor)
    model = GaussianMixture(
        len(start.weights),
        covariance_type="diag",
        reg_covar=1.0,
        weights_init=start.weights,
        means_init=(start.means - origin) / unit,
        precisions_init=floor / start.variances,
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        model.fit((points - origin) / unit)
    return gmm.Mixture(model.weights_, model.means_ * unit + origin, model.covariances_ * floor)
