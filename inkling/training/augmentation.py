"""The random changes that a member's training texts get."""

from random import Random

from ..core.demographics import Demographics

MARKS = ",.!'?"


def insert_punctuation(text: str, rate: float, random: Random) -> str:
    """Put a mark after at least one word, and after at most `rate` of them. A rate of 0 changes nothing."""
    words = text.split()
    if not rate or not words:
        return text
    count = random.randint(1, max(1, int(rate * len(words))))
    for place in random.sample(range(len(words)), count):
        words[place] += random.choice(MARKS)
    return " ".join(words)


def drop_fields(demographics: Demographics, rate: float, random: Random) -> Demographics:
    """Drop all fields with probability `rate`, so that text alone is common; failing that, each on its own."""
    if random.random() < rate:
        return {}
    return {field: value for field, value in demographics.items() if random.random() >= rate}
