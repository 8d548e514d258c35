"""The model card."""

import json
from collections.abc import Sequence

import numpy as np

from ..core.traits import IRI, TRAITS
from ..core.wording import listed
from ..files.text_table import text_table
from ..scoring.bundle import Manifest
from ..scoring.scorer import Scorer
from ..training.corpora import Corpus
from ..training.findings import Finding
from ..training.recipe import Recipe
from . import fairness
from .figures import HeldOutFigures
from .report import LEGEND, figures_table, left_out_table, overview_table
from .stored import CrossValidation

_RATINGS = """\
## Model-labelled ratings

The encoder learned to read from ratings that a large language model made of texts, with no sight of their writers'
scores or demographics, and from texts that such a model wrote. People's own scores set how far each impression moves a
trait, and every figure below is measured against those scores alone.

The encoder may therefore carry the rating model's stereotypes: that model was asked to use style, effort and the
writer's likely age and gender, and it may judge dialects and non-native English unfairly. It may also have met the
public corpora in its own training, which would make the figures on them too good.
"""


def model_card(
    scorer: Scorer, recipe: Recipe, measured: HeldOutFigures, validation: CrossValidation, findings: list[Finding]
) -> str:
    manifest = scorer.manifest
    details = "\n\n".join(f"### {setting.title}\n\n{figures_table(setting.figures)}" for setting in validation.settings)
    learned_from_ratings = manifest.backbone is not None and manifest.backbone.encoder_layers > 0
    sections = [
        f"""# Model card: {manifest.name}

Estimates a writer's questionnaire scores from English text. {_makeup(manifest, recipe)}
Demographics read: {", ".join(manifest.fields) or "none"}.

## Use

For research and teaching. Text says only a little about its writer: **do not use these scores for hiring,
clinical or other decisions about a person.** The model was tested only on the kinds of writing and the writers
below. Demographics move a score by the group averages in that data, which say nothing sure about one person.
""",
        "## Data\n\n" + "\n".join(map(_source, measured.corpora)),
        _scales(measured.corpora),
        _RATINGS if learned_from_ratings else "",
        f"""## Figures

Every author was scored by members that were trained without them, with an 80% range that was set without
their fold. Each r is taken on scores minus their fold's training mean.
{_sharing(recipe)}The bundle's own members were then trained on all authors.
{LEGEND}

{overview_table(validation)}

{details}
""",
        _other_writing(validation),
        *(_outside_check(measured, index, manifest) for index in range(len(measured.corpora))),
        _shown(findings),
        f"## Error by gender, age and race\n\n{_errors(measured)}",
        f"## What one demographic field changes\n\n{_changes(scorer, measured)}",
        f"## Recipe\n\n```toml\n{_toml(recipe)}\n```",
    ]
    return "\n\n".join(section.strip() for section in sections if section)


def _makeup(manifest: Manifest, recipe: Recipe) -> str:
    if manifest.method != "ensemble":
        needs = f" It also needs the columns: {', '.join(manifest.columns)}." if manifest.columns else ""
        return f"The method is `{manifest.method}`.{needs}"
    members = ", ".join(f"{member.name} ({member.weight:.2f})" for member in manifest.members)
    is_shipped_encoder = recipe.encoder == "shipped" and manifest.backbone and manifest.backbone.encoder_layers
    by_way = ", by way of the encoder of Inkling's shipped model, whose terms apply" if is_shipped_encoder else ""
    return (
        f"The members, with their weights in the mean\nof logits, are {members}.\n"
        f"The DeBERTa members are fine-tuned from `{recipe.backbone}`{by_way}."
    )


def _source(corpus: Corpus) -> str:
    texts = sum(len(author.texts) for author in corpus.authors)
    credit = f" {corpus.published.credit}" if corpus.published else ""
    labelled = ", ".join(corpus.binary)
    return f"- **{corpus.name}**: {len(corpus.authors):,} authors, {texts:,} texts, labelled for {labelled}.{credit}"


