"""The model card."""

import json

from ..files.text_table import text_table
from ..methods.method import Finding
from ..scoring.bundle import Manifest
from ..scoring.scorer import Scorer
from . import fairness
from .figures import Judge
from .recipe import Recipe
from .report import LEGEND, figures_table, overview_table
from .stored import CrossValidation


def model_card(
    scorer: Scorer, recipe: Recipe, judge: Judge, validation: CrossValidation, findings: list[Finding]
) -> str:
    manifest = scorer.manifest
    data = "\n".join(
        f"- **{corpus.name}**: {len(corpus.authors):,} authors, "
        f"{sum(len(author.texts) for author in corpus.authors):,} texts, "
        f"labelled for {', '.join(corpus.binary)}. {corpus.credit}".strip()
        for corpus in judge.corpora
    )
    details = "\n\n".join(f"### {each.title}\n\n{figures_table(each.figures)}" for each in validation.settings)
    settings = recipe.model_dump(include=recipe.relevant() - {"scales"}, exclude_none=True)
    settings |= {f"scales.{trait}": scale for trait, scale in recipe.scales.items()}
    toml = "\n".join(f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in settings.items())
    return f"""# Model card: {manifest.name}

Estimates a writer's questionnaire scores from English text. {_makeup(manifest, recipe)}
Demographics read: {", ".join(manifest.fields) or "none"}.

## Use

For research and teaching. Text says only a little about its writer: **do not use these scores for hiring,
clinical or other decisions about a person.** The model knows only the kinds of writing and the writers
below. Demographics move a score by the group averages in that data, which say nothing sure about one person.

## Data

{data}

## Figures

Every author was scored by members that were trained without them, with an 80% range that was set without
their fold. Each r is taken on scores minus their fold's training mean.
The bundle's own members were then trained on all authors.
{LEGEND}

{overview_table(validation)}

{details}
{_shown(findings)}
## Error by gender, age and race

{_errors(judge)}

## What one demographic field changes

{_changes(scorer, judge)}

## Recipe

```toml
{toml}
```"""


def _makeup(manifest: Manifest, recipe: Recipe) -> str:
    if manifest.method != "ensemble":
        needs = f" It also needs the columns: {', '.join(manifest.columns)}." if manifest.columns else ""
        return f"The method is `{manifest.method}`.{needs}"
    members = ", ".join(f"{member.name} ({member.weight:.2f})" for member in manifest.members)
    return (
        f"The members, with their weights in the mean\nof logits, are {members}.\n"
        f"The DeBERTa members are fine-tuned from `{recipe.backbone}`."
    )


def _shown(findings: list[Finding]) -> str:
    parts = ["\n## What it goes by\n"] if findings else []
    for each in findings:
        parts.append(f"**{each.trait}**: {'; '.join(each.features) or 'nothing'}.\n")
        parts += [f"```text\n{each.rules}\n```\n"] if each.rules else []
    return "\n".join(parts)


def _errors(judge: Judge) -> str:
    if not (rows := fairness.error_rows(judge)):
        return f"Not measured: the data has no such group of {fairness.MIN_AUTHORS} authors."
    return (
        "Out of fold, for one text, as means over the traits. "
        f"Groups of fewer than {fairness.MIN_AUTHORS} authors are left out, and figures for a few dozen are rough."
        f"\n\n{text_table(rows)}"
    )


def _changes(scorer: Scorer, judge: Judge) -> str:
    if not (rows := fairness.change_rows(scorer, [author for corpus in judge.corpora for author in corpus.authors])):
        return "Nothing: the model reads none."
    return (
        f"The mean change of each score, in points of its scale, over up to {fairness.SAMPLE_AUTHORS} training texts. "
        f"The text and the other fields stay the same.\n\n{text_table(rows)}"
    )
