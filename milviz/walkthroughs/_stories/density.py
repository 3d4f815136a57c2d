"""The density of negatives, and the first prototypes that it picks."""

from functools import cached_property, lru_cache, partial
from typing import Any

import numpy as np

from milviz._parameters import flag, number_or_scale
from milviz._types import Floats, Indices
from milviz._words import count, number, numbers, spots, tex
from milviz.drawing import RIGHT, Axis, Frame, Layer, Panel, Points, Segments, Tip, padded
from milviz.fitting import Density, MilisTraining
from milviz.maths import density as maths
from milviz.maths.milis import distances_to_bags
from milviz.walkthroughs._parts import plane as marks
from milviz.walkthroughs._parts.bag_list import all_bags, along_rows, bag_list_by_label
from milviz.walkthroughs._parts.plane import bag_points, legend_entry, plane
from milviz.walkthroughs._parts.score_map import ScoreMap, Shade
from milviz.walkthroughs._parts.story import Story, frame
from milviz.walkthroughs._run import MOST_BAGS, CloseUp, PreparedBags, evenly, in_brackets
from milviz.walkthroughs._run.controls import BETA, switch
from milviz.walkthroughs._run.method import LIKENESS, Method

_MAP_SHAPE, _MAP_SHAPE_FOR_DRAGGING, _MAP_PARTS = (60, 90), (44, 68), 6
_DEPTHS = np.array([0.95, 0.65, 0.42, 0.26, 0.15, 0.08, 0.035])  # shares of the way down, in log f


@Method(
    "Density",
    "MILIS",
    scene="needle",
    classifies=False,
    own_controls=(BETA, switch("squared", "squared distance", "prototypes")),
    most_instances=7000,
    family=LIKENESS,
    question="Which instance made the bag positive?",
)
def density(data: PreparedBags, beta: float | str = "scale", *, squared: bool = False) -> Story:
    """Map where negative instances are common, and pick one prototype from each bag with it.

    `beta` is how fast each negative's bump falls; `squared` uses squared distances.
    """
    run = DensityRun(data, number_or_scale("beta", beta) or _scale(data, squared), squared)
    frames = [all_bags(data), run.only_negatives(), run.one_bump(), run.whole_map()]
    frames += [run.one_bag(), run.choice(), run.other_choice(), run.all_prototypes()]
    return Story(
        "The density of negatives",
        frames,
        "prototypes",
        settings={"max_iter": 0},
        warning=run.warning,
        scales={"beta": run.scale},
        instance_scores=lambda bag: -data.bags.split(run.log_f)[bag],
    )


def prototype_marks(data: PreparedBags, positions: Indices, **style: Any) -> Points:
    bags = np.union1d(evenly(np.arange(len(positions)), MOST_BAGS), data.listed)
    rows = data.bags.offsets[bags] + positions[bags]
    points, labels = data.points[rows], in_brackets(data.instance_labels[rows])
    tip = Tip("The prototype of bag {0}{2}\n{1}", data.ids[bags], spots(points), labels)
    legend = legend_entry("prototype of a positive bag", "triangle", "positive")
    legend += legend_entry("of a negative bag", "circle", "negative")
    look = {"size": 5.2, "outline": "ink", "tip": tip, "legend": legend}
    return bag_points(data, "prototypes", points, bags, **look | style)


def witness_count(data: PreparedBags, positions: Indices) -> str:
    """A formula's ending: how many positive bags have a witness as prototype, if that is known."""
    if data.witnesses is None:
        return ""
    hits = data.witnesses[(data.bags.offsets[:-1] + positions)[data.positive]]
    return rf", \qquad \text{{a witness in {hits.sum()} of {count(len(hits), 'positive bag')}}}"


def _scale(data: PreparedBags, squared: bool) -> float:
    """The usual β, without the distances to positive bags, which only MILIS goes on to need."""
    sizes, negatives = data.bags.sizes[~data.positive], ~data.positive[data.bags.owners]
    distances = distances_to_bags(data.points, data.points[negatives], np.r_[0, sizes.cumsum()])
    return maths.scale_beta(distances, np.zeros(len(sizes), bool), squared=flag("squared", squared))


@lru_cache(2 * _MAP_PARTS)
def _log_bumps(places: bytes, negatives: bytes, beta: float, squared: bool) -> Floats:
    """The log of their sum at each place. A drag changes at most one such part of the map."""
    at, centres = (np.frombuffer(points).reshape(-1, 2) for points in (places, negatives))
    return np.asarray(maths.log_density(at, centres, beta, squared=squared) + np.log(len(centres)))


