"""What each part of the default recipe adds on WASSA, by cross-validation: `python -m benchmarks.ablations`."""

from collections.abc import Callable, Iterator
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
from inkling.training.vocabulary import fit_usage
from inkling.training.work import Work

from . import corpora

CHANGES: dict[str, dict[str, object]] = {
    "Without the prompt": {"prompt": "none"},
    "Without demographics as numbers": {"numbers": False},
    "Without the augmentation": {"punctuation": 0},
    "Without fine-tuning": {"epochs": 0},
}
COLUMNS = {
    "Pooled, with demographics": (0, True, True),
    "Pooled, text only": (0, True, False),
    "One text, with demographics": (0, False, True),
    "One text, text only": (0, False, False),
}

Scores = Callable[[HeldOut], dict[str, float]]


class Run:
    def __init__(self, data: Path, recipe: Recipe, work: Work) -> None:
        self.trainer = trainer = EnsembleTrainer(corpora.load(data, recipe, essays=False), recipe, work)
        self.fold_of = assign_folds(trainer.authors, recipe.folds, recipe.seed)
        scales, usage = trainer.targets(set(trainer.authors)).scales, fit_usage(trainer.corpora)
        self.judge = HeldOutFigures(cross_validate(trainer, self.fold_of), trainer.corpora, scales, usage)

    def row(self, name: str, *scores: Scores, prompted_only: bool = False) -> dict[str, str]:
        """With several ways to score, the mean of their r."""
        row = {"PER, IRI": name}
        for column, key in COLUMNS.items():
            each = [self.judge.r_by_trait(self.judge.groups[key], own) for own in scores or [lambda held: held.scores]]
            r = {trait: float(np.mean([own[trait] for own in each])) for trait in each[0]}
            row[column] = "" if prompted_only and not key[2] else by_track(r)
        return row

    def demographics_alone(self) -> Scores:
        fits = {}
        for fold in set(self.fold_of.values()):
            views = [v for v in self.trainer.views if v.extent == "author" and self.fold_of[v.author] != fold]
            targets = self.trainer.targets({view.author for view in views})
            weight, (_, mean, _) = fit_numbers(views, targets.of([view.author for view in views]))
            fits[fold] = mean, weight * targets.deviations

        def scores(each: HeldOut) -> dict[str, float]:
            mean, weight = fits[each.fold]
            shifts = np.nan_to_num(as_numbers(each.view.demographics) - mean) @ weight
            return {trait: own + shift for (trait, own), shift in zip(each.means.items(), shifts, strict=True)}

        return scores


def _with_ngrams(member: str) -> Scores:
    return lambda each: {t: (score + each.members["ngrams"][t]) / 2 for t, score in each.members[member].items()}


def rows(data: Path, work: Work) -> Iterator[dict[str, str]]:
    recipe = load_recipe("default")
    whole = Run(data, recipe, work)
    yield whole.row("The default recipe")
    for name, change in CHANGES.items():
        yield Run(data, recipe.model_copy(update=change), work).row(name)
    yield whole.row("One DeBERTa member, not three", *(_with_ngrams(f"member-{n}") for n in (1, 2, 3)))
    yield whole.row("Without the n-gram member", lambda each: each.kinds["deberta"])
    yield whole.row("The n-gram member alone", lambda each: each.kinds["ngrams"])
    yield whole.row("Demographics alone", whole.demographics_alone(), prompted_only=True)
    yield Run(data, load_recipe(str(Path(__file__).with_name("paper-scaled.toml"))), work).row("`paper`, scaled down")


if __name__ == "__main__":
    parser = corpora.parser(__doc__)
    parser.add_argument("--work", type=Path, required=True, help="as for `train`, whose work on `paper` is reused")
    arguments = parser.parse_args()
    print(text_table(list(rows(arguments.data, Work(arguments.work)))))
