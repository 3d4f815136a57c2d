"""A Gaussian mixture, fitted by EM."""

from typing import Any

import numpy as np

from milviz._palette import blended_colours, centre_shapes
from milviz._parameters import whole_number
from milviz._types import Floats, Seed
from milviz._words import count, number, numbers, spots, subscript, tex, tex_spot, tex_vector
from milviz.drawing import LOWER, UPPER, Axis, Ellipses, Frame, Layer, LazyFrame, Panel, Points, Tip
from milviz.fitting import check_mixture, mixture_start
from milviz.maths import gmm as em
from milviz.walkthroughs._parts import plane as marks
from milviz.walkthroughs._parts.bag_list import all_bags, bag_list, one_pool
from milviz.walkthroughs._parts.charts import bars, centre_look
from milviz.walkthroughs._parts.patch_frames import nearest_patches
from milviz.walkthroughs._parts.plane import centre_links, legend_entry, plane
from milviz.walkthroughs._parts.rounds import Curve, RoundFrame, named_frames, shown_steps
from milviz.walkthroughs._parts.story import Story, frame
from milviz.walkthroughs._parts.thumbnails import centre_urls, pixel_shape
from milviz.walkthroughs._run import CloseUp, PreparedBags
from milviz.walkthroughs._run.controls import START, counter
from milviz.walkthroughs._run.method import VECTORS, Landmarks, Method

ELLIPSE_SIGMAS = 2
COMPONENTS = counter("n_components", "K", 8, "mixture")
_NARROWEST = 0.004  # of the picture's width: a dragged Gaussian can be a needle, but not a line


class Gaussians(Landmarks):
    hint = "Drag a Gaussian's centre or any grip. Click a point to see its bag."
    count, depend_on = "n_components", ("n_components",)

    def checked(self, name: str, start: Any, n_features: int | None = None) -> Any:
        return [part.tolist() for part in check_mixture(name, start, n_features)]

    def moved(self, data: PreparedBags, shown: Any, handle: str, key: int, to: Floats) -> Any:
        weights, means, variances = map(np.array, shown)
        if handle == "mean":
            means[key] = data.view.moved(means[key], to)
        else:
            axis = ("width", "height").index(handle)
            narrowest = _NARROWEST * (data.view.x.stop - data.view.x.start)
            variances[key, axis] = max(abs(to - means[key])[axis] / ELLIPSE_SIGMAS, narrowest) ** 2
        return weights, means, variances

    def start_at(self, data: PreparedBags, instances: Floats) -> Any:
        return em.round_start(data.pool, instances)


@Method(
    "Mixture",
    "MiFV",
    scene="ring",
    classifies=False,
    own_controls=(COMPONENTS, START),
    landmarks=Gaussians(),
    family=VECTORS,
    question="What if a landmark knew its own size and shape?",
)
def gmm(
    data: PreparedBags,
    n_components: int = 2,
    *,
    start: Any = None,
    max_iter: int = 100,
    random_state: Seed = 0,
) -> Story:
    """Pool the bags, then alternate E and M steps until the likelihood stops climbing.

    `start` is the first mixture, (weights, means, variances); by default, round Gaussians on the
    centroids of k-means. With ``max_iter=0`` it stays as it is.
    """
    run = EMRun(data, n_components, start, max_iter, random_state)
    frames = [*run.frames(most_rounds=3, n_later=7), run.shared_mixture()]
    settings = {"n_components": run.K, "mixture": run.state}
    return Story("A mixture by EM", frames, "mixture", settings=settings, warning=run.warning)


def outlines(name: str, mixture: em.Mixture, **style: Any) -> Ellipses:
    look = centre_look(range(len(mixture.weights))) | {"width": 1 + 4 * mixture.weights.clip(0, 1)}
    return Ellipses(
        name, mixture.means, ELLIPSE_SIGMAS * np.sqrt(mixture.variances), **look | style
    )


def gaussian_marks(
    data: PreparedBags, mixture: em.Mixture, size: float = 9
) -> tuple[Layer, list[Layer]]:
    """The ellipses, to go under the instances; and their centres and grips, to go on top."""
    ks, sigmas = np.arange(len(mixture.weights)), np.sqrt(mixture.variances)
    tip = Tip(
        "Gaussian {0}\nweight {1}, mean {2}, widths {3}",
        ks + 1,
        numbers(mixture.weights),
        spots(mixture.means),
        spots(sigmas),
        picture=centre_urls(data, mixture.means),
    )
    legend = legend_entry("2σ outline; thicker is heavier", "ring", "soft")
    ellipses = outlines("gaussians", mixture, fill=0.07, tip=tip, legend=legend)
    markers = marks.centres(data, mixture.means, "Gaussian", size, tip=tip, handle="mean")
    if not (data.editing and data.is_flat):  # in a view, no grip stands for one width alone
        return ellipses, markers
    style: dict[str, Any] = centre_look(ks) | {"size": 4.2, "outline": "ink", "tip": tip}
    grips = [
        Points(name, mixture.means + ellipses.radii * way, handle=name, **style)
        for name, way in [("width", [1, 0]), ("height", [0, 1])]
    ]
    return ellipses, [*grips, *markers]


