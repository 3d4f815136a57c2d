"""Pictures with only their labels. The reader guesses the witness, then sees what miFV found."""

from dataclasses import dataclass
from functools import cache
from typing import cast

import numpy as np
from PIL import Image

from milviz._types import Floats, Mask
from milviz.datasets import BagData, Patches, digit_bags, smears
from milviz.models import MiFV
from milviz.site._outputs import webp_url

# Bags are labelled 0, 1, 0, 1, ..., so in two rows of three the labels make a chequerboard.
_SHOWN = (1, 0, 3, 2, 5, 4)


@dataclass(frozen=True)
class Card:
    picture: Image.Image
    is_positive: bool
    witnesses: Mask
    light: Floats  # each instance's score, cut off at 0 and at the SVM's margin, which is 1
    found: int | None  # the top instance, if the model calls the bag positive

    @property
    def url(self) -> str:
        return webp_url(self.picture)


@dataclass(frozen=True)
class Puzzle:
    cards: list[Card]
    columns: int  # of instances in a card
    n_bags: int
    n_positive: int
    n_hits: int  # positive bags whose top instance is a witness
    bag: str  # what the reader calls a bag, an instance and a witness
    instance: str
    witness: str
    source: str


@cache
def smear_puzzle(random_state: int = 0) -> Puzzle:
    data = smears(60, random_state)
    origins = cast(list[Patches], data.origins)
    pictures = [origins[i].picture() for i in _SHOWN]
    return _solved(data, pictures, 6, "smear", "patch", "a platelet", "drawn blood smears")


@cache
def digit_puzzle() -> Puzzle:
    data = digit_bags(9, 100, bag_size=9)
    pictures = []
    for i in _SHOWN:
        ink = np.pad(np.reshape(data.bags[i], (3, 3, 8, 8)), [(0, 0), (0, 0), (1, 1), (1, 1)])
        sheet = np.hstack(list(np.hstack(list(ink))))
        pictures.append(np.kron(250 - 14 * sheet, np.ones((8, 8))).astype(np.uint8))
    return _solved(data, pictures, 3, "bag", "digit", "a 9", "bags of handwritten digits")


def _solved(data: BagData, pictures: list[Floats], columns: int, *words: str) -> Puzzle:
    model = MiFV(random_state=0).fit(data.bags, data.y)
    scores, said = model.instance_scores(data.bags), model.predict(data.bags)
    witnesses = data.witnesses or []
    cards = [
        Card(
            Image.fromarray(picture),
            bool(data.y[i]),
            witnesses[i],
            scores[i].clip(0, 1),
            int(scores[i].argmax()) if said[i] else None,
        )
        for i, picture in zip(_SHOWN, pictures, strict=True)
    ]
    hits = [witnesses[i][scores[i].argmax()] for i in np.flatnonzero(data.y)]
    return Puzzle(cards, columns, len(data), len(hits), int(sum(hits)), *words)
