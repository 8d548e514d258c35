"""The quick engine, and its cache."""

import os
import shutil
import signal
import subprocess
import sys
from contextlib import suppress

import numpy as np
import pytest

from benchmarks import corpora
from benchmarks.fidelity import against_float32
from inkling.core.errors import BundleError
from inkling.core.validation import Entry
from inkling.engines import graph_build, graph_cache
from inkling.engines.cpu import cpu_scorer
from inkling.engines.network import TorchEngine
from inkling.scoring.bundle import Bundle
from inkling.scoring.scorer import EnsembleScorer
from inkling.training.recipe import load_recipe
from tests.made_up import ESSAY, long_text
from tests.sites import Site
from tests.support import CORPORA, MANAGE, ROOT, require, run, until


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("INKLING_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache" / "graphs"


def logits(scorer, text=ESSAY):
    return np.array([list(member["logits"].values()) for member in scorer.score([Entry(text, {})])["members"]])


def test_the_graph_gives_float32s_scores_on_real_texts(scorer, float32):
    require(CORPORA.is_dir(), "the corpora are not in ../shared/data")
    authors = corpora.load(CORPORA, load_recipe("default"))[0].authors[:150]
    figures = against_float32(scorer, float32, authors)
    assert float(figures["Lowest r with float32"]) >= 0.995
    assert abs(float(figures["Change in mean r with labels"])) < 0.005


def test_a_precision_that_fails_the_check_is_not_kept(tiny, cache, monkeypatch):
    monkeypatch.setattr(graph_build, "TOLERANCE", 1e-5)
    bundle = Bundle.open(tiny)
    scorer, text = cpu_scorer(bundle), long_text(300)
    assert scorer.ensemble.engine.precision == "float32"
    assert logits(scorer, text) == pytest.approx(logits(EnsembleScorer(bundle, TorchEngine(bundle)), text), abs=1e-3)


def test_neither_predict_nor_serve_imports_torch_once_the_graph_is_cached(scorer, tmp_path):
    program = [sys.executable, "-X", "importtime", MANAGE[1]]
    with Site(tmp_path, program=program) as site:
        assert site.http("/api/v1/predictions", {"text": ESSAY})[0] == 200
    for log in (site.log, run("predict", "--text", ESSAY, program=program).stderr):
        imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
        assert imported & {"onnxruntime", "torch", "transformers"} == {"onnxruntime"}


def test_onnx_runtime_keeps_no_device_id(tmp_path):
    """With its telemetry on, it writes one below the home folder as soon as it is imported."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("ORT_", "XDG_", "CI"))}
    command = [sys.executable, "-c", "import inkling.engines.graph"]
    subprocess.run(command, env=environment | {"HOME": str(tmp_path)}, cwd=ROOT, check=True)
    assert list(tmp_path.rglob("deviceid")) == []


def test_a_damaged_cache_is_built_again(tiny, cache):
    bundle = Bundle.open(tiny)
    before = logits(cpu_scorer(bundle))
    with (graph_cache.folder_of(bundle) / "0.npy").open("r+b") as file:
        file.seek(1000)
        file.write(bytes(20_000))
    assert (logits(cpu_scorer(bundle)) == before).all()


def test_the_cache_is_keyed_by_weights_and_runtime_but_not_by_place(tiny, tmp_path, monkeypatch):
    def key(folder):
        return graph_cache.folder_of(Bundle.open(folder))

    original, copy = key(tiny), shutil.copytree(tiny, tmp_path / "copy")
    assert key(copy) == original
    shutil.copy(copy / "member-1" / "adapters.safetensors", copy / "member-2")
    Bundle.open(tiny).manifest.save(copy)
    assert key(copy) != original
    monkeypatch.setattr(graph_cache.onnxruntime, "__version__", "0")
    assert key(tiny) != original


def test_after_a_killed_build_two_processes_start_at_once_and_one_builds(tiny, cache):
    command = [*MANAGE, "predict", "--text", ESSAY, "--model", str(tiny)]
    with subprocess.Popen(command, start_new_session=True, stderr=subprocess.DEVNULL) as killed:
        try:
            until(lambda: (cache / "partial" / "0.npy").exists())
        finally:
            with suppress(ProcessLookupError):
                os.killpg(killed.pid, signal.SIGKILL)
    assert [path.name for path in cache.glob("*/")] == ["partial"]

    both = [subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) for _ in range(2)]
    outputs, logs = zip(*(each.communicate(timeout=300) for each in both), strict=True)
    assert outputs[0] == outputs[1] != ""
    assert sorted("Preparing the model" in log for log in logs) == [False, True]
    assert list(cache.glob("*/")) == [graph_cache.folder_of(Bundle.open(tiny))]


def test_a_cache_that_cannot_be_written_names_the_setting(tiny, cache):
    cache.parent.write_text("a file")
    with pytest.raises(BundleError, match="INKLING_CACHE_DIR"):
        cpu_scorer(Bundle.open(tiny))
