"""When the scorer fails on a text that passed validation."""

import logging
import traceback

from .scoring.errors import InputError

logger = logging.getLogger(__name__)

FAILURE = InputError("scoring_failed", "The model failed on this text. The fault is the site's, not the text's.")


def log(error: Exception) -> None:
    """An exception's message may quote the text, so only its type and place are logged."""
    logger.error("Scoring failed with %s:\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__)))
