"""The ways in which training looks at an author: all of their text or a part, with demographics or without."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ..scoring.calibration import Situation
from ..scoring.demographics import Demographics
from ..scoring.prompt import Wording, build_prompt
from ..scoring.text import count_fresh, words
from ..scoring.windows import Window, Windower
from .augmentation import drop_fields, insert_punctuation
from .corpora import Author
from .recipe import Recipe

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


def clean_views(author: Author, windower: Windower, wording: Wording) -> list[View]:
    """For fitting heads (the author), for figures (also each text), and for calibration (also shorter parts)."""
    texts = [windower.cut(text) for text in author.texts]
    windows = [window for text in texts for window in text]
    extents: list[tuple[Extent, list[Window]]] = [("author", windows)]
    extents += [("text", text) for text in texts]
    extents += [("part", windows[: 2**power]) for power in range((len(windows) - 1).bit_length())]
    opening = windows[0].text.split()
    for count in EXCERPT_WORDS:
        if len(opening) > 1.5 * count:
            extents.append(("part", [windower.whole(" ".join(opening[:count]))]))
    prompts = [{}, author.demographics] if author.demographics else [{}]
    return [View.of(author, extent, given, wording, own) for given in prompts for extent, own in extents]


def draw_copies(authors: Sequence[Author], windower: Windower, recipe: Recipe, member: str) -> list[list[View]]:
    """For each epoch, an augmented copy of every author, in the order of training."""
    random = Random(f"{recipe.seed} {member} copies")
    return [
        [_augmented(author, windower, recipe, random) for author in random.sample(authors, len(authors))]
        for _ in range(recipe.epochs)
    ]


def _augmented(author: Author, windower: Windower, recipe: Recipe, random: Random) -> View:
    """A sample of the author's windows, with punctuation inserted and fields dropped."""
    windows = []
    for text in author.texts:
        own = windower.cut(text)
        for window in random.sample(own, min(len(own), recipe.windows_per_text)):
            windows += windower.cut(insert_punctuation(window.text, recipe.punctuation, random)) or [window]
    given = drop_fields(author.demographics, recipe.field_dropout, random)
    return View.of(author, "part", given, recipe.prompt, windows)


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
