"""A recipe's cross-validated figures, which its bundle keeps."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from pydantic import BaseModel

from ..files.labels import Labels
from ..scoring.calibration import Calibration
from ..scoring.traits import Scale
from .calibrate import calibrate
from .corpora import Corpus
from .crossvalidation import HeldOut
from .metrics import Figures, Scored, correlations, measure


class Setting(BaseModel):
    corpus: str
    pooled: bool  # all of an author's texts together, rather than each text alone
    prompted: bool
    figures: Figures
    mean_r_by_kind: dict[str, float]  # of the members of one kind alone

    @property
    def title(self) -> str:
        amount = "an author's texts pooled" if self.pooled else "one text"
        return f"{self.corpus}, {amount}, {'with demographics' if self.prompted else 'text only'}"


class CrossValidation(BaseModel):
    folds: int
    settings: list[Setting]


def summarise(held_out: Sequence[HeldOut], corpora: Sequence[Corpus], scales: dict[str, Scale]) -> CrossValidation:
    # The range that an author is judged by is set without their fold.
    folds = {each.fold for each in held_out}
    calibrations = {fold: calibrate([each for each in held_out if each.fold != fold], corpora) for fold in folds}

    groups: dict[tuple[int, bool, bool], list[HeldOut]] = defaultdict(list)
    has_several = [any(len(author.texts) > 1 for author in corpus.authors) for corpus in corpora]
    for each in held_out:
        corpus, prompted, _ = each.view.situation
        if each.view.extent == "text" or (each.view.extent == "author" and has_several[corpus]):
            groups[corpus, each.view.extent == "author", prompted].append(each)

    settings = []
    for (corpus, pooled, prompted), group in sorted(groups.items()):
        authors = [each.view.author for each in group]
        labels = {
            trait: Labels(np.array([author.labels[trait] for author in authors]), binary)
            for trait, binary in corpora[corpus].binary.items()
        }
        scored = {trait: _scored(group, trait, scales[trait], calibrations) for trait in labels}
        settings.append(
            Setting(
                corpus=corpora[corpus].name,
                pooled=pooled,
                prompted=prompted,
                figures=measure(scored, labels, authors),
                mean_r_by_kind={kind: _mean_r(group, kind, labels) for kind in group[0].scores_by_kind},
            )
        )
    return CrossValidation(folds=len(folds), settings=settings)


def _scored(group: list[HeldOut], trait: str, scale: Scale, calibrations: dict[int, Calibration]) -> Scored:
    ranges = [calibrations[each.fold].range(trait, scale, each.scores[trait], each.view.situation) for each in group]
    return Scored(
        scores=np.array([each.scores[trait] for each in group]),
        mean=np.array([each.means[trait] for each in group]),
        ranges=np.array([each or (np.nan, np.nan) for each in ranges]),
    )


def _mean_r(group: list[HeldOut], kind: str, labels: dict[str, Labels]) -> float:
    authors = [each.view.author for each in group]
    scores = {trait: np.array([each.scores_by_kind[kind][trait] for each in group]) for trait in labels}
    return round(float(np.mean([correlations(scores[t], labels[t].values, authors)[0] for t in labels])), 4)
