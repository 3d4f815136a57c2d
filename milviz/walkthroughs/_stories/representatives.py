"""The representative codebook: centroids chosen with the labels' help."""

from functools import partial
from pkgutil import resolve_name
from typing import Any

import numpy as np

from milviz._types import Seed
from milviz._words import count, numbers, spots, tex
from milviz.drawing import RIGHT, Axis, Frame, Layer, Panel, Points, Segments, Tip
from milviz.fitting import Representatives
from milviz.maths.representatives import Codebook
from milviz.walkthroughs._parts import plane as marks
from milviz.walkthroughs._parts.bag_list import all_bags, bag_list_by_label
from milviz.walkthroughs._parts.charts import bag_links, bars, instance_bars, round_up
from milviz.walkthroughs._parts.plane import bag_points, legend_entry, plane
from milviz.walkthroughs._parts.story import Story, fitted_estimator, frame
from milviz.walkthroughs._run import PreparedBags
from milviz.walkthroughs._run.controls import C_SLIDER, Control, counter, menu, whole_numbers
from milviz.walkthroughs._run.method import VECTORS, Method
from milviz.walkthroughs._stories.kmeans import CLUSTERS, centroid_marks, faint_cells
from milviz.walkthroughs._stories.vlad import vlad_frames

_SOURCES = {"negative": "the representatives", "positive": "the picks", "pooled": "both together"}


def _read_positives(settings: dict[str, Any], story: Story | None) -> tuple[dict[Any, str], int]:
    most = int(story.trained.data.positive.sum()) if story and story.trained else 1
    return whole_numbers(most, min(settings["n_positives"] or most, most))


_N_POSITIVES = Control(
    "n_positives", "m", "slider", "Codebook", ("codebook",), most=1, read=_read_positives
)


@Method(
    "Representatives",
    "MiVLAD",
    own_controls=(
        CLUSTERS,
        counter("n_negatives", "n", 30, "codebook", tab="Codebook"),
        _N_POSITIVES,
        menu("source", "from", "both positive negative pooled", "codebook", tab="Codebook"),
        menu("method", "by", "kmeans farthest density random", "codebook", tab="Codebook"),
        C_SLIDER,
    ),
    family=VECTORS,
    question="Can the labels choose a better codebook?",
)
def representatives(
    data: PreparedBags,
    n_clusters: int = 2,
    *,
    n_negatives: int = 10,
    n_positives: int | None = None,
    source: str = "both",
    method: str = "kmeans",
    C: float = 1.0,
    random_state: Seed = 0,
) -> Story:
    """miVLAD on the representative codebook. The parameters are `RepresentativeCodebook`'s."""
    options: dict[str, Any] = {"n_positives": n_positives, "source": source, "method": method}
    result = Representatives(n_negatives, **options).run(
        data.bags, data.positive, n_clusters, random_state
    )
    shown = _Choice(data, result)
    encoding = vlad_frames(data, result.centroids, C)
    encoding.handle = "fixed"

    def model() -> Any:
        codebook = resolve_name("milviz:RepresentativeCodebook")(n_negatives, **options)
        own = {"n_clusters": n_clusters, "codebook": codebook, "C": C, "random_state": random_state}
        return fitted_estimator(data, own, {"codebook": result.centroids})

    frames = [all_bags(data), shown.negatives(), shown.one_pick(), shown.all_picks()]
    frames += [shown.codebook(), *encoding.frames()]
    return Story(
        "The representative codebook",
        frames,
        "codebook",
        encoding.trained,
        model=model,
        warning=shown.shortage(n_clusters),
        limits={"n_negatives": lambda: int(data.bags.sizes[~data.positive].sum())},
        misfit=partial(encoding.trained.misfit, 0.0),
    )


