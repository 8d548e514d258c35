"""The published corpora that Inkling knows by sight: their credit, their scale and their ratings."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Published:
    name: str
    writing: str  # what its texts are, as a result words it
    credit: str
    ratings: str = ""  # how the names of its files of ratings begin
    big_five: tuple[float, float] | None = None  # its scale, unless that is the usual one
    empathy_column: str = ""  # an empathy scale that is not part of the IRI, and serves to check it


_TERMS = "The labels come with no licence, so weights trained on them are for research and teaching."

_WASSA = Published(
    "WASSA 2022",
    "reactions to news",
    "Crowd workers' reactions to news stories, with their own questionnaire scores: Buechel et al. 2018 "
    f"(essays under CC BY 4.0), extended by Tafreshi et al. 2021 and Barriere et al. 2022. {_TERMS}",
    ratings="wassa2022",
)

# A file is known by its stem and its number of rows.
_FILES = {
    ("messages_train_ready_for_WS", 1860): _WASSA,
    ("messages_dev_features_ready_for_WS_2022", 270): _WASSA,
    ("essays", 2467): Published(
        "Essays",
        "streams of consciousness",
        "Students' stream-of-consciousness essays, with self-reported Big Five as yes or no: "
        f"Pennebaker and King 1999. {_TERMS}",
        ratings="essays",
    ),
    ("twin2k", 4210): Published(
        "Twin-2K",
        "survey answers",
        "Open survey answers by a panel of US adults, with their own questionnaire scores: the Twin-2K-500 "
        "Mega-Study, arXiv 2509.19088 (texts under Apache-2.0, scores under CC BY 4.0).",
        ratings="twin2k",
        empathy_column="basic_empathy",
        big_five=(1, 5),
    ),
    ("persuasion", 2027): Published(
        "Persuasion",
        "chats about a charity",
        "One side of crowd workers' chats about a charity, with their own questionnaire scores: "
        "Wang et al. 2019 (Apache-2.0).",
        ratings="persuasion",
        big_five=(1, 5),
    ),
    ("casino", 2060): Published(
        "CaSiNo",
        "negotiation chats",
        "One side of crowd workers' role-played negotiations, with their own questionnaire scores: "
        "Chawla et al. 2021 (CC BY 4.0).",
        ratings="casino",
    ),
    ("friends-personality", 711): Published(
        "FriendsPersona",
        "lines from a television series",
        f"Scenes of a television series, each labelled for one character: Jiang, Zhang and Choi 2020. {_TERMS}",
    ),
}


def recognise(path: Path, rows: int) -> Published | None:
    return _FILES.get((path.stem, rows))
