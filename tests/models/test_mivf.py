import numpy as np
import pytest
from sklearn.svm import LinearSVC

from milviz import FisherEncoder, MiVF, VLADEncoder, datasets

DATA = datasets.toy("ring", 20)


def test_it_is_a_linear_svm_on_both_normalised_vectors():
    model = MiVF(3, 2, standardize=False, random_state=0).fit(DATA.bags, DATA.y)
    encoders = VLADEncoder(3, random_state=0), FisherEncoder(2, random_state=0)
    vectors = np.hstack([encoder.fit_transform(DATA.bags) for encoder in encoders])
    expected = LinearSVC(dual=False).fit(vectors, DATA.y).decision_function(vectors)
    assert model.coef_.shape == (1, 3 * 2 + 2 * 5)
    assert model.decision_function(DATA.bags) == pytest.approx(expected, abs=1e-3)


def test_an_instance_scores_what_leaving_it_out_costs():
    model, bag = MiVF(random_state=0).fit(DATA.bags, DATA.y), DATA.bags[1]
    without = model.decision_function([np.delete(bag, i, axis=0) for i in range(len(bag))])
    drops = model.decision_function([bag]) - without
    assert model.instance_scores([bag], "removal")[0] == pytest.approx(drops, abs=1e-6)
