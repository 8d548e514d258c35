import pytest
import torch

from inkling.engines.batches import PaddedBatch
from inkling.engines.encoder import split
from inkling.engines.graph import INPUT, session
from inkling.engines.graph_build import export_graph
from inkling.engines.network import Network
from inkling.scoring.windows import Passage
from tests.made_up import tiny_model

CPU = torch.device("cpu")
CONFIGS = {
    "v3": {},
    "own position weights": {"share_att_key": False, "position_buckets": -1, "max_relative_positions": 64},
    "one direction": {"pos_att_type": ["c2p"]},
    "absolute positions": {"relative_attention": False, "position_biased_input": True, "pos_att_type": None},
}


@pytest.mark.parametrize("changes", CONFIGS.values(), ids=CONFIGS)
def test_the_encoder_and_its_graph_match_stock_transformers(changes, tmp_path):
    model = tiny_model(**changes)
    trunk, top = split(model, 1)
    network = Network(trunk, {"member": top}).eval()
    export_graph(network, tmp_path / "graph.onnx")
    graph = session(tmp_path / "graph.onnx", 1)
    for length in [1, 2, 3, 16, 17, 64, 128, 129, 130, 257, 300, 511, 512]:
        ids = torch.randint(4, 400, (1, length))
        expected, vectors = model(ids).last_hidden_state, network.word_vectors[ids]
        for states in (network(vectors)[0], torch.tensor(graph.run(None, {INPUT: vectors.numpy()})[0])):
            torch.testing.assert_close(states, expected, atol=1e-4, rtol=0)


def test_features_are_the_mean_of_the_window_whatever_the_padding():
    model = tiny_model()
    trunk, top = split(model, 2)
    short = Passage((1, 10, 11, 20, 21, 22, 2), start=3)
    batch = PaddedBatch.of([short, Passage(tuple(range(4, 90)), start=1)], CPU)
    expected = model(torch.tensor([short.ids])).last_hidden_state[0, 3:6].mean(0)
    torch.testing.assert_close(batch.mean(top(trunk.of(batch), batch.padding))[0], expected, atol=1e-4, rtol=0)
