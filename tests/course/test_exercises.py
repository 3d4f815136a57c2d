import ast
import inspect

import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.metrics import f1_score

from milviz import course, maths
from milviz.course._exercises import EXERCISES

each_exercise = pytest.mark.parametrize("name", EXERCISES)
MISTAKES = [(name, message) for name in EXERCISES for message in EXERCISES[name].mistakes]


def checked(name, function):
    def attempt(*inputs):
        return function(*inputs)

    attempt.__name__ = name
    return course.check(attempt)


def solve(name, *inputs):
    return EXERCISES[name].solution(*inputs)


@each_exercise
def test_solution_passes(name):
    assert checked(name, EXERCISES[name].solution).kind == "passed"


@pytest.mark.parametrize(("name", "message"), MISTAKES)
def test_mistake_gets_its_message(name, message, monkeypatch):
    monkeypatch.setattr("milviz.course._check.overlay", lambda *_: "")  # slow, and tested elsewhere
    feedback = checked(name, EXERCISES[name].mistakes[message])
    assert feedback.kind == "failed"
    assert feedback.text.endswith(message)


SWAPS = {
    **{"sum": "mean", "mean": "sum", "min": "max", "maximum": "minimum", "any": "all"},
    **{"argmin": "argmax", "argmax": "argmin", "std": "var", "cumsum": "sort"},
}
OPERATORS = {
    **{ast.Add: ast.Sub, ast.Sub: ast.Add, ast.Mult: ast.Div, ast.Div: ast.Mult},
    **{ast.Pow: ast.Mult, ast.BitAnd: ast.BitOr, ast.Eq: ast.NotEq, ast.MatMult: ast.Mult},
    **{ast.Lt: ast.LtE, ast.Gt: ast.GtE},
}


def changes(node, parameters):
    """Other texts that could stand in the place of this expression."""
    text = ast.unparse
    if isinstance(node, ast.BinOp):
        other = ast.BinOp(node.left, OPERATORS[type(node.op)](), node.right)
        yield from (text(node.left), text(node.right), text(other))
    elif isinstance(node, ast.Compare):
        yield text(ast.Compare(node.left, [OPERATORS[type(node.ops[0])]()], node.comparators))
    elif isinstance(node, ast.UnaryOp):
        yield text(node.operand)
    elif isinstance(node, ast.IfExp):
        yield from (text(node.body), text(node.orelse))
    elif isinstance(node, ast.Constant) and node.value is True:
        yield "False"
    elif isinstance(node, ast.Constant) and node.value is not None:
        yield from (str(node.value + 1), str(node.value - 1))
    elif isinstance(node, ast.Attribute) and node.attr in SWAPS:
        yield f"{text(node.value)}.{SWAPS[node.attr]}"
    elif isinstance(node, ast.Call) and text(node.func)[3:] in ("sqrt", "abs", "exp", "sign"):
        yield text(node.args[0])
    elif isinstance(node, ast.Name) and node.id in parameters and isinstance(node.ctx, ast.Load):
        yield from (other for other in [*parameters, "1"] if other != node.id)


def mutants(solution):
    source = inspect.getsource(solution)
    for statement in ast.parse(source).body[0].body:
        for node in ast.walk(statement):
            for change in changes(node, inspect.signature(solution).parameters):
                lines, names = source.splitlines(), dict(solution.__globals__)
                line = lines[node.lineno - 1]
                line = f"{line[: node.col_offset]}({change}){line[node.end_col_offset :]}"
                lines[node.lineno - 1] = line
                exec("\n".join(lines), names)
                yield line.partition("#")[0].strip(), names[solution.__name__]


STILL_RIGHT = {
    "return np.array(rooted / np.where(lengths > 0, lengths, (2)))",
    "z = np.column_stack([vectors, np.ones(len((signs)))])",
    "losses = (np.mean)(gaps**2, axis=1)",
    "return count / len((g)), mean, np.sqrt(variance)",
    "return int((distances.mean)(axis=1).argmax())",
    "weights = 1 / (np.mean)(distances < limit, axis=1)",
    "weights = 1 / np.sum(distances < limit, axis=(0))",
    "weights = (2) / np.sum(distances < limit, axis=1)",
}