def soft_look(posteriors: Floats) -> dict[str, Any]:
    return {
        "colour": blended_colours(posteriors),
        "shape": centre_shapes(posteriors.argmax(axis=1)),
    }


def posterior_lines(posteriors: Floats) -> tuple[str, list[list[str]]]:
    """A tooltip's line, and its columns."""
    line = ", ".join(f"g{subscript(k + 1)} = {{{k}}}" for k in range(posteriors.shape[1]))
    return f"\nshares: {line}", [numbers(column) for column in posteriors.round(2).T]


def soft_links(bag: CloseUp, posteriors: Floats) -> list[str]:
    """Each instance belongs to every Gaussian that has a tenth of it or more."""
    shared = (centre_links(np.flatnonzero(row >= 0.1)) for row in posteriors)
    return bag.links([" ".join([*links, bag.link]) for links in shared])


class EMRun:
    def __init__(
        self, data: PreparedBags, n_components: int, start: Any, max_iter: int, random_state: Seed
    ) -> None:
        self.data, self.given_start = data, start is not None
        if start is None:
            centroids = data.kmeans_start("n_components", n_components, random_state)
            start = mixture_start(data.pool, centroids)
        self.max_iter = whole_number("max_iter", max_iter, minimum=0)
        start = check_mixture("start", start, data.n_features)
        self.steps = list(em.steps(data.pool, start, self.max_iter))
        self.state, self.K = self.steps[-1].mixture, len(start.weights)
        values = np.array([step.log_likelihood for step in self.steps[::2]])
        self.curve = Curve("Log-likelihood per instance", "L = ", np.arange(len(values)), values)

    @property
    def warning(self) -> str:
        floor = em.variance_floor(self.data.pool)
        unused = self.steps[-1].posteriors.sum(axis=0) < 0.01
        collapsed = np.all(self.state.variances < 1.05 * floor, axis=1)
        distinct = len(np.unique(self.data.pool, axis=0)) if collapsed.any() else self.K
        if distinct < self.K:
            return f"K = {self.K}, but there are only {count(distinct, 'distinct point')}."
        if unused.any():
            return f"No instance has a share in Gaussian {unused.argmax() + 1}."
        if collapsed.any():
            k = collapsed.argmax() + 1
            return f"Gaussian {k} has collapsed to a point; only the variance floor keeps it open."
        return ""

    def frames(self, most_rounds: int, n_later: int = 0) -> list[LazyFrame]:
        """From the bags to the mixture."""
        round_frames = [RoundFrame("start", self.steps[0].mixture, self._start, ())]
        for i in shown_steps(self.steps, most_rounds, n_later):
            step = self.steps[i]
            draw = self._maximise if step.name == "M" else self._expect
            round_frames.append(
                RoundFrame(f"{step.name}-{step.iteration}", step.mixture, draw, (i,))
            )
        data, rounds = self.data, named_frames("EM", round_frames, end="mixture")
        if pixel_shape(data):
            rounds += nearest_patches(data, self.state.means, "mean", rounds[-1])
        return [all_bags(data), one_pool(data, "the mixture"), *rounds]

    @frame("Mixture", "shared")
    def shared_mixture(self) -> Frame:
        data, focus = self.data, self.data.focus
        posteriors = em.e_step(data.points, self.state)[0]
        own = posteriors[focus.first_row :][: len(focus.instances)]
        line, columns = posterior_lines(own[focus.drawn])
        ellipses, markers = gaussian_marks(data, self.state)
        instances = marks.spotlight(
            focus,
            link=soft_links(focus, own[focus.drawn]),
            tip=marks.bag_tip(focus, line, *columns),
            legend=[],
            **soft_look(own[focus.drawn]),
        )
        look = {name: np.asarray(column) for name, column in soft_look(posteriors).items()}
        links = np.array([f"i{row} k{k}" for row, k in enumerate(posteriors.argmax(axis=1))])
        layers = [ellipses, marks.backdrop(data), instances, *markers]
        return Frame(
            f"All bags share this one mixture: {focus.name} has no Gaussians of its own, only "
            "shares in these.",
            rf"\sum g(k) = {tex_vector(own.sum(axis=0))} \quad"
            rf"\text{{of its {count(len(own), 'instance')}}}",
            [
                plane(data, f"{focus.title} under the mixture", *layers),
                bag_list(data, "The bags, by shares", link=links, **look),
            ],
        )

    def _start(self) -> Frame:
        start = self.steps[0].mixture
        ellipses, markers = gaussian_marks(self.data, start)
        how = "as they were put" if self.given_start else "round, equal, and where k-means ended"
        left = plane(self.data, "Start", ellipses, marks.pool(self.data), *markers)
        return Frame(
            f"EM begins with K = {count(self.K, 'Gaussian')}, {how}.",
            r"p(x) = \sum \pi_k \, N(x \,|\, \mu_k, \sigma_k^2), \qquad "
            rf"\pi = {tex_vector(start.weights)}, \quad \sigma_1 = "
            + tex_spot(np.sqrt(start.variances[0])),
            [left, *self._charts(0)],
        )

    def _expect(self, i: int) -> Frame:
        step, is_last = self.steps[i], i == len(self.steps) - 1
        torn = int(np.sum(step.posteriors.max(axis=1) < 0.9))
        sharing = (
            f"for {count(torn, 'instance') if torn else 'none'} the largest share is below 90%"
        )
        if not self.max_iter:
            caption = f"The Gaussians are pinned, and share the instances out; {sharing}."
        elif is_last:
            settled = step.iteration < self.max_iter
            result = "the likelihood has almost stopped climbing" if settled else "EM is stopped"
            caption = f"After {count(step.iteration, 'round')} {result}, and this is the mixture."
        else:
            caption = (
                "E step: each instance is shared among the Gaussians by how well they explain it; "
                f"{sharing}."
            )
        drawn = self.data.drawn_of_pool
        j = drawn[step.posteriors[drawn].max(axis=1).argmin()]
        ring = Points("example", self.data.pool[j], key=[int(j)], hollow=True, size=8)
        return Frame(
            caption,
            r"g(k) = \pi_k \, N(x \,|\, \mu_k, \sigma_k^2) \,/\, p(x), \qquad "
            rf"\text{{at the circled instance, }} g = {tex_vector(step.posteriors[j].round(2))}",
            [self._plane(i, "The mixture" if is_last else "E step", ring), *self._charts(i)],
        )

    def _maximise(self, i: int) -> Frame:
        before, step = self.steps[i - 1], self.steps[i]
        mixture, gain = step.mixture, step.log_likelihood - before.log_likelihood
        k = int(np.abs(np.log(mixture.variances / before.mixture.variances)).sum(axis=1).argmax())
        n = f"{{{k + 1}}}"
        return Frame(
            f"M step of round {step.iteration}: each Gaussian moves and stretches to fit its "
            "shares, and the log-likelihood "
            f"{'climbs' if gain >= 0 else 'changes'} by {number(round(gain, 9))}.",
            rf"\mu_{n} = \sum g \, x \,/ \sum g = {tex_spot(mixture.means[k])}, \quad "
            rf"\sigma_{n} = {tex_spot(np.sqrt(mixture.variances[k]))}, \quad \pi_{n} = "
            rf"{tex(step.posteriors[:, k].sum())} / {len(step.posteriors)} \approx "
            + tex(mixture.weights[k]),
            [self._plane(i, "M step"), *self._charts(i)],
        )

    def _plane(self, i: int, title: str, *extras: Layer) -> Panel:
        data, step = self.data, self.steps[i]
        posteriors = step.posteriors[data.drawn_of_pool]
        line, columns = posterior_lines(posteriors)
        instances = marks.pool(
            data,
            opacity=0.6,
            link=centre_links(posteriors.argmax(axis=1)),
            tip=marks.instance_tip(data, line, *columns),
            **soft_look(posteriors),
        )
        ellipses, markers = gaussian_marks(data, step.mixture)
        return plane(data, title, instances, ellipses, *extras, *markers)

    def _charts(self, i: int) -> list[Panel]:
        ks, step = np.arange(self.K), self.steps[i]
        weights, n = step.mixture.weights, len(self.data.pool)
        shares = "Gaussian {0}\n{1} of {2} instances ≈ {3}"
        return [
            self.curve.panel(UPPER, step.iteration + 1),
            bars(
                "weights",
                "Weights",
                LOWER,
                Axis(0, 1.15, "share of all instances", room=40),
                weights,
                [f"π{subscript(k + 1)}" for k in ks],
                tip=Tip(shares, ks + 1, numbers(weights * n), n, numbers(weights)),
                **centre_look(ks),
            ),
        ]
