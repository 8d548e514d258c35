"""DeBERTa-v3's forward pass over the weights that `transformers` loads.

The stock model projects every relative position in every layer on every call, then gathers.
Here the projections are made once, n tokens use 2n of them, and a reshape replaces the gather.
"""

from collections.abc import Iterable, Sequence
from typing import Any, cast

import torch
from torch import Tensor, nn
from transformers.models.deberta_v2.modeling_deberta_v2 import make_log_bucket_position

from .batches import PaddedBatch

MAX_TOKENS = 512


class Layer(nn.Module):
    """One encoder layer. Its query and key weights must stay as they are: the tables depend on them."""

    position_keys: Tensor | None
    position_queries: Tensor | None

    def __init__(self, stock: Any, positions: Tensor | None) -> None:
        super().__init__()
        attention = stock.attention.self
        self.heads: int = attention.num_attention_heads
        self.query, self.key, self.value = attention.query_proj, attention.key_proj, attention.value_proj
        self.mix, self.mix_norm = stock.attention.output.dense, stock.attention.output.LayerNorm
        self.expand, self.activation = stock.intermediate.dense, stock.intermediate.intermediate_act_fn
        self.contract, self.norm = stock.output.dense, stock.output.LayerNorm
        self.width: int = attention.attention_head_size
        self.scale = (self.width * (1 + len(attention.pos_att_type))) ** -0.5

        keys = queries = None
        if positions is not None and "c2p" in attention.pos_att_type:
            project = self.key if attention.share_att_key else attention.pos_key_proj
            keys = self._split(project(positions.flip(0)), len(positions)) * self.scale
        if positions is not None and "p2c" in attention.pos_att_type:
            project = self.query if attention.share_att_key else attention.pos_query_proj
            queries = self._split(project(positions), len(positions)) * self.scale
        self.register_buffer("position_keys", keys, persistent=False)  # [distances, 1, heads, width]
        self.register_buffer("position_queries", queries, persistent=False)

    def _split(self, states: Tensor, n: int) -> Tensor:
        return states.reshape(n, -1, self.heads, self.width)

    def _by_token(self, vectors: Tensor, table: Tensor, n: int, first: int) -> Tensor:
        """Scores [..., n, 2n] by distance, as [..., n, n] by token: row i is read from column `first - i` on."""
        scores = _products(vectors, table[MAX_TOKENS - n : MAX_TOKENS + n])
        flat = scores.reshape(-1, self.heads, 2 * n * n)[..., first : first + n * (2 * n - 1)]
        return flat.reshape(-1, self.heads, n, 2 * n - 1)[..., :n]

    def attention(self, states: Tensor, padding: Tensor | None, n: int) -> Tensor:
        """[passages, heads, n, n], from states [n, passages, hidden]."""
        query, key = self._split(self.query(states), n), self._split(self.key(states), n)
        scores: Tensor = (_products(query, key) * self.scale).float()  # even under mixed precision
        if self.position_keys is not None:
            scores = scores + self._by_token(query, self.position_keys, n, n - 1)
        if self.position_queries is not None:
            scores = scores + self._by_token(key, self.position_queries, n, n).transpose(-1, -2)
        return (scores if padding is None else scores + padding).softmax(-1)

    def forward(self, states: Tensor, attention: Tensor, n: int) -> Tensor:
        attended = attention @ _by_head(self._split(self.value(states), n))
        states = self.mix_norm(states + self.mix(attended.permute(2, 0, 1, 3).reshape(n, -1, self.heads * self.width)))
        output: Tensor = self.norm(states + self.contract(self.activation(self.expand(states))))
        return output


def _by_head(vectors: Tensor) -> Tensor:
    """PyTorch's products are slow on strided tensors. An exported graph leaves the copy out."""
    return vectors.permute(1, 2, 0, 3).contiguous()


def _products(rows: Tensor, columns: Tensor) -> Tensor:
    """[n, passages, heads, width] and [m, ...] to [passages, heads, n, m]."""
    return _by_head(rows) @ columns.permute(1, 2, 3, 0).contiguous()


class Top(nn.Module):
    """Layers, one after another: states [passages, tokens, hidden] to states."""

    def __init__(self, layers: Sequence[Layer]) -> None:
        super().__init__()
        self.layers = nn.ModuleList(layers)

    def forward(self, states: Tensor, padding: Tensor | None) -> Tensor:
        return through([self], states, padding)[0]


def through(tops: Sequence[Top], states: Tensor, padding: Tensor | None) -> list[Tensor]:
    """The same states through several tunings of the same layers, whose first attention is therefore the same."""
    n = states.shape[1]  # taken once, so that an exported graph works out each shape once
    start = states.transpose(0, 1).contiguous()  # with tokens first, ONNX Runtime multiplies by head without copying
    outputs, first = [], None
    for top in tops:
        current = start
        for layer in cast(Iterable[Layer], top.layers):
            attention = first if current is start and first is not None else layer.attention(current, padding, n)
            first = attention if first is None else first
            current = layer(current, attention, n)
        outputs.append(current.transpose(0, 1))
    return outputs


class Trunk(nn.Module):
    """The embeddings and the lower layers, which members share."""

    def __init__(self, embeddings: Any, layers: Sequence[Layer]) -> None:
        super().__init__()
        self.embeddings = embeddings
        self.lower = Top(layers)

    def forward(self, word_vectors: Tensor, padding: Tensor | None) -> Tensor:
        states: Tensor = self.lower(self.embeddings(inputs_embeds=word_vectors), padding)
        return states

    def of(self, batch: PaddedBatch) -> Tensor:
        return self.forward(self.embeddings.word_embeddings(batch.ids), batch.padding)


def split(model: Any, top_layers: int) -> tuple[Trunk, Top]:
    """A frozen `DebertaV2Model` as a trunk and a top, both sharing its weights."""
    encoder = model.encoder
    positions = None
    if encoder.relative_attention:
        table = encoder.get_rel_embedding()
        distances = torch.arange(-MAX_TOKENS, MAX_TOKENS)
        if encoder.position_buckets > 0:
            distances = make_log_bucket_position(distances, encoder.position_buckets, encoder.max_relative_positions)
        positions = table[(distances.long() + len(table) // 2).clamp(0, len(table) - 1)]
    layers = [Layer(stock, positions) for stock in encoder.layer]
    shared = len(layers) - top_layers
    return Trunk(model.embeddings, layers[:shared]), Top(layers[shared:])


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")
