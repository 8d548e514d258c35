"""The panel shows a result, on the pages and in the admin. This module builds its template context."""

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

_MAX_SHADE = 3


def axis_ticks(scale: Mapping[str, float]) -> list[dict[str, str]]:
    """Return a tick for each point of a short scale, and five ticks for any other."""
    span = scale["high"] - scale["low"]
    count = int(span) + 1 if span in range(2, 11) else 5
    ticks = np.linspace(scale["low"], scale["high"], count)
    return [{"label": f"{tick:g}", "position": _position(tick, scale)} for tick in ticks]


def _position(value: float, scale: Mapping[str, float]) -> str:
    """Return where a value lies on its scale, as a percentage for SVG."""
    return f"{100 * (value - scale['low']) / (scale['high'] - scale['low']):.2f}%"


def signed(value: float) -> str:
    return f"{value:+.2f}".replace("-", "\N{MINUS SIGN}")


def score_mark(score: Mapping[str, Any] | None, scale: Mapping[str, float]) -> dict[str, Any] | None:
    """Add to a score what `parts/mark.html` needs to draw its dot and its range."""
    if score is None:
        return None
    mark = {**score, "position": _position(score["score"], scale), "has_signal": has_signal(score["correlation"])}
    if score["low"] is not None:
        mark["range_start"] = _position(score["low"], scale)
        mark["range_end"] = _position(score["high"], scale)
    return mark


def trait_rows(scores: Mapping[str, Any], scales: Scales) -> list[dict[str, Any]]:
    """Return a row for each scale. A trait with no score has no mark."""
    return [
        {"key": key, "trait": TRAITS[key], "ticks": axis_ticks(scale), "mark": score_mark(scores.get(key), scale)}
        for key, scale in scales.items()
    ]


def scores_context(scores: Mapping[str, Any] = {}) -> dict[str, Any]:
    """Return the context for the loaded model's scales, with any scores so far."""
    return {"traits": trait_rows(scores, site_model.bundle().manifest.scales())}


def _questionnaire_mark(trait: str, score: float, scale: Mapping[str, float]) -> dict[str, Any]:
    """Convert a questionnaire's score from the trait's usual scale to a model's."""
    fraction = (score - 1) / (TRAITS[trait].top - 1)
    rescaled = scale["low"] + fraction * (scale["high"] - scale["low"])
    return {"score": rescaled, "position": _position(rescaled, scale)}


def questionnaire_rows(scores: Mapping[str, float]) -> list[dict[str, Any]]:
    scales = {trait: {"low": 1, "high": TRAITS[trait].top} for trait in scores}
    rows = trait_rows({}, scales)
    for row in rows:
        key = row["key"]
        row["questionnaire_mark"] = _questionnaire_mark(key, scores[key], scales[key])
    return rows


def result_rows(submission: Submission, result: Result) -> list[dict[str, Any]]:
    """Return a result's trait rows, with the members' logits and any demographic effect."""
    content = result.content
    rows = trait_rows(content["scores"], result.scales)
    weights = [member["weight"] for member in content["members"]]
    for row in rows:
        key = row["key"]
        row["logits"] = [member["logits"][key] for member in content["members"]]
        row["mean_logit"] = np.average(row["logits"], weights=weights)
        if submission.demographics and content["demographic_effect"]:
            row["effect"] = signed(content["demographic_effect"][key])
    return rows


def result_context(submission: Submission, result: Result, visitor: str) -> dict[str, Any]:
    """Return the context for a result as `visitor` sees it.

    Only the visitor who saved the submission sees their questionnaire beside it, and may give it to research.
    """
    is_owner = submission.is_owned_by(visitor)
    questionnaire_scores = answers.scores_of(visitor) if is_owner else {}
    rows = result_rows(submission, result)
    for row in rows:
        key = row["key"]
        if key in questionnaire_scores:
            row["questionnaire_mark"] = _questionnaire_mark(key, questionnaire_scores[key], result.scales[key])
    # The text is first coloured by the trait that leans furthest, preferring those with a measured signal.
    selected_row = max(rows, key=lambda row: (row["mark"]["has_signal"], abs(row["mark"]["lean"] - 50)))
    explanation = result.content["explanation"]
    sentences = _shaded_sentences(explanation, list(result.scales), selected_row["key"]) if explanation else []
    return {
        "submission": submission,
        "result": result.content,
        "traits": rows,
        "selected_row": selected_row,
        "sentences": sentences,
        "is_owner": is_owner,
        "questionnaire_scores": questionnaire_scores,
        "cues": unusual.most_unusual(" ".join(clean(text).text for text in submission.texts)),
    }


def _shaded_sentences(explanation: Mapping[str, Any], keys: list[str], selected_key: str) -> list[dict[str, Any]]:
    """Give each sentence a shade from -3 to 3 for each trait, relative to the text's strongest sentences."""
    contributions = np.array([explanation["traits"][key]["sentences"] for key in keys]).T  # [sentences, traits]
    strong = np.percentile(np.abs(contributions), 95, axis=0) + 1e-9  # [traits]
    all_shades = (_MAX_SHADE * contributions / strong).round().clip(-_MAX_SHADE, _MAX_SHADE).astype(int).tolist()
    return [
        {"text": text, "shades": " ".join(map(str, shades)), "shade": shades[keys.index(selected_key)]}
        for text, shades in zip(explanation["sentences"], all_shades, strict=True)
    ]


def render_scores(scores: Mapping[str, Any]) -> str:
    return render_to_string("parts/panel.html", scores_context(scores))


def render_result(submission: Submission) -> str:
    """Render the panel as the visitor who saved the submission sees it."""
    result = submission.latest_result()
    context = result_context(submission, result, submission.visitor) if result else scores_context()
    return render_to_string("parts/panel.html", context)
