"""Writes predictions as a table for reading, as CSV or as JSON lines."""

import json
from collections.abc import Callable, Collection, Iterable, Mapping
from itertools import islice
from typing import Any, TextIO

from ..core.clock import timestamp
from ..core.errors import InputError
from ..core.notes import codes_of
from ..core.results import Result
from ..files import sheets
from ..files.text_table import text_table
from .predictions import Options, Prediction

Writer = Callable[[Iterable[Prediction], Collection[str], Options, TextIO], None]

_DETAILS = ("low", "high", "percentile", "lean", "band")
_TABLE_ROWS = 500  # then the header is repeated


def write_jsonl(predictions: Iterable[Prediction], traits: Collection[str], options: Options, stream: TextIO) -> None:
    for prediction in predictions:
        line: dict[str, Any] = {"id": prediction.record.id}
        if prediction.record.author:
            line["author"] = prediction.record.author
        line["status"] = "failed" if isinstance(prediction.outcome, InputError) else "done"
        line["created_at"] = timestamp(prediction.created_at)
        line["completed_at"] = timestamp(prediction.completed_at)
        if isinstance(prediction.outcome, InputError):
            line["error"] = prediction.outcome.as_json()
        else:
            line.update(prediction.outcome)
        stream.write(json.dumps(line) + "\n")


def header_of(traits: Collection[str], effects: bool = False) -> list[str]:
    """Name the columns of a CSV file or a workbook. `effects` adds those for the effect of the demographics."""
    details = [f"{trait}_{detail}" for trait in traits for detail in (*_DETAILS, "r")]
    if effects:
        details += [f"{trait}_demographic_effect" for trait in traits]
    return ["id", "author", "words", *traits, *details, "notes", "model", "error", "message"]


def result_cells(result: Result) -> dict[str, Any]:
    """Flatten a result into cells, under the names that `header_of` gives."""
    notes = codes_of(result["notes"])
    cells: dict[str, Any] = {"words": result["words"], "notes": notes, "model": result["model"]}
    for trait, score in result["scores"].items():
        cells[trait] = score["score"]
        cells |= {f"{trait}_{detail}": value for detail, value in score.items() if detail in _DETAILS}
        cells[f"{trait}_r"] = score["correlation"]["r"] if score["correlation"] else None
    for trait, effect in (result["demographic_effect"] or {}).items():
        cells[f"{trait}_demographic_effect"] = effect
    return cells


def cells_of(prediction: Prediction) -> dict[str, Any]:
    cells = {"id": prediction.record.id, "author": prediction.record.author}
    outcome = prediction.outcome
    if isinstance(outcome, InputError):
        return cells | {"error": outcome.code, "message": str(outcome)}
    return cells | result_cells(outcome)


def write_csv(predictions: Iterable[Prediction], traits: Collection[str], options: Options, stream: TextIO) -> None:
    sheets.write_csv(header_of(traits, options.demographic_effect), map(cells_of, predictions), stream)


def write_table(predictions: Iterable[Prediction], traits: Collection[str], options: Options, stream: TextIO) -> None:
    """Write a line per record, or a line per trait when there is only one record."""
    remaining = iter(predictions)
    block = list(islice(remaining, _TABLE_ROWS))
    if len(block) == 1 and not isinstance(block[0].outcome, InputError):
        stream.write(_detailed_table(block[0].outcome) + "\n")
        return
    while block:
        stream.write(text_table([_summary_row(prediction, traits) for prediction in block]) + "\n\n")
        block = list(islice(remaining, _TABLE_ROWS))
    effect = " After them: the effect of the demographics." if options.demographic_effect else ""
    stream.write(f"In brackets: where 80% of such writers' real scores fall.{effect}\n")


def _summary_row(prediction: Prediction, traits: Collection[str]) -> dict[str, str]:
    printable_id = "".join(character if character.isprintable() else " " for character in prediction.record.id)
    row = {
        "id": printable_id,
        **dict.fromkeys(traits, ""),
    }  # so that a refused first row sets the same order of columns
    outcome = prediction.outcome
    if isinstance(outcome, InputError):
        return row | {"error": f"{outcome.code}: {outcome}"}
    for trait, score in outcome["scores"].items():
        row[trait] = f"{score['score']:.2f} ({_range(score)})"
    for trait, effect in (outcome["demographic_effect"] or {}).items():
        row[trait] += f" {effect:+.2f}"
    return row | {"notes": codes_of(outcome["notes"])}


def _range(score: Mapping[str, Any]) -> str:
    return "no range" if score["low"] is None else f"{score['low']:.1f} to {score['high']:.1f}"


def _detailed_table(result: Result) -> str:
    effects = result["demographic_effect"]
    rows = []
    for trait, score in result["scores"].items():
        row = {
            "trait": trait,
            "score": f"{score['score']:.2f}",
            "80% range": _range(score),
            "percentile": str(score["percentile"] or ""),
            "lean": str(score["lean"]),
            "band": score["band"] or "",
        }
        if effects:
            row["demographics"] = f"{effects[trait]:+.2f}"
        row["reliability"] = score["reliability"]
        rows.append(row)
    facts = f"{result['words']:,} words, model {result['model']}. {result['prompt']}".strip()
    notes = [note["message"] for note in result["notes"]]
    return "\n".join([result["summary"], "", text_table(rows), "", facts, *notes])


WRITERS: dict[str, Writer] = {"table": write_table, "csv": write_csv, "jsonl": write_jsonl}
