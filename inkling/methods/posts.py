"""Computes features of an author's habits from their posts: when they write, how often, and in what mood."""

import re
from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from itertools import takewhile
from math import nan

from dateutil import parser

from ..core.demographics import MISSING
from ..core.errors import InputError

_RECENT = timedelta(days=30)
_PARTS_OF_DAY = ("night", "morning", "afternoon", "evening")  # six hours each, from midnight

Post = tuple[datetime | None, str]  # its time, and its emotion or ""


@lru_cache(2**18)  # every fold asks again
def parse_time(cell: str, time_format: str) -> datetime | None:
    """Return the time that the author's clock showed, so a time zone is dropped and not converted."""
    if cell.lower() in MISSING:
        return None
    try:
        time = datetime.strptime(cell, time_format) if time_format else _parse_unambiguous(cell)
    except (ValueError, OverflowError):
        hint = time_format or "2026-03-01 21:30. For a form such as 1/3/26, which may be two days, give a time_format"
        raise InputError("invalid_time", f"A time must look like {hint}.") from None
    return time.replace(tzinfo=None)


def _parse_unambiguous(cell: str) -> datetime:
    """Raise `ValueError` for a date that could be read in two ways."""
    if re.fullmatch(r"\d{9,10}(\.\d+)?", cell):  # Unix seconds
        return datetime.fromtimestamp(float(cell), UTC)
    if re.fullmatch(r"\d{5}([.,]\d+)?", cell):  # a spreadsheet's days
        return datetime(1899, 12, 30) + timedelta(seconds=round(86400 * float(cell.replace(",", "."))))
    may_swap_day_and_month = re.match(r"\d\d?[/-]\d", cell)
    has_full_year = re.search(r"\d{4}\D+\d|\d\D+\d{4}", cell)
    if may_swap_day_and_month or not has_full_year:
        raise ValueError
    is_day_first = bool(re.match(r"\d\d?\.", cell))  # as in 1.3.2026
    time: datetime = parser.parse(cell, default=datetime(1900, 1, 1), dayfirst=is_day_first, ignoretz=True)
    return time


def _days(span: timedelta) -> float:
    return span / timedelta(days=1)


def _share(part: float, whole: float) -> float:
    return part / whole if whole else nan


def mood_features(posts: Sequence[Post], emotions: Sequence[str]) -> dict[str, float]:
    counts = Counter(emotion for _, emotion in posts if emotion)
    top_emotion = max(emotions, key=lambda emotion: counts[emotion]) if counts else ""
    return {
        **{f"share of posts with {emotion}": counts[emotion] / len(posts) for emotion in emotions},
        **{f"top emotion is {emotion}": emotion == top_emotion for emotion in emotions},
        "share of the top emotion": counts[top_emotion] / len(posts),
    }


def timing_features(posts: Sequence[Post], end: datetime) -> dict[str, float]:
    """Measure when an author posts. If no post has a time, every feature is NaN.

    `end` is when the training posts end. An author who wrote later is measured from their own last post.
    """
    timed_posts = sorted((time, emotion) for time, emotion in posts if time)
    times = [time for time, _ in timed_posts] or [end]  # with no times, only the names below are needed
    now = max(end, times[-1])
    part_counts = Counter(_PARTS_OF_DAY[time.hour // 6] for time in times)
    recent_counts = Counter(emotion for time, emotion in timed_posts if now - time <= _RECENT)
    recent_top_count = max((count for emotion, count in recent_counts.items() if emotion), default=0)
    streak = _latest_streak(timed_posts)
    features = {
        "days since the first post": _days(now - times[0]),
        "days since the last post": _days(now - times[-1]),
        "posts a day": len(times) / max(_days(times[-1] - times[0]), 1),
        "posts in the last 30 days": recent_counts.total(),
        **{f"share of posts in the {part}": part_counts[part] / len(times) for part in _PARTS_OF_DAY},
        "share of posts at weekends": sum(time.weekday() >= 5 for time in times) / len(times),
        "recent share of the top emotion": _share(recent_top_count, recent_counts.total()),
        "posts that the latest emotion has lasted": len(streak),
        "days that the latest emotion has lasted": _days(streak[0] - streak[-1]) if streak else 0,
    }
    return features if timed_posts else dict.fromkeys(features, nan)


def _latest_streak(timed_posts: Sequence[tuple[datetime, str]]) -> list[datetime]:
    """Return the times of the last run of posts with one emotion, latest first. Posts with none do not break it."""
    latest_first = [(time, emotion) for time, emotion in reversed(timed_posts) if emotion]
    if not latest_first:
        return []
    _, latest_emotion = latest_first[0]
    return [time for time, _ in takewhile(lambda post: post[1] == latest_emotion, latest_first)]
