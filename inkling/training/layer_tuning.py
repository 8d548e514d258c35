"""The DeBERTa members' two stages of fine-tuning: first the encoder that they share, then each one's adapters."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from safetensors.torch import save_file

from ..core.traits import Floats
from ..engines import adapters
from ..engines.backbone import Checkpoint
from ..engines.encoder import split
from ..scoring.bundle import CHANGES_FILE, IMPRESSIONS_FILE, Backbone
from ..scoring.windows import Windower
from .adapter_tuning import AdapterTuning, TunedMember
from .corpora import Author, Corpus
from .encoder_tuning import EncoderTuning
from .examples import Examples
from .impressions import GENERAL
from .ratings import Ratings
from .recipe import Recipe
from .shipped_encoder import shipped_encoder
from .states import States
from .targets import Targets
from .trainer import Training
from .tuning_setup import Tuned, TuningSetup
from .views import Piece
from .work import Work, digest


@dataclass(frozen=True)
class TunedLayers:
    """One encoder with its members."""

    encoder: Tuned | None  # none for the bare backbone
    members: dict[str, TunedMember]
    _tuning: AdapterTuning
    _windower: Windower

    def features(self, name: str, pieces: Sequence[Piece]) -> Floats:
        """[pieces, hidden], from the member of this name."""
        passages = [self._windower.passage(*piece) for piece in pieces]
        return self._tuning.features(list(self.members.values()), passages)[:, list(self.members).index(name)]

    def save_adapters(self, name: str, folder: Path) -> None:
        save_file(self.members[name].adapters, folder / adapters.ADAPTERS_FILE)

    def save_encoder(self, bundle: Path) -> None:
        if self.encoder:
            (bundle / CHANGES_FILE).parent.mkdir()
            save_file(self.encoder.changes, bundle / CHANGES_FILE)
            save_file({name: self.encoder.head[name] for name in GENERAL}, bundle / IMPRESSIONS_FILE)


class LayerTuning:
    def __init__(
        self,
        checkpoint: Checkpoint,
        backbone: Backbone,
        windower: Windower,
        corpora: Sequence[Corpus],
        ratings: Ratings,
        recipe: Recipe,
        work: Work,
    ) -> None:
        self._windower, self._recipe = windower, recipe
        self._authors = [author for corpus in corpora for author in corpus.authors]
        self._tuned: dict[tuple[frozenset[Author], ...], TunedLayers] = {}

        self._shipped: Tuned | None = None
        self.inherited_marks: set[str] = set()
        changed_layers, upper_layers = 0, backbone.tuned_layers
        if recipe.encoder == "ratings":
            changed_layers = upper_layers = min(recipe.encoder_layers, backbone.layers)
        elif recipe.encoder == "shipped" and (shipped := shipped_encoder(backbone, self._authors)):
            self._shipped, changed_layers, self.inherited_marks = shipped
            adapters.apply_changes(split(checkpoint.model, changed_layers)[1], self._shipped.changes)
        self.backbone = backbone.model_copy(update={"encoder_layers": changed_layers})

        trunk, upper = split(checkpoint.model, upper_layers)
        states = States(trunk, (checkpoint.digest(), backbone.source, backbone.revision, upper_layers), work)
        examples = Examples(windower, recipe.prompt, ratings)
        self._setup = TuningSetup(recipe, work, corpora, ratings, examples, states, upper)
        self._encoders = EncoderTuning(self._setup)

    def tuned(self, training: Training, names: Sequence[str], targets: Targets) -> TunedLayers:
        """The members of these names. `targets` must be fitted to no other authors than the tuned ones."""
        key = (training.tuned, *training.earlier)
        if key not in self._tuned:
            if self._recipe.encoder == "ratings":
                encoder: Tuned | None = self._encoders.tuned(training.tuned, training.earlier)
                path = self._encoders.path(training.tuned, training.earlier)
                tuning = AdapterTuning(self._setup, encoder, digest(path.name))
            else:
                encoder = self._shipped  # whose changes are in the layers already
                tuning = AdapterTuning(self._setup, encoder and Tuned({}, encoder.head), "")
            authors = [*(author for author in self._authors if author in training.tuned), *self._setup.made_up]
            members = {name: tuning.tuned(name, authors, targets) for name in names}
            self._tuned[key] = TunedLayers(encoder, members, tuning, self._windower)
        return self._tuned[key]
