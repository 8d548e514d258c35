"""The shape of a result, which is the same on every interface. `docs/api.md` describes it."""

from typing import Literal, NotRequired

from typing_extensions import TypedDict  # on Python 3.11, pydantic describes no other

Band = Literal["low", "middle", "high"]


class MeasuredR(TypedDict):
    r: float
    low: float
    high: float
    words: int
    demographics: bool
    writing: NotRequired[list[str]]  # absent from results that version 0.2 stored


class TraitScore(TypedDict):
    score: float
    low: float | None
    high: float | None
    percentile: int | None
    lean: int
    band: Band | None
    correlation: MeasuredR | None
    meaning: str
    reliability: str


class Note(TypedDict):
    code: str
    message: str


class MemberLogits(TypedDict):
    name: str
    kind: str
    weight: float
    logits: dict[str, float]


class TraitParts(TypedDict):
    """They add up to the trait's mean logit."""

    baseline: float
    prompt: float
    sentences: list[float]
    other_texts: NotRequired[float]


class Explanation(TypedDict):
    sentences: list[str]
    traits: dict[str, TraitParts]


class Result(TypedDict):
    model: str
    words: int
    prompt: str
    summary: str
    scores: dict[str, TraitScore]
    members: list[MemberLogits]
    notes: list[Note]
    explanation: Explanation | None
    demographic_effect: dict[str, float] | None
