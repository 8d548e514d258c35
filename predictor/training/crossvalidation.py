"""Scoring every author with members that never saw them."""

import logging
from collections.abc import Container, Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch

from ..scoring.bundle import Member
from ..scoring.traits import Floats, Scale, to_scores
from .corpora import Author
from .heads import view_logits
from .members import Trainer, members_of
from .views import View
from .work import Tensors, once

logger = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class HeldOut:
    """One view's out-of-fold scores, by trait."""

    view: View
    fold: int
    scores: dict[str, float]
    means: dict[str, float]  # of the other folds' authors
    scores_by_kind: dict[str, dict[str, float]]  # from the members of one kind alone


def cross_validate(trainer: Trainer, fold_of: Mapping[Author, int]) -> list[HeldOut]:
    members = members_of(trainer.recipe)
    kinds: list[str] = sorted({member.kind for member in members})
    held_out = []
    for fold in range(trainer.recipe.folds):
        authors = {author for author in trainer.authors if fold_of[author] != fold}
        views = [view for view in trainer.views if view.author not in authors]
        logits = []
        for member in members:
            logger.info("Fold %d of %d: %s", fold + 1, trainer.recipe.folds, member.name)
            compute = partial(_logits, trainer, member, authors, views)
            logits.append(once(trainer.path("held-out", member, authors), compute)["logits"].numpy())

        scales = trainer.targets(authors).scales
        means = {trait: scale.mean for trait, scale in scales.items()}
        for view, own in zip(views, np.stack(logits, axis=1), strict=True):
            by_kind = {kind: _scores(own, members, {kind}, scales) for kind in kinds}
            held_out.append(HeldOut(view, fold, _scores(own, members, kinds, scales), means, by_kind))
    return held_out


def _logits(trainer: Trainer, member: Member, authors: set[Author], views: list[View]) -> Tensors:
    fitted = trainer.fit(member, authors)
    return {"logits": torch.from_numpy(view_logits(fitted.head, views, fitted.featurise, trainer.recipe.half_words))}


def _scores(logits: Floats, members: list[Member], kinds: Container[str], scales: dict[str, Scale]) -> dict[str, float]:
    return to_scores(logits, [member.weight * (member.kind in kinds) for member in members], scales)
