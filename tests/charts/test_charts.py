import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest
from sklearn.model_selection import GridSearchCV

from milviz import MILIS, charts, course, datasets, evaluation
from milviz.baselines import SimpleMI

TOY = datasets.toy("witness", 12)
DIGITS = datasets.digit_bags(n_bags=8)
HOSTILE = "<b>$x$ %{y}</b>"


def results(first="low", dataset="one"):
    rows = [
        (name, method, base + fold / 10, 1.0)
        for name in (dataset, "two")
        for method, base in [(first, 0.5), ("high", 0.8)]
        for fold in range(2)
    ]
    return pd.DataFrame(rows, columns=["dataset", "method", "accuracy", "fit_time"])


def test_scores_are_ordered_with_the_best_in_bold():
    figure = charts.scores(results())
    assert isinstance(figure, go.Figure)
    assert figure.layout.yaxis.ticktext == ("high", "low")
    assert np.array(figure.data[0].text).tolist() == [["<b>85.0</b>"] * 3, ["55.0"] * 3]


def test_a_failed_method_has_no_result():
    failed = results().assign(error=["broke", *[""] * 7])
    assert list(charts.scores(failed).data[0].text[1]) == ["no result", "55.0", "no result"]
    assert np.isnan(charts.fold_scores(failed).data[1].x[1])


def test_fold_scores_show_every_fold_in_its_methods_row():
    dots, means = charts.fold_scores(results()).data[:2]
    assert dots.x == pytest.approx([50, 60, 80, 90])
    assert np.round(dots.y).tolist() == [1, 1, 0, 0]
    assert means.x == pytest.approx([85, 55])


def test_accuracy_axes_end_at_100():
    assert charts.fold_scores(results()).layout.xaxis2.autorangeoptions.clipmax == 100
    assert charts.fold_scores(results(), "fit_time").layout.xaxis.autorangeoptions.clipmax is None
    assert course.seed_chart(pd.DataFrame({"a": [1.0, 1.0]})).layout.xaxis.range[1] == 100


def test_the_critical_difference_diagram_has_a_bar_over_each_group():
    ranking = evaluation.friedman(evaluation.stored_results())
    bars = [trace.x for trace in charts.critical_difference(ranking).data if trace.name == "group"]
    spans = [ranking.mean_ranks[[group[0], group[-1]]] for group in ranking.groups]
    assert np.array(bars) == pytest.approx(np.array(spans), abs=0.1)


def test_fit_times_have_a_line_per_method_and_labels_that_keep_apart():
    rows = [(name, size, size * 1.0) for name in "abc" for size in (10, 100)]
    figure = charts.fit_times(pd.DataFrame(rows, columns=["method", "n_instances", "fit_time"]))
    assert [list(trace.y) for trace in figure.data] == [[10, 100]] * 3
    assert np.diff([label.ay for label in figure.layout.annotations]).min() > 0.05


def test_the_terrain_marks_the_prototypes_that_milis_starts_from():
    surface, _, *marks = charts.terrain(TOY).data
    first = MILIS(max_iter=0, standardize=False).fit(TOY.bags, TOY.y).prototype_indices_
    points = np.array([bag[i] for bag, i in zip(TOY.bags, first, strict=True)])
    for label, trace in enumerate(marks):
        assert np.array_equal(np.column_stack([trace.x, trace.y]), points[TOY.y == label])
        under = surface.z[np.searchsorted(surface.y, trace.y), np.searchsorted(surface.x, trace.x)]
        assert trace.z == pytest.approx(under, abs=0.05 * np.ptp(surface.z))


def test_a_projection_states_its_variance_and_says_when_it_is_thinned():
    data = datasets.load("musk2")
    figure = charts.projection(data, highlight=[0])
    words = figure.layout.title.subtitle.text
    assert f"{data.project(standardize=True).variance_share:.0%}" in words
    assert f"{len(figure.data[0].x) + len(figure.data[1].x):,} of 6,598" in words
    assert len(figure.data[2].x) == 2 * len(data.bags[0])


def test_digits_show_the_images_their_scores_and_the_witnesses():
    figure = charts.digits(DIGITS, [np.arange(8.0)] * 8, bags=[1])
    assert np.array_equal(figure.data[0].z[:8, :8].ravel(), DIGITS.bags[1][0])
    labels = [label.text for label in figure.layout.annotations]
    assert ["▲" in label for label in labels] == DIGITS.instance_y[1].astype(bool).tolist()
    (frame,) = figure.layout.shapes
    assert frame.x0 < figure.layout.annotations[7].x < frame.x1
    assert labels[7].endswith("+7.00")


@pytest.mark.parametrize("grid", [{"C": [0.1, 1]}, {"C": [0.1, 1], "summary": ["mean", "minmax"]}])
def test_a_parameter_map_shows_each_settings_score(grid):
    search = GridSearchCV(SimpleMI(), grid, cv=2).fit(TOY.bags, TOY.y)
    cells = np.array(charts.parameter_map(search).data[0].text).T.ravel()
    expected = [f"{100 * score:.1f}" for score in search.cv_results_["mean_test_score"]]
    assert [cell.strip("</b>") for cell in cells] == expected


def test_the_tuning_chart_shows_the_stored_figures():
    stored = evaluation.stored_results("tuning")
    assert charts.tuning(stored).data[1].x.mean() == pytest.approx(100 * stored.nested.mean())


def test_names_stay_text():
    table = results(HOSTILE, HOSTILE)
    names = {"bag_ids": [HOSTILE] * 8, "name": HOSTILE}
    flat = datasets.BagData(TOY.bags[:8], ["!", HOSTILE] * 4, feature_names=[HOSTILE] * 2, **names)
    for figure in [
        charts.scores(table),
        charts.fold_scores(table),
        charts.critical_difference(table),
        charts.fit_times(table.assign(n_instances=10)),
        charts.terrain(flat),
        charts.projection(flat, highlight=[0]),
        charts.digits(datasets.BagData(DIGITS.bags, DIGITS.y, **names)),
    ]:
        words = str(figure.to_plotly_json())
        assert "&lt;b&gt;&#36;x&#36; &#37;{y}" in words
        assert "$x$" not in words


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda: charts.terrain(DIGITS), r"data.project\(\)"),
        (lambda: charts.terrain(TOY.bags), "BagData"),
        (lambda: charts.digits(TOY), "8×8"),
        (lambda: charts.digits(DIGITS, [[1.0]]), "a number per instance"),
        (lambda: charts.projection(TOY, highlight=[12]), "highlight names bag 12"),
        (lambda: charts.scores(results(), "recall"), "metric must be"),
        (lambda: charts.scores(results()[:0]), "nothing to draw"),
        (lambda: charts.fit_times(results()), "n_instances"),
        (lambda: charts.parameter_map(GridSearchCV(SimpleMI(), {})), "fitted"),
    ],
)
def test_bad_input_is_refused_with_the_remedy(draw, message):
    with pytest.raises(ValueError, match=message):
        draw()