class _Choice:
    def __init__(self, data: PreparedBags, result: Codebook) -> None:
        self.data, self.result, self.chosen = data, result, result.representatives
        reach = round_up(1.15 * result.distances[result.bags[0]].max())
        self.axis = Axis(0, reach, "summed distance D to the representatives", room=40)

    def shortage(self, K: int) -> str:
        if len(self.result.centroids) == K:
            return ""
        return (
            f"K = {K}, but there {'is' if len(self.result.centroids) == 1 else 'are'} only "
            f"{count(len(self.result.centroids), 'centroid')}: there are too few points, "
            f"with n = {len(self.chosen)} and m = {len(self.result.bags)}."
        )

    @frame("Choose", "negatives")
    def negatives(self) -> Frame:
        data, n = self.data, len(self.chosen)
        negative = ~data.positive[data.bags.owners]
        pool = marks.pool_by_label(data, opacity=np.where(negative[data.drawn], 0.45, 0.06))
        return Frame(
            f"This codebook uses the labels: first, {count(n, 'representative')} are chosen to "
            f"stand for the {count(negative.sum(), 'instance')} of the negative bags.",
            rf"\{{x^-_1, \ldots, x^-_{{{negative.sum()}}}\}} \mapsto \{{r_1, \ldots, r_{{{n}}}\}}",
            [
                plane(data, "Representatives of the negatives", pool, self._representatives()),
                bag_list_by_label(data, opacity=np.where(negative, 1, 0.15)),
            ],
        )

    @frame("Choose", "pick")
    def one_pick(self) -> Frame:
        data = self.data
        bag = data.focus if data.focus.positive else data.other_bag
        distances = self.result.distances[bag.index or 0]
        values, best = distances[bag.drawn], bag.instances[distances.argmax()]
        tip = marks.bag_tip(bag, "\nsummed distance D = {0}", numbers(values))
        lines = Segments(
            "lines", self.chosen, np.tile(best, (len(self.chosen), 1)), colour="soft", opacity=0.6
        )
        layers: list[Layer] = [marks.backdrop(data), lines, self._representatives()]
        layers += [marks.spotlight(bag, tip=tip), marks.chosen_ring(best, "its pick")]
        parts = np.linalg.norm(self.chosen - best, axis=1)
        listed = " + ".join(map(tex, parts[:4])) + (r" + \ldots" if len(parts) > 4 else "")
        look = {"colour": "positive", "fill": np.where(bag.drawn == distances.argmax(), 0.9, 0.3)}
        right = instance_bars(
            bag,
            "distances",
            f"The instances of {bag.name}",
            RIGHT,
            self.axis,
            values,
            tip=tip,
            **look,
        )
        return Frame(
            f"From {bag.name}, which is positive, we pick the instance that is farthest from the "
            "representatives, all distances added up.",
            rf"D(x) = \sum \|x - r\| \approx {listed} \approx {tex(parts.sum())}",
            [plane(data, f"The pick of {bag.name}", *layers), right],
        )

    @frame("Choose", "picks")
    def all_picks(self) -> Frame:
        kept, n = self.result, len(self.result.distances)
        which = "all are kept" if len(kept.bags) == n else f"the farthest {len(kept.bags)} are kept"
        layers = [marks.backdrop(self.data), self._representatives(), self._picks()]
        return Frame(
            f"Each of the {count(n, 'positive bag')} gives one pick, its least ordinary instance, "
            f"and {which}.",
            rf"m = {len(kept.bags)}\text{{ picks}}, \qquad "
            rf"n = {len(self.chosen)}\text{{ representatives}}",
            [plane(self.data, "All the picks", *layers), self._pick_bars()],
        )

    @frame("Choose", "codebook")
    def codebook(self) -> Frame:
        centroids, origins = self.result.centroids, self.result.origins
        shares = " and ".join(
            f"{origins.count(o)} from {_SOURCES[o]}" for o in dict.fromkeys(origins)
        )
        layers = [
            *faint_cells(self.data, centroids),
            self._representatives(0.5),
            self._picks(0.5),
            *centroid_marks(self.data, centroids, handle="fixed"),
        ]
        return Frame(
            f"These few points are reduced to {count(len(centroids), 'centroid')}, {shares}; "
            "from here on it is miVLAD as usual.",
            marks.centres_in_tex(centroids),
            [plane(self.data, "The codebook", *layers), self._pick_bars()],
        )

    def _representatives(self, opacity: float = 1.0) -> Points:
        tip = Tip("A representative\n{0}", spots(self.chosen))
        style: dict[str, Any] = {"colour": "negative", "shape": "hexagon", "outline": "ink"}
        style["legend"] = legend_entry("representative of the negatives", "hexagon", "negative")
        return Points("representatives", self.chosen, size=6, opacity=opacity, tip=tip, **style)

    def _picks(self, opacity: float = 1.0) -> Points:
        bags = self.result.bags
        legend = legend_entry("pick of a positive bag", "triangle", "positive")
        look = {"size": 5, "tip": Tip("The pick of bag {0}", self.data.ids[bags]), "legend": legend}
        return bag_points(self.data, "picks", self.result.picks, bags, opacity=opacity, **look)

    def _pick_bars(self) -> Panel:
        bags = self.data.listed[self.data.positive[self.data.listed]]
        values = np.array([self.result.distances[bag].max() for bag in bags])
        bags, values = bags[np.argsort(-values)], np.sort(values)[::-1]
        return bars(
            "distances",
            "The pick of each positive bag",
            RIGHT,
            self.axis,
            values,
            label="positive bags",
            colour="positive",
            fill=np.where(np.isin(bags, self.result.bags), 0.85, 0.2),
            link=bag_links(bags),
            tip=Tip("The pick of bag {0}\nD = {1}", self.data.ids[bags], numbers(values)),
        )
