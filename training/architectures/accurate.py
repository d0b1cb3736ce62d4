"""The network of `accurate`: a BERT encoder whose last block works out only the token that is classified."""

from collections.abc import Mapping
from typing import NamedTuple, Self

import torch
from torch import Tensor, nn
from torch.nn import functional

from brandpulse.inference.sentiment import LABELS

NAME = "accurate"
HEAD_WIDTH = 32

_NORM_EPSILON = 1e-12
_BERT_NAMES = {
    "query": "attention.self.query",
    "key": "attention.self.key",
    "value": "attention.self.value",
    "merge": "attention.output.dense",
    "attention_norm": "attention.output.LayerNorm",
    "expand": "intermediate.dense",
    "reduce": "output.dense",
    "norm": "output.LayerNorm",
}


class Sizes(NamedTuple):
    rows: int
    max_length: int
    width: int
    blocks: int


class _Block(nn.Module):
    def __init__(self, width: int, dropout: float) -> None:
        super().__init__()
        self.heads = width // HEAD_WIDTH
        self.query, self.key, self.value, self.merge = (nn.Linear(width, width) for _ in range(4))
        self.attention_norm = nn.LayerNorm(width, _NORM_EPSILON)
        self.expand = nn.Linear(width, 4 * width)
        self.reduce = nn.Linear(4 * width, width)
        self.norm = nn.LayerNorm(width, _NORM_EPSILON)
        self.dropout = nn.Dropout(dropout)

    def forward(self, wanted: Tensor, states: Tensor, ignored: Tensor) -> Tensor:
        """New states for `wanted`, which is all of `states` or their first."""
        query, key, value = (
            part.reshape(states.shape[0], -1, self.heads, HEAD_WIDTH).transpose(1, 2)
            for part in (self.query(wanted), self.key(states), self.value(states))
        )  # [batch, heads, length, head]
        # Written out, since torch's fused attention is slow to train on a CPU.
        attended = (query @ key.transpose(2, 3) * HEAD_WIDTH**-0.5 + ignored).softmax(-1) @ value
        wanted = self.attention_norm(wanted + self.dropout(self.merge(attended.transpose(1, 2).flatten(2))))
        result: Tensor = self.norm(wanted + self.dropout(self.reduce(functional.gelu(self.expand(wanted)))))
        return result


class AccurateNetwork(nn.Module):
    def __init__(self, sizes: Sizes, dropout: float = 0.1) -> None:
        super().__init__()
        self.table = nn.Embedding(sizes.rows, sizes.width)
        self.positions = nn.Parameter(torch.zeros(sizes.max_length, sizes.width))
        self.norm = nn.LayerNorm(sizes.width, _NORM_EPSILON)
        self.dropout = nn.Dropout(dropout)
        self.blocks = nn.ModuleList(_Block(sizes.width, dropout) for _ in range(sizes.blocks))
        self.head = nn.Linear(sizes.width, len(LABELS))

    def forward(self, tokens: Tensor) -> Tensor:
        ids = tokens[..., 0]
        ignored = (ids == 0)[:, None, None] * -1e4  # [batch, 1, 1, length]
        states = self.dropout(self.norm(self.table(ids) + self.positions[: ids.shape[1]]))
        *early, last = self.blocks
        for block in early:
            states = block(states, states, ignored)
        logits: Tensor = self.head(last(states[:, :1], states, ignored)[:, 0])
        return logits

    @classmethod
    def from_weights(cls, weights: Mapping[str, Tensor], dropout: float = 0.1) -> Self:
        blocks = sum(name.endswith(".expand.weight") for name in weights)
        max_length, width = weights["positions"].shape
        network = cls(Sizes(len(weights["table.weight"]), max_length, width, blocks), dropout)
        network.load_state_dict(weights)
        return network

    @classmethod
    def from_bert(cls, bert: Mapping[str, Tensor], blocks: int, max_length: int) -> Self:
        """Start from the lowest blocks of a Hugging Face `BertModel`'s weights."""
        words = bert["embeddings.word_embeddings.weight"]
        weights = {
            "table.weight": functional.pad(words, (0, 0, 1, 0)),  # row 0 is padding
            "positions": bert["embeddings.position_embeddings.weight"][:max_length]
            + bert["embeddings.token_type_embeddings.weight"][0],
            "head.weight": torch.randn(len(LABELS), words.shape[1]) * 0.02,
            "head.bias": torch.zeros(len(LABELS)),
        }
        for part in ("weight", "bias"):
            weights[f"norm.{part}"] = bert[f"embeddings.LayerNorm.{part}"]
            for block in range(blocks):
                for ours, theirs in _BERT_NAMES.items():
                    weights[f"blocks.{block}.{ours}.{part}"] = bert[f"encoder.layer.{block}.{theirs}.{part}"]
        return cls.from_weights(weights, dropout=0)
