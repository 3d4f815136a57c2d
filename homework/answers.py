"""For the marker only: each question's answer, its hidden inputs, and the test of a function."""

import numpy as np

from milviz import course

SEED = 0
N_CASES = 30
NOT_ALLOWED = ("milviz", "scipy", "sklearn", "skimage")
EXERCISES = {}


def mark(function, question):
    """Fails unless `function` is right on the hidden inputs."""

    def named(*case):
        return function(*case)

    named.__name__ = question
    feedback = course.check(named, EXERCISES[question])
    assert feedback, f"{feedback.text}\n\n{feedback.evidence}"


def asked_on(draw):
    """Makes an answer into a question. `draw(rng, n, K, d)` gives one tuple of its arguments."""

    def register(answer):
        rng = np.random.default_rng(SEED)
        cases = [draw(rng, *rng.integers([2, 2, 1], [9, 6, 5]).tolist()) for _ in range(N_CASES)]
        cases.sort(key=lambda case: sum(map(np.size, case)))  # feedback shows the first that fails
        EXERCISES[answer.__name__] = course.Exercise(answer, cases)
        return answer

    return register


def two_sets(rng, n, K, d):
    return rng.normal(size=(n, d)), rng.normal(size=(K, d))


def squared_distances(points, others):
    return np.sum((points[:, None] - others) ** 2, axis=2)


# Class 1


@asked_on(two_sets)
def inertia(points, centroids):
    return squared_distances(points, centroids).min(axis=1).sum()


@asked_on(two_sets)
def mean_residuals(bag, centroids):
    cells = squared_distances(bag, centroids).argmin(axis=1)
    blocks = np.zeros(centroids.shape)
    for k in np.unique(cells):
        blocks[k] = bag[cells == k].mean(axis=0) - centroids[k]
    return blocks.ravel()


@asked_on(lambda rng, n, K, d: ((rng.normal(size=(K, d)) * rng.choice(3, (K, 1))).ravel(), K))
def unit_blocks(v, n_clusters):
    blocks = v.reshape(n_clusters, -1)
    lengths = np.linalg.norm(blocks, axis=1, keepdims=True)
    return (blocks / np.where(lengths > 0, lengths, 1)).ravel()


# Class 2


def line_and_mixture(rng, n, K, d):
    return rng.normal(size=n), rng.dirichlet([2] * K), rng.normal(size=K), rng.uniform(0.5, 2, K)


def claims(x, weights, means, sigmas):
    u = (x[:, None] - means) / sigmas
    return weights * np.exp(-(u**2) / 2) / (sigmas * np.sqrt(2 * np.pi))


@asked_on(line_and_mixture)
def log_likelihood(x, weights, means, sigmas):
    return np.log(claims(x, weights, means, sigmas).sum(axis=1)).sum()


@asked_on(line_and_mixture)
def mean_pulls(x, weights, means, sigmas):
    g = claims(x, weights, means, sigmas)
    g /= g.sum(axis=1, keepdims=True)
    return np.sum(g * (x[:, None] - means) / sigmas, axis=0) / np.sqrt(weights)


@asked_on(lambda rng, *sizes: (*two_sets(rng, *sizes), rng.uniform(0.2, 2)))
def milis_vector(bag, prototypes, gamma):
    return np.exp(-gamma * squared_distances(bag, prototypes).min(axis=0))


# The lab


@asked_on(lambda rng, n, K, d: (rng.permutation([0] * n + [1] * K), rng.integers(2, size=n + K)))
def balanced_accuracy(y, predicted):
    return (np.mean(predicted[y == 1] == 1) + np.mean(predicted[y == 0] == 0)) / 2


@asked_on(
    lambda rng, n, K, d: (rng.normal(size=(n, d)) * rng.choice(3, d), rng.normal(size=(K, d)))
)
def standardise(train, test):
    spread = train.std(axis=0)
    return (test - train.mean(axis=0)) * (spread > 0) / np.where(spread > 0, spread, 1)


@asked_on(lambda rng, n, K, d: (rng.normal(0.02, 0.05, K * d), K))
def corrected_t(gaps, n_folds):
    return gaps.mean() / np.sqrt(gaps.var(ddof=1) * (1 / len(gaps) + 1 / (n_folds - 1)))


# Class 3


@asked_on(lambda rng, n, K, d: (rng.normal(size=n * K), K, d))
def heat_map(scores, per_row, side):
    return np.kron(scores.reshape(-1, per_row), np.ones((side, side)))


@asked_on(lambda rng, n, K, d: (rng.normal(size=n), 10.0 ** (2 * K - 6)))
def soft_maximum(scores, r):
    return scores.max() + np.log(np.mean(np.exp(r * (scores - scores.max())))) / r


def attended_bag(rng, n, K, d):
    return rng.normal(size=(n, d)), rng.dirichlet([1] * n), rng.normal(size=d), rng.normal(0, 2)


@asked_on(attended_bag)
def strongest_evidence(h, a, w, b):
    return np.argmax(a * (h @ w + b))


# Class 4


def bag_and_concept(rng, n, K, d):
    """Many instances and unequal scales, or a wrong formula would often pick the same one."""
    bag, h = 30 * rng.normal(size=(n + 8, d + 1)), 30 * rng.normal(size=d + 1)
    return bag, h, rng.permutation(np.geomspace(0.4, 2, d + 1))


@asked_on(bag_and_concept)
def likeliest_instance(bag, h, s):
    return np.argmin((bag - h) ** 2 @ s**2)


@asked_on(lambda rng, n, K, d: (rng.dirichlet([1] * n), rng.random(n), K * rng.random()))
def boosted_weights(weights, errors, c):
    new = weights * np.exp(c * (2 * errors - 1))
    return new / new.sum()


def weighed_bags(rng, n, K, d):
    return rng.random((n, d)), rng.choice([-1, 1], n), rng.normal(0, 2, d), rng.normal(), K


@asked_on(weighed_bags)
def miles_objective(vectors, y, w, b, C):
    return np.abs(w).sum() + C * np.maximum(0, 1 - y * (vectors @ w + b)).sum()


# Class 5


@asked_on(lambda rng, n, K, d: (rng.integers(3, size=(n, K)), rng.integers(2, size=n)))
def best_single_concept(counts, y):
    return np.mean((counts > 0) == y[:, None], axis=0).max()


@asked_on(lambda rng, n, K, d: (rng.integers(5, size=n + K) / 2, rng.permutation(n + K) < K))
def instance_auc(scores, is_witness):
    gaps = scores[is_witness, None] - scores[~is_witness]
    return np.mean((gaps > 0) + (gaps == 0) / 2)


@asked_on(lambda rng, n, K, d: (rng.uniform(0.1, 5, n), rng.permutation(n)))
def gains_in_order(values, order):
    gains, score = np.zeros(len(values)), 0.0
    for instance in order:
        gains[instance] = max(0, values[instance] - score)
        score += gains[instance]
    return gains
