"""Scoring every author with members that never saw them, and every corpus with members that never saw its kind."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch

from ..core.traits import Floats, Scale, to_scores
from ..scoring.bundle import Member
from ..scoring.calibration import Situation
from ..scoring.head import kind_of
from .corpora import Author
from .trainer import Trainer, Training
from .views import Extent, View
from .work import Tensors, once

logger = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class HeldOut:
    """One view's out-of-fold scores, by trait."""

    view: View
    fold: int
    situation: Situation  # as scoring would see it, by the kind of writing that the text resembles
    scores: dict[str, float]
    equated: dict[str, float]  # the author's real scores, on the same scales
    means: dict[str, float]  # of the other folds' authors
    members: dict[str, dict[str, float]]  # the scores of each member alone
    kinds: dict[str, dict[str, float]]  # and of the members of each kind


def fold_trainings(trainer: Trainer, fold_of: Mapping[Author, int]) -> list[Training]:
    """For each fold. Fine-tuning is slow, so folds may share it: it then leaves out the authors of all of those."""
    groups = trainer.recipe.tuning_folds or trainer.recipe.folds
    return [
        Training(
            authors=frozenset(author for author in trainer.authors if fold_of[author] != fold),
            tuned=frozenset(author for author in trainer.authors if fold_of[author] % groups != fold % groups),
        )
        for fold in range(trainer.recipe.folds)
    ]


def final_training(trainer: Trainer, fold_of: Mapping[Author, int]) -> Training:
    """For the bundle itself: all authors, and an encoder that goes on from those of the folds."""
    everyone = frozenset(trainer.authors)
    earlier = dict.fromkeys(training.tuned for training in fold_trainings(trainer, fold_of))
    return Training(everyone, everyone, tuple(earlier))


def cross_validate(trainer: Trainer, fold_of: Mapping[Author, int], only: Extent | None = None) -> list[HeldOut]:
    held_out = []
    for fold, training in enumerate(fold_trainings(trainer, fold_of)):
        logger.info("Fold %d of %d.", fold + 1, trainer.recipe.folds)
        views = [view for view in trainer.views if view.author not in training.authors and only in (None, view.extent)]
        held_out += _held_out(trainer, training, views, fold_of)
    return held_out


def corpus_trainings(trainer: Trainer) -> list[Training]:
    """The corpora are dealt into groups, and each training leaves one group out. It reads the others' samples."""
    if not trainer.general or len(trainer.corpora) < 2:
        return []
    groups = min(trainer.recipe.tuning_folds or trainer.recipe.folds, len(trainer.corpora))
    return [Training.on([a for a in trainer.sample if a.corpus % groups != group]) for group in range(groups)]


def leave_corpora_out(trainer: Trainer, fold_of: Mapping[Author, int]) -> list[HeldOut]:
    """How the recipe does on a kind of writing that it has not met, from the text alone."""
    held_out = []
    for training in corpus_trainings(trainer):
        seen = {author.corpus for author in training.authors}
        logger.info("Without %s.", ", ".join(c.name for index, c in enumerate(trainer.corpora) if index not in seen))
        views = [
            view
            for view in trainer.views
            if view.author.corpus not in seen and view.author in trainer.sample and not view.demographics
        ]
        held_out += _held_out(trainer, training, views, fold_of)
    return held_out


def _held_out(trainer: Trainer, training: Training, views: list[View], fold_of: Mapping[Author, int]) -> list[HeldOut]:
    members = trainer.members
    outputs = [
        once(trainer.path("held-out", member, training), partial(_outputs, trainer, member, training, views))
        for member in members
    ]
    logits = np.stack([output["logits"].numpy() for output in outputs], axis=1)  # [views, members, traits]
    by_member = [output["resemblance"].numpy() for output in outputs]
    resemblance = np.average(by_member, axis=0, weights=[member.weight for member in members])  # [views, kinds]

    targets = trainer.targets(training.authors)
    means = {trait: scale.mean for trait, scale in targets.scales.items()}
    scores = partial(_scores, members=members, scales=targets.scales)
    kinds: list[str] = sorted({member.kind for member in members})
    return [
        HeldOut(
            view=view,
            fold=fold_of[view.author],
            situation=view.situation._replace(corpus=kind_of(resembled, trainer.general)),
            scores=scores(row, members),
            equated=targets.equated(view.author),
            means=means,
            members={member.name: scores(row, [member]) for member in members},
            kinds={kind: scores(row, [member for member in members if member.kind == kind]) for kind in kinds},
        )
        for view, row, resembled in zip(views, logits, resemblance, strict=True)
    ]


def _outputs(trainer: Trainer, member: Member, training: Training, views: list[View]) -> Tensors:
    logits, resemblance = trainer.logits(member, training, views)
    return {"logits": torch.from_numpy(logits), "resemblance": torch.from_numpy(resemblance)}


def _scores(
    logits: Floats, chosen: Sequence[Member], members: list[Member], scales: dict[str, Scale]
) -> dict[str, float]:
    weights = np.array([member.weight * any(member is other for other in chosen) for member in members])
    return to_scores(weights @ logits / weights.sum(), scales)
