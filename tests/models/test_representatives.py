import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.model_selection import GridSearchCV

from milviz import MiVLAD, RepresentativeCodebook, VLADEncoder, datasets
from milviz.bags import check_bags
from milviz.fitting import CHOOSERS, SOURCES

DATA = datasets.toy("witness", 20)
RNG = np.random.default_rng(0)


def steps(n_clusters=4, **options):
    return RepresentativeCodebook(**options).run(check_bags(DATA.bags), DATA.y == 1, n_clusters, 0)


def test_the_steps_follow_the_definition():
    run = steps(2, n_negatives=6, n_positives=4)
    assert run.representatives.shape == (6, 2)
    assert list(run.distances) == list(range(1, 20, 2))
    sums = {i: cdist(DATA.bags[i], run.representatives).sum(axis=1) for i in range(1, 20, 2)}
    for bag, distances in run.distances.items():
        assert distances == pytest.approx(sums[bag])
        assert DATA.instance_y[bag][distances.argmax()]
    assert list(run.bags) == sorted(sums, key=lambda bag: -sums[bag].max())[:4]
    assert run.picks.tolist() == [DATA.bags[bag][sums[bag].argmax()].tolist() for bag in run.bags]
    means = [run.representatives.mean(axis=0), run.picks.mean(axis=0)]
    assert run.centroids == pytest.approx(np.array(means))
    assert run.origins == ("negative", "positive")


@pytest.mark.parametrize("method", CHOOSERS)
@pytest.mark.parametrize("source", SOURCES)
def test_every_variant_gives_the_estimator_the_centroids_of_its_steps(method, source):
    codebook = RepresentativeCodebook(method=method, source=source)
    encoder = VLADEncoder(3, codebook=codebook, random_state=0).fit(DATA.bags, DATA.y)
    end = steps(3, method=method, source=source)
    assert np.array_equal(encoder.centroids_, end.centroids)
    assert end.origins == (
        ("negative", "negative", "positive") if source == "both" else (source,) * 3
    )
    if method != "kmeans":
        assert not cdist(end.centroids, np.vstack(DATA.bags)).min(axis=1).any()


def test_farthest_point_takes_an_outlier_where_density_takes_the_second_hill():
    points = np.vstack([RNG.normal(0, 0.3, (30, 2)), RNG.normal(5, 0.3, (25, 2)), [[20, 20]]])
    assert CHOOSERS["farthest"](points, 2, RNG)[1].tolist() == [20, 20]
    assert sorted(np.round(CHOOSERS["density"](points, 2, RNG)[:, 0] / 5)) == [0, 1]


def test_its_parameters_can_be_searched():
    model = MiVLAD(codebook=RepresentativeCodebook(), random_state=0)
    search = GridSearchCV(model, {"codebook__n_negatives": [2, 5]}, cv=2).fit(DATA.bags, DATA.y)
    assert (
        search.best_estimator_.codebook.n_negatives == search.best_params_["codebook__n_negatives"]
    )


def test_small_data_gives_a_shorter_codebook_and_more_classes_a_longer_one():
    encoder = VLADEncoder(4, codebook="representatives")
    assert len(encoder.fit(DATA.bags[:2], [0, 1]).centroids_) == 3
    assert len(encoder.fit(DATA.bags, np.arange(20) % 3).centroids_) == 12


@pytest.mark.parametrize("name", RepresentativeCodebook().get_params())
@pytest.mark.parametrize("value", [0, "nonsense"])
def test_a_bad_parameter_is_named(name, value):
    with pytest.raises(ValueError, match=name):
        steps(**{name: value})


def test_it_needs_labels():
    with pytest.raises(ValueError, match="y is missing"):
        VLADEncoder(codebook="representatives").fit(DATA.bags)
