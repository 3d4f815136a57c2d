"""miV&F: a bag's VLAD vector and its Fisher vector, joined, and which half the SVM relies on."""

from dataclasses import replace
from typing import Any

import numpy as np

from milviz._types import Seed
from milviz._words import count, number, numbers, tex, tex_vector
from milviz.drawing import INNER, LOWER, RIGHT, UPPER, Axis, Frame, Layer, Panel, Slot, Tip
from milviz.fitting import (
    FISHER_BLOCKS,
    FisherEncoding,
    LinearModel,
    VladEncoding,
    embedding_steps,
    fit_svms,
    kept_entries,
)
from milviz.maths import mivf as maths
from milviz.walkthroughs._parts.bag_list import all_bags, one_pool
from milviz.walkthroughs._parts.charts import bars, round_up
from milviz.walkthroughs._parts.long_vectors import LongVector
from milviz.walkthroughs._parts.overview import Entries, Stages, overview
from milviz.walkthroughs._parts.plane import backdrop, legend_entry, plane, spotlight
from milviz.walkthroughs._parts.story import Story, frame
from milviz.walkthroughs._parts.sum_frames import SumFrames
from milviz.walkthroughs._parts.svm_frames import SvmFrames
from milviz.walkthroughs._run import CloseUp, PreparedBags, TrainedSVM
from milviz.walkthroughs._run.controls import C_SLIDER, counter
from milviz.walkthroughs._run.method import VECTORS, Method
from milviz.walkthroughs._stories.fisher import FisherFrames
from milviz.walkthroughs._stories.gmm import EMRun, outlines
from milviz.walkthroughs._stories.kmeans import KMeansRun, centroid_marks
from milviz.walkthroughs._stories.vlad import VladFrames

_HALVES, _COLOURS, _MOST_BARS = ["VLAD", "Fisher"], ["k4", "k3"], 28


@Method(
    scene="spread",
    own_controls=(
        counter("n_clusters", "centroids", 8, "codebook"),
        counter("n_components", "Gaussians", 8, "mixture"),
        C_SLIDER,
    ),
    family=VECTORS,
    question="Why choose between two vectors, if a bag can have both?",
)
def mivf(
    data: PreparedBags,
    n_clusters: int = 2,
    n_components: int = 2,
    *,
    C: float = 1.0,
    random_state: Seed = 0,
) -> Story:
    """miV&F from its two vectors to a prediction. The parameters are those of `MiVF`."""
    k_means = KMeansRun(data, n_clusters, None, 100, random_state)
    em = EMRun(data, n_components, None, 100, random_state)
    steps = embedding_steps(kmeans=lambda *_: k_means.state, gmm=lambda *_: em.state, svm=fit_svms)
    shown = _JoinedFrames(data, maths.train(data.bags, data.positive, C=C, step=steps), C)
    learnt = [k_means.frames(most_rounds=0)[-1], em.frames(most_rounds=0)[-1]]
    frames = [all_bags(data), one_pool(data, "what follows")]
    frames += [one._replace(phase="Landmarks", state=None) for one in learnt]
    frames += [shown.half("vlad", shown.vlad), shown.half("fisher", shown.fisher), shown.joined()]
    frames += [shown.halves(), *shown.classifying(), overview(shown)]
    drawn, warning = {"codebook": k_means.state}, k_means.warning or em.warning
    return Story("miV&F", frames, "joined", shown.trained, drawn=drawn, warning=warning)


