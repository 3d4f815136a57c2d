"""The fast encoders equal the one-bag definitions, and large data needs no large copies."""

import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.base import clone

from milviz import FisherEncoder, MiFV, MiVLAD, VLADEncoder
from milviz.bags import _streams
from milviz.baselines import MiGraph
from milviz.fitting import _codebooks, _encodings, _fast_sums, kept_entries
from milviz.maths import fisher_vector, gmm, kmeans, normalize, vlad_vector
from milviz.maths.normalization import signed_root, unit_length
from tests.marks import last

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
both_encoders = pytest.mark.parametrize("kind", [VLADEncoder, FisherEncoder])


@pytest.fixture
def as_if_large(monkeypatch):
    """Send small data down the paths for large data, in many batches."""
    monkeypatch.setattr(_streams, "STACK_UP_TO", 0)
    monkeypatch.setattr(_encodings, "_FEW_NUMBERS", 0)
    monkeypatch.setattr(_fast_sums, "BATCH_BYTES", 8_000)
    monkeypatch.setattr("milviz.bags._bags._BLOCK", 200)


def blobs(sizes, d=6, seed=0):
    rng = np.random.default_rng(seed)
    centres = 2 * rng.normal(size=(3, d))
    return [rng.normal(centres[rng.integers(3, size=size)]) for size in sizes]


RAGGED = [700, *np.random.default_rng(0).integers(1, 12, 80), 150]


def by_definition(encoder, bags):
    if isinstance(encoder, VLADEncoder):
        return np.array([vlad_vector(bag, encoder.centroids_) for bag in bags])
    mixture = encoder.weights_, encoder.means_, encoder.variances_
    kept = np.tile(kept_entries(encoder.blocks, encoder.n_features_in_), len(encoder.weights_))
    return np.array([fisher_vector(bag, *mixture) for bag in bags]) * kept


def assert_same_vectors(actual, expected, tolerance):
    """Squares are compared, because the root magnifies rounding near zero."""
    assert_allclose(actual * np.abs(actual), expected * np.abs(expected), rtol=0, atol=tolerance)


@both_encoders
@pytest.mark.parametrize("sizes", [[5] * 80, RAGGED], ids=["equal", "ragged"])
@pytest.mark.parametrize(
    ("dtype", "scale", "offset", "tolerance"),
    [
        (np.float64, 1, 0, 1e-12),
        (np.float64, 1, 1e8, 1e-11),
        (np.float64, 1e90, 0, 1e-12),
        (np.float32, 1, 0, 1e-5),
        (np.float32, 1, 100, 1e-5),
        (np.float32, 1e30, 0, 1e-5),
        (np.float32, 1e-25, 0, 1e-5),
    ],
)
def test_equals_the_definition(as_if_large, kind, sizes, dtype, scale, offset, tolerance):
    bags = [(bag * scale + offset).astype(dtype) for bag in blobs(sizes)]
    encoder = kind(3, random_state=0).fit(bags)
    vectors = encoder.transform(bags)
    assert vectors.dtype == dtype
    assert_same_vectors(vectors, normalize(by_definition(encoder, bags)), tolerance)


@pytest.mark.parametrize(
    "encoder",
    [VLADEncoder(1), VLADEncoder(9), FisherEncoder(1), FisherEncoder(blocks=["w", "sigma"])],
)
@pytest.mark.parametrize("root", [True, False])
@pytest.mark.parametrize("unit", [True, False])
def test_every_option_equals_the_definition(as_if_large, encoder, root, unit):
    bags = blobs(RAGGED[1:])
    encoder = clone(encoder).set_params(root=root, unit_length=unit, random_state=0).fit(bags)
    expected = by_definition(encoder, bags)
    expected = signed_root(expected) if root else expected
    assert_allclose(encoder.transform(bags), unit_length(expected) if unit else expected, atol=1e-6)


def test_a_tie_goes_to_the_first_centroid_and_no_residual_gives_zero(as_if_large):
    bags = [np.array([[1.0, 4]]), np.array([[0, 0.1], [2, 0.1], [2, 0.1]])]
    vectors = VLADEncoder(
        codebook=[[0, 0.1], [2, 0.1]], root=False, unit_length=False
    ).fit_transform(bags)
    assert_array_equal(vectors, [[1, 3.9, 0, 0], [0, 0, 0, 0]])


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_narrow_components_far_apart_lose_no_precision(as_if_large, dtype):
    means = np.array([[-1e5] * 6, [1e5] * 6])
    bags = [(bag + means[i % 2]).astype(dtype) for i, bag in enumerate(blobs([4] * 10))]
    encoder = FisherEncoder(mixture=([0.5, 0.5], means, np.ones((2, 6)))).fit(bags)
    assert_same_vectors(encoder.transform(bags), normalize(by_definition(encoder, bags)), 1e-6)


@both_encoders
def test_an_outlier_that_overflows_float32(as_if_large, kind):
    bags = [bag.astype(np.float32) for bag in blobs([4] * 20)]
    encoder = kind(random_state=0).fit(bags)
    bags[3][0] = 3e38
    assert_same_vectors(encoder.transform(bags[:3]), encoder.transform(bags)[:3], 1e-5)
    assert np.linalg.norm(encoder.transform(bags)[3]) == pytest.approx(1)


