"""`train`: cross-validate a recipe, fit it to all authors, and write the bundle."""

import logging
import shutil
from collections.abc import Sequence
from pathlib import Path

from ..scoring import bundle
from ..scoring.encoder import best_device
from ..scoring.network import TorchEngine
from ..scoring.scorer import Scorer
from ..scoring.text import fingerprint
from .calibrate import calibrate
from .card import model_card
from .corpora import load_corpora
from .crossvalidation import cross_validate
from .figures import Judge
from .folds import assign_folds
from .members import Trainer, members_of
from .recipe import Recipe
from .stored import CrossValidation
from .vocabulary import fit_usage
from .work import Work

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
    trainer = Trainer(corpora, recipe, work)
    held_out = cross_validate(trainer, fold_of)

    everyone = set(authors)
    manifest = bundle.Manifest(
        name=recipe.name,
        traits=trainer.targets(everyone).scales,
        fields=[field for field in recipe.fields if any(field in author.demographics for author in authors)],
        prompt=recipe.prompt,
        corpora=[corpus.name for corpus in corpora],
        window_tokens=recipe.window_tokens,
        half_words=recipe.half_words,
        backbone=trainer.backbone if recipe.tuning == "adapters" else None,
        members=members_of(recipe),
    )
    usage = fit_usage(corpora)
    judge = Judge(held_out, corpora, manifest.traits, usage)
    validation = judge.summary()

    fingerprints = sorted({fingerprint(text) for author in authors for text in author.texts})
    means = {trait: scale.mean for trait, scale in manifest.traits.items()}
    files = {
        bundle.CALIBRATION_FILE: calibrate(held_out, corpora, usage, means).model_dump_json(),
        bundle.FIGURES_FILE: validation.model_dump_json(exclude_none=True),
        bundle.FINGERPRINTS_FILE: "\n".join(fingerprints),
    }
    with bundle.writing(output) as folder:
        for member in manifest.members:
            logger.info("All authors: %s", member.name)
            trainer.fit(member, everyone).save(folder / member.name)
        for name, content in files.items():
            (folder / name).write_text(content + "\n", encoding="utf-8")
        manifest.save(folder)
        logger.info("Writing the model card.")
        written = bundle.Bundle.open(folder)
        card = model_card(Scorer(written, TorchEngine(written, best_device().type)), recipe, judge, validation)
        (folder / bundle.CARD_FILE).write_text(card + "\n", encoding="utf-8")
    if work_folder is None:
        shutil.rmtree(work.folder, ignore_errors=True)
    return validation
