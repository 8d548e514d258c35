"""The scorer against the same members, run in the usual ways."""

import warnings
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from statistics import median

import onnxruntime
import torch
from onnxruntime.quantization import quantize_dynamic
from transformers import AutoModel, AutoTokenizer

from inkling.core.validation import Entry
from inkling.engines.cpu import cpu_scorer
from inkling.engines.export import export
from inkling.engines.graph import cores
from inkling.files.records import Record
from inkling.scoring.bundle import Bundle
from inkling.workflows.predictions import Options, Predictor

from .timing import MODEL, PARAGRAPH, corpus, milliseconds, prose, seconds

ROWS, BATCH = 96, 16


def _stock_int8(model: torch.nn.Module, path: Path) -> onnxruntime.InferenceSession:
    names, ones = ["input_ids", "attention_mask"], torch.ones(1, 16, dtype=torch.long)
    with warnings.catch_warnings(action="ignore"):
        axes = {name: {0: "batch", 1: "tokens"} for name in names}
        inputs = dict.fromkeys(names, ones)
        torch.onnx.export(model, (), path, kwargs=inputs, input_names=names, dynamic_axes=axes, dynamo=False)
    quantize_dynamic(path, path)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = cores()
    options.add_session_config_entry("session.force_spinning_stop", "1")  # or each member would slow the next
    return onnxruntime.InferenceSession(path, options)


def _row(
    name: str, stock: Callable[[], object], inkling: Callable[[], object], repeats: int, texts: int
) -> dict[str, str]:
    """The two take turns, so that a change in the machine's pace meets both."""
    rounds = [(seconds(stock, repeats), seconds(inkling, repeats)) for _ in range(15 if texts == 1 else 3)]
    theirs, ours = (median(times) / texts for times in zip(*rounds, strict=True))
    return {
        "Against": name,
        "Theirs": milliseconds(theirs),
        "Ours": milliseconds(ours),
        "Ratio": f"{theirs / ours:.1f}x",
    }


def ratios(folder: Path) -> Iterator[dict[str, str]]:
    members = export(MODEL, folder / "export")
    tokenizer = AutoTokenizer.from_pretrained(members[0])
    models = [AutoModel.from_pretrained(member).eval() for member in members]
    sessions = [_stock_int8(model, folder / f"{n}.onnx") for n, model in enumerate(models)]

    @torch.inference_mode()
    def transformers(texts: list[str]) -> None:
        texts = sorted(texts, key=len)
        for start in range(0, len(texts), BATCH):
            inputs = tokenizer(texts[start : start + BATCH], padding=True, return_tensors="pt")
            for model in models:
                model(**inputs)

    def int8(texts: list[str], count: int) -> None:
        texts = sorted(texts, key=len)
        for start in range(0, len(texts), BATCH):
            inputs = tokenizer(texts[start : start + BATCH], padding=True, return_tensors="np")
            for session in sessions[:count]:
                session.run(None, {needed.name: inputs[needed.name] for needed in session.get_inputs()})

    bundle = Bundle.open(MODEL)
    alone = replace(bundle, manifest=bundle.manifest.model_copy(update={"members": bundle.manifest.members[:1]}))
    scorer, single, predictor = (
        cpu_scorer(bundle),
        cpu_scorer(alone),
        Predictor(bundle, ROWS, Options()),
    )
    text, texts = prose(PARAGRAPH), list(corpus(ROWS))
    entries, records = [Entry(text, {})], [Record("", paragraph, "") for paragraph in texts]
    one, many = f"{len(tokenizer(text).input_ids)} tokens", f"per text of {ROWS}"

    yield _row(f"`transformers`, {one}", lambda: transformers([text]), lambda: scorer.score(entries), 9, 1)
    yield _row(
        f"`transformers`, {many}", lambda: transformers(texts), lambda: list(predictor.predict(records)), 1, ROWS
    )
    yield _row(f"Stock int8, {one}", lambda: int8([text], 3), lambda: scorer.score(entries), 21, 1)
    yield _row(f"Stock int8, {many}", lambda: int8(texts, 3), lambda: list(predictor.predict(records)), 1, ROWS)
    yield _row(f"Stock int8, one member, {one}", lambda: int8([text], 1), lambda: single.score(entries), 21, 1)
