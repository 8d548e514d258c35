"""DeBERTa-v3's forward pass over the weights that `transformers` loads.

The stock model projects every relative position in every layer on every call, then gathers.
Here the projections are made once, n tokens use 2n of them, and a reshape replaces the gather.
"""

from collections.abc import Sequence
from functools import reduce
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention
from transformers.models.deberta_v2.modeling_deberta_v2 import make_log_bucket_position

from .batches import Batch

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
            keys = self._split(project(positions.flip(0)), len(positions)).contiguous() * self.scale
        if positions is not None and "p2c" in attention.pos_att_type:
            project = self.query if attention.share_att_key else attention.pos_query_proj
            queries = self._split(project(positions), len(positions)).contiguous() * self.scale
        self.register_buffer("position_keys", keys, persistent=False)  # [1, heads, distances, width]
        self.register_buffer("position_queries", queries, persistent=False)

    def _split(self, states: Tensor, n: int) -> Tensor:
        return states.reshape(-1, n, self.heads, self.width).transpose(1, 2)

    def _by_token(self, vectors: Tensor, table: Tensor, n: int, first: int) -> Tensor:
        """Scores [..., n, 2n] by distance, as [..., n, n] by token: row i is read from column `first - i` on."""
        scores = vectors @ table[:, :, MAX_TOKENS - n : MAX_TOKENS + n].transpose(-1, -2)
        flat = scores.reshape(-1, self.heads, 2 * n * n)[..., first : first + n * (2 * n - 1)]
        return flat.reshape(-1, self.heads, n, 2 * n - 1)[..., :n]

    def forward(self, states: Tensor, padding: Tensor | None, n: int) -> Tensor:
        query, key, value = (self._split(project(states), n) for project in (self.query, self.key, self.value))
        biases = [] if padding is None else [padding]
        if self.position_keys is not None:
            biases.append(self._by_token(query, self.position_keys, n, n - 1))
        if self.position_queries is not None:
            biases.append(self._by_token(key, self.position_queries, n, n).transpose(-1, -2))
        bias = reduce(torch.add, biases) if biases else None
        attended = scaled_dot_product_attention(query, key, value, bias, scale=self.scale)
        states = self.mix_norm(states + self.mix(attended.transpose(1, 2).reshape(-1, n, self.heads * self.width)))
        output: Tensor = self.norm(states + self.contract(self.activation(self.expand(states))))
        return output


class Top(nn.Module):
    """Layers, one after another: states [passages, tokens, hidden] to states."""

    def __init__(self, layers: Sequence[Layer]) -> None:
        super().__init__()
        self.layers = nn.ModuleList(layers)

    def forward(self, states: Tensor, padding: Tensor | None) -> Tensor:
        n = states.shape[1]  # taken once, so that an exported graph works out each shape once
        for layer in self.layers:
            states = layer(states, padding, n)
        return states


class Trunk(nn.Module):
    """The embeddings and the lower layers, which members share."""

    def __init__(self, embeddings: Any, layers: Sequence[Layer]) -> None:
        super().__init__()
        self.embeddings = embeddings
        self.lower = Top(layers)

    def forward(self, word_vectors: Tensor, padding: Tensor | None) -> Tensor:
        states: Tensor = self.lower(self.embeddings(inputs_embeds=word_vectors), padding)
        return states

    def of(self, batch: Batch) -> Tensor:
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
