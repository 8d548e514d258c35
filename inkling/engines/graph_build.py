"""Exporting a bundle's graphs, in the quickest precision that gives float32's scores on this processor."""

import logging
import shutil
import sys
import warnings
from collections import deque
from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import onnx
import torch
from onnxruntime.quantization import quantize_dynamic
from torch import Tensor, nn
from tqdm import tqdm

from ..core.errors import BundleError, InklingError
from ..scoring.bundle import Bundle
from ..scoring.windows import Passage
from . import graph_cache
from .encoder import Layer
from .graph import INPUT, TOKENIZER_FILE, GraphEngine, Layout, cores
from .graph_check import Check
from .network import Network, TorchEngine

TOLERANCE = 0.09  # of the error, as a share of how much texts differ. At 0.1, r with float32 is 0.995.
_SMOOTHING = 0.7  # the share of a channel's size that moves from its values to its weights


class Precision(NamedTuple):
    name: str
    seven_bits: bool = False  # without VNNI, x86 overflows on weights of eight
    exact: tuple[str, ...] = ()  # the linear maps of each layer that stay in float32


PRECISIONS = (
    Precision("int8"),
    Precision("int8 with 7-bit weights", seven_bits=True),
    Precision("int8 with float32 feed-forward outputs", exact=("contract",)),
    Precision("int8 with 7-bit weights and float32 feed-forward outputs", seven_bits=True, exact=("contract",)),
)


def main() -> None:
    """The process that `graph_cache` starts. What it prints is the reason for its failure."""
    try:
        build(Bundle.open(Path(sys.argv[2])))
    except InklingError as error:
        sys.stdout.buffer.write(str(error).encode(errors="replace"))
        sys.exit(1)
    except KeyboardInterrupt:
        sys.exit(130)


def build(bundle: Bundle) -> None:
    folder = graph_cache.folder_of(bundle)
    try:
        graph_cache.fill(folder, partial(_write, bundle))
    except OSError as error:
        message = (
            f"The model's graph cannot be kept in {folder.parent}: {error}. Set INKLING_CACHE_DIR to another folder."
        )
        raise BundleError(message) from error


def _write(bundle: Bundle, folder: Path) -> Layout:
    definition = TorchEngine(bundle)
    graphs = [network.members for network in definition.networks]
    exact = Layout(precision="float32", graphs=graphs, shifts={m: [0.0] * n for m, n in definition.widths.items()})
    originals = folder / "float32"
    originals.mkdir()

    with tqdm(total=len(graphs) + 2, desc="Preparing the model for this processor (once)", unit="step") as bar:
        check = Check(bundle, definition)
        _smooth(definition, check.for_fitting)
        bar.update()
        definition.tokenizer.save(str(folder / TOKENIZER_FILE), pretty=False)
        for n, network in enumerate(definition.networks):
            np.save(folder / f"{n}.npy", network.word_vectors.numpy())
            export_graph(network, originals / f"{n}.onnx")
            bar.update()
        for precision in PRECISIONS:
            for path in originals.iterdir():
                _quantise(path, folder / path.name, precision)
            shifts, error = check.against(GraphEngine(folder, exact, cores()))
            if error <= TOLERANCE:
                layout = Layout(precision=precision.name, graphs=graphs, shifts=shifts)
                break
        else:
            layout = exact
            for path in originals.iterdir():
                path.replace(folder / path.name)
        bar.update()
    shutil.rmtree(originals)
    return layout


def _smooth(definition: TorchEngine, passages: Sequence[Passage]) -> None:
    """A few channels of the feed-forward maps carry huge values, which would leave int8 no steps for the others.

    So each channel is divided by a factor, and its weights are multiplied by it, which in float32 changes nothing.
    This is SmoothQuant.
    """
    layers = [module for network in definition.networks for module in network.modules() if isinstance(module, Layer)]
    peaks: dict[nn.Linear, Tensor] = {}

    def note(linear: nn.Linear, inputs: tuple[Tensor]) -> None:
        peak = inputs[0].abs().amax((0, 1))
        peaks[linear] = peak.maximum(peaks.get(linear, peak))

    with ExitStack() as hooks:
        for linear in (module for layer in layers for module in (layer.expand, layer.contract)):
            hooks.enter_context(linear.register_forward_pre_hook(note))
        deque(definition.read(passages), 0)
    for linear, peak in peaks.items():
        reach = linear.weight.abs().amax(0).clamp(min=1e-6)
        factor = peak.clamp(min=peak.median().item() + 1e-6) ** _SMOOTHING / reach ** (1 - _SMOOTHING)
        linear.weight.data = linear.weight.data * factor
        linear.register_forward_pre_hook(partial(_scale, 1 / factor))


def _scale(factor: Tensor, _: nn.Module, inputs: tuple[Tensor]) -> Tensor:
    return inputs[0] * factor


def export_graph(network: Network, path: Path) -> None:
    # The tracing exporter takes a tenth of the newer one's time, for which a user waits at the first start.
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            network,
            (network.word_vectors[None, :16],),
            path,
            dynamo=False,
            opset_version=20,
            input_names=[INPUT],
            dynamic_axes={INPUT: {1: "tokens"}},
        )


def _quantise(source: Path, target: Path, precision: Precision) -> None:
    model = onnx.load(source)
    exact = [node.name for node in model.graph.node if any(f"/{name}" in node.name for name in precision.exact)]
    logging.disable(logging.WARNING)  # its advice to optimise first: the runtime does that
    try:
        quantize_dynamic(model, target, ["MatMul"], True, reduce_range=precision.seven_bits, nodes_to_exclude=exact)
    finally:
        logging.disable(logging.NOTSET)
