import json
from typing import ClassVar

import joblib
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.model_selection import GridSearchCV, LeaveOneGroupOut, ShuffleSplit, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from milviz import MILIS, MiVLAD, VLADEncoder, charts, datasets, evaluation
from milviz._parameters import draw_seed
from milviz.baselines import SimpleMI
from milviz.evaluation._splits import splits

pytestmark = pytest.mark.filterwarnings("ignore:.*always guessing")
DATA = datasets.toy("ring", 24)
NUMBERED = ([[[i]] for i in range(24)], np.arange(24) % 3 == 0)
SCORES = ["dataset", "method", "repeat", "fold", "accuracy", "f1", "auc"]


def compare(data=DATA, methods="Simple-MI", **options):
    return evaluation.compare(data, methods, **{"n_folds": 3, "progress": False, **options})


class Spy(ClassifierMixin, BaseEstimator):
    """Records the bags of NUMBERED that it is trained on."""

    fits: ClassVar[list] = []
    interrupt_after = None

    def __init__(self, answer=False):
        self.answer = answer

    def fit(self, bags, y):
        if len(Spy.fits) == Spy.interrupt_after:
            raise KeyboardInterrupt
        Spy.fits.append({int(bag[0, 0]) for bag in bags})
        self.classes_ = np.unique(y)
        return self

    def predict(self, bags):
        return np.full(len(bags), self.answer)


@pytest.fixture(autouse=True)
def _fresh_spy():
    Spy.fits, Spy.interrupt_after = [], None


@pytest.mark.parametrize(("y", "f1"), [(DATA.y, "f1"), (np.arange(24) % 3, "f1_macro")])
def test_scores_equal_scikit_learns(y, f1):
    folds = [(train, test) for *_, train, test in splits(y, 3, 2, draw_seed(0))]
    scoring = ["accuracy", f1, *["roc_auc"] * (f1 == "f1")]
    expected = cross_validate(SimpleMI(), DATA.bags, y, cv=folds, scoring=scoring)
    results = compare((DATA.bags, y), n_repeats=2)
    for ours, theirs in zip(["accuracy", "f1", "auc"], scoring, strict=False):
        assert results[ours].to_numpy() == pytest.approx(expected[f"test_{theirs}"])
    assert results[["auc", "fit_time", "predict_time"]].notna().all(axis=None)


@pytest.mark.parametrize("labels", [["a", "b"], [0.5, 1.5], [-1, 1]])
@pytest.mark.filterwarnings("ignore:.*sorts last")
def test_any_labels_score_the_same(labels):
    results = compare({"ring": (DATA.bags, np.array(labels)[DATA.y])})
    pd.testing.assert_frame_equal(results[SCORES], compare()[SCORES])


def test_methods_share_stratified_folds_and_repeats_differ():
    compare(NUMBERED, {"one": Spy(), "two": Spy(True)}, n_folds=4, n_repeats=2)
    assert Spy.fits[::2] == Spy.fits[1::2]
    tests = [set(range(24)) - seen for seen in Spy.fits[::2]]
    assert sorted(bag for test in tests[:4] for bag in test) == list(range(24))
    assert all(sum(bag % 3 == 0 for bag in test) == 2 for test in tests)
    assert tests[:4] != tests[4:]


def test_tuning_never_sees_the_test_fold():
    results = compare(NUMBERED, Spy(), grids={"Spy": {"answer": [True, False]}}, inner_folds=2)
    for fold in range(3):
        *inner, refit = Spy.fits[5 * fold : 5 * fold + 5]
        assert len(refit) == 16
        assert all(seen < refit for seen in inner)
    assert [json.loads(chosen) for chosen in results.parameters] == [{"answer": False}] * 3


def test_a_failure_is_reported_and_the_others_go_on():
    with pytest.warns(UserWarning, match="miVLAD failed on ring.*n_clusters"):
        results = compare(methods=[MiVLAD(9999), "simplemi"])
    summary = evaluation.summarize(results).set_index("method")
    assert summary.failed.to_dict() == {"miVLAD": 3, "Simple-MI": 0}
    assert summary.accuracy.isna().tolist() == [True, False]


