"""A bundle's bare scores, with all that a result says about each."""

from collections.abc import Mapping, Sequence

from ..core import wording
from ..core.results import TraitScore
from ..core.traits import Scale
from .calibration import Calibration, Situation, band_of, lean_of, score_range
from .validity import Validity


class Describer:
    def __init__(self, scales: Mapping[str, Scale], calibration: Calibration, writing: Sequence[str]) -> None:
        """`writing` says in words what each corpus holds."""
        self._scales, self._calibration = scales, calibration
        self._validity = Validity(calibration, writing)

    def describe(
        self,
        scores: Mapping[str, float],
        text_scores: Mapping[str, float],
        situation: Situation,
        familiar: bool = True,
        every_field: bool = True,
    ) -> dict[str, TraitScore]:
        """The lean and the band come from `text_scores`, which are the scores without demographics."""
        nearest = self._calibration.nearest(situation)
        nearest_for_text = self._calibration.nearest(situation._replace(prompted=False))
        # If some demographics are missing, the result quotes the text-only r.
        tested = situation._replace(prompted=situation.prompted and every_field)

        described: dict[str, TraitScore] = {}
        for trait, score in scores.items():
            low, high = score_range(nearest, trait, self._scales[trait], score) or (None, None)
            lean = lean_of(nearest_for_text, trait, text_scores[trait], situation.words)
            measured = for_text = None
            elsewhere: list[str] = []
            if familiar:
                measured = for_text = self._validity.quoted(trait, tested)
                if tested.prompted:
                    for_text = self._validity.quoted(trait, tested._replace(prompted=False))
                if measured is None:
                    elsewhere = self._validity.elsewhere(trait)
            band = band_of(lean) if elsewhere or (for_text and for_text["r"] > 0) else None
            described[trait] = {
                "score": round(score, 3),
                "low": low,
                "high": high,
                "percentile": self._calibration.percentile(trait, score),
                "lean": lean,
                "band": band,
                "correlation": measured,
                "meaning": wording.meaning(trait, band, for_text),
                "reliability": wording.reliability(measured, elsewhere, situation.words, situation.prompted),
            }
        return described
