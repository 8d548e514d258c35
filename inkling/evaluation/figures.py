"""A recipe's cross-validated figures, which its bundle keeps."""

from collections import defaultdict
from collections.abc import Sequence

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
    return [row for row in held_out if row.fold != fold]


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
            for fold, means in {row.fold: row.means for row in held_out}.items()
        }
        groups: dict[tuple[int, bool, bool], list[HeldOut]] = defaultdict(list)
        has_several = [any(len(author.texts) > 1 for author in corpus.authors) for corpus in corpora]
        for row in held_out:
            corpus, prompted, _ = row.view.situation
            if row.view.extent == "text" or (row.view.extent == "author" and has_several[corpus]):
                groups[corpus, row.view.extent == "author", prompted].append(row)
        self.groups = dict(sorted(groups.items()))  # by corpus, whether pooled, and whether prompted
        self.left_out: dict[int, list[HeldOut]] = defaultdict(list)  # by corpus, with an author's texts pooled
        for row in sorted(left_out, key=lambda row: row.view.author.corpus):
            if row.view.extent == "author":
                self.left_out[row.view.author.corpus].append(row)

    def _labels(self, group: Sequence[HeldOut]) -> dict[str, Labels]:
        return {
            trait: Labels(np.array([row.view.author.labels[trait] for row in group]), binary)
            for trait, binary in self.corpora[group[0].view.author.corpus].binary.items()
        }

    def figures(self, group: Sequence[HeldOut]) -> Figures:
        labels = self._labels(group)
        nearest = [self._calibrations[row.fold].nearest(row.situation) for row in group]

        def scored(trait: str) -> Scored:
            scores = [row.scores[trait] for row in group]
            ranges = [score_range(c, trait, self._scales[trait], s) for c, s in zip(nearest, scores, strict=True)]
            baseline = {fold: calibration.range_without_text(trait) for fold, calibration in self._calibrations.items()}
            return Scored(
                scores=np.array(scores),
                mean=np.array([row.means[trait] for row in group]),
                ranges=np.array([ends or (np.nan, np.nan) for ends in ranges]),
                blind_ranges=np.array([baseline[row.fold] for row in group]),
                equated=np.array([row.equated.get(trait, np.nan) for row in group]),
            )

        return measure({trait: scored(trait) for trait in labels}, labels, [row.view.author.key for row in group])

    def r_by_trait(self, group: Sequence[HeldOut], scores: Sequence[dict[str, float]]) -> dict[str, float]:
        """For other `scores` of the same views, such as those of one member."""
        r = {}
        for trait, labels in self._labels(group).items():
            centred = [found[trait] - row.means[trait] for row, found in zip(group, scores, strict=True)]
            r[trait] = round(
                correlations(np.array(centred), labels.values, [row.view.author.key for row in group])[0], 4
            )
        return r

    def against_column(self, corpus: int, column: str, trait: str) -> Correlation:
        """The r of a trait's scores, from an author's texts alone, with a column that nothing was trained on."""
        group = self.groups.get((corpus, True, False)) or self.groups[corpus, False, False]
        values = np.array([float(row.view.author.others[0].get(column) or "nan") for row in group])
        scores = np.array([row.scores[trait] - row.means[trait] for row in group])
        return with_interval(correlations(scores, values, [row.view.author.key for row in group]))

    def summary(self) -> CrossValidation:
        settings = [self._setting(*key, group) for key, group in self.groups.items()]
        left_out = {self.corpora[index].name: self.figures(group) for index, group in self.left_out.items()}
        return CrossValidation(folds=len(self._calibrations), settings=settings, left_out=left_out)

    def _setting(self, index: int, pooled: bool, prompted: bool, group: list[HeldOut]) -> Setting:
        corpus, figures = self.corpora[index], self.figures(group)
        marks = [fingerprint(row.view.author.originals[0]) for row in group]
        files = {}
        for rows in map(set, corpus.files.values()):
            in_file = [row for row, mark in zip(group, marks, strict=True) if mark in rows]
            if in_file:
                files[fingerprint_of_all(rows)] = figures if len(in_file) == len(group) else self.figures(in_file)
        kinds = {kind: self.r_by_trait(group, [row.kinds[kind] for row in group]) for kind in group[0].kinds}
        return Setting(corpus=corpus.name, pooled=pooled, prompted=prompted, figures=figures, files=files, kinds=kinds)
