"""What a run ends in: a model that can decide on bags and score instances, and how it fares."""

from functools import cached_property

import numpy as np

from milviz._palette import label_colours
from milviz._parameters import positive_number
from milviz._types import Floats, Labels, Mask
from milviz.bags import Bags, check_bags
from milviz.fitting import LinearModel, misfit
from milviz.maths import svm
from milviz.walkthroughs._run.close_up import CloseUp
from milviz.walkthroughs._run.prepared import PreparedBags


def shortfalls(scores: Floats, positive: Mask) -> Floats:
    """max(0, 1 - y f): how far each bag is from the margin on its side."""
    gaps: Floats = np.maximum(0, 1 - np.where(positive, scores, -scores))
    return gaps


class Trained:
    """A subclass defines `decide`. Bags and instances are rescaled, as `data.bags` are."""

    name = "model"  # in captions
    least_reach = 1.3  # of the axis of its scores, which by default shows an SVM's margin

    def __init__(self, data: PreparedBags) -> None:
        self.data = data

    def decide(self, bags: Bags) -> Floats:
        """Each bag's score f, which is above 0 if it is called positive."""
        raise NotImplementedError

    def score_instances(self, bag: Floats, how: str | None = None) -> Floats:
        """High where an instance speaks for positive. If that is not known, its bag's score.

        `how` is as in the estimators, for the methods that `evidence` offers.
        """
        return np.repeat(self.decide(check_bags([bag])), len(bag))

    def misfit(self, objective: float | None = None) -> tuple[float, float]:
        """To choose the positive class by. A tie goes by `objective`, or else by its own."""
        own = self.objective if objective is None else objective
        return misfit(self.scores, self.data.positive, own)

    @property
    def objective(self) -> float | None:
        return None

    @cached_property
    def scores(self) -> Floats:
        return self.decide(self.data.bags)

    @cached_property
    def unseen_scores(self) -> Floats:
        unseen = self.data.unseen_bags
        return np.empty(0) if unseen is None else self.decide(unseen)

    @property
    def n_right(self) -> int:
        """Among the training bags."""
        return int(np.sum((self.scores > 0) == self.data.positive))

    @property
    def predictions(self) -> Labels:
        positive = self.data.positive
        like = np.where(self.unseen_scores > 0, positive.argmax(), positive.argmin())
        return self.data.targets[like]

    @cached_property
    def unseen_right(self) -> Mask:
        return np.asarray((self.unseen_scores > 0) == self.data.unseen_positive)

    @property
    def accuracy(self) -> float:
        return float(self.unseen_right.mean())

    @property
    def is_misleading(self) -> bool:
        """Whether the unseen bags, or the predictions for them, are all of one class."""
        sides = self.unseen_scores > 0, self.data.unseen_positive
        return any(len(side) > 1 and side.all() == side.any() for side in sides)

    @property
    def caveat(self) -> str:
        """What keeps the accuracy from being as good as it sounds."""
        said, share = self.unseen_scores > 0, self.data.unseen_positive.mean()
        if share in (0, 1):
            return f"all the tested bags are {label_colours(share > 0)}"
        if self.is_misleading:
            return f"it calls every bag {label_colours(said[0])}"
        if abs(share - 0.5) > 0.15:
            return f"always saying {label_colours(share > 0.5)} scores {max(share, 1 - share):.0%}"
        return ""


class Linear(Trained):
    """A model that turns each bag into a vector z, and scores it w·z + b."""

    def __init__(self, data: PreparedBags, model: LinearModel) -> None:
        super().__init__(data)
        self.model, self.weights = model, model.weights.ravel()  # the bias is last

    def decide(self, bags: Bags) -> Floats:
        return self.model.decide(bags).ravel()

    def score_instances(self, bag: Floats, how: str | None = None) -> Floats:
        return self.model.instance_scores(bag, how).ravel()

    @cached_property
    def scores(self) -> Floats:
        return svm.scores(self.vectors, self.weights)

    @cached_property
    def vectors(self) -> Floats:
        return self.model.vectors(self.data.bags)

    @cached_property
    def unseen_vectors(self) -> Floats:
        unseen = self.data.unseen_bags
        return self.vectors[:0] if unseen is None else self.model.vectors(unseen)

    def vector_of(self, bag: CloseUp) -> Floats:
        if bag.is_test_bag:
            return np.ravel(self.model.vectors(check_bags([bag.instances])))
        if bag.index is None:
            return np.ravel(self.unseen_vectors[self.data.new_bag_index])
        return np.ravel(self.vectors[bag.index])


class TrainedSVM(Linear):
    name = "SVM"

    def __init__(self, data: PreparedBags, model: LinearModel, C: float) -> None:
        super().__init__(data, model)
        self.C = positive_number("C", C)

    @property
    def objective(self) -> float:
        return svm.objective(self.weights, self.scores, 2.0 * self.data.positive - 1, self.C)