def test_an_interrupted_run_returns_its_folds_and_resumes(tmp_path):
    path, Spy.interrupt_after = tmp_path / "folds.jsonl", 2
    with pytest.warns(UserWarning, match="2 of 3 folds"):
        part = compare(NUMBERED, Spy(), checkpoint=path)
    assert (len(part), part.attrs["interrupted"]) == (2, True)
    with path.open("ab") as file:
        file.write(b'\n{"key": "cut sh')
    Spy.interrupt_after = None
    for _ in range(2):
        whole = compare(NUMBERED, Spy(), checkpoint=path)
        assert (len(whole), len(Spy.fits), whole.attrs["interrupted"]) == (3, 3, False)
    pd.testing.assert_frame_equal(whole[:2], part)


def test_a_checkpoint_is_not_reused_for_other_parameters_data_or_folds(tmp_path):
    path = tmp_path / "folds.jsonl"
    compare(NUMBERED, Spy(), checkpoint=path)
    compare(NUMBERED, Spy(True), checkpoint=path)
    compare((NUMBERED[0][::-1], NUMBERED[1]), Spy(), checkpoint=path)
    compare(NUMBERED, Spy(), checkpoint=path, random_state=1)
    assert len(Spy.fits) == 12


def test_another_file_is_never_taken_for_a_checkpoint(tmp_path):
    path = tmp_path / "mine.csv"
    path.write_bytes(b"bag,label\n")
    with pytest.raises(ValueError, match="not a milviz checkpoint"):
        compare(checkpoint=path)
    assert path.read_bytes() == b"bag,label\n"


def test_progress_is_shown(capsys):
    compare(progress=True)
    assert "0/3" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"methods": "miVLAB"}, "not a method.*miVLAD"),
        ({"methods": [MiVLAD]}, "not a method"),
        ({"methods": []}, "methods is empty"),
        ({"methods": [MiVLAD(2), MiVLAD(3)]}, "'miVLAD' twice"),
        ({"data": DATA.bags}, "data must be"),
        ({"data": (DATA.bags, DATA.y[1:])}, "23 labels for 24 bags"),
        ({"n_folds": 13}, "12 bag.*Lower n_folds"),
        ({"n_folds": 1}, "n_folds"),
        ({"grids": {"MILES": {"C": [1]}}}, "grids names 'MILES'"),
        ({"grids": {"Simple-MI": {"K": [1]}}}, "names 'K'"),
        ({"grids": {"Simple-MI": {"C": 1}}}, "names to lists"),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        compare(**arguments)


@pytest.mark.slow
def test_a_local_dask_cluster_gives_the_same_scores():
    distributed = pytest.importorskip("distributed", reason="needs the dask extra")
    with (
        distributed.LocalCluster(
            n_workers=1, threads_per_worker=2, host="127.0.0.1", dashboard_address=None
        ) as cluster,
        distributed.Client(cluster) as client,
        joblib.parallel_config(backend="dask"),
    ):
        results = compare(methods=["miFV", "MILES"], n_jobs=-1)
        executed = client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert sum(executed.values()) >= 6
    pd.testing.assert_frame_equal(results[SCORES], compare(methods=["miFV", "MILES"])[SCORES])


@pytest.mark.parametrize("length", [1, 10, 24])
def test_a_checkpoint_cut_inside_its_header_is_redone(tmp_path, length):
    path = tmp_path / "folds.jsonl"
    compare(NUMBERED, Spy(), checkpoint=path)
    path.write_bytes(path.read_bytes()[:length])
    for _ in range(2):
        assert (len(compare(NUMBERED, Spy(), checkpoint=path)), len(Spy.fits)) == (3, 6)


