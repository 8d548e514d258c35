"""Scores in plain words. A lean is always said of the writing, never of the person."""

from collections.abc import Mapping

from .results import Band, MeasuredR, TraitScore
from .traits import TRAITS

_SAME_LENGTH = 2  # a text may be this many times longer or shorter than the texts of its case


def has_signal(measured: MeasuredR | None) -> bool:
    return measured is not None and measured["low"] > 0


def _strength(r: float) -> str:
    return "faint" if r < 0.3 else "modest" if r < 0.5 else "clear"


def reliability(measured: MeasuredR | None, words: int, prompted: bool) -> str:
    if measured is None:
        return "Not validated on this kind of writing."
    r, usual = measured["r"], measured["words"]
    strength = _strength(r).capitalize() if has_signal(measured) else "No clear"
    given = " with demographics" if measured["demographics"] else ""
    sentence = f"{strength} signal: r = {r:.2f} on texts of about {round(usual, -1) or usual:,} words{given}."
    gaps = {
        "at this length": not 1 / _SAME_LENGTH <= words / usual <= _SAME_LENGTH,
        "with these demographics": prompted and not given,
        "without demographics": given and not prompted,
    }
    untested = " or ".join(gap for gap, applies in gaps.items() if applies)
    return f"{sentence} Not validated {untested}." if untested else sentence


def meaning(trait: str, band: Band | None, measured: MeasuredR | None, prompted: bool) -> str:
    if not has_signal(measured):
        return "This text cannot tell."
    if band not in ("low", "high"):
        return "Leans neither way."
    leans = "With the demographics, leans" if prompted else "Leans"
    return f"{leans} toward writing by people who {TRAITS[trait].high if band == 'high' else TRAITS[trait].low}."


def summary(scores: Mapping[str, TraitScore], prompted: bool) -> str:
    telling = {trait: each for trait, each in scores.items() if has_signal(each["correlation"])}
    if not telling:
        return "The model has no measured signal for a text like this, so read nothing into these scores."
    leaning = sorted(
        (t for t in telling if telling[t]["band"] != "middle"), key=lambda t: -abs(telling[t]["lean"] - 50)
    )
    leans = [f"{telling[trait]['band']} {TRAITS[trait].name.lower()}" for trait in leaning[:3]]
    listed = " and ".join(filter(None, [", ".join(leans[:-1]), *leans[-1:]]))
    subject = "Beside other texts of its length, this writing" + (", with the demographics given," if prompted else "")
    best = max(each["correlation"]["r"] for each in telling.values() if each["correlation"])
    return (
        f"{subject} {f'leans toward {listed}' if leans else 'has no strong lean'}. "
        f"The signal is {_strength(best)} at best, so the writer may be anywhere in each range."
    )
