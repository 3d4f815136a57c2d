"""The frames that every method ends with. All that they ask for is a trained model."""

from dataclasses import replace
from typing import Any

import numpy as np

from milviz._palette import label_colours
from milviz._words import cleaned, count, number, tex, tex_share, tex_term
from milviz.drawing import OUTER, RIGHT, Frame, Layer, LazyFrame, Panel, Points, Texts, Tip
from milviz.walkthroughs._parts.bag_space import BagSpace, ScoreSpace
from milviz.walkthroughs._parts.plane import plane, pool_by_label, spotlight, unlisted
from milviz.walkthroughs._parts.story import frame
from milviz.walkthroughs._run import CloseUp, Linear, Trained


class ClassifierFrames:
    """A story says how it shows one bag, and may add what was learnt to instance space."""

    state: Any = None  # the centroids, mixture or prototypes at the end of the run

    def __init__(self, trained: Trained) -> None:
        self.data, self.trained = trained.data, trained
        self.space = BagSpace(trained) if isinstance(trained, Linear) else ScoreSpace(trained)

    def close_up(self, bag: CloseUp) -> tuple[Panel, Panel]:
        """The bag in instance space, and what the model makes of it, in the `INNER` slot."""
        raise NotImplementedError

    def landmarks(self) -> list[Layer]:
        """What was learnt, in instance space."""
        return []

    def everything(self) -> Panel:
        layers = [pool_by_label(self.data, opacity=0.5), *self.landmarks()]
        return plane(self.data, "Instance space", *map(unlisted, layers))

    def score_in_tex(self, bag: CloseUp) -> str:
        trained, f = self.trained, self.space.position_of(bag)[0, 0]
        if not isinstance(trained, Linear):
            return rf"f \approx {{{tex(f)}}}"
        w, b, z = trained.weights[:-1], trained.weights[-1], cleaned(trained.vector_of(bag))
        products = (rf"{tex_term(a)} \cdot {tex_term(b)}" for a, b in zip(w, z, strict=True))
        dot = " + ".join(products) if len(w) <= 4 else tex(f - b)
        return rf"f = w \cdot z + b \approx {dot} + {tex_term(b)} \approx {{{tex(f)}}}"

    def testing(self) -> list[LazyFrame]:
        frames = [self.prediction(self.data.new_bag)] if self.data.new_bag else []
        return [*frames, self.accuracy()] if self.data.is_tested else frames

    @frame("Classify", "boundary")
    def boundary(self, lead: str) -> Frame:
        """`lead` is a sentence up to "gets so many bags right"."""
        bags = self.space.bags()
        outlined = bags.legend[0]._replace(label="outlined: the bag in the formula", colour="ink")
        bags = replace(bags, legend=[*bags.legend, outlined])
        return Frame(
            f"{lead} gets {self.trained.n_right} of the {len(self.data.bags)} training bags right.",
            self.score_in_tex(self.data.focus),
            [self.everything(), self.space.panel(RIGHT, *self.space.boundary(), bags)],
        )

    @frame("Predict", "prediction")
    def prediction(self, new: CloseUp) -> Frame:
        xy = self.space.position_of(new)
        f, said = number(xy[0, 0]), str(label_colours(xy[0, 0] > 0))
        result = ", which is right" if said == new.kind else f", but it is really {new.kind}"
        tip, legend = Tip("{0}\nf = {1}, so {2}", new.title, f, said), spotlight(new).legend
        point = Points("new", xy, shape="spark", size=9, link="unseen", tip=tip, legend=legend)
        is_near = abs(xy[0, 0]) < 0.4 * np.abs(self.trained.scores).max()
        dx = np.copysign(1, xy[0, 0]) * (40 if is_near else -8)  # clear of the boundary or the edge
        name = Texts("name", xy, f"f = {f}", dy=-20, dx=dx, bold=True, halo=True)
        return Frame(
            f"It lands at f = {f}, so the {self.trained.name} calls it {said}"
            f"{'' if new.positive is None else result}.",
            self.score_in_tex(new),
            [*self.close_up(new), self.space.panel(OUTER, *self.waiting(), point, name)],
        )

    @frame("Predict", "accuracy")
    def accuracy(self) -> Frame:
        space = self.space.panel(RIGHT, *self.space.boundary(), *self.space.unseen())
        return Frame(*self.accuracy_in_words(), [self.everything(), space])

    def accuracy_in_words(self) -> tuple[str, str]:
        """A caption and a formula."""
        trained = self.trained
        right, total = int(trained.unseen_right.sum()), len(trained.unseen_right)
        caveat = f", but {trained.caveat}" if trained.caveat else ""
        return (
            f"Of {count(total, 'unseen bag')}, {right} land on their own side of the boundary: an "
            f"accuracy of {trained.accuracy:.0%}{caveat}.",
            rf"\text{{held-out accuracy}} = {tex_share(right, total)}",
        )

    def waiting(self) -> list[Layer]:
        """The boundary and the training bags, faint behind an unseen one."""
        return list(map(unlisted, [*self.space.boundary(), self.space.bags(opacity=0.3)]))
