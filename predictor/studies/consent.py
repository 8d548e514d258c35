"""A visitor can give a text to research, and take it back."""

from django.db.models import QuerySet
from django.utils import timezone

from inkling.core.errors import InputError
from inkling.core.text import normalise, words

from ..models import Submission
from ..shared.samples import SAMPLES

_NGRAM_WORDS = 8


def _ngrams(text: str) -> set[tuple[str, ...]]:
    tokens = words(normalise(text))
    return {tuple(tokens[start : start + _NGRAM_WORDS]) for start in range(len(tokens) - _NGRAM_WORDS + 1)}


def has_sample(submission: Submission) -> bool:
    """Return whether the text holds one of the site's samples, even one that was cut, edited or added to."""
    ngrams = _ngrams(submission.text)
    return any(len(ngrams & _ngrams(sample)) > 2 for sample in SAMPLES.values())


def give(submission: Submission, agrees: bool, wrote_it: bool) -> None:
    if has_sample(submission):
        raise InputError("invalid_request", "This holds one of the site's sample texts, which research cannot use.")
    if not (agrees and wrote_it):
        raise InputError("invalid_request", "To give the text, tick both boxes.")
    Submission.objects.filter(id=submission.id, consented_at=None).update(consented_at=timezone.now())


def withdraw(rows: QuerySet[Submission]) -> None:
    rows.update(consented_at=None)


def given() -> QuerySet[Submission]:
    return Submission.objects.filter(consented_at__isnull=False)