@each_exercise
@pytest.mark.slow
def test_no_wrong_mutant_of_a_solution_passes(name, monkeypatch):
    monkeypatch.setattr("milviz.course._check.overlay", lambda *_: "")
    monkeypatch.setattr("milviz.course._check._named_mistakes", lambda *_: "")
    verdicts = {line: course.check(mutant) for line, mutant in mutants(EXERCISES[name].solution)}
    assert verdicts
    assert {line for line, passed in verdicts.items() if passed} <= STILL_RIGHT


def last_of_the_least(losses, current):
    best = 0
    for position, loss in enumerate(losses):
        if loss <= losses[best]:
            best = position
    return best


@pytest.mark.parametrize(
    ("name", "attempt", "said"),
    [
        ("best_prototype", last_of_the_least, ["keep `current`"]),
        ("normalise", lambda v: v / np.linalg.norm(v), ["signed root", "vector of zeros"]),
        ("normalise", lambda v: v / np.linalg.norm(v) if v.any() else v + 7, ["root", "else"]),
        ("swap_loss", lambda f, y, w, a, b: sum(1 - y * (f + w * (b - a))), ["Square", "Cut"]),
        ("squared_hinge", lambda f, y: np.maximum(0, 1 - y * f).sum() ** 2, ["squared the sum"]),
        ("squared_hinge", lambda f, y: sum(max(0, 1 - y * f) ** 2), ["use `np.maximum`"]),
        ("squared_hinge", lambda f, y: sum(np.max(0, 1 - y * f) ** 2), ["use `np.maximum`"]),
        ("squared_hinge", lambda f, y: np.max(1 - y * f, 0) ** 2, ["use `np.maximum`"]),
        ("cancelling_instance", lambda x, c: 2 * c - sum(x), ["centroid once"]),
        ("bag_similarity", lambda b, p, g: np.exp(-g * np.sum((b - p) ** 2)), ["no axis"]),
        ("bag_means", lambda bags: np.vstack(bags).sum(), ["no `axis`"]),
        ("width_pull", lambda x, g, w, m, s: g @ (((x - m) / s) ** 2 - 1), ["√(2π)"]),
        ("width_pull", lambda x, g, w, m, s: g @ ((x - m) / s) ** 2, ["√(2π)", "−1"]),
        ("bag_similarity", lambda b, p, g: np.exp(g * min(((b - p) ** 2).sum(1))), ["minus"]),
        (
            "density",
            lambda x, n, b: sum(np.exp(b * np.linalg.norm(n - x, axis=1))),
            ["minus", "sum"],
        ),
    ],
)
def test_a_mistake_is_named_even_beside_another(name, attempt, said):
    feedback = checked(name, attempt)
    assert not feedback
    assert all(words in feedback.text for words in said), feedback.text


@pytest.mark.parametrize(
    ("name", "attempt"),
    [
        ("bag_similarity", lambda *_: 0.0),
        ("density", lambda *_: 1e-30),
        ("accuracy", lambda *_: 0.25),
        ("squared_hinge", lambda f, y: 0 if y * f > 1 else max(f)),
    ],
)
def test_no_mistake_is_named_that_was_not_made(name, attempt):
    said = checked(name, attempt).text.splitlines()[1]
    assert said.startswith(("The numbers differ", "It stopped"))


