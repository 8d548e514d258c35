"""A result, made ready for the templates that draw it."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from django.template.loader import render_to_string

from inkling.core.cleaning import clean
from inkling.core.traits import TRAITS
from inkling.core.wording import has_signal
from inkling.methods import unusual

from ..models import Result, Submission
from ..shared import site_model
from ..studies import answers

Scales = Mapping[str, Mapping[str, float]]

_SHADES = 3


def axis(scale: Mapping[str, float]) -> list[dict[str, str]]:
    span = scale["high"] - scale["low"]
    ticks = np.linspace(scale["low"], scale["high"], int(span) + 1 if span in range(2, 11) else 5)
    return [{"label": f"{tick:g}", "at": place(tick, scale)} for tick in ticks]


def place(value: float, scale: Mapping[str, float]) -> str:
    return f"{100 * (value - scale['low']) / (scale['high'] - scale['low']):.2f}%"


def signed(value: float) -> str:
    return f"{value:+.2f}".replace("-", "\N{MINUS SIGN}")


def mark(score: Mapping[str, Any] | None, scale: Mapping[str, float]) -> dict[str, Any] | None:
    if score is None:
        return None
    ends = (
        {"start": place(score["low"], scale), "stop": place(score["high"], scale)} if score["low"] is not None else {}
    )
    return {**score, **ends, "at": place(score["score"], scale), "sure": has_signal(score["correlation"])}


def traits(scores: Mapping[str, Any], scales: Scales) -> list[dict[str, Any]]:
    return [
        {"key": key, "trait": TRAITS[key], "ticks": axis(scale), "mark": mark(scores.get(key), scale)}
        for key, scale in scales.items()
    ]


def blank(scores: Mapping[str, Any] = {}) -> dict[str, Any]:
    """The loaded model's scales, with any scores so far."""
    return {"traits": traits(scores, site_model.bundle().manifest.scales())}


def _own_mark(trait: str, score: float, scale: Mapping[str, float]) -> dict[str, Any]:
    """A questionnaire's score, on a model's scale."""
    score = scale["low"] + (score - 1) / (TRAITS[trait].top - 1) * (scale["high"] - scale["low"])
    return {"score": score, "at": place(score, scale)}


def own_traits(scores: Mapping[str, float]) -> list[dict[str, Any]]:
    scales = {trait: {"low": 1, "high": TRAITS[trait].top} for trait in scores}
    return [row | {"own": _own_mark(key := row["key"], scores[key], scales[key])} for row in traits({}, scales)]


def of(submission: Submission, result: Result, visitor: str = "") -> dict[str, Any]:
    """Only the `visitor` who saved it sees their own answers beside it, and may give it to research."""
    is_own = bool(visitor) and visitor == submission.visitor
    own = answers.scores_of(visitor) if is_own else {}
    content, rows = result.content, traits(result.content["scores"], result.scales)
    weights = [member["weight"] for member in content["members"]]
    for row in rows:
        row["logits"] = [member["logits"][row["key"]] for member in content["members"]]
        row["mean_logit"] = np.average(row["logits"], weights=weights)
        if row["key"] in own:
            row["own"] = _own_mark(row["key"], own[row["key"]], result.scales[row["key"]])
        if submission.demographics and content["demographic_effect"]:
            row["effect"] = signed(content["demographic_effect"][row["key"]])
    chosen = max(rows, key=lambda row: (row["mark"]["sure"], abs(row["mark"]["lean"] - 50)))
    sentences = _sentences(content["explanation"], list(result.scales), chosen["key"]) if content["explanation"] else []
    return {
        "submission": submission,
        "result": content,
        "traits": rows,
        "chosen": chosen,
        "sentences": sentences,
        "is_own": is_own,
        "own": own,
        "cues": unusual.most_unusual(" ".join(clean(text).text for text in submission.texts)),
    }


def _sentences(explanation: Mapping[str, Any], keys: list[str], chosen: str) -> list[dict[str, Any]]:
    """Each with a shade for each trait, from -3 to 3, measured against the text's own strong sentences."""
    parts = np.array([explanation["traits"][key]["sentences"] for key in keys]).T
    strong = np.percentile(np.abs(parts), 95, axis=0) + 1e-9
    shades = (_SHADES * parts / strong).round().clip(-_SHADES, _SHADES).astype(int).tolist()
    return [
        {"text": text, "shades": " ".join(map(str, own)), "shade": own[keys.index(chosen)]}
        for text, own in zip(explanation["sentences"], shades, strict=True)
    ]


def draw_scores(scores: Mapping[str, Any]) -> str:
    return render_to_string("parts/panel.html", blank(scores))


def draw(submission: Submission) -> str:
    result = submission.result()
    return render_to_string("parts/panel.html", of(submission, result, submission.visitor) if result else blank())
