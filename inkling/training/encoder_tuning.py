"""Fine-tuning the shared encoder on model-labelled ratings. No real score is read here."""

import copy
import logging
from collections.abc import Collection, Sequence
from functools import cached_property, partial
from pathlib import Path
from random import Random

import torch

from ..core.traits import TRAITS
from ..engines import adapters
from .augmentation import drop_fields
from .corpora import Author
from .examples import Example
from .optimise import descend
from .ratings import MADE_UP, digest_of
from .tuning_setup import Tuned, TuningSetup
from .work import Tensors, checkpoint_of, once

logger = logging.getLogger(__name__)

_SETTINGS = {"seed", "encoder_rate", "half_words", "window_tokens", "prompt", "field_dropout"}
_STEP_TOKENS, _STEP_AUTHORS = 900, 8  # a step ends at whichever it reaches first
_PROMPTED_SHARE = 0.25  # of the authors. Ratings do not depend on a prompt, so these teach the encoder to see past it.


class EncoderTuning:
    """The encoder first reads the made-up texts. They belong to nobody, so that stage serves every fold."""

    def __init__(self, setup: TuningSetup) -> None:
        self._setup, self._recipe, self._work = setup, setup.recipe, setup.work
        self._names = [*(corpus.name for corpus in setup.corpora), MADE_UP]
        given = [author.demographics for corpus in setup.corpora for author in corpus.authors if author.demographics]
        self._real_demographics = given or [{}]  # from which a made-up text draws its prompt
        self._settings = (setup.states.identity, setup.recipe.model_dump(include=_SETTINGS), self._names)

    def path(self, authors: Collection[Author], earlier: Sequence[Collection[Author]]) -> Path:
        """Where the encoder for these authors is kept. Its name says all that it depends on."""
        starts = [self.path(part, ()).name for part in earlier] or [self._first_path.name]
        return self._work.path("encoder", starts, self._recipe.encoder_passes, self._digest(authors))

    def tuned(self, authors: Collection[Author], earlier: Sequence[Collection[Author]]) -> Tuned:
        """It starts from the mean of the encoders of the `earlier` sets of authors (weight averaging), if any."""

        def compute() -> Tensors:
            starts = [self.tuned(part, ()).tensors() for part in earlier] or [self._first]
            mean = {name: torch.stack([start[name].float() for start in starts]).mean(0) for name in starts[0]}
            logger.info("Tuning the encoder on the ratings of %d authors.", len(authors))
            return self._tune(self._passes(authors), Tuned.of(mean), self.path(authors, earlier))

        return Tuned.of(once(self.path(authors, earlier), compute))

    def _digest(self, authors: Collection[Author]) -> str:
        return digest_of({author: rated for author, rated in self._setup.ratings.items() if author in authors})

    @cached_property
    def _first_path(self) -> Path:
        return self._work.path("encoder", self._settings, self._digest(set(self._setup.made_up)))

    @cached_property
    def _first(self) -> Tensors:
        def compute() -> Tensors:
            logger.info("Tuning the encoder on %d made-up texts.", len(self._setup.made_up))
            shuffled = Random(self._recipe.seed).sample(self._setup.made_up, len(self._setup.made_up))
            return self._tune([*map(self._example, shuffled)], None, self._first_path)

        return once(self._first_path, compute)

    def _example(self, author: Author) -> Example:
        """An author has the same prompt in every fold, so that the lower layers read them once."""
        random = Random(f"{self._recipe.seed} {author.texts[0]}")
        given = {}
        if random.random() < _PROMPTED_SHARE:
            is_made_up = self._names[author.corpus] == MADE_UP
            given = random.choice(self._real_demographics) if is_made_up else author.demographics
            given = drop_fields(given, self._recipe.field_dropout, random)
        return self._setup.examples.whole(author, given)

    def _passes(self, authors: Collection[Author]) -> list[Example]:
        """The corpora are mixed evenly, and one that is read twice is read through before it is read again."""
        random = Random(f"{self._recipe.seed} {len(authors)} passes")
        timed: list[tuple[float, Author]] = []
        for corpus, name in enumerate(self._names):
            rated = [a for a in self._setup.ratings if a.corpus == corpus and (name == MADE_UP or a in authors)]
            count = round(self._recipe.encoder_passes.get(name, 1) * len(rated))
            order: list[Author] = []
            while len(order) < count:
                order += random.sample(rated, len(rated))
            timed += [((place + random.random()) / count, author) for place, author in enumerate(order[:count])]
        return [self._example(author) for _, author in sorted(timed, key=lambda pair: pair[0])]

    def _tune(self, examples: list[Example], start: Tuned | None, path: Path) -> Tensors:
        setup = self._setup
        setup.states.add(passage for example in examples for passage in example.passages)
        layers, head = copy.deepcopy(setup.upper), setup.new_head(len(TRAITS))
        if start is None:
            setup.start_head(head, layers, examples)
        else:
            adapters.apply_changes(layers, start.changes)
            head.continue_from(start.head)

        weights = {name: weight.requires_grad_() for name, weight in adapters.tunable(layers).items()}
        parameters = weights | dict(head.named_parameters())
        rates = dict.fromkeys(weights, self._recipe.encoder_rate) | head.rates()
        loss = partial(setup.loss, layers, head)
        descend(parameters, _steps(examples), loss, rates, self._recipe.seed, checkpoint_of(path))

        untuned = adapters.tunable(setup.upper)
        changes = {name: (weight.detach() - untuned[name]).half().cpu() for name, weight in weights.items()}
        return Tuned(changes, head.state_dict()).tensors()


def _steps(examples: Sequence[Example]) -> list[list[Example]]:
    steps: list[list[Example]] = []
    tokens = _STEP_TOKENS
    for example in examples:
        if tokens >= _STEP_TOKENS or len(steps[-1]) == _STEP_AUTHORS:
            steps.append([])
            tokens = 0
        steps[-1].append(example)
        tokens += example.tokens
    return steps
