import pytest
import torch

from predictor.scoring.encoder import Batch, split
from predictor.scoring.windows import Passage

from .made_up import tiny_model

CPU = torch.device("cpu")
CONFIGS = {
    "v3": {},
    "own position weights": {"share_att_key": False, "position_buckets": -1, "max_relative_positions": 64},
    "one direction": {"pos_att_type": ["c2p"]},
    "absolute positions": {"relative_attention": False, "position_biased_input": True, "pos_att_type": None},
}


@pytest.mark.parametrize("changes", CONFIGS.values(), ids=CONFIGS)
@pytest.mark.parametrize("length", [1, 2, 3, 64, 129, 300, 512])
def test_the_encoder_matches_stock_transformers(changes, length):
    model = tiny_model(**changes)
    ids = torch.randint(4, 400, (1, length))
    trunk, _ = split(model, 0)
    batch = Batch.of([Passage(tuple(ids[0].tolist()), 0)], CPU)
    torch.testing.assert_close(trunk(batch), model(ids).last_hidden_state, atol=1e-4, rtol=0)


def test_features_are_the_mean_of_the_window_whatever_the_padding():
    model = tiny_model()
    trunk, top = split(model, 2)
    short = Passage((1, 10, 11, 20, 21, 22, 2), start=3)
    batch = Batch.of([short, Passage(tuple(range(4, 90)), start=1)], CPU)
    expected = model(torch.tensor([short.ids])).last_hidden_state[0, 3:6].mean(0)
    torch.testing.assert_close(top(trunk(batch), batch)[0], expected, atol=1e-4, rtol=0)
