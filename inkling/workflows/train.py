"""`train`: cross-validate a recipe, fit it to all authors, and write the bundle."""

import logging
import shutil
from collections.abc import Sequence
from pathlib import Path

from ..core.text import marks_of
from ..engines.encoder import best_device
from ..engines.network import TorchEngine
from ..evaluation.calibrate import calibrate
from ..evaluation.card import model_card
from ..evaluation.figures import HeldOutFigures
from ..evaluation.stored import CrossValidation
from ..methods.catalogue import open_scorer
from ..methods.trainer import trainer_for
from ..scoring import bundle
from ..scoring.scorer import EnsembleScorer, Scorer
from ..training.corpora import load_corpora
from ..training.crossvalidation import cross_validate, final_training, leave_corpora_out
from ..training.folds import assign_folds
from ..training.recipe import Recipe
from ..training.vocabulary import fit_usage
from ..training.work import Work

logger = logging.getLogger(__name__)


def train(
    paths: Sequence[Path], recipe: Recipe, output: Path, gold: Path | None = None, work_folder: Path | None = None
) -> CrossValidation:
    """A `work_folder` that the caller names is kept; the default one goes once the bundle is written."""
    bundle.check_vacant(output)
    corpora = load_corpora(paths, gold, recipe)
    authors = [author for corpus in corpora for author in corpus.authors]
    fold_of = assign_folds(authors, recipe.folds, recipe.seed)
    for corpus in corpora:
        logger.info("%s: %d authors, with labels for %s.", corpus.name, len(corpus.authors), ", ".join(corpus.binary))

    work = Work(work_folder or Path(f"{output.resolve()}.inkling-work"))
    logger.info("Progress is kept in %s. If the run stops, the same command resumes it.", work.folder)
    trainer = trainer_for(corpora, recipe, work)
    held_out, left_out = cross_validate(trainer, fold_of), leave_corpora_out(trainer, fold_of)

    manifest = bundle.Manifest(
        name=recipe.name,
        method=recipe.method,
        traits=trainer.targets(set(authors)).scales,
        fields=[field for field in recipe.fields if any(field in author.demographics for author in authors)],
        corpora=[corpus.name for corpus in corpora],
        writing={corpus.name: corpus.published.writing for corpus in corpora if corpus.published},
        window_tokens=recipe.window_tokens,
        half_words=recipe.half_words,
        members=trainer.members,
        **trainer.declared(),
    )
    usage = fit_usage(authors, trainer.made_up)
    measured = HeldOutFigures(held_out, left_out, corpora, manifest.traits, usage)
    validation = measured.summary()

    fingerprints = {mark for author in authors for mark in marks_of(author.originals)}.union(trainer.inherited_marks)
    means = {trait: scale.mean for trait, scale in manifest.traits.items()}
    files = {
        bundle.CALIBRATION_FILE: calibrate(held_out, left_out, corpora, usage, means).model_dump_json(),
        bundle.FIGURES_FILE: validation.model_dump_json(exclude_none=True),
        bundle.FINGERPRINTS_FILE: "\n".join(sorted(fingerprints)),
    }
    with bundle.writing(output) as folder:
        logger.info("All authors.")
        trainer.save(final_training(trainer, fold_of), folder)
        findings = trainer.findings()
        files |= {f"tree-{finding.trait}.svg": finding.drawing for finding in findings if finding.drawing}
        for name, content in files.items():
            (folder / name).write_text(content + "\n", encoding="utf-8")
        manifest.save(folder)
        logger.info("Writing the model card.")
        card = model_card(_scorer(bundle.Bundle.open(folder)), recipe, measured, validation, findings)
        (folder / bundle.CARD_FILE).write_text(card + "\n", encoding="utf-8")
    if work_folder is None:
        shutil.rmtree(work.folder, ignore_errors=True)
    return validation


def _scorer(written: bundle.Bundle) -> Scorer:
    """For a few texts, an ensemble's graph is not worth building."""
    if written.manifest.method == "ensemble":
        return EnsembleScorer(written, TorchEngine(written, best_device().type))
    return open_scorer(written)
