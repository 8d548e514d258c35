"""The shipped model's tuned encoder, as the start of a model for a user's own authors."""

import logging
from collections.abc import Sequence
from typing import NamedTuple

from safetensors.torch import load_file

from ..core.paths import SHIPPED
from ..scoring.bundle import CHANGES_FILE, IMPRESSIONS_FILE, Backbone, Bundle, loading
from .corpora import Author
from .tuning_setup import Tuned

logger = logging.getLogger(__name__)


class ShippedEncoder(NamedTuple):
    tuned: Tuned
    layers: int  # how many upper layers it changes
    marks: set[str]  # of the authors whom it learned from


def shipped_encoder(backbone: Backbone, authors: Sequence[Author]) -> ShippedEncoder | None:
    """None, if it cannot be used with this backbone or for these authors."""
    bundle = Bundle.open(SHIPPED)
    shipped = bundle.manifest.backbone
    if shipped is None or shipped.digest != backbone.digest:
        logger.info("The shipped encoder was tuned from other layers than this recipe's, so it is not used.")
        return None
    if seen := bundle.trained_on({author: author.originals for author in authors}):
        logger.warning(
            "The shipped encoder learned from %d of these authors, so figures with it would be too good. "
            "Training starts from the bare backbone. To tune an encoder without them, use the recipe `shipped`.",
            len(seen),
        )
        return None
    with loading(SHIPPED):
        tuned = Tuned(load_file(SHIPPED / CHANGES_FILE), load_file(SHIPPED / IMPRESSIONS_FILE))
    return ShippedEncoder(tuned, shipped.encoder_layers, bundle.fingerprints())
