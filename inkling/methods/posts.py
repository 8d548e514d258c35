"""What an author's posts say of their habits: how much and when they write, to whom, and in what mood."""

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

_RECENT = timedelta(30)
_PARTS_OF_DAY = ("night", "morning", "afternoon", "evening")  # six hours each, from midnight

Post = tuple[datetime | None, str]  # its time, and its emotion or nothing


@lru_cache(2**18)  # every fold asks again
def time_of(cell: str, pattern: str) -> datetime | None:
    """As its writer's clock showed it."""
    if cell.lower() in MISSING:
        return None
    try:
        return (datetime.strptime(cell, pattern) if pattern else _unmistakable(cell)).replace(tzinfo=None)
    except (ValueError, OverflowError):
        wanted = pattern or "2026-03-01 21:30. For a form such as 1/3/26, which may be two days, give a time_format"
        raise InputError("invalid_time", f"A time must look like {wanted}.") from None


def _unmistakable(cell: str) -> datetime:
    if re.fullmatch(r"\d{9,10}(\.\d+)?", cell):  # Unix seconds
        return datetime.fromtimestamp(float(cell), UTC)
    if re.fullmatch(r"\d{5}([.,]\d+)?", cell):  # a spreadsheet's days
        return datetime(1899, 12, 30) + timedelta(seconds=round(86400 * float(cell.replace(",", "."))))
    if re.match(r"\d\d?[/-]\d", cell) or not re.search(r"\d{4}\D+\d|\d\D+\d{4}", cell):
        raise ValueError
    time: datetime = parser.parse(
        cell, default=datetime(1900, 1, 1), dayfirst=bool(re.match(r"\d\d?\.", cell)), ignoretz=True
    )
    return time


def _days(span: timedelta) -> float:
    return span / timedelta(1)


def _share(part: float, whole: float) -> float:
    return part / whole if whole else nan


def moods(posts: Sequence[Post], emotions: Sequence[str]) -> dict[str, float]:
    felt = Counter(emotion for _, emotion in posts if emotion)
    top = max(emotions, key=felt.__getitem__) if felt else ""
    return {
        **{f"share of posts with {each}": felt[each] / len(posts) for each in emotions},
        **{f"top emotion is {each}": each == top for each in emotions},
        "share of the top emotion": felt[top] / len(posts),
    }


def timing(posts: Sequence[Post], end: datetime) -> dict[str, float]:
    """`end` is when the training posts end. An author who wrote later is measured from their own last post."""
    timed = sorted((time, emotion) for time, emotion in posts if time)
    times = [time for time, _ in timed] or [end]
    now, hours = max(end, times[-1]), Counter(time.hour // 6 for time in times)
    recent = Counter(emotion for time, emotion in timed if now - time <= _RECENT)
    felt = [(time, emotion) for time, emotion in reversed(timed) if emotion]
    run = [time for time, _ in takewhile(lambda post: post[1] == felt[0][1], felt)]
    found = {
        "days since the first post": _days(now - times[0]),
        "days since the last post": _days(now - times[-1]),
        "posts a day": len(times) / max(_days(times[-1] - times[0]), 1),
        "posts in the last 30 days": recent.total(),
        **{f"share of posts in the {part}": hours[at] / len(times) for at, part in enumerate(_PARTS_OF_DAY)},
        "share of posts at weekends": sum(time.weekday() >= 5 for time in times) / len(times),
        "recent share of the top emotion": _share(max((n for e, n in recent.items() if e), default=0), recent.total()),
        "posts that the latest emotion has lasted": len(run),
        "days that the latest emotion has lasted": _days(run[0] - run[-1]) if run else 0,
    }
    return found if timed else dict.fromkeys(found, nan)
