"""What each part of the shipped recipe adds on WASSA, by cross-validation: `python -m benchmarks.ablations`.

The encoders learn from all corpora, as the recipe says. To save time, only WASSA is scored and has its heads fitted.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from inkling.core.demographics import as_numbers
from inkling.evaluation.figures import HeldOutFigures
from inkling.evaluation.report import by_track
from inkling.files.text_table import text_table
from inkling.training.crossvalidation import HeldOut, cross_validate
from inkling.training.folds import assign_folds
from inkling.training.heads import fit_numbers
from inkling.training.members import EnsembleTrainer
from inkling.training.recipe import Recipe, load_recipe
from inkling.training.views import View
from inkling.training.vocabulary import fit_usage
from inkling.training.work import Work

from . import corpora

# These need the members to be tuned and the texts to be read again, so each takes several minutes.
RETRAINED: dict[str, dict[str, object]] = {
    "Without the members' own tuning": {"epochs": 0},
    "Without the augmentation": {"punctuation": 0},
    "Without ratings": {"encoder": "backbone"},
}
COLUMNS = {
    "Pooled, with demographics": (0, True, True),
    "Pooled, text only": (0, True, False),
    "One text, with demographics": (0, False, True),
    "One text, text only": (0, False, False),
}

Scores = Callable[[HeldOut], dict[str, float]]


class Run:
    def __init__(
        self, data: Path, recipe: Recipe, work: Work, change: Callable[[View], View] = lambda view: view
    ) -> None:
        self._trainer = trainer = EnsembleTrainer(corpora.load(data, recipe, corpora.OTHERS), recipe, work)
        trainer.views = [change(view) for view in trainer.views if view.author.corpus == 0 and view.extent != "part"]
        self._fold_of = assign_folds(trainer.authors, recipe.folds, recipe.seed)
        scales, usage = trainer.targets(set(trainer.authors)).scales, fit_usage(trainer.corpora[0].authors)
        self._figures = HeldOutFigures(cross_validate(trainer, self._fold_of), [], trainer.corpora, scales, usage)

    def row(self, name: str, *ways: Scores, prompted_only: bool = False) -> dict[str, str]:
        """With several ways to score, the mean of their r."""
        row = {"PER, IRI": name}
        for column, key in COLUMNS.items():
            group = self._figures.groups[key]
            by_way = [self._figures.r_by_trait(group, [*map(way, group)]) for way in ways or [lambda held: held.scores]]
            r = {trait: float(np.mean([found[trait] for found in by_way])) for trait in by_way[0]}
            row[column] = "" if prompted_only and not key[2] else by_track(r)
        return row

    def demographics_alone(self) -> Scores:
        fits = {}
        for fold in set(self._fold_of.values()):
            authors = {author for author, other in self._fold_of.items() if other != fold}
            views, targets = self._trainer.whole(authors), self._trainer.targets(authors)
            weight, (_, mean, _) = fit_numbers(views, targets.of([view.author for view in views]))
            fits[fold] = mean, weight * targets.deviations

        def scores(held: HeldOut) -> dict[str, float]:
            mean, weight = fits[held.fold]
            shifts = np.nan_to_num(as_numbers(held.view.demographics) - mean) @ weight
            return {trait: usual + shift for (trait, usual), shift in zip(held.means.items(), shifts, strict=True)}

        return scores


def _member(name: str) -> Scores:
    return lambda held: held.members[name]


def rows(data: Path, work: Work) -> Iterator[dict[str, str]]:
    recipe = load_recipe("shipped")
    whole = Run(data, recipe, work)
    yield whole.row("The shipped recipe")
    yield whole.row("The three DeBERTa members alone", lambda held: held.kinds["deberta"])
    yield whole.row("One DeBERTa member alone", *(_member(f"member-{n}") for n in (1, 2, 3)))
    yield whole.row("The n-gram member alone", _member("ngrams"))
    yield whole.row("Demographics alone", whole.demographics_alone(), prompted_only=True)
    unprompted = Run(data, recipe, work, lambda view: replace(view, prompt=""))
    yield unprompted.row("Scored without the prompt", prompted_only=True)
    for name, change in RETRAINED.items():
        yield Run(data, recipe.model_copy(update=change), work).row(name)


if __name__ == "__main__":
    parser = corpora.parser(__doc__)
    parser.add_argument("--work", type=Path, required=True, help="that of `train`, whose encoders are reused")
    arguments = parser.parse_args()
    print(text_table(list(rows(arguments.data, Work(arguments.work)))))
