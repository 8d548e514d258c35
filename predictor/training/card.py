"""The model card."""

import json
from collections.abc import Sequence

from ..scoring.bundle import Manifest
from .corpora import Corpus
from .figures import CrossValidation
from .recipe import Recipe
from .report import figures_table, overview_table


def model_card(manifest: Manifest, recipe: Recipe, corpora: Sequence[Corpus], validation: CrossValidation) -> str:
    members = ", ".join(f"{member.name} ({member.weight:.2f})" for member in manifest.members)
    data = "\n".join(
        f"- **{corpus.name}**: {len(corpus.authors):,} authors, "
        f"{sum(len(author.texts) for author in corpus.authors):,} texts. {corpus.credit}".strip()
        for corpus in corpora
    )
    details = "\n\n".join(f"### {each.title}\n\n{figures_table(each.figures)}" for each in validation.settings)
    settings = recipe.model_dump(exclude={"scales"}, exclude_none=True)
    settings |= {f"scales.{trait}": scale for trait, scale in recipe.scales.items()}
    toml = "\n".join(f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in settings.items())
    return f"""# Model card: {manifest.name}

Estimates a writer's questionnaire scores from English text. The members, with their weights in the mean
of logits, are {members}.
The DeBERTa members are fine-tuned from `{recipe.backbone}`.
Demographics read: {", ".join(manifest.fields) or "none"}.

## Use

For research and teaching. Text says only a little about its writer: **do not use these scores for hiring,
clinical or other decisions about a person.** The model knows only the kinds of writing and the writers
below. Demographics move a score by the group averages in that data, which say nothing sure about one person.

## Data

{data}

## Figures

Every author was scored by members that were trained without them. The bundle's own members were then
trained on all authors. Intervals come from resampling authors. The figure in brackets is the error of always
saying the training mean. Each 80% range was set without the fold that it is judged on.

{overview_table(validation)}

{details}

## Recipe

```toml
{toml}
```
"""
