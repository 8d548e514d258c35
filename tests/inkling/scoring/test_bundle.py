import json
import shutil

import numpy as np
import pytest
import torch
from safetensors.numpy import load_file, save_file

from inkling.core.errors import BundleError
from inkling.core.paths import SHIPPED
from inkling.core.validation import validate
from inkling.engines.cpu import cpu_scorer
from inkling.engines.network import TorchEngine
from inkling.scoring.bundle import Bundle
from inkling.scoring.scorer import EnsembleScorer
from tests.made_up import DIARY, ESSAY, PLANS
from tests.support import INPUTS


@pytest.fixture
def copy(tiny, tmp_path):
    return shutil.copytree(tiny, tmp_path / "bundle")


def edit(folder, change):
    manifest = json.loads((folder / "manifest.json").read_text())
    change(manifest)
    (folder / "manifest.json").write_text(json.dumps(manifest))


def refusal(folder):
    with pytest.raises(BundleError) as caught:
        cpu_scorer(Bundle.open(folder))
    assert "INKLING_MODEL" in str(caught.value)
    return str(caught.value)


@pytest.mark.parametrize("name", ["manifest.json", "calibration.json", "member-2/adapters.safetensors"])
def test_a_missing_file_is_named(copy, name):
    (copy / name).unlink()
    assert name in refusal(copy)


def test_one_changed_byte_is_noticed(copy):
    path = copy / "member-1" / "head.safetensors"
    path.write_bytes(path.read_bytes()[:-1] + b"\x01")
    assert "member-1/head.safetensors is damaged" in refusal(copy)


@pytest.mark.parametrize(("file", "tensor"), [("head", "weight"), ("adapters", "0.mix.up")])
@pytest.mark.parametrize("keep", [0, 1], ids=["missing", "wrong shape"])
def test_a_missing_or_mismatched_weight_is_an_error(copy, file, tensor, keep):
    path = copy / "member-3" / f"{file}.safetensors"
    tensors = load_file(path)
    cut = tensors.pop(tensor).reshape(-1, 1)[:8].reshape(1, 8)
    save_file(tensors | ({tensor: cut} if keep else {}), path)
    edit(copy, lambda manifest: manifest.pop("checksums"))
    assert file[:-1] in refusal(copy).partition("cannot be loaded")[2]


def test_a_bundle_of_format_1_scores_plain_prose_as_version_0_2_did():
    """The bundle is the one that 0.2.0 shipped, and the expected scores and ranges are from that version's code."""
    bundle = Bundle.open(INPUTS / "format-1")
    scorer = EnsembleScorer(bundle, TorchEngine(bundle))
    recorded = json.loads((INPUTS / "format-1-scores.json").read_text())
    for text, expected in zip((ESSAY, DIARY, PLANS), recorded, strict=True):
        result = scorer.score([validate(text, expected["demographics"], bundle.manifest.fields)])
        scores = np.array([[score[key] for key in ("score", "low", "high")] for score in result["scores"].values()])
        assert result["model"] == expected["model"]
        assert scores[:, 0] == pytest.approx(np.array(expected["scores"])[:, 0], abs=0.0011)  # the last digit shown
        assert scores == pytest.approx(np.array(expected["scores"]), abs=0.011)


def test_a_damaged_encoder_is_noticed(tmp_path):
    path = shutil.copytree(SHIPPED, tmp_path / "bundle") / "encoder" / "changes.safetensors"
    path.write_bytes(path.read_bytes()[:-1] + b"\x01")
    assert "encoder/changes.safetensors is damaged" in refusal(tmp_path / "bundle")


def test_a_newer_format_asks_for_an_upgrade(copy):
    edit(copy, lambda manifest: manifest.update(format=3))
    assert "upgrade" in refusal(copy)


@pytest.mark.parametrize(("drop", "cause"), [(True, "lacks the weight"), (False, "not those that this model")])
def test_another_backbone_is_an_error(copy, backbone, tmp_path, drop, cause):
    other = shutil.copytree(backbone, tmp_path / "other")
    weights, name = torch.load(other / "pytorch_model.bin"), "deberta.encoder.layer.0.output.dense.weight"
    changed = weights.pop(name) + 1
    torch.save(weights if drop else weights | {name: changed}, other / "pytorch_model.bin")
    edit(copy, lambda manifest: manifest["backbone"].update(source=str(other)))
    assert cause in refusal(copy)
