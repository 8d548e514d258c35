"""Predictions as a table, CSV or JSON lines."""

import csv
import json
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any, TextIO

from ..clock import timestamp
from ..scoring.errors import InputError
from ..scoring.scorer import Result
from .predictions import Prediction
from .text_table import text_table

Writer = Callable[[Iterable[Prediction], Collection[str], TextIO], None]

_DETAILS = ("low", "high", "percentile", "lean", "band")


def write_jsonl(predictions: Iterable[Prediction], traits: Collection[str], stream: TextIO) -> None:
    for each in predictions:
        outcome = {"error": each.outcome.as_json()} if isinstance(each.outcome, InputError) else each.outcome
        record = {
            "id": each.record.id,
            **({"author": each.record.author} if each.record.author else {}),
            "status": "failed" if "error" in outcome else "done",
            "created_at": timestamp(each.created_at),
            "completed_at": timestamp(each.completed_at),
            **outcome,
        }
        stream.write(json.dumps(record) + "\n")


def write_csv(predictions: Iterable[Prediction], traits: Collection[str], stream: TextIO) -> None:
    details = [f"{trait}_{detail}" for trait in traits for detail in _DETAILS]
    writer = csv.DictWriter(stream, ["id", "author", "words", *traits, *details, "notes", "model", "error", "message"])
    writer.writeheader()
    for each in predictions:
        row: dict[str, Any] = {"id": _inert(each.record.id), "author": _inert(each.record.author)}
        if isinstance(each.outcome, InputError):
            row |= {"error": each.outcome.code, "message": str(each.outcome)}
        else:
            notes = " ".join(note["code"] for note in each.outcome["notes"])
            row |= {"words": each.outcome["words"], "notes": notes, "model": _inert(each.outcome["model"])}
            for trait, score in each.outcome["scores"].items():
                row |= {trait: score["score"], **{f"{trait}_{k}": v for k, v in score.items() if k in _DETAILS}}
        writer.writerow(row)


def _inert(cell: str) -> str:
    """Keep a spreadsheet from taking the cell for a formula."""
    return f"'{cell}" if cell.startswith(("=", "+", "-", "@")) else cell


def write_table(predictions: Iterable[Prediction], traits: Collection[str], stream: TextIO) -> None:
    """For reading: a line per record, or a line per trait when there is only one record."""
    everything = list(predictions)
    if len(everything) == 1 and not isinstance(everything[0].outcome, InputError):
        stream.write(_in_detail(everything[0].outcome) + "\n")
        return
    rows = []
    for each in everything:
        row = {"id": "".join(c if c.isprintable() else " " for c in each.record.id), **dict.fromkeys(traits, "")}
        if isinstance(each.outcome, InputError):
            row["error"] = f"{each.outcome.code}: {each.outcome}"
        else:
            row |= {t: f"{s['score']:.2f} ({_range(s)})" for t, s in each.outcome["scores"].items()}
        rows.append(row)
    stream.write(f"{text_table(rows)}\n\nIn brackets: where 80% of such writers' real scores fall.\n")


def _range(score: Mapping[str, Any]) -> str:
    return "no range" if score["low"] is None else f"{score['low']:.1f} to {score['high']:.1f}"


def _in_detail(result: Result) -> str:
    rows = [
        {
            "trait": trait,
            "score": f"{score['score']:.2f}",
            "80% range": _range(score),
            "percentile": str(score["percentile"] or ""),
            "lean": str(score["lean"]),
            "band": score["band"] or "",
            "measured r": f"{score['correlation']['r']:.2f}" if score["correlation"] else "not tested",
        }
        for trait, score in result["scores"].items()
    ]
    facts = f"{result['words']:,} words, model {result['model']}. {result['prompt']}".strip()
    return "\n".join([text_table(rows), "", facts, *(note["message"] for note in result["notes"])])


WRITERS: dict[str, Writer] = {"table": write_table, "csv": write_csv, "jsonl": write_jsonl}