@pytest.mark.parametrize("kind", [VLADEncoder, MiFV])
def test_the_first_bad_bag_is_named_whichever_is_read_first(as_if_large, kind, output):
    bags, y = blobs(RAGGED), np.arange(len(RAGGED)) % 2
    model = kind(max_instances=50, random_state=0).fit(bags, y)
    bags[0][650, 2] = bags[5][0, 0] = np.nan
    for use in (lambda: output(model, bags), lambda: model.fit(bags, y)):
        with pytest.raises(ValueError, match=r"Bag 0 holds NaN \(instance 650, feature 2\)"):
            use()


@pytest.mark.parametrize("method", [MiVLAD, MiFV])
@pytest.mark.parametrize("options", [{}, {"pca_energy": 0.9}, {"max_instances": 300}], ids=str)
def test_streamed_bags_give_what_stacked_bags_give(request, method, options):
    bags, y = blobs(RAGGED), np.arange(len(RAGGED)) % 2
    model = method(random_state=0, **options).fit(bags, y)
    scores, instance_scores = model.decision_function(bags), model.instance_scores(bags)
    request.getfixturevalue("as_if_large")
    for given in (bags, [sparse.csr_array(bag) for bag in bags]):
        assert_allclose(model.fit(given, y).decision_function(given), scores, atol=1e-5)
    assert_allclose(np.hstack(model.instance_scores(bags)), np.hstack(instance_scores), atol=1e-5)


def test_a_model_that_keeps_large_bags_lets_go_of_the_users_arrays(as_if_large):
    bags = blobs([3, 4, 5, 6])
    model = MiGraph(standardize=False).fit(bags, [0, 1] * 2)
    expected = model.decision_function(bags)
    bags[1][:] = 0
    assert_array_equal(model.decision_function(blobs([3, 4, 5, 6])), expected)


@both_encoders
def test_fit_transform_takes_a_generator(kind):
    bags, encoder = blobs([3, 4]), kind(random_state=0)
    assert_array_equal(encoder.fit_transform(iter(bags)), encoder.fit(bags).transform(bags))


def test_a_sample_finds_nearly_the_same_codebook():
    bags = blobs([50] * 200)
    for kind, name in [(VLADEncoder, "centroids_"), (FisherEncoder, "means_")]:
        sampled, whole = (
            getattr(kind(3, max_instances=limit, random_state=0).fit(bags), name)
            for limit in (2_000, None)
        )
        assert 0 < np.abs(np.sort(sampled, axis=0) - np.sort(whole, axis=0)).max() < 0.2


def test_em_in_batches_is_the_plain_em():
    points = np.vstack(blobs([500])) * [1, 10, 100, 1, 1, 0] + 1e6
    start = gmm.round_start(points, last(kmeans.steps(points, points[:3])).centroids)
    batched = _codebooks._large_em(lambda: iter(np.array_split(points, 3)), start)
    ours = [step.mixture for step in gmm.steps(points, start, 30, tol=0)]
    assert any(np.allclose(mixture.variances, batched.variances, rtol=1e-6) for mixture in ours)


@pytest.mark.parametrize("model", [MiVLAD(pca_energy=0.9), MiFV(standardize=False)], ids=str)
@pytest.mark.parametrize("n_bags", [4, 400], ids=["huge bags", "many bags"])
@pytest.mark.slow
def test_working_memory_is_far_below_the_size_of_the_input(model, n_bags):
    bags = blobs([400_000 // n_bags] * n_bags, d=20)  # 64 MB
    model = clone(model).set_params(max_instances=2_000, random_state=0)
    tracemalloc.start()
    try:
        model.fit(bags, np.arange(n_bags) % 2).predict(bags)
        assert tracemalloc.get_traced_memory()[1] < 12e6
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("method", [MiVLAD, MiFV])
def test_float32_stays_float32_through_rescaling(method):
    bags = [bag.astype(np.float32) for bag in blobs([5] * 20)]
    model = method(pca_energy=0.9, random_state=0).fit(bags, [0, 1] * 10)
    assert model.encoder_.transform(*model._prepare(bags)).dtype == np.float32


@pytest.mark.slow
def test_kmeans_makes_only_a_sample_of_wide_sparse_bags_dense(monkeypatch):
    monkeypatch.setattr(_codebooks, "_MADE_DENSE_UP_TO", 200_000)
    bags = [sparse.eye(10, 5_000, 10 * k, format="csr") for k in range(100)]  # 40 MB if dense
    encoder = VLADEncoder().fit(bags)  # imports what it needs
    tracemalloc.start()
    encoder.fit(bags)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 15e6
    assert np.count_nonzero(encoder.centroids_.max(axis=0) > 1e-9) == 40
    everything = VLADEncoder(1, max_instances=None).fit(bags)
    assert_allclose(everything.centroids_[0, :1000], 1 / 1000)


def test_kmeans_on_all_of_too_many_sparse_instances_is_refused_at_once():
    bags = [sparse.eye(30, 300_000, k, format="csr") for k in range(60)]
    with pytest.raises(ValueError, match="max_memory_gb"):
        MiVLAD(max_instances=None).fit(bags, [0, 1] * 30)