@pytest.mark.parametrize(
    ("solution", "case", "right", "wrong"),
    [
        (lambda x: np.exp(-x), 25, lambda x: 1 / np.e**x, lambda x: 0.0),
        (lambda x: np.exp(-x), np.array([0.0, 90]), lambda x: np.e**-x, lambda x: [1, 0]),
        (lambda n: n * n, 2000, lambda n: np.exp(2 * np.log(n)), lambda n: n * n + 1),
        (lambda n: n * n, 2000.0, lambda n: int(n) ** 2, lambda n: n * n + 1),
        (lambda n: n * n, 10**9, lambda n: n**2, lambda n: n * n + 1),
        (lambda n: n * n, 10**7, lambda n: float(n) ** 2, lambda n: n * n + 1.0),
        (lambda x: sum(x - x.mean()), np.array([0.1, 0.7, 0.5]), lambda x: 0, lambda x: 1e-9),
        (lambda x: 0.0, 0.1, lambda x: 3 * x - 0.3, lambda x: 1e-9),
        (lambda x: {"p": x / 3}, 1e-20, lambda x: {"p": x * (1 / 3)}, lambda x: {"p": x / 2}),
    ],
)
def test_the_tolerance_fits_the_values(solution, case, right, wrong):
    exercise = course.Exercise(solution, [case])
    assert "agrees on the one input" in course.check(right, exercise).text
    feedback = course.check(wrong, exercise)
    assert feedback.kind == "failed"
    assert len({line.partition("=")[2] for line in feedback.evidence.splitlines()[-2:]}) == 2


@each_exercise
def test_unfinished_exercise_offers_help_and_gives_nothing_away(name):
    html = checked(name, lambda *inputs: None)._repr_html_()
    assert "returns nothing yet" in html
    assert f'course.hint("{name}")' in html
    assert "def " not in html
    assert course.hint(name).text.endswith(EXERCISES[name].hints[0])


def test_mistakes_are_recognised_however_they_are_written():
    def vlad_sum(bag, centroids):
        cells, out = maths.kmeans.assign(bag, centroids), []
        for k, centroid in enumerate(centroids):
            own = bag[cells == k]
            out += list(own.mean(axis=0) - centroid) if len(own) else [0] * len(centroid)
        return out

    def normalise(v):
        if v.any():
            v /= np.sqrt(v @ v)
        return np.copysign(abs(v) ** 0.5, v)

    assert "You averaged; VLAD sums" in course.check(vlad_sum).text
    assert "Unit length comes after the root" in course.check(normalise).text
    assert "<img" in course.check(vlad_sum)._repr_html_()
    assert checked("normalise", maths.normalize).kind == "passed"  # `/=` spoilt no input


@pytest.mark.parametrize(
    ("attempt", "said"),
    [
        (lambda bag, centroids: 1 / 0, "ZeroDivisionError"),
        (lambda bag: bag, "TypeError"),
        (lambda *_: "<script>", "returns a str"),
        (lambda *_: [[1], [1, 2]], "returns a list"),
        (lambda *_: 3, "shape (4,), but returns one number"),
        (lambda bag, centroids: np.full(centroids.size, np.nan), "nan or inf"),
        (lambda bag, centroids: np.full(centroids.size, np.inf), "nan or inf"),
        (lambda *_: [4, 0, -1, 4], "wrong on 2 of 3"),
        (lambda bag, centroids: centroids.ravel(), "The numbers differ"),
    ],
)
def test_other_faults_are_described(attempt, said):
    feedback = checked("vlad_sum", attempt)
    assert said in feedback.text
    assert "<script" not in feedback._repr_html_()


def squares(picture, side):
    tops, lefts = (range(0, n, side) for n in picture.shape)
    return [picture[y : y + side, x : x + side] for y in tops for x in lefts]


def shifted_softmax(shift):
    return lambda merits: np.exp(merits - shift(merits)) / np.exp(merits - shift(merits)).sum()


