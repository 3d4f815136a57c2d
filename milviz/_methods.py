"""Every method, declared once. Classes and functions are named here, and imported when needed."""

import re
from dataclasses import dataclass, field, replace
from pkgutil import resolve_name
from typing import Any

from milviz._controls import (
    BETA,
    CLUSTERS,
    COMMON,
    COMPONENTS,
    GAMMA,
    MAP_TAB,
    PRICE,
    ROOT,
    START,
    UNIT_LENGTH,
    Control,
    classifiers,
    count,
    ladder,
    menu,
    switch,
)

_CENTROID_HINT = "Drag a centroid or any point. Click a point to see its bag."
_GAUSSIAN_HINT = "Drag a Gaussian's centre or any grip. Click a point to see its bag."

_BLOCKS = Control(
    "blocks",
    "blocks",
    "toggles",
    "Vector",
    ("pull-{}", "one-point"),
    {"w": "w", "mu": "μ", "sigma": "σ"},
)

# The families of the gallery, in its order.
VECTORS, LIKENESS = "A bag becomes a vector", "Bags are compared by their instances"
INSTANCES, TOGETHER = "Each instance is judged", "All together"

_Grid = dict[str, list[Any]]


@dataclass(frozen=True, eq=False)
class Method:
    name: str  # as the papers spell it
    estimator: str = ""  # its class, under milviz
    # For `milviz benchmark --tune`. The first setting is the default, which wins ties.
    grid: _Grid | list[_Grid] = field(default_factory=list)
    mapped: str = ""  # the parameter that the accuracy map varies, beside C
    fixed: dict[str, Any] = field(default_factory=dict)  # the parameters that make it this method
    colour: str = ""  # in charts; baselines have none
    is_variant: bool = False  # or a part, of another method, and so left out of comparisons

    # Its file and function in milviz/walkthroughs/_stories. `walkthroughs` and `explore` each
    # get a function of this name.
    walkthrough: str = ""
    scene: str = "witness"
    size: dict[str, Any] = field(default_factory=dict)  # of that scene, as arguments of `toy`
    family: str = ""  # its heading in the gallery
    needs_sklearn: bool = False  # and so does not run on the live site
    classifies: bool = True  # and so needs unseen bags
    has_spotlight: bool = True  # on one bag
    own_controls: tuple[Control, ...] = ()
    pins: str = ""  # what a reader can move by hand: "centroids", "mixture" or "prototypes"
    hint: str = "Drag an instance, or click it to see its bag."
    opens_on: str | None = None  # an explorer's first frame; None is the headline
    most_instances: int = 0  # in a sample, if its pictures compare all pairs of instances
    question: str = ""  # for the gallery, with something to try
    task: str = ""
    thumbnail: str | None = None  # the frame that the gallery shows; None is the first

    def new_estimator(self, **parameters: Any) -> Any:
        return resolve_name(f"milviz:{self.estimator}")(**self.fixed | parameters)

    @property
    def story(self) -> Any:
        return resolve_name(f"milviz.walkthroughs._stories.{self.walkthrough}:{self.walkthrough}")

    @property
    def is_live(self) -> bool:
        """Whether it runs in a browser."""
        return bool(self.walkthrough) and not self.needs_sklearn

    @property
    def has_pca(self) -> bool:
        return not self.estimator.startswith("baselines.")

    @property
    def controls(self) -> dict[str, Control]:
        wanted = {"bag": self.has_spotlight, "pca_energy": self.has_pca}
        return {c.name: c for c in (*self.own_controls, *COMMON) if wanted.get(c.name, True)}


