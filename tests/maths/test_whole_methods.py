"""Each method is one `train` and one `decide`, and that is the code that runs."""

import inspect
from unittest.mock import patch

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.tree import DecisionTreeClassifier

import milviz
from milviz import baselines, datasets, explore, maths, walkthroughs

DATA, NEW = datasets.toy("witness", 20), datasets.toy("witness", 10, random_state=1)
METHODS = {  # the module in maths -> its estimator and its walkthrough
    "mivlad": (milviz.MiVLAD, "vlad"),
    "mifv": (milviz.MiFV, "fisher"),
    "mivf": (milviz.MiVF, None),
    "milis": (milviz.MILIS, "milis"),
    "attention": (milviz.AttentionMIL, "attention"),
    "emdd": (baselines.EMDD, "emdd"),
    "misvm": (baselines.MiSVM, "misvm"),
    "miles": (baselines.MILES, "miles"),
    "migraph": (baselines.MiGraph, "migraph"),
    "cce": (baselines.CCE, "cce"),
    "miwrapper": (baselines.MIWrapper, "miwrapper"),
    "miboosting": (baselines.MIBoosting, "miboosting"),
}
WRAPPING = ("cce", "miwrapper", "miboosting")


def spy(module, name):
    return patch.object(module, name, wraps=getattr(module, name))


@pytest.mark.parametrize("name", [name for name in METHODS if name not in WRAPPING])
def test_the_plain_pair_decides_as_the_estimator_does(name):
    module, estimator = getattr(maths, name), METHODS[name][0](standardize=False, random_state=0)
    plain = module.decide(module.train(DATA.bags, DATA.y.tolist()), NEW.bags)
    assert_allclose(plain, estimator.fit(DATA).decision_function(NEW), atol=1e-6)


def test_the_methods_that_wrap_a_classifier_run_by_themselves():
    def learn(instances, guesses, weights):
        return DecisionTreeClassifier(max_depth=2).fit(instances, guesses, weights)

    given = {"cce": [], "miwrapper": [DecisionTreeClassifier(max_depth=2)], "miboosting": [learn]}
    for name, more in given.items():
        module = getattr(maths, name)
        scores = module.decide(module.train(DATA.bags, DATA.y, *more), NEW.bags)
        assert np.mean((scores > 0) == NEW.y) >= 0.8, name


@pytest.mark.parametrize("name", METHODS)
def test_estimators_and_walkthroughs_go_through_a_short_train(name):
    module, (estimator, walkthrough) = getattr(maths, name), METHODS[name]
    assert len(inspect.getsourcelines(module.train)[0]) <= 25
    if walkthrough:
        assert "def train(" in getattr(walkthroughs, walkthrough)(DATA).code
    with spy(module, "train") as train:
        estimator(random_state=0).fit(DATA)
        assert train.call_count == 1
        if walkthrough:
            getattr(walkthroughs, walkthrough)(DATA)
            assert train.call_count == 2


@pytest.mark.parametrize("name", ["musk1", "musk2"])
def test_musk_goes_through_the_terms_that_the_lessons_show(name):
    musk = datasets.load(name)
    for module, terms, kind in [
        (maths.vlad, "vlad_terms", milviz.MiVLAD),
        (maths.fisher, "fisher_terms", milviz.MiFV),
    ]:
        with spy(module, terms) as called:
            kind(random_state=0).fit(musk)
        assert sum(len(call.args[0]) for call in called.call_args_list) == len(np.vstack(musk.bags))


def test_one_bag_s_way_through_the_network_gives_its_score():
    model = maths.attention.train(DATA.bags, DATA.y)
    _, a, f = maths.attention.attend(model.network, (NEW.bags[1] - model.origin) / model.unit)
    assert (a.sum(), f[0]) == pytest.approx((1, maths.attention.decide(model, NEW.bags)[1]))


@pytest.mark.parametrize("kind", [milviz.MiVLAD, milviz.MiFV, milviz.MILIS])
def test_an_estimator_has_few_base_classes(kind):
    assert sum(base.__module__.startswith("milviz") for base in kind.__mro__[1:]) <= 3


def test_an_explorer_names_its_parameters():
    parameters = inspect.signature(explore.fisher).parameters
    assert {"n_components", "blocks", "view", "unseen", "controls", "frame"} <= set(parameters)
    assert parameters["n_components"].default == 2
    assert all(f"\n{name}" in explore.fisher.__doc__ for name in ("view", "controls", "frame"))


def test_a_walkthrough_opens_on_the_frame_that_it_is_given():
    walk = walkthroughs.vlad(DATA, frame="residuals")
    assert walk.frames.first == walk.frames.position(None) == walk.frames.names.index("residuals")
    with pytest.raises(ValueError, match="frame must be"):
        walkthroughs.vlad(DATA, frame="nowhere")
