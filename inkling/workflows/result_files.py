"""Predictions as a table, CSV or JSON lines."""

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


def header_of(traits: Collection[str], effects: bool = False) -> list[str]:
    details = [f"{trait}_{detail}" for trait in traits for detail in (*_DETAILS, "r")]
    details += [f"{trait}_demographic_effect" for trait in traits if effects]
    return ["id", "author", "words", *traits, *details, "notes", "model", "error", "message"]


def result_cells(result: Result) -> dict[str, Any]:
    notes = codes_of(result["notes"])
    cells: dict[str, Any] = {"words": result["words"], "notes": notes, "model": result["model"]}
    for trait, score in result["scores"].items():
        cells |= {trait: score["score"], **{f"{trait}_{k}": v for k, v in score.items() if k in _DETAILS}}
        cells[f"{trait}_r"] = score["correlation"] and score["correlation"]["r"]
    return cells | {f"{trait}_demographic_effect": x for trait, x in (result["demographic_effect"] or {}).items()}


def cells_of(prediction: Prediction) -> dict[str, Any]:
    cells, outcome = {"id": prediction.record.id, "author": prediction.record.author}, prediction.outcome
    if isinstance(outcome, InputError):
        return cells | {"error": outcome.code, "message": str(outcome)}
    return cells | result_cells(outcome)


def write_csv(predictions: Iterable[Prediction], traits: Collection[str], options: Options, stream: TextIO) -> None:
    sheets.write_csv(header_of(traits, options.demographic_effect), map(cells_of, predictions), stream)


def write_table(predictions: Iterable[Prediction], traits: Collection[str], options: Options, stream: TextIO) -> None:
    """For reading: a line per record, or a line per trait when there is only one record."""
    rest = iter(predictions)
    block = list(islice(rest, _TABLE_ROWS))
    if len(block) == 1 and not isinstance(block[0].outcome, InputError):
        stream.write(_in_detail(block[0].outcome) + "\n")
        return
    while block:
        stream.write(text_table([_in_brief(each, traits) for each in block]) + "\n\n")
        block = list(islice(rest, _TABLE_ROWS))
    effect = " After them: the effect of the demographics." if options.demographic_effect else ""
    stream.write(f"In brackets: where 80% of such writers' real scores fall.{effect}\n")


def _in_brief(prediction: Prediction, traits: Collection[str]) -> dict[str, str]:
    row = {"id": "".join(c if c.isprintable() else " " for c in prediction.record.id), **dict.fromkeys(traits, "")}
    if isinstance(result := prediction.outcome, InputError):
        return row | {"error": f"{result.code}: {result}"}
    row |= {trait: f"{score['score']:.2f} ({_range(score)})" for trait, score in result["scores"].items()}
    row |= {trait: f"{row[trait]} {effect:+.2f}" for trait, effect in (result["demographic_effect"] or {}).items()}
    return row | {"notes": codes_of(result["notes"])}


def _range(score: Mapping[str, Any]) -> str:
    return "no range" if score["low"] is None else f"{score['low']:.1f} to {score['high']:.1f}"


def _in_detail(result: Result) -> str:
    effects = result["demographic_effect"]
    rows = [
        {
            "trait": trait,
            "score": f"{score['score']:.2f}",
            "80% range": _range(score),
            "percentile": str(score["percentile"] or ""),
            "lean": str(score["lean"]),
            "band": score["band"] or "",
            **({"demographics": f"{effects[trait]:+.2f}"} if effects else {}),
            "reliability": score["reliability"],
        }
        for trait, score in result["scores"].items()
    ]
    facts = f"{result['words']:,} words, model {result['model']}. {result['prompt']}".strip()
    return "\n".join(
        [result["summary"], "", text_table(rows), "", facts, *(note["message"] for note in result["notes"])]
    )


WRITERS: dict[str, Writer] = {"table": write_table, "csv": write_csv, "jsonl": write_jsonl}
