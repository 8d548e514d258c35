"""Scoring every author with members that never saw them."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch

from ..scoring.bundle import Member
from ..scoring.traits import Floats, Scale, to_scores
from .corpora import Author
from .trainer import Trainer
from .views import Extent, View
from .work import Tensors, once

logger = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class HeldOut:
    """One view's out-of-fold scores, by trait."""

    view: View
    fold: int
    scores: dict[str, float]
    means: dict[str, float]  # of the other folds' authors
    members: dict[str, dict[str, float]]  # the scores of each member alone
    kinds: dict[str, dict[str, float]]  # and of the members of each kind


def cross_validate(trainer: Trainer, fold_of: Mapping[Author, int], only: Extent | None = None) -> list[HeldOut]:
    members = trainer.members
    kinds: list[str] = sorted({member.kind for member in members})
    held_out = []
    for fold in range(trainer.recipe.folds):
        authors = {author for author in trainer.authors if fold_of[author] != fold}
        views = [view for view in trainer.views if view.author not in authors and only in (None, view.extent)]
        logits = []
        for member in members:
            logger.info("Fold %d of %d: %s", fold + 1, trainer.recipe.folds, member.name)
            compute = partial(_logits, trainer, member, authors, views)
            logits.append(once(trainer.path("held-out", member, authors), compute)["logits"].numpy())
            trainer.path("checkpoint", member, authors).unlink(missing_ok=True)

        scales = trainer.targets(authors).scales
        means = {trait: scale.mean for trait, scale in scales.items()}
        mean = partial(_scores, members=members, scales=scales)
        for view, own in zip(views, np.stack(logits, axis=1), strict=True):
            alone = {member.name: mean(own, [member]) for member in members}
            by_kind = {kind: mean(own, [member for member in members if member.kind == kind]) for kind in kinds}
            held_out.append(HeldOut(view, fold, mean(own, members), means, alone, by_kind))
    return held_out


def _logits(trainer: Trainer, member: Member, authors: set[Author], views: list[View]) -> Tensors:
    return {"logits": torch.from_numpy(trainer.logits(member, authors, views))}


def _scores(logits: Floats, chosen: list[Member], members: list[Member], scales: dict[str, Scale]) -> dict[str, float]:
    weights = np.array([member.weight * any(member is each for each in chosen) for member in members])
    return to_scores(weights @ logits / weights.sum(), scales)
