"""This error is reported when the scorer fails on a text that passed validation."""

import logging

from inkling.core.errors import InputError

logger = logging.getLogger(__name__)

FAILURE = InputError("scoring_failed", "The model failed on this text. The fault is the site's, not the text's.")


def log(error: Exception) -> None:
    logger.error("Scoring failed.", exc_info=error)