def test_a_checkpoint_is_not_reused_for_other_groups_or_another_positive(tmp_path):
    settings = [{}, {"positive": False}, {"groups": PATIENTS}, {"groups": np.arange(24) % 8}]
    for options in [*settings, *settings, {"positive": True}]:
        compare(NUMBERED, Spy(), checkpoint=tmp_path / "folds.jsonl", **options)
    assert len(Spy.fits) == 12


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "names", [("healthy", "cancer"), ("阴性", "阳性"), (1.0, -1.0), (2.5, 0.5)]
)
@pytest.mark.parametrize("groups", [None, np.arange(24) // 2])
@pytest.mark.slow
def test_scores_follow_the_positive_label(names, groups):
    chosen = VLADEncoder(codebook="representatives")
    methods = {
        "named": "mi-SVM",
        "own": MILIS(max_iter=1),
        "search": GridSearchCV(MILIS(max_iter=1), {"C": [1, 10]}, cv=2),
        "pipeline": make_pipeline(chosen, LinearSVC()),
    }
    y = np.array(names)[DATA.y]
    named = datasets.BagData(DATA.bags, y, positive=names[1], groups=groups, name="ring")
    expected = compare(DATA, methods, groups=groups)[SCORES]
    pd.testing.assert_frame_equal(compare(named, methods)[SCORES], expected)
    pair = compare({"ring": (DATA.bags, y)}, "mi-SVM", positive=names[1], groups=groups)
    assert pair.f1.tolist() == expected[expected.method == "named"].f1.tolist()
    assert methods["own"].positive is None


def test_the_class_that_was_taken_is_said_once():
    with pytest.warns(UserWarning, match="'healthy' is the positive.*positive='cancer'") as said:
        compare((DATA.bags, np.where(DATA.y, "cancer", "healthy")), ["mi-SVM", "Simple-MI"])
    assert [warning.filename for warning in said] == [__file__]


PATIENTS = np.array([f"p{bag // 2}" for bag in range(24)])


@pytest.mark.parametrize("cv", ["ours", 3, None, LeaveOneGroupOut()])
def test_no_fold_splits_a_group(cv):
    data, grid = datasets.BagData(*NUMBERED, groups=PATIENTS), {"answer": [True, False]}
    if cv == "ours":
        results = compare(data, Spy(), grids={"Spy": grid}, n_repeats=2)
    else:
        results = compare(data, GridSearchCV(Spy(), grid, cv=cv), n_repeats=2)
    assert results.parameters.str.contains("answer").all()
    assert all(bag ^ 1 in seen for seen in Spy.fits for bag in seen)
    assert len({frozenset(seen) for seen in Spy.fits if len(seen) == 16}) > 3  # repeats differ


def test_groups_stop_a_patient_from_giving_the_answer_away():
    rng, patients = np.random.default_rng(0), np.arange(120) // 4
    bags = rng.normal(3 * rng.normal(size=(30, 1, 20))[patients], size=(120, 5, 20))
    assert compare((bags, patients % 2)).accuracy.mean() > 0.95
    assert compare((bags, patients % 2), groups=patients).accuracy.mean() < 0.7


def test_there_are_only_as_many_folds_as_can_hold_every_class():
    with pytest.warns(UserWarning, match="lies in 2 groups, so it gets 2 folds, not 4"):
        results = compare(groups=np.arange(24) % 4, n_folds=4)
    assert set(results.fold) == {0, 1}
    assert results[["accuracy", "f1", "auc"]].notna().all(axis=None)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"groups": PATIENTS[1:]}, "groups has 23 entries"),
        ({"groups": DATA.y}, "lies in one group"),
        ({"positive": "yes"}, "'yes' is not among"),
        ({"data": (DATA.bags, np.arange(24) % 3), "positive": 1}, "needs two classes"),
        ({"data": (DATA.bags, np.arange(24) / 7)}, "continuous"),
    ],
)
def test_bad_groups_and_labels_are_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        compare(**arguments)


def test_groups_in_another_order_than_the_labels_are_noticed():
    with pytest.warns(UserWarning, match="groups have their indexes in different orders"):
        compare((DATA.bags, pd.Series(DATA.y)), groups=pd.Series(PATIENTS)[::-1])


