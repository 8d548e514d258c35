"""A recipe's cross-validated figures, which its bundle keeps."""

from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np

from ..core.text import fingerprint, fingerprint_of_all
from ..core.traits import Scale
from ..files.labels import Labels
from ..scoring.calibration import Correlation, score_range
from ..scoring.usage import Usage
from ..training.corpora import Corpus
from ..training.crossvalidation import HeldOut
from .calibrate import calibrate
from .metrics import Scored, correlations, measure, with_interval
from .stored import CrossValidation, Figures, Setting


def _without(held_out: Sequence[HeldOut], fold: int) -> list[HeldOut]:
    return [each for each in held_out if each.fold != fold]


class HeldOutFigures:
    """Measures any group of held-out views from one corpus."""

    def __init__(
        self,
        held_out: Sequence[HeldOut],
        left_out: Sequence[HeldOut],
        corpora: Sequence[Corpus],
        scales: dict[str, Scale],
        usage: Usage,
    ) -> None:
        self.corpora, self._scales = corpora, scales
        # The range that an author is judged by is set without their fold.
        self._calibrations = {
            fold: calibrate(_without(held_out, fold), _without(left_out, fold), corpora, usage, means, with_r=False)
            for fold, means in {each.fold: each.means for each in held_out}.items()
        }
        groups: dict[tuple[int, bool, bool], list[HeldOut]] = defaultdict(list)
        has_several = [any(len(author.texts) > 1 for author in corpus.authors) for corpus in corpora]
        for each in held_out:
            corpus, prompted, _ = each.view.situation
            if each.view.extent == "text" or (each.view.extent == "author" and has_several[corpus]):
                groups[corpus, each.view.extent == "author", prompted].append(each)
        self.groups = dict(sorted(groups.items()))  # by corpus, whether pooled, and whether prompted
        self.left_out: dict[int, list[HeldOut]] = defaultdict(list)  # by corpus, with an author's texts pooled
        for each in sorted(left_out, key=lambda each: each.view.author.corpus):
            if each.view.extent == "author":
                self.left_out[each.view.author.corpus].append(each)

    def _labels(self, group: Sequence[HeldOut]) -> dict[str, Labels]:
        return {
            trait: Labels(np.array([each.view.author.labels[trait] for each in group]), binary)
            for trait, binary in self.corpora[group[0].view.author.corpus].binary.items()
        }

    def figures(self, group: Sequence[HeldOut]) -> Figures:
        labels = self._labels(group)
        nearest = [self._calibrations[each.fold].nearest(each.situation) for each in group]

        def scored(trait: str) -> Scored:
            scores = [each.scores[trait] for each in group]
            ranges = [score_range(c, trait, self._scales[trait], s) for c, s in zip(nearest, scores, strict=True)]
            blind = {fold: own.range_without_text(trait) for fold, own in self._calibrations.items()}
            return Scored(
                scores=np.array(scores),
                mean=np.array([each.means[trait] for each in group]),
                ranges=np.array([each or (np.nan, np.nan) for each in ranges]),
                blind_ranges=np.array([blind[each.fold] for each in group]),
                equated=np.array([each.equated.get(trait, np.nan) for each in group]),
            )

        return measure({trait: scored(trait) for trait in labels}, labels, [each.view.author.key for each in group])

    def r_by_trait(self, group: Sequence[HeldOut], scores: Callable[[HeldOut], dict[str, float]]) -> dict[str, float]:
        authors = [each.view.author.key for each in group]
        return {
            trait: round(
                correlations(np.array([scores(e)[trait] - e.means[trait] for e in group]), own.values, authors)[0], 4
            )
            for trait, own in self._labels(group).items()
        }

    def against_column(self, corpus: int, column: str, trait: str) -> Correlation:
        """The r of a trait's scores, from an author's texts alone, with a column that nothing was trained on."""
        group = self.groups.get((corpus, True, False)) or self.groups[corpus, False, False]
        values = np.array([float(each.view.author.others[0].get(column) or "nan") for each in group])
        scores = np.array([each.scores[trait] - each.means[trait] for each in group])
        return with_interval(correlations(scores, values, [each.view.author.key for each in group]))

    def summary(self) -> CrossValidation:
        settings = [self._setting(*key, group) for key, group in self.groups.items()]
        left_out = {self.corpora[index].name: self.figures(group) for index, group in self.left_out.items()}
        return CrossValidation(folds=len(self._calibrations), settings=settings, left_out=left_out)

    def _setting(self, index: int, pooled: bool, prompted: bool, group: list[HeldOut]) -> Setting:
        corpus, figures = self.corpora[index], self.figures(group)
        marks = [fingerprint(each.view.author.originals[0]) for each in group]
        files = {}
        for rows in map(set, corpus.files.values()):
            own = [each for each, mark in zip(group, marks, strict=True) if mark in rows]
            if own:
                files[fingerprint_of_all(rows)] = figures if len(own) == len(group) else self.figures(own)
        kinds = {kind: self.r_by_trait(group, lambda each, k=kind: each.kinds[k]) for kind in group[0].kinds}  # type: ignore[misc]
        return Setting(corpus=corpus.name, pooled=pooled, prompted=prompted, figures=figures, files=files, kinds=kinds)
