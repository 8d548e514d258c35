import numpy as np
import pytest
import torch
from safetensors.numpy import load_file
from transformers import AutoModel, AutoTokenizer

from inkling.core.demographics import as_numbers
from inkling.core.paths import SHIPPED
from inkling.core.validation import Entry
from inkling.engines.cpu import cpu_scorer
from inkling.engines.network import TorchEngine
from inkling.scoring.bundle import Bundle
from inkling.scoring.scorer import EnsembleScorer
from tests.made_up import DIARY, ESSAY
from tests.sites import Site
from tests.support import ask


@pytest.fixture(scope="module")
def exported(tmp_path_factory, command):
    folder = tmp_path_factory.mktemp("export") / "whole"
    command("export", "--output", folder, "--model", SHIPPED)
    return folder


@pytest.mark.parametrize("demographics", [{}, {"gender": 2, "age": 22}])
def test_exported_members_give_the_ensembles_logits(exported, float32, demographics):
    """Stock `transformers`, and the head as docs/bundles.md describes it."""
    result = float32.score([Entry(ESSAY, demographics)])
    members = [member for member in result["members"] if member["kind"] == "deberta"]
    assert [member["name"] for member in members] == ["member-1", "member-2", "member-3"]
    for member in members:
        folder = exported / member["name"]
        tokenizer, head = AutoTokenizer.from_pretrained(folder), load_file(folder / "head.safetensors")
        model, report = AutoModel.from_pretrained(folder, output_loading_info=True)
        assert not report["missing_keys"]
        with torch.no_grad():
            states = model(**tokenizer(f"{result['prompt']} {ESSAY}".strip(), return_tensors="pt")).last_hidden_state
        features = states[0, 1 + len(tokenizer.tokenize(result["prompt"])) : -1].mean(0).numpy()

        gate = torch.tensor(features @ head["gate_weight"] + head["gate_bias"]).softmax(0).numpy()
        low, mean, high = head["number_range"]
        numbers = np.nan_to_num(as_numbers(demographics).clip(low, high) - mean)
        strength = result["words"] / (result["words"] + float32.manifest.half_words)
        from_text = strength * gate @ (features @ head["weight"] + head["offset"])
        logits = head["bias"] + numbers @ head["number_weight"] + from_text
        assert logits == pytest.approx(list(member["logits"].values()), abs=1e-4)


def test_a_bundle_of_whole_checkpoints_scores_as_its_source_does(exported, float32):
    bundle, entries = Bundle.open(exported), [Entry(DIARY, {"age": 40})]
    result, expected = EnsembleScorer(bundle, TorchEngine(bundle)).score(entries), float32.score(entries)
    for member, original in zip(result["members"], expected["members"], strict=True):
        assert member["logits"] == pytest.approx(original["logits"], abs=1e-4)


def test_a_bundle_of_whole_checkpoints_is_served_without_the_backbone(exported, tmp_path):
    assert not [*exported.rglob("adapters*"), *exported.rglob("changes*")]
    with Site(tmp_path, exported, HF_HOME=tmp_path / "empty", HF_HUB_OFFLINE=1) as site, site.socket() as socket:
        result = ask(socket, DIARY, age=40)["result"]
    assert result["members"] == cpu_scorer(Bundle.open(exported)).score([Entry(DIARY, {"age": 40})])["members"]
