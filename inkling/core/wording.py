"""Scores in plain words. A lean is always said of the writing, never of the person."""

from collections.abc import Mapping, Sequence

from .results import Band, MeasuredR, TraitScore
from .traits import TRAITS

_SAME_LENGTH = 2  # a text may be this many times longer or shorter than the texts that were measured
_CANNOT_TELL = "This text cannot tell."


def listed(items: Sequence[str]) -> str:
    """As in "a, b and c"."""
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def has_signal(measured: MeasuredR | None) -> bool:
    return measured is not None and measured["low"] > 0


def _strength(measured: MeasuredR) -> str:
    """By the low end of the interval, which is what can be vouched for."""
    low = measured["low"]
    return "no clear" if low <= 0 else "faint" if low < 0.3 else "modest" if low < 0.5 else "clear"


def reliability(measured: MeasuredR | None, elsewhere: Sequence[str], words: int, prompted: bool) -> str:
    """`elsewhere` are the kinds of writing on which a trait was validated, if this is none of them."""
    if measured is None:
        where = f", only on {listed(elsewhere)}" if elsewhere else ""
        return f"Not validated on this kind of writing{where}."
    usual, writing = measured["words"], measured["writing"]
    where = f"on {writing[0]}"
    if len(writing) > 1:
        where = f"({measured['low']:.2f} to {measured['high']:.2f}) across {len(writing)} other kinds of writing"
    given = " with demographics" if measured["demographics"] else ""
    sentence = (
        f"{_strength(measured).capitalize()} signal: r = {measured['r']:.2f} {where}, "
        f"at about {round(usual, -1) or usual:,} words{given}."
    )
    gaps = {
        "at this length": not 1 / _SAME_LENGTH <= words / usual <= _SAME_LENGTH,
        "with these demographics": prompted and not given,
        "without demographics": given and not prompted,
    }
    untested = " or ".join(gap for gap, applies in gaps.items() if applies)
    return f"{sentence} Not validated {untested}." if untested else sentence


def meaning(trait: str, band: Band | None, measured: MeasuredR | None) -> str:
    """A lean is not put into words where this very kind of writing was found to hold no signal."""
    if band is None or (measured and len(measured["writing"]) == 1 and not has_signal(measured)):
        return _CANNOT_TELL
    if band == "middle":
        return "Leans neither way."
    return f"Leans toward writing by people who {TRAITS[trait].high if band == 'high' else TRAITS[trait].low}."


def summary(scores: Mapping[str, TraitScore]) -> str:
    signals = [r for score in scores.values() if (r := score["correlation"]) and has_signal(r)]
    if not signals:
        return "The model has no measured signal for a text like this, so read nothing into these scores."
    leaning = [
        trait for trait, score in scores.items() if score["band"] != "middle" and score["meaning"] != _CANNOT_TELL
    ]
    leaning.sort(key=lambda trait: -abs(scores[trait]["lean"] - 50))
    leans = [f"{scores[trait]['band']} {TRAITS[trait].name.lower()}" for trait in leaning[:3]]
    found = f"leans toward {listed(leans)}" if leans else "has no strong lean"
    best = max(signals, key=lambda measured: measured["low"])
    return (
        f"Beside other texts of its length, this writing {found}. "
        f"The signal is {_strength(best)} at best, so the writer may be anywhere in each range."
    )
