"""Every estimator refuses bad input with a ValueError that names the bag and the remedy."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

import milviz

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

BAD_BAGS = [
    (np.empty((0, 3)), "is empty. Remove"),
    ([], "is empty. Remove"),
    ([[1, 2, 3], [1, np.nan, 3]], r"holds NaN \(instance 1, feature 1\). Fill in"),
    (np.array([[1, 2, -np.inf]]), "holds infinity.*Fill in"),
    (np.array([[1, 1e200, 3]]), r"holds 1e\+200.*Rescale"),
    (np.ma.masked_equal([[1.0, 2, 3]], 2), "holds NaN"),
    ([[1, None, 3]], "holds NaN"),
    (pd.DataFrame([[1, pd.NA, 3]], dtype="Int64"), "missing"),
    ([[1, 10**400, 3]], "is not a table of numbers"),
    (np.ones((4, 1)), "has 1 features.*same columns"),
    (np.ones((4, 5)), "has 5 features.*same columns"),
    (np.ones(3), r"has shape \(3,\).*one instance"),
    (np.ones((2, 3, 3)), "has shape"),
    ([[1, 2, 3], [1, 2]], "is not a table of numbers"),
    ([["a", "b", "c"]], "is not a table of numbers"),
    (np.ones((2, 3), complex), "holds complex128.*Convert"),
    (None, "has shape"),
]


def test_a_bad_bag_is_named_at_fit_and_afterwards(estimator, make_bags, output):
    bags, y = make_bags()
    uses = [lambda given: clone(estimator).fit(given, y), lambda given: output(estimator, given)]
    if hasattr(estimator.fit(bags, y), "instance_scores"):
        uses.append(estimator.instance_scores)
    for bad, message in BAD_BAGS:
        for use in uses:
            with pytest.raises(ValueError, match=f"^Bag 7 .*{message}"):
                use([*bags[:7], bad, *bags[8:]])


def test_things_that_are_not_bags(estimator, make_bags):
    bags, y = make_bags()
    matrix = np.vstack(bags)[: len(y)]
    for given, message in [
        (matrix, "one 2-D matrix in place of bags"),
        (matrix.tolist(), "one 2-D matrix in place of bags"),
        (list(matrix), "one 2-D matrix in place of bags"),
        (pd.DataFrame(matrix), "one 2-D matrix in place of bags"),
        ([], "no bags"),
        (np.empty((0, 4, 3)), "no bags"),
        (np.empty((16, 0, 3)), "Bag 0 is empty"),
        (np.array(3.0), "sequence of bags"),
        (None, "sequence of bags"),
        ("bags.csv", "sequence of bags"),
        (dict(enumerate(bags)), "sequence of bags"),
    ]:
        with pytest.raises(ValueError, match=message):
            estimator.fit(given, y)


def test_an_encoder_takes_a_whole_data_set(encoder):
    data = milviz.datasets.toy()
    encoder.set_params(random_state=0)
    expected = encoder.fit(data.bags).transform(data.bags)
    assert np.array_equal(encoder.fit(data).transform(data), expected)


def test_other_columns_than_in_training(estimator, make_bags, output):
    bags, y = make_bags()
    frames = [pd.DataFrame(bag, columns=list("abc")) for bag in bags]
    renamed = frames[1].rename(columns={"b": "z"})
    with pytest.raises(ValueError, match=r"Bag 1 has the column 'z'.*'b'"):
        estimator.fit([frames[0], renamed, *frames[2:]], y)
    estimator.fit(frames, y)
    with pytest.raises(ValueError, match=r"Bag 0 has the column 'z'.*'b'"):
        output(estimator, [renamed])
    with pytest.raises(ValueError, match=r"Bag 0 has 1 features.*fitted on 3"):
        output(estimator, [bag[:, :1] for bag in bags])


def test_bad_labels(classifier, make_bags):
    bags, y = make_bags()
    per_instance = [np.full(len(bag), label) for bag, label in zip(bags, y, strict=True)]
    for labels, message in [
        (y[:-1], "15 labels for 16 bags. Pass one label per bag"),
        (np.concatenate(per_instance), "looks like one label per instance"),
        (per_instance, "not per instance"),
        (pd.Series(per_instance), "not per instance"),
        (np.ones(16), "only one class. Add"),
        (None, "y is missing"),
        ([*y[:-1], np.nan], "Bag 15 has no label"),
        (np.append(y[:-1], np.nan), "Bag 15 has no label"),
        ([*y[:-1], None], "Bag 15 has no label"),
        ([*y[:-1], pd.NA], "Bag 15 has no label"),
        ([*y[:-1], "1"], "mixes text and numbers"),
    ]:
        with pytest.raises(ValueError, match=message):
            classifier.fit(bags, labels)


def test_more_centres_than_instances(estimator, make_bags):
    for name in {"n_clusters", "n_components"} & set(estimator.get_params()):
        with pytest.raises(ValueError, match=f"{name}.*more centres than.*Lower"):
            clone(estimator).set_params(**{name: 500}).fit(*make_bags())


def test_a_nonsense_parameter_is_named(estimator, make_bags):
    for name, default in estimator.get_params().items():
        if isinstance(default, bool | int | float | str):
            for nonsense in ("nonsense", -1, np.nan):
                with pytest.raises(ValueError, match=name):
                    clone(estimator).set_params(**{name: nonsense}).fit(*make_bags())


@pytest.mark.parametrize(
    ("model", "name"),
    [
        (milviz.MiVLAD(pca_energy=95), "pca_energy"),
        (milviz.MiVLAD(2.0), "n_clusters"),
        (milviz.MiVLAD(codebook=np.ones((2, 1))), "codebook"),
        (milviz.MiFV(blocks="mu"), "blocks"),
        (milviz.MiFV(mixture=([1], np.ones((1, 3)), np.zeros((1, 3)))), "variances of mixture"),
        (milviz.MiFV(mixture=([2], np.ones((1, 3)), np.ones((1, 3)))), "sum to 1"),
        (milviz.MILIS(start=[9] * 16), "instance 9 of bag 0"),
        (milviz.MILIS(start=[0]), "start"),
        (milviz.MILIS(start=[[0], [0, 1]]), "start"),
        (milviz.MILIS(n_neighbors=0), "n_neighbors"),
        (milviz.MILIS(C=10**400), "C must"),
    ],
)
def test_a_bad_option_is_named(model, name, make_bags):
    with pytest.raises(ValueError, match=name):
        model.fit(*make_bags())


def test_a_failed_fit_leaves_no_mixture_of_old_and_new(make_bags, output):
    bags, y = make_bags()
    for model in (milviz.MiFV(), milviz.FisherEncoder()):
        with pytest.raises(ValueError, match="n_components"):
            model.fit(bags, y).set_params(n_components=0, blocks=["w"]).fit(bags, y)
        with pytest.raises(NotFittedError):
            output(model, bags)


def test_values_too_far_from_the_training_data_to_compute_with(classifier, make_bags):
    bags, y = make_bags()
    classifier.fit([bag * 1e-200 for bag in bags], y)
    with pytest.raises(ValueError, match=r"Bag 1 .*training"):
        classifier.predict([bags[0] * 1e-200, bags[1]])