@pytest.mark.parametrize(
    ("name", "attempt", "said"),
    [
        ("nearest_centroid", lambda *a: list(solve("nearest_centroid", *a)), "in a list"),
        ("nearest_centroid", lambda *a: 1.0 * solve("nearest_centroid", *a), "integers"),
        ("squared_distances", lambda *a: tuple(solve("squared_distances", *a)), "in a tuple"),
        ("fit_svm", lambda *a: solve("fit_svm", *a).astype(object), "as objects"),
        ("fit_mixture", lambda *a: [x.tolist() for x in solve("fit_mixture", *a)], "result 1"),
        ("softmax", shifted_softmax(np.average), "subtracted the mean"),
        ("softmax", shifted_softmax(np.median), "Subtract the largest"),
        ("softmax", shifted_softmax(lambda merits: merits[0]), "nan or inf"),
        ("softmax", shifted_softmax(lambda merits: abs(merits).max()), "nan or inf"),
        ("cut_into_patches", lambda p, s: p.reshape(p.size // s**2, s, s), "strips"),
        ("cut_into_patches", lambda p, s: np.stack(squares(p, s)), "rest at the edges"),
        ("cut_into_patches", squares, "edges are too small"),
    ],
)
def test_an_answer_that_would_break_later_does_not_pass(name, attempt, said):
    feedback = checked(name, attempt)
    assert feedback.kind == "failed"
    assert said in feedback.text
    assert "Something else" not in feedback.text


def test_unknown_names_are_refused():
    with pytest.raises(ValueError, match="vlad_sum"):
        course.check(lambda: 0)
    with pytest.raises(ValueError, match="without brackets"):
        course.check(None)
    with pytest.raises(ValueError, match="vlad_sum"):
        course.hint("vlad")


@pytest.mark.parametrize("seed", range(3))
def test_solutions_are_the_real_thing(seed):
    rng = np.random.default_rng(seed)
    bag, centres = rng.normal(size=(9, 3)), rng.normal(size=(4, 3))
    same = np.testing.assert_allclose

    cells = maths.kmeans.assign(bag, centres)
    same(solve("nearest_centroid", bag, centres), cells)
    same(solve("lloyd_step", bag, centres), maths.kmeans.move(bag, cells, centres))
    same(solve("vlad_sum", bag, centres), maths.vlad_vector(bag, centres))
    same(solve("normalise", bag[0]), maths.normalize(bag[0]))
    hidden = np.vstack([bag, solve("cancelling_instance", bag, centres[0])])
    same(maths.vlad_vector(hidden, centres[:1]), 0, atol=1e-12)

    x, w, mu, sigma = bag[:, 0], np.array([0.3, 0.7]), centres[:2, 0], np.array([0.8, 1.5])
    mixture = maths.gmm.Mixture(w, mu[:, None], sigma[:, None] ** 2)
    g = maths.gmm.e_step(x[:, None], mixture)[0]
    same(solve("posteriors", x[0], w, mu, sigma), g[0])
    refitted = [part.flat[0] for part in maths.gmm.m_step(x[:, None], g)]
    same(np.power(solve("refit", x, g[:, 0]), [1, 1, 2]), refitted)
    fisher = maths.fisher_vector(x[:, None], *mixture)
    same(solve("weight_pull", g, w), fisher[::3])
    same(solve("width_pull", x, g[:, 0], w[0], mu[0], sigma[0]), fisher[2])

    same(
        np.log(solve("density", bag[0], centres, 2)), maths.density.log_density(bag, centres, 2)[0]
    )
    distances = maths.milis.distances_to_bags(centres, bag, np.array([0, 4, 9]))
    columns = maths.milis.similarity(distances, 0.5)
    same(solve("bag_similarity", bag[:4], centres[0], 0.5), columns[0, 0])
    scores, signs = x[:2], np.array([1.0, -1.0])
    losses, _ = maths.milis.candidate_losses(columns, 0, 1.5, scores, signs)
    same(solve("swap_loss", scores, signs, 1.5, columns[0], columns[2]), losses[2])
    same(solve("squared_hinge", scores, signs), losses[0])

    variances = PCA().fit(bag).explained_variance_
    assert solve("components_for", variances, 0.8) == PCA(0.8).fit(bag).n_components_
    y, predicted = rng.integers(2, size=(2, 20))
    same(solve("f1", y, predicted), f1_score(y, predicted))
    assert (
        solve("pick", bag, centres) == maths.representatives.summed_distances(bag, centres).argmax()
    )