_ALL = (
    Method(
        "Bags",
        "MultiView",
        is_variant=True,
        walkthrough="bags",
        own_controls=(PRICE,),
        family=VECTORS,
        question="What does a bag’s label say about its instances?",
        task="Step on to Classify. Then, under Data, choose the scene “between”.",
        thumbnail="truth",
    ),
    Method(
        "k-means",
        "MiVLAD",
        is_variant=True,
        walkthrough="kmeans",
        scene="between",
        classifies=False,
        own_controls=(CLUSTERS, START),
        pins="centroids",
        hint=_CENTROID_HINT,
        family=VECTORS,
        question="How can different bags be described in the same words?",
        task="Drag a centroid far away, then resume the fit and watch it return.",
    ),
    Method(
        "miVLAD",
        "MiVLAD",
        {"n_clusters": [2, 4, 8], "pca_energy": [None, 0.95], "C": [1.0, 10.0]},
        mapped="n_clusters",
        colour="k0",
        walkthrough="vlad",
        scene="between",
        own_controls=(CLUSTERS, START, ROOT, UNIT_LENGTH, PRICE),
        pins="centroids",
        hint=_CENTROID_HINT,
        family=VECTORS,
        question="How does a bag of any size become one vector?",
        task="Drag a numbered centroid, and watch the arrows and bars follow.",
        thumbnail="residuals",
    ),
    Method(
        "Mixture",
        "MiFV",
        is_variant=True,
        walkthrough="gmm",
        scene="ring",
        classifies=False,
        own_controls=(COMPONENTS, START),
        pins="mixture",
        hint=_GAUSSIAN_HINT,
        family=VECTORS,
        question="What if a landmark knew its own size and shape?",
        task="Stretch a Gaussian by its grips, then resume the fit and watch EM correct it.",
    ),
    Method(
        "miFV",
        "MiFV",
        {"n_components": [2, 1, 4], "pca_energy": [None, 0.95], "C": [1.0, 10.0]},
        mapped="n_components",
        colour="k1",
        walkthrough="fisher",
        own_controls=(COMPONENTS, START, _BLOCKS, ROOT, UNIT_LENGTH, PRICE),
        pins="mixture",
        hint=_GAUSSIAN_HINT,
        family=VECTORS,
        question="How would this bag change the mixture?",
        task="Drag an orange instance away from its Gaussian, and watch the dashed ghost.",
    ),
    Method(
        "miV&F",
        "MiVF",
        {"n_clusters": [2, 8], "n_components": [2, 4], "pca_energy": [None, 0.95]},
        mapped="n_components",
        colour="k3",
    ),
    Method(
        "Density",
        "MILIS",
        is_variant=True,
        walkthrough="density",
        scene="needle",
        classifies=False,
        own_controls=(BETA, switch("squared", "squared distance", "prototypes")),
        most_instances=7000,
        family=LIKENESS,
        question="Which instance made the bag positive?",
        task="Lower β until the hole fills in. Where do the prototypes go?",
    ),
    Method(
        "MILIS",
        "MILIS",
        {"standardize": [True, False], "C": [10.0, 1.0, 100.0]},
        mapped="gamma",
        colour="k2",
        walkthrough="milis",
        scene="decoy",
        own_controls=(GAMMA, BETA, PRICE),
        pins="prototypes",
        hint="Click an instance to make it its bag's prototype, or drag it.",
        opens_on="result",
        most_instances=7000,
        family=LIKENESS,
        question="Can the classifier correct a bad guess?",
        task="Step back to each hop of a prototype. Which of them land on a witness?",
    ),
    Method(
        "Representatives",
        "MiVLAD",
        is_variant=True,
        walkthrough="representatives",
        own_controls=(
            CLUSTERS,
            count("n_negatives", "n", 30, "codebook", tab="Codebook"),
            count("n_positives", "m", 30, "codebook", tab="Codebook"),
            menu("source", "from", "both positive negative pooled", "codebook", tab="Codebook"),
            menu("method", "by", "kmeans farthest density random", "codebook", tab="Codebook"),
            PRICE,
        ),
        family=VECTORS,
        question="Can the labels choose a better codebook?",
        task="Under Codebook, change where the centroids come from.",
    ),
    Method(
        "Your encoder",
        "MultiView",
        is_variant=True,
        walkthrough="encoder",
        scene="spread",
        own_controls=(PRICE,),
    ),
    Method(
        "Side by side",
        walkthrough="compare",
        scene="ring",
        has_spotlight=False,
        own_controls=(
            Control("methods", "", "toggles", "Methods"),
            CLUSTERS,
            Control("map", "", "tab", MAP_TAB),
        ),
        hint="Drag an instance in any of the pictures.",
        family=TOGETHER,
        question="Is there a best method?",
        task="Under Data, go through the scenes. Does one method always win?",
        thumbnail="MILIS",
    ),
    Method(
        "Simple-MI",
        "baselines.SimpleMI",
        {"summary": ["mean", "minmax"], "C": [10.0, 1.0, 100.0]},
        mapped="gamma",
    ),
    Method(
        "MIWrapper",
        "baselines.MIWrapper",
        walkthrough="miwrapper",
        size={"n_bags": 20},
        family=INSTANCES,
        needs_sklearn=True,
        own_controls=(classifiers("forest", "linear", "stump", "depth 2", "depth 5", None),),
        question="What if every instance simply takes its bag’s label?",
        task="Slide the classifier down to “depth 2”. Does the simpler one do worse?",
    ),
    Method(
        "CCE",
        "baselines.CCE",
        {"cluster_counts": [tuple(range(3, 24, 2)), tuple(range(40, 101, 10))], "C": [1.0, 10.0]},
        walkthrough="cce",
        size={"n_bags": 16},
        family=VECTORS,
        needs_sklearn=True,
        own_controls=(
            Control("cluster_counts", "largest K", shows_on=("last-member",)),
            ladder("C", "C", "boundary"),
        ),
        question="Is it enough to know which cells a bag touches?",
        task="Drag both witnesses of the bag down into a cloud. When does its bit become 0?",
    ),
    Method(
        "MILES",
        "baselines.MILES",
        {"standardize": [True, False], "C": [1.0, 10.0]},
        mapped="gamma",
        walkthrough="miles",
        size={"n_bags": 20, "bag_size": 6},
        own_controls=(ladder("C", "C", "result"), GAMMA),
        most_instances=2000,
        family=LIKENESS,
        question="What if every instance were a prototype?",
        task="Drag the largest star into a crowd, and watch another column take its place.",
        thumbnail="result",
    ),
    Method(
        "EM-DD",
        "baselines.EMDD",
        walkthrough="emdd",
        scene="needle",
        size={"n_bags": 16, "bag_size": 10},
        own_controls=(
            count("max_starts", "restarts", 60, "restarts"),
            count("n_start_bags", "from bags", 6, "restarts"),
        ),
        hint="Drag an instance, and the landscape follows.",
        most_instances=2000,
        family=INSTANCES,
        question="Which place is near every positive bag, and far from every negative one?",
        task="Drag the triangles out of the peak, one by one, and watch the accuracy.",
        thumbnail="landscape",
    ),
    Method(
        "mi-SVM",
        "baselines.MiSVM",
        {"variant": ["mi", "MI"], "C": [1.0, 3.0, 10.0]},
        mapped="gamma",
        walkthrough="misvm",
        scene="ring",
        size={"n_bags": 16, "bag_size": 8},
        own_controls=(
            ladder("C", "C", "result"),
            GAMMA,
            menu("variant", "variant", "mi MI", "result"),
            menu("kernel", "kernel", "rbf linear", "result"),
        ),
        hint="Drag an instance, and the guesses follow.",
        most_instances=2000,
        family=INSTANCES,
        question="Can an SVM correct its own labels?",
        task="Press Home, then step forward, and watch the guesses flip from orange to blue.",
        thumbnail="result",
    ),
    Method(
        "MIBoosting",
        "baselines.MIBoosting",
        {"n_estimators": [50, 10]},
        walkthrough="miboosting",
        size={"n_bags": 16},
        family=INSTANCES,
        needs_sklearn=True,
        own_controls=(
            count("n_estimators", "rounds", 50, "result"),
            classifiers("depth 3", "linear", "stump", "depth 2", None, "depth 5"),
        ),
        question="Can weak learners correct each other’s mistakes?",
        task="Lower the rounds to 1, then raise them one by one. Which bags grow heavy?",
    ),
    Method(
        "miGraph",
        "baselines.MiGraph",
        [
            {"standardize": [True, False]},
            {"standardize": ["range"], "gamma": ["scale", 0.125, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0]},
        ],
        mapped="gamma",
        walkthrough="migraph",
        size={"n_bags": 16},
        family=LIKENESS,
        own_controls=(ladder("gamma", "γ", "pair"), ladder("C", "C", "result")),
        most_instances=7000,
        question="What if a crowd of similar instances counted as one?",
        task="Drag an instance out of its crowd, and watch its weight grow.",
    ),
    # Last, so that the released methods keep their positions in `evaluation.METHODS`.
    Method(
        "AttentionMIL",
        "AttentionMIL",
        {"C": [10.0, 1.0], "pooling": ["attention", "max"]},
        colour="k4",
        walkthrough="attention",
        own_controls=(menu("pooling", "pooling", "mean max attention", "result"), PRICE),
        family=INSTANCES,
        question="Can a bag learn which of its instances to listen to?",
        task="Drag a large triangle out of the light, and watch its weight go to the other.",
    ),
)
ESTIMATORS = {method.name: method for method in _ALL if method.estimator and not method.is_variant}
_MI_SVM = replace(
    ESTIMATORS["mi-SVM"], name="MI-SVM", fixed={"variant": "MI"}, grid={"C": [1.0, 3.0, 10.0]}
)
BY_NAME = ESTIMATORS | {_MI_SVM.name: _MI_SVM}
WALKTHROUGHS = {method.walkthrough: method for method in _ALL if method.walkthrough}


def usual_name(name: str) -> str | None:
    """The papers' spelling of a method's name, whatever its punctuation.

    Case counts only in "MI-SVM", which is another method than mi-SVM.
    """

    def letters(text: str) -> str:
        return re.sub(r"[\W_]", "", text.lower())

    if letters(name) == "misvm" and name.strip().startswith("MI"):
        return _MI_SVM.name
    return next((known for known in ESTIMATORS if letters(known) == letters(name)), None)


def name_of(method: Any) -> str:
    """Of an estimator, or of one of our methods in any spelling."""
    if isinstance(method, str) and (name := usual_name(method)):
        return name
    if isinstance(method, type) or not (hasattr(method, "fit") and hasattr(method, "predict")):
        raise ValueError(
            f"{method!r} is not a method. Pass an estimator with fit and predict, such as "
            f"milviz.MiFV(), or one of {', '.join(ESTIMATORS)}."
        )
    return usual_name(type(method).__name__) or type(method).__name__
