"""Style cues: a text's shape, its punctuation and its kinds of function words."""

import numpy as np

from predictor.scoring.text import words

_KINDS = [
    set(kind.split())
    for kind in (
        "i me my mine myself i'm i've",
        "we us our",
        "you your",
        "they them their",
        "he she him her his",
        "a an the",
        "not no never don't can't didn't doesn't",
        "maybe perhaps guess probably might seems",
        "very so really such",
        "was were had",
        "will should need must",
        "but however although though",
        "of in to for with on at by from",
        "feel felt feeling",
    )
]


def cues(text: str) -> list[float]:
    own, chunks = words(text), text.split()
    count, lengths = len(own), np.array([len(word) for word in own])
    sentences = max(sum(chunk[-1] in ".!?" for chunk in chunks), 1)
    rare = [*map(text.count, ",.!?'-(;"), chunks.count("i"), sum(len(c) > 1 and c.isupper() for c in chunks)]
    return [
        *(np.log(count), np.log(count / sentences), lengths.mean(), (lengths > 6).mean(), len(set(own[:40])) / 40),
        *np.sqrt(np.array(rare) / count),
        *(sum(word in kind for word in own) / count for kind in _KINDS),
    ]
