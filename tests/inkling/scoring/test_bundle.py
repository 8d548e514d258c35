import json
import shutil

import pytest
import torch
from safetensors.numpy import load_file, save_file

from inkling.core.errors import BundleError
from inkling.engines.cpu import cpu_scorer
from inkling.scoring.bundle import Bundle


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
