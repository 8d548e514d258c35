"""The ways in which training looks at an author: all of their text or a part, with demographics or without."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ..core.demographics import Demographics
from ..core.text import count_fresh, words
from ..scoring.calibration import Situation
from ..scoring.prompt import Wording, build_prompt
from ..scoring.windows import Window, Windower
from .corpora import Author

EXCERPT_WORDS = (30, 80)

Extent = Literal["author", "text", "part"]
Piece = tuple[str, Window]  # a prompt and a window: the unit that a member turns into features


@dataclass(frozen=True, eq=False)
class View:
    author: Author
    extent: Extent
    demographics: Demographics
    prompt: str
    windows: tuple[Window, ...]
    words: int

    @classmethod
    def of(
        cls, author: Author, extent: Extent, demographics: Demographics, wording: Wording, windows: Sequence[Window]
    ) -> "View":
        fresh = count_fresh([word for window in windows for word in words(window.text)])
        return cls(author, extent, demographics, build_prompt(demographics, wording), tuple(windows), max(fresh, 1))

    @property
    def situation(self) -> Situation:
        return Situation(self.author.corpus, bool(self.demographics), self.words)

    @property
    def pieces(self) -> list[Piece]:
        return [(self.prompt, window) for window in self.windows]


def clean_views(author: Author, windower: Windower, wording: Wording, rereading: bool = True) -> list[View]:
    """For fitting heads (the author), for figures (also each text), and for calibration (also shorter parts).

    Excerpts and prompts make the encoder read the same words again, so without `rereading` they are left out.
    """
    texts = [windower.cut(text) for text in author.texts]
    windows = [window for text in texts for window in text]
    extents: list[tuple[Extent, list[Window]]] = [("author", windows)]
    extents += [("text", text) for text in texts]
    extents += [("part", windows[: 2**power]) for power in range((len(windows) - 1).bit_length())]
    opening = windows[0].text.split()
    for count in EXCERPT_WORDS:
        if rereading and len(opening) > 1.5 * count:
            extents.append(("part", [windower.whole(" ".join(opening[:count]))]))
    prompts = [{}, author.demographics] if rereading and author.demographics else [{}]
    return [View.of(author, extent, given, wording, part) for given in prompts for extent, part in extents]


def owners(views: Sequence[View]) -> NDArray[np.intp]:
    """A number for each view's author."""
    places: dict[tuple[str, str], int] = {}
    return np.array([places.setdefault(view.author.key, len(places)) for view in views])


def pooling(views: Sequence[View]) -> tuple[list[Piece], sparse.csr_array]:
    """The views' distinct pieces, and the matrix [views, pieces] that takes each view's mean over its tokens."""
    places: dict[Piece, int] = {}
    rows, columns, shares = [], [], []
    for row, view in enumerate(views):
        tokens = np.array([len(window.ids) for window in view.windows])
        rows += [row] * len(tokens)
        columns += [places.setdefault(piece, len(places)) for piece in view.pieces]
        shares += list(tokens / tokens.sum())
    return list(places), sparse.csr_array((shares, (rows, columns)), dtype=np.float32)