class _JoinedFrames(SvmFrames):
    learnt = "centroids and Gaussians"

    def __init__(self, data: PreparedBags, model: maths.Model, C: float) -> None:
        vlad = VladEncoding(model.centroids)
        fisher = FisherEncoding(
            model.mixture, kept_entries(FISHER_BLOCKS, data.n_features), True, True
        )
        super().__init__(TrainedSVM(data, LinearModel([vlad, fisher], model.weights), C))
        views = self.trained.model.of_view(0), self.trained.model.of_view(1)
        self.vlad = VladFrames(data, vlad, views[0].weights, C)
        self.fisher = FisherFrames(data, fisher, views[1].weights, C)
        self.half_of = np.repeat([0, 1], [vlad.length, fisher.length])  # for each entry

    @property
    def stages(self) -> Stages:
        titles = "The bag and the landmarks", "Both sums", "Normalised"
        learnt = f"{count(self.vlad.K, 'centroid')} and {count(self.fisher.K, 'Gaussian')}"
        return self.svm_stages(titles, "codebook", "vlad-vector", "joined", learnt)

    def landmarks(self) -> list[Layer]:
        legend = legend_entry("Gaussian", "ring", _COLOURS[1])
        ellipses = outlines(
            "gaussians", self.fisher.mixture, colour=_COLOURS[1], link=None, legend=legend
        )
        markers, names = centroid_marks(self.data, self.vlad.centroids, 7.5, "fixed")
        legend = legend_entry("centroid", "square", _COLOURS[0])
        return [ellipses, replace(markers, colour=_COLOURS[0], legend=legend), names]

    def among_landmarks(self, bag: CloseUp) -> Panel:
        layers = [backdrop(self.data), spotlight(bag), *self.landmarks()]
        return plane(self.data, f"{bag.title} and the landmarks", *layers)

    def entries(self, bag: CloseUp) -> Entries:
        vlad, fisher = self.vlad.entries(bag), self.fisher.entries(bag)
        links = vlad.links + [link.partition(" ")[2] for link in fisher.links]  # k is a centroid
        values = (np.concatenate(pair) for pair in zip(vlad[3:], fisher[3:], strict=True))
        return Entries(vlad.names + fisher.names, links, np.take(_COLOURS, self.half_of), *values)

    def close_up(self, bag: CloseUp, slot: Slot = INNER) -> tuple[Panel, Panel]:
        entries = self.entries(bag)
        title = "Both vectors, joined" if slot == RIGHT else "Its vector"
        z, links = entries.normalised, np.array([f"e{i} {k}" for i, k in enumerate(entries.links)])
        if len(z) > _MOST_BARS:
            blocks = {name[0]: np.flatnonzero(self.half_of == i) for i, name in enumerate(_HALVES)}
            vector = LongVector(z, entries.names, blocks, entries.colours, links, np.abs(z).max())
            return self.among_landmarks(bag), vector.strips(title, slot)
        look: dict[str, Any] = {"colour": entries.colours, "link": links}
        tip, axis = Tip("{0} = {1}", entries.names, numbers(z)), Axis(-1, 1, "value", room=40)
        return self.among_landmarks(bag), bars(
            "vector", title, slot, axis, z, entries.names, tip=tip, **look
        )

    @frame("Encode", "{}-vector")
    def half(self, name: str, method: SumFrames) -> Frame:
        bag = self.data.focus
        z = method.vector(bag, "sum")
        how = "As in miVLAD, its residuals" if name == "vlad" else "As in miFV, its pulls"
        return Frame(
            f"{how} add up, and give {bag.name} a vector of {count(len(z), 'number')}.",
            rf"\text{{sums}} = {tex_vector(z)}",
            [method.picture(bag, "sum"), method.bars(bag, "sum")],
        )

    @frame("Encode", "joined")
    def joined(self) -> Frame:
        lengths = np.bincount(self.half_of)
        return Frame(
            "Each vector is normalised to length 1, so that neither dominates. Then the two are "
            "joined end to end.",
            rf"z = [z_V, z_F], \qquad {lengths[0]} + {lengths[1]} = {lengths.sum()}"
            r"\text{ numbers}",
            self.close_up(self.data.focus, RIGHT),
        )

    @frame("Classify", "halves")
    def halves(self) -> Frame:
        w, z, positive = self.trained.weights[:-1], self.trained.vectors, self.data.positive
        squares = np.bincount(self.half_of, w**2)
        shares = 100 * squares / (squares.sum() or 1)
        gaps = np.bincount(self.half_of, w * (z[positive].mean(axis=0) - z[~positive].mean(axis=0)))
        percent = Axis(0, 118, ticks=[(at, f"{at}%") for at in (0, 50, 100)], room=30)
        reach = round_up(1.2 * np.abs(gaps).max())
        label = "mean score of positive bags, less that of negative ones"
        gap = Axis(-reach if gaps.min() < 0 else 0, reach, label, room=40)
        look: dict[str, Any] = {"names": _HALVES, "colour": _COLOURS}
        texts = [f"{share:.0f}%" for share in shares]
        return Frame(
            f"One SVM weighs both halves: here the {_HALVES[shares.argmax()]} half has "
            f"{shares.max():.0f}% of the weight, and makes {number(gaps[shares.argmax()])} of the "
            f"gap of {number(gaps.sum())} between the classes' scores.",
            rf"\|w\|^2 = \|w_V\|^2 + \|w_F\|^2 \approx {tex(squares[0])} + {tex(squares[1])} "
            rf"\approx {tex(squares.sum())}",
            [
                plane(self.data, "The landmarks", backdrop(self.data), *self.landmarks()),
                bars("shares", "Share of ‖w‖²", UPPER, percent, shares, texts=texts, **look),
                bars("gaps", "How far it parts the classes", LOWER, gap, gaps, **look),
            ],
        )
