"""Nested tuning beside tuning on the test folds. `benchmarks.accuracy` runs it.

Inside outer fold i, the other nine folds are the inner ones. A model trained without folds i and
j serves both "outer i, inner j" and "outer j, inner i", so 10 × 9 folds cost 55 fits, not 100.
Settings that differ only in C share their vectors, and those of MILIS share their distances.
"""

from itertools import combinations_with_replacement, product

import numpy as np
from tqdm import tqdm

from milviz import MILIS, MiFV, MiVLAD
from milviz.bags import check_bags
from milviz.evaluation._splits import splits
from milviz.fitting import Density, MilisTraining, fit_rescaling, train_svm
from milviz.maths import milis, svm

# Each list starts with the default, which therefore wins ties. gamma is a multiple of "scale".
_RESCALINGS = {"standardize": [True, False], "pca_energy": [None, 0.95, 0.8]}
GRIDS = {
    "miVLAD": {**_RESCALINGS, "n_clusters": [2, 1, 4, 8], "C": [1.0, 0.1, 10.0]},
    "miFV": {**_RESCALINGS, "n_components": [2, 1], "C": [1.0, 0.1, 10.0]},
    "MILIS": {"standardize": [True, False], "gamma": [1, 0.5, 2, 4], "C": [10.0, 1.0, 100.0]},
}


def settings(grid):
    return [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]


def predictions(method, grid, training, y, unseen):
    """Each setting's predictions (0 or 1) for the unseen bags, in the order of `settings`."""
    if method == "MILIS":
        yield from _milis_predictions(grid, check_bags(training), y == 1, check_bags(unseen))
        return
    for setting in settings({name: values for name, values in grid.items() if name != "C"}):
        model = {"miVLAD": MiVLAD, "miFV": MiFV}[method](**setting, random_state=0).fit(training, y)
        vectors, new = (model.encoder_.transform(*model._prepare(b)) for b in (training, unseen))
        # The SVM's weights lie in the span of its training vectors, which is much smaller.
        basis = np.linalg.qr(vectors.T)[0]
        for C in grid["C"]:
            yield svm.scores(new @ basis, train_svm(vectors @ basis, 2.0 * y - 1, C)) > 0


def _milis_predictions(grid, training, positive, unseen):
    for standardize in grid["standardize"]:
        rescaling = fit_rescaling(training, standardize, None)
        bags, new = rescaling.apply(training), rescaling.apply(unseen)
        shared = MilisTraining(bags)
        density = Density(shared, positive)
        for factor, C in product(grid["gamma"], grid["C"]):
            gamma = factor * shared.gamma("scale")
            steps = shared.steps(density, None, lambda _: None, C)
            model = milis.train(bags, positive, gamma, density.beta, C, MILIS().max_iter, steps)
            yield milis.decide(model, new) > 0


def fold_accuracies(method, grid, data, folds, saved, label):
    """(outer, inner, setting): accuracy on the inner fold, trained without both folds.

    The diagonal is therefore the accuracy on the outer test fold.
    """
    y = np.unique(data.y, return_inverse=True)[1]
    accuracies = np.empty((len(folds), len(folds), len(settings(grid))))
    pairs = list(combinations_with_replacement(range(len(folds)), 2))
    for i, j in tqdm(pairs, desc=label, leave=False, disable=None):
        key = f"{label} {grid} {len(folds)} {i} {j}"
        if key not in saved.rows:
            test = np.append(folds[i], folds[j])
            train = np.setdiff1d(np.arange(len(y)), test)
            training, unseen = ([data.bags[b] for b in part] for part in (train, test))
            right = np.array(list(predictions(method, grid, training, y[train], unseen))) == y[test]
            means = [part.mean(axis=1).tolist() for part in np.hsplit(right, [len(folds[i])])]
            saved.rows[key] = {"key": key, "accuracies": means}
            saved.add(saved.rows[key])
        accuracies[j, i], accuracies[i, j] = saved.rows[key]["accuracies"]
    return accuracies


def protocols(accuracies):
    """What each way of choosing a setting would report."""
    outer = np.arange(len(accuracies))
    test = accuracies[outer, outer]  # (outer, setting)
    inner = accuracies.sum(axis=1) - test
    return {
        "defaults": test[:, 0].mean(),
        "nested": test[outer, inner.round(9).argmax(axis=1)].mean(),
        "best_on_test": test.mean(axis=0).max(),
        "best_on_each_fold": test.max(axis=1).mean(),
    }


def study(method, data, n_repeats, seed, saved):
    """One row per repeat of 10 folds."""
    tests = [test for *_, test in splits(data.y, 10, n_repeats, seed)]
    grid = GRIDS[method]
    if data.name == "musk2":  # five times the size of the others, it would take most of the time
        fewer = {"gamma": [1, 2], "C": [10.0, 100.0]}
        grid = grid | fewer if method == "MILIS" else {"max_instances": [2000], **grid}
    for repeat in range(n_repeats):
        folds, label = tests[10 * repeat : 10 * repeat + 10], f"{data.name} {method} {repeat}"
        accuracies = fold_accuracies(method, grid, data, folds, saved, label)
        row = {"dataset": data.name, "method": method, "repeat": repeat}
        yield row | {"n_settings": accuracies.shape[2]} | protocols(accuracies)
