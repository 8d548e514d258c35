"""The nine traits, and the way from a logit to a score."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

Floats = NDArray[np.floating]


@dataclass(frozen=True)
class Trait:
    name: str
    family: str
    top: int  # the questionnaire's scale runs from 1 to here
    low_pole: str
    high_pole: str
    low: str  # what people with a low score say that they do
    high: str


BIG_FIVE = "Big Five"
IRI = "Empathy (IRI)"

TRAITS = {
    "openness": Trait("Openness", BIG_FIVE, 7, "conventional", "curious", "prefer the familiar", "enjoy new ideas"),
    "conscientiousness": Trait(
        "Conscientiousness",
        BIG_FIVE,
        7,
        "easygoing",
        "disciplined",
        "take things as they come",
        "plan and follow through",
    ),
    "extraversion": Trait(
        "Extraversion", BIG_FIVE, 7, "reserved", "outgoing", "keep to themselves", "seek out company"
    ),
    "agreeableness": Trait(
        "Agreeableness", BIG_FIVE, 7, "critical", "warm", "find fault and say so", "are kind and trusting"
    ),
    "stability": Trait("Emotional stability", BIG_FIVE, 7, "easily upset", "calm", "worry easily", "stay calm"),
    "perspective_taking": Trait(
        "Perspective taking", IRI, 5, "own view", "others' views", "keep to their own view", "try to see other sides"
    ),
    "personal_distress": Trait(
        "Personal distress",
        IRI,
        5,
        "steady in a crisis",
        "shaken",
        "stay steady when others suffer",
        "are shaken when others suffer",
    ),
    "fantasy": Trait(
        "Fantasy", IRI, 5, "apart from stories", "absorbed", "stay outside a story", "lose themselves in stories"
    ),
    "empathic_concern": Trait(
        "Empathic concern", IRI, 5, "detached", "compassionate", "keep their distance", "feel for those in trouble"
    ),
}


class Scale(BaseModel, frozen=True):
    """A trait's scale in one bundle, with the mean of its training authors."""

    low: float
    high: float
    mean: float


def to_scores(logits: Floats, scales: Mapping[str, Scale]) -> dict[str, float]:
    """Map each trait's mean logit onto its own scale, with a sigmoid."""
    return {
        trait: scale.low + (scale.high - scale.low) * (1 + math.tanh(logit / 2)) / 2
        for (trait, scale), logit in zip(scales.items(), logits, strict=True)
    }