def _scales(corpora: Sequence[Corpus]) -> str:
    rows = []
    for corpus in corpora:
        row = {"corpus": corpus.name}
        for trait in (trait for trait, binary in corpus.binary.items() if not binary):
            labels, (low, high) = np.array([author.labels[trait] for author in corpus.authors]), corpus.bounds[trait]
            row[trait] = f"{labels.mean():.2f} ({labels.std():.2f}) on {low:g} to {high:g}"
        if len(row) > 1:
            rows.append(row)
    if len(rows) < 2:
        return ""
    return (
        "The corpora differ in questionnaire, scale and mean. A score is given on the scale of the first corpus below "
        "that has the trait.\nThe others' labels are moved onto that scale by their own mean and standard deviation "
        "(in brackets), and errors and ranges are\nmeasured there. So the model does not say how one corpus's writers "
        f"differ from another's.\n\n{text_table(rows)}"
    )


def _sharing(recipe: Recipe) -> str:
    """Any way in which the cross-validation saved work."""
    sentences = ""
    if recipe.method == "ensemble" and 0 < recipe.tuning_folds < recipe.folds:
        sentences += f"The folds share {recipe.tuning_folds} fine-tunings, each of which left out all of its folds.\n"
    if recipe.method == "ensemble" and recipe.sample_authors:
        sentences += f"Figures with demographics are for up to {recipe.sample_authors:,} authors of each corpus.\n"
    return sentences


def _other_writing(validation: CrossValidation) -> str:
    if not validation.left_out:
        return ""
    return (
        "## Other kinds of writing\n\n"
        "Each corpus, with an author's texts pooled and no demographics, was also scored by a model that learned from\n"
        "none of its authors. A text that is like none of the corpora is quoted the mean and the spread of these.\n\n"
        f"{left_out_table(validation)}"
    )


def _outside_check(measured: HeldOutFigures, index: int, manifest: Manifest) -> str:
    corpus = measured.corpora[index]
    traits = [trait for trait in manifest.traits if TRAITS[trait].family == IRI]
    if not (corpus.published and (column := corpus.published.empathy_column) and traits):
        return ""
    rows = []
    for trait in traits:
        found = measured.against_column(index, column, trait)
        rows.append({"trait": trait, "r": f"{found.r:.3f}", "95% interval": f"{found.low:.2f} to {found.high:.2f}"})
    validated = [
        other.published.writing if other.published else other.name
        for other in measured.corpora
        if traits[0] in other.binary
    ]
    return (
        f"## An outside check of the IRI\n\nThe IRI was validated on {listed(validated)} alone. {corpus.name} has "
        f"another empathy scale, `{column}`,\non which nothing was trained. These are its correlations with the "
        f"out-of-fold scores, from the text alone.\n\n{text_table(rows)}"
    )


def _toml(recipe: Recipe) -> str:
    lines = []
    for key, value in recipe.model_dump(include=recipe.relevant(), exclude_none=True).items():
        settings = (
            {f"{key}.{json.dumps(name)}": each for name, each in value.items()}
            if isinstance(value, dict)
            else {key: value}
        )
        lines += [f"{name} = {json.dumps(setting, ensure_ascii=False)}" for name, setting in settings.items()]
    return "\n".join(lines)


def _shown(findings: list[Finding]) -> str:
    parts = ["\n## What it goes by\n"] if findings else []
    for finding in findings:
        parts.append(f"**{finding.trait}**: {'; '.join(finding.features) or 'nothing'}.\n")
        if finding.rules:
            parts.append(f"```text\n{finding.rules}\n```\n")
    return "\n".join(parts)


def _errors(measured: HeldOutFigures) -> str:
    if not (rows := fairness.error_rows(measured)):
        return f"Not measured: the data has no such group of {fairness.MIN_AUTHORS} authors."
    return (
        "Out of fold, for one text, as means over the traits. "
        f"Groups of fewer than {fairness.MIN_AUTHORS} authors are left out, and figures for a few dozen are rough."
        f"\n\n{text_table(rows)}"
    )


def _changes(scorer: Scorer, measured: HeldOutFigures) -> str:
    if not (rows := fairness.change_rows(scorer, [author for corpus in measured.corpora for author in corpus.authors])):
        return "Nothing: the model reads none."
    return (
        f"The mean change of each score, in points of its scale, over up to {fairness.SAMPLE_AUTHORS} training texts. "
        f"The text and the other fields stay the same.\n\n{text_table(rows)}"
    )
