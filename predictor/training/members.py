"""Fitting the members of a recipe to a set of authors."""

import hashlib
from collections.abc import Collection, Sequence
from functools import cached_property, partial
from pathlib import Path
from random import Random

from ..scoring.backbone import Checkpoint, fetch
from ..scoring.bundle import Backbone, Member
from ..scoring.encoder import best_device
from ..scoring.windows import Windower
from .adapter_tuning import AdapterTuning
from .corpora import Author, Corpus
from .fitting import Fitted, Lesson
from .full_tuning import FullTuning
from .heads import fit_head
from .recipe import Recipe
from .targets import Targets
from .views import View, clean_views, draw_copies
from .vocabulary import fit_vocabulary, ngram_features
from .work import Work


def members_of(recipe: Recipe) -> list[Member]:
    weight, whole = (1 - recipe.ngram_weight) / recipe.members, recipe.tuning == "full"
    members = [
        Member(name=f"member-{n + 1}", kind="deberta", weight=weight, checkpoint=whole) for n in range(recipe.members)
    ]
    if recipe.ngram_weight:
        members.append(Member(name="ngrams", kind="ngrams", weight=recipe.ngram_weight))
    return members


class Trainer:
    """Holds what all folds share. None of that depends on a label."""

    def __init__(self, corpora: Sequence[Corpus], recipe: Recipe, work: Work) -> None:
        self.corpora, self.recipe, self.work = corpora, recipe, work
        self.authors = [author for corpus in corpora for author in corpus.authors]

        folder = fetch(recipe.backbone, recipe.revision)
        self._checkpoint = Checkpoint.load(folder, recipe.layers)
        is_local = Path(recipe.backbone).is_dir()
        layers = self._checkpoint.model.config.num_hidden_layers
        self.backbone = Backbone(
            source=str(folder.resolve()) if is_local else recipe.backbone,
            revision=None if is_local else folder.name,  # the hub's cache names a snapshot by its commit
            digest=self._checkpoint.digest(),
            layers=layers,
            tuned_layers=min(recipe.tuned_layers, layers),
        )
        self._checkpoint.model.to(best_device())
        self._windower = Windower(self._checkpoint.tokenizer(), recipe.window_tokens)
        self.views = [view for author in self.authors for view in clean_views(author, self._windower, recipe.prompt)]

        data = [(author.corpus, author.texts, author.demographics, author.labels) for author in self.authors]
        self._identity = hashlib.sha256(repr((recipe, self.backbone, data)).encode()).hexdigest()

    @cached_property
    def _copies(self) -> dict[str, list[list[View]]]:
        names = [member.name for member in members_of(self.recipe) if member.kind == "deberta"]
        return {name: draw_copies(self.authors, self._windower, self.recipe, name) for name in names}

    @cached_property
    def tuning(self) -> AdapterTuning | FullTuning:
        if self.recipe.tuning == "full":
            return FullTuning(self._checkpoint, self._windower, self.recipe)
        tuning = AdapterTuning(self._checkpoint, self.backbone, self._windower, self.recipe, self.work)
        tuning.prepare(self.views, self._copies)
        return tuning

    def path(self, kind: str, member: Member, authors: Collection[Author]) -> Path:
        """Where to keep something that came of fitting `member` to `authors`."""
        return self.work.path(kind, self._identity, member.name, [author in authors for author in self.authors])

    def targets(self, authors: Collection[Author]) -> Targets:
        return Targets([author for author in self.authors if author in authors], self.corpora, self.recipe.all_scales())

    def fit(self, member: Member, authors: Collection[Author]) -> Fitted:
        """Nothing about any other author reaches the member."""
        if member.kind == "ngrams":
            return self._fit_ngrams(authors)
        random = Random(f"{self.recipe.seed} {member.name} authors")
        own: set[Author] = set()
        for corpus in self.corpora:
            offered = [author for author in corpus.authors if author in authors]
            own.update(random.sample(offered, round(self.recipe.author_share * len(offered))))
        copies = [[view for view in epoch if view.author in own] for epoch in self._copies[member.name]]
        seed, checkpoint = random.getrandbits(32), self.path("checkpoint", member, authors)
        return self.tuning.fit(Lesson(self._whole(own), copies, self.targets(authors), seed, checkpoint))

    def _fit_ngrams(self, authors: Collection[Author]) -> Fitted:
        views = self._whole(authors)
        vocabulary = fit_vocabulary(views)
        featurise = partial(ngram_features, vocabulary)
        return Fitted(fit_head(views, featurise, self.targets(authors), self.recipe), featurise, vocabulary.save)

    def _whole(self, authors: Collection[Author]) -> list[View]:
        return [view for view in self.views if view.extent == "author" and view.author in authors]