def test_large_sparse_bags_stay_sparse_and_keep_their_checkpoint(tmp_path, monkeypatch):
    bags, seen = [sparse.eye(2, 100_000, k, format="csr") for k in range(24)], []
    for method in (MiVLAD, Spy):
        monkeypatch.setattr(method, "fit", lambda self, bags, y: seen.extend(bags))
        monkeypatch.setattr(method, "predict", lambda self, bags: np.zeros(len(bags), bool))
    monkeypatch.setattr(MiVLAD, "decision_function", None)
    for _ in range(2):
        compare((bags, NUMBERED[1]), [MiVLAD(), Spy()], checkpoint=tmp_path / "folds.jsonl")
        bags[0].sum_duplicates()  # leaves a flag on the matrix
    assert [sparse.issparse(bag) for bag in seen] == ([True] * 16 + [False] * 16) * 3
    bags[5] = bags[5] * np.inf
    with pytest.raises(ValueError, match="Bag 5 holds infinity"):
        compare((bags, NUMBERED[1]), Spy())


def test_few_groups_get_fewer_folds():
    with pytest.warns(UserWarning, match="5 groups, so it gets 5 folds, not 10"):
        results = compare(groups=np.arange(24) // 5, n_folds=10)
    assert results.fold.tolist() == list(range(5))


def test_guessing_stands_beside_the_methods_also_after_an_old_checkpoint(tmp_path):
    compare(NUMBERED, Spy(True), checkpoint=(path := tmp_path / "folds.jsonl"))
    path.write_bytes(path.read_bytes().replace(b'"majority"', b'"other"'))
    with pytest.warns(UserWarning, match="no method is more accurate.*66.7%"):
        results = compare(NUMBERED, Spy(True), checkpoint=path)
    assert len(Spy.fits) == 3
    assert evaluation.summarize(results).majority.tolist() == pytest.approx([2 / 3])
    for chart in (charts.scores, charts.fold_scores):
        assert chart(results).layout.yaxis.ticktext == ("commonest class", "Spy")


def test_repeats_split_unequal_groups_in_different_ways(tmp_path):
    groups = np.repeat(np.arange(12), np.arange(1, 13))
    data, path = (np.arange(78.0).reshape(-1, 1, 1), groups % 2), tmp_path / "folds.jsonl"
    compare(data, Spy(), groups=groups, n_repeats=2, checkpoint=path)
    results = compare(data, Spy(), groups=groups, n_repeats=5, checkpoint=path)
    assert len(Spy.fits) == 15
    assert results.groupby("repeat").split.agg(frozenset).nunique() == 5
    assert results.f1.notna().all()
    for seen in Spy.fits:
        assert not {*groups[[*seen]]} & {*np.delete(groups, [*seen])}


def test_the_only_split_counts_once():
    methods, sites = ["Simple-MI", "miGraph"], np.arange(24) // 8
    with pytest.warns(UserWarning, match="one split only"):
        thrice = compare(methods=methods, groups=sites, n_repeats=3)
    once = evaluation.paired_test(thrice[thrice.repeat == 0], *methods)
    for results in (thrice, thrice.drop(columns="split")):
        found = evaluation.paired_test(results, *methods)
        assert (found.n_pairs, found.p_value) == (3, pytest.approx(once.p_value))


def test_an_inner_splitter_that_ignores_groups_is_named():
    search = GridSearchCV(Spy(), {"answer": [True, False]}, cv=ShuffleSplit(2, random_state=0))
    with pytest.warns(UserWarning, match="ShuffleSplit splits groups.*cv=5"):
        compare(NUMBERED, search, groups=PATIENTS)
    inner = GridSearchCV(LinearSVC(), {"C": [1, 10]}, cv=2)
    with pytest.warns(UserWarning, match="gridsearchcv__cv cannot be told the groups"):
        compare(DATA, make_pipeline(VLADEncoder(), inner), groups=PATIENTS)