class DensityRun:
    def __init__(self, data: PreparedBags, beta: float | str, squared: bool) -> None:
        self.data, self.training = data, MilisTraining(data.bags)
        self.density = density = Density(self.training, data.positive, beta, squared)
        self.negatives, self.beta, self.squared = density.negatives, density.beta, density.squared
        self.in_negative = ~data.positive[data.bags.owners]
        self.log_f, self.prototypes = density.at_instances, density.first_prototypes()

    def scale(self) -> float:
        return _scale(self.data, self.squared)

    @property
    def warning(self) -> str:
        if np.ptp(self.log_f) < 0.1:
            return "β is so small, or the points so alike, that the density is almost flat."
        if np.median(self.log_f[self.in_negative]) < np.log(1.001 / len(self.negatives)):
            return "β is so large that each negative sees only its own bump."
        return ""

    @frame("Bags", "negatives")
    def only_negatives(self) -> Frame:
        data = self.data
        instances = marks.pool_by_label(data, opacity=0.85 * self.in_negative[data.drawn])
        return Frame(
            f"If a negative bag holds no witness, as MILIS assumes, these "
            f"{count(len(self.negatives), 'instance')} show what ordinary looks like.",
            rf"M = {len(self.negatives)}\text{{ instances }} x^- \text{{ in negative bags}}",
            [
                plane(data, "The negatives alone", instances),
                bag_list_by_label(data, opacity=np.where(self.in_negative, 1, 0.15)),
            ],
        )

    @frame("Density", "bump")
    def one_bump(self) -> Frame:
        data = self.data
        centre = self.negatives[[self.log_f[self.in_negative].argmax()]]
        bump = maths.log_density(self._map.points, centre, self.beta, squared=self.squared)
        power = 2 if self.squared else 1
        half = (np.log(2) / self.beta) ** (1 / power)
        distances = np.linspace(0, 8 * half, 49)
        curve = np.column_stack([distances, np.exp(-self.beta * distances**power)])
        drop = Segments(
            "half", np.array([half, 0]), np.array([half, 0.5]), dashed=True, colour="soft"
        )
        layers = [drop, Segments("curve", curve[:-1], curve[1:], colour="negative", width=3)]
        axes = Axis(0, 8 * half, "distance from the negative", room=40), Axis(0, 1.05, "height")
        legend = legend_entry("negative", "circle", "negative")
        marker = Points("source", centre, colour="negative", size=4.5, outline="ink", legend=legend)
        shade = Shade("bump", "its bump", "negative", bump, bump.max() - 5.0 * _DEPTHS)
        left = [*self._map.under(self._negatives(0.3), shade), marker]
        return Frame(
            f"Each negative raises a small bump around itself, which falls to half its height at a "
            f"distance of {number(half)}.",
            rf"\exp(-\beta \, {self._distance}), \qquad \beta = {tex(self.beta)}",
            [plane(data, "One bump", *left), Panel("From the side", layers, *axes, RIGHT, "bump")],
        )

    @frame("Density", "map")
    def whole_map(self) -> Frame:
        layers = self._on_the_map(self._negatives(0.6, legend=marks.LABEL_LEGEND))
        rare = "blank" if self.data.is_flat else "grey"
        return Frame(
            f"The mean of all {len(self.negatives):,} bumps is the density of negatives. It is "
            f"strong blue where they are common, and {rare} where they are rare.",
            rf"f(x) = \frac{{1}}{{{len(self.negatives)}}} \sum \exp(-{tex(self.beta)} \, "
            rf"{self._distance})",
            [plane(self.data, "The density of negatives", *layers), self._rows()],
        )

    @frame("Choose", "one-bag")
    def one_bag(self) -> Frame:
        return self._heights(self.data.focus, chosen=False)

    @frame("Choose", "choice")
    def choice(self) -> Frame:
        return self._heights(self.data.focus, chosen=True)

    @frame("Choose", "other-bag")
    def other_choice(self) -> Frame:
        return self._heights(self.data.other_bag, chosen=True)

    def _heights(self, bag: CloseUp, chosen: bool) -> Frame:
        log_f = self.log_f[bag.first_row :][: len(bag.instances)]
        best = int(self.prototypes[bag.index])
        tip = marks.bag_tip(bag, "\nlog f(x) = {0}", numbers(log_f[bag.drawn]))
        ranks = np.argsort(np.argsort(log_f[bag.drawn]))
        xy = np.column_stack([log_f[bag.drawn], ranks])
        stems = np.column_stack([np.full(len(xy), self._axis.stop), ranks])
        own: dict[str, Any] = {"key": bag.keys, "colour": bag.kind, "link": bag.links(), "tip": tip}
        dots: list[Layer] = [
            Segments("stems", stems, xy, opacity=0.35, **own),
            Points("instances", xy, shape=bag.shape, size=5, **own),
        ]
        left = [*self._on_the_map(self._negatives(0.25)), marks.spotlight(bag, tip=tip)]
        if chosen:
            end = xy[ranks.argmin() if bag.positive else ranks.argmax()]
            dots.append(marks.chosen_ring(np.array([log_f[best], end[1]]), "prototype"))
            left.append(marks.chosen_ring(bag.instances[best], "prototype"))
        y = Axis(len(xy), -1, "its instances, in order", ticks=[], room=28)
        title = f"The density at each instance of {bag.name}"
        return Frame(
            *self._explain(bag, log_f, chosen),
            [
                plane(self.data, f"{bag.title} on the map", *left),
                Panel(title, dots, self._axis, y, RIGHT, "heights"),
            ],
        )

    @frame("Prototypes", "prototypes")
    def all_prototypes(self) -> Frame:
        data = self.data
        faint = marks.pool_by_label(data, opacity=0.3, size=2.6, tip=self._pool_tip, legend=[])
        layers = [*self._on_the_map(faint), prototype_marks(data, self.prototypes)]
        return Frame(
            "Each bag gives one prototype. A positive bag gives its instance of lowest density, "
            "and a negative bag gives its instance of highest density.",
            r"p_+ = \mathrm{argmin} \, f(x), \quad p_- = \mathrm{argmax} \, f(x)"
            + witness_count(data, self.prototypes),
            [plane(data, "One prototype per bag", *layers), self._rows(with_prototypes=True)],
        )

    def _explain(self, bag: CloseUp, log_f: Floats, chosen: bool) -> tuple[str, str]:
        if not chosen:
            return (
                f"Now take {bag.name}, and read the density off the map at each of its "
                f"{count(len(log_f), 'instance')}.",
                rf"{{{tex(log_f.min())}}} \leq \log f(x) \leq {{{tex(log_f.max())}}}",
            )
        if bag.positive:
            return (
                f"{bag.title} is positive, so MILIS expects a witness in it. It takes the instance "
                "of lowest density as the bag's prototype.",
                rf"p = \mathrm{{argmin}} \, f(x), \qquad \log f(p) = {{{tex(log_f.min())}}}",
            )
        return (
            f"{bag.title} is negative, so its prototype is its most ordinary instance, the one of "
            "highest density.",
            rf"p = \mathrm{{argmax}} \, f(x), \qquad \log f(p) = {{{tex(log_f.max())}}}",
        )

    @property
    def _distance(self) -> str:
        return r"\|x - x^-\|^2" if self.squared else r"\|x - x^-\|"

    @cached_property
    def _map(self) -> ScoreMap:
        return ScoreMap(self.data, _MAP_SHAPE_FOR_DRAGGING if self.data.editing else _MAP_SHAPE)

    @cached_property
    def _log_f_on_the_map(self) -> Floats:
        if not self.data.is_flat:
            return np.asarray(self.log_f[self.data.drawn])
        places = self._map.points.tobytes()
        parts = np.array_split(self.negatives.astype(float), min(_MAP_PARTS, len(self.negatives)))
        sums = [_log_bumps(places, part.tobytes(), self.beta, self.squared) for part in parts]
        return np.asarray(np.logaddexp.reduce(sums))

    @cached_property
    def _axis(self) -> Axis:
        return padded(self.log_f, "log density of negatives (← rare, common →)", 40, 0.06)

    @cached_property
    def _pool_tip(self) -> Tip | None:
        data = self.data
        return marks.instance_tip(data, "\nlog f(x) = {0}", numbers(self.log_f[data.drawn]))

    def _on_the_map(self, pool: Points) -> list[Layer]:
        values = self._log_f_on_the_map
        levels = values.max() - np.ptp(self.log_f) * _DEPTHS
        if not self.data.is_flat:  # with no empty places to set them off, instances look alike
            levels = np.quantile(values, [0.3, 0.45, 0.6, 0.75, 0.9])
        return self._map.under(
            pool, Shade("map", "dense with negatives", "negative", values, levels)
        )

    def _negatives(self, opacity: float, legend: Any = ()) -> Points:
        shown, tip = opacity * self.in_negative[self.data.drawn], self._pool_tip
        return marks.pool_by_label(self.data, opacity=shown, size=2.4, tip=tip, legend=legend)

    def _rows(self, with_prototypes: bool = False) -> Panel:
        """Each bag as a row, with its instances at their density."""
        data, bags = self.data, self.data.listed
        dots = partial(along_rows, data, values=self.log_f, says="In bag {0}\nlog f(x) = {1}")
        layers = [
            dots("instances", rows=data.drawn, size=2.4, opacity=0.35 if with_prototypes else 0.7)
        ]
        if with_prototypes:
            layers.append(
                dots("chosen", rows=data.bags.offsets[bags] + self.prototypes[bags], size=3.8)
            )
        y = Axis(len(bags) + 0.5, -1.5, "bags, one row each", ticks=[], room=28)
        return Panel("The density at every instance", layers, self._axis, y, RIGHT, "heights")
