"""The head under which the encoder is fine-tuned. It turns a span's mean state into an impression of each trait."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from ..core.traits import TRAITS, Floats
from ..scoring.head import evidence
from .examples import Example, Span
from .ratings import LEVELS, Ratings
from .ridge import ridge
from .work import Tensors

# How much one label of each level counts. A real score says far less about its text than a rating does.
_LEVEL_WEIGHTS = {"author": 1.0, "passage": 1.5, "sentence": 0.25, "score": 0.05}
GENERAL = ("centre", "spread", "weight", "offset")  # the tensors that belong to no corpus
_RATES = {
    "weight": 3e-4,
    "offset": 5e-3,
    "corpus_weight": 1e-4,
    "corpus_offset": 2e-2,
    "log_gain": 1e-2,
    "intercept": 1e-2,
}
_REAL_TEXT_GAIN = 0.45  # where gains start: real texts are rated far less boldly than made-up ones
_CORPUS_PENALTY = 0.1  # keeps each corpus's map near the general one


class Impressions(NamedTuple):
    """What ratings taught a member: a linear map for each corpus and, last, the general one with its offset."""

    weight: Floats  # [corpora + 1, features, traits]
    general_offset: Floats  # [traits]


class ImpressionHead(nn.Module):
    """One general linear map, and for each corpus a change to it. Made-up texts use the general map as it is.

    Ratings compare only within a corpus and a level, so each of those also has its own gain and intercept.
    """

    centre: Tensor
    spread: Tensor

    def __init__(self, width: int, traits: int, corpora: int, half_words: int) -> None:
        super().__init__()
        self._half_words = half_words
        self.register_buffer("centre", torch.zeros(width))
        self.register_buffer("spread", torch.ones(1))
        self.weight = nn.Parameter(torch.zeros(width, traits))
        self.offset = nn.Parameter(torch.zeros(traits))
        self.corpus_weight = nn.Parameter(torch.zeros(corpora, width, traits))
        self.corpus_offset = nn.Parameter(torch.zeros(corpora, traits))
        self.log_gain = nn.Parameter(torch.zeros(corpora + 1, len(LEVELS), 1))
        self.log_gain.data[:corpora] = np.log(_REAL_TEXT_GAIN)
        self.intercept = nn.Parameter(torch.zeros(corpora, len(LEVELS), traits))

    def start_from(self, features: Floats, examples: Sequence[Example]) -> None:
        """Begin with a ridge regression of each example's widest label on its features [examples, width]."""
        spans = [max(example.spans, key=lambda span: span.words) for example in examples]
        targets = np.nan_to_num([self._padded(span.values) for span in spans])
        gains = self.log_gain[[example.author.corpus for example in examples], 0, 0].exp().numpy(force=True)
        factor = np.mean(gains * [evidence(span.words, self._half_words) for span in spans])
        centre, spread = features.mean(axis=0), features.std(axis=0).mean()
        weight, _ = ridge((features - centre) / spread, targets / factor, np.arange(len(features)))
        start = {"centre": centre, "spread": np.array([spread]), "weight": weight}
        self.load_state_dict({name: torch.from_numpy(array) for name, array in start.items()}, strict=False)

    def continue_from(self, tensors: Tensors) -> None:
        """Take what these tensors of another head have. It may lack the corpora's maps, and traits beyond the nine."""
        for name, tensor in tensors.items():
            getattr(self, name).data[..., : tensor.shape[-1]] = tensor

    def rates(self) -> dict[str, float]:
        """The peak learning rate of each parameter."""
        return dict(_RATES)

    def impressions(self, columns: list[int]) -> Impressions:
        """The maps of these traits, as they apply to plain mean states."""
        weights = (self.weight + _with_zeros(self.corpus_weight)) / self.spread
        general_offset = self.offset - self.centre @ weights[-1]
        return Impressions(*(tensor[..., columns].double().numpy(force=True) for tensor in (weights, general_offset)))

    def loss(self, states: Tensor, examples: Sequence[Example], precisions: dict[tuple[int, str], Floats]) -> Tensor:
        """Weighted squared error. `states` are those of the examples' tokens, one after another: [tokens, width]."""

        def tensor(values: object) -> Tensor:
            return torch.tensor(np.array(values), dtype=torch.float32, device=states.device)

        firsts = accumulate((example.tokens for example in examples), initial=0)
        rows: list[tuple[int, int, Span]] = [
            (example.author.corpus, first, span)
            for example, first in zip(examples, firsts, strict=False)
            for span in example.spans
        ]
        shares = states.new_zeros(len(rows), len(states))
        for row, (_, first, span) in enumerate(rows):
            shares[row, first + span.start : first + span.stop] = 1 / (span.stop - span.start)
        features = (shares @ states - self.centre) / self.spread  # [spans, width]

        corpus = [corpus for corpus, _, _ in rows]
        level = [LEVELS.index(span.level) for _, _, span in rows]
        weights = self.weight + _with_zeros(self.corpus_weight)[corpus]  # [spans, width, traits]
        impressions = (features[:, None] @ weights)[:, 0] + self.offset + _with_zeros(self.corpus_offset)[corpus]
        strength = tensor([[evidence(span.words, self._half_words)] for _, _, span in rows])
        predicted = strength * impressions * self.log_gain[corpus, level].exp()
        predicted = predicted + _with_zeros(self.intercept)[corpus, level]

        targets = tensor([self._padded(span.values) for _, _, span in rows])
        importance = tensor(
            [
                _LEVEL_WEIGHTS[span.level]
                * np.nan_to_num(self._padded(precisions.get((corpus, span.level), _ONES)), nan=1)
                for corpus, _, span in rows
            ]
        )
        errors = (predicted - targets.nan_to_num()).square() * importance * ~targets.isnan()
        return errors.mean(1).sum() * 100 / len(states) + _CORPUS_PENALTY * self.corpus_weight.square().sum()

    def _padded(self, values: Floats) -> Floats:
        """With NaN for the traits that have no such label."""
        return np.pad(values, (0, len(self.offset) - len(values)), constant_values=np.nan)


_ONES = np.ones(len(TRAITS))


def _with_zeros(by_corpus: Tensor) -> Tensor:
    """With a last row for the made-up texts."""
    return torch.cat([by_corpus, torch.zeros_like(by_corpus[:1])])


def precisions_of(ratings: Ratings) -> dict[tuple[int, str], Floats]:
    """For each corpus and level, a weight for each trait, so that ratings which vary little are learned too."""
    values: dict[tuple[int, str], list[Floats]] = defaultdict(list)
    for author, rated in ratings.items():
        for rating in rated:
            values[author.corpus, rating.level].append(rating.values)
    return {key: 0.3 / np.std(found, axis=0).clip(0.05) for key, found in values.items()}
