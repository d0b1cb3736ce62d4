"""The network of `fast`: table look-ups, one convolution, pooling by two, self-attention, attention pooling.

It is shaped by what ONNX Runtime does quickly on one core. A bias added to every word costs a fifth as much
as the convolution, so the layers that run on every word have none.
"""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from brandpulse.inference.preparation.hashed import PADDING, PAIR, PLACE, WORD
from brandpulse.inference.preparation.places import PLACE_SHAPE
from brandpulse.inference.sentiment import LABELS

NAME = "fast"
WORD_WIDTH = 48
PHRASE_WIDTH = 64
KEY_WIDTH = 16
POOLS = 4


class FastNetwork(nn.Module):
    def __init__(self, rows: int, dropout: float = 0.1) -> None:
        super().__init__()
        # Padding reads as zeros, as the convolution's own margin does, so its amount changes nothing.
        self.table: nn.Module = nn.Embedding(rows, WORD_WIDTH, PADDING)
        self.places: nn.Module = nn.Embedding(math.prod(PLACE_SHAPE), WORD_WIDTH, PADDING)
        self.convolution = nn.Linear(3 * WORD_WIDTH, WORD_WIDTH, bias=False)
        self.merge = nn.Linear(2 * WORD_WIDTH, PHRASE_WIDTH, bias=False)
        self.query = nn.Linear(PHRASE_WIDTH, KEY_WIDTH, bias=False)
        self.key = nn.Linear(PHRASE_WIDTH, KEY_WIDTH, bias=False)
        self.mix = nn.Linear(2 * PHRASE_WIDTH, PHRASE_WIDTH, bias=False)
        self.pools = nn.Linear(PHRASE_WIDTH, POOLS, bias=False)
        self.dropout = nn.Dropout(dropout)
        self.head = nn.Sequential(
            nn.Linear(POOLS * PHRASE_WIDTH, PHRASE_WIDTH), nn.ReLU(), nn.Linear(PHRASE_WIDTH, len(LABELS))
        )

    def forward(self, tokens: Tensor) -> Tensor:
        batch, length, _ = tokens.shape
        tokens = functional.pad(tokens, (0, 0, 0, length % 2))
        words = self.table(tokens[..., WORD]) + self.table(tokens[..., PAIR])
        words = self.dropout(words) + self.places(tokens[..., PLACE])  # [batch, length, word]
        margined = functional.pad(words, (0, 0, 1, 1))
        windows = torch.cat([margined[:, :-2], words, margined[:, 2:]], dim=-1)
        words = words + self.convolution(windows).relu()

        phrases = self.merge(words.reshape(batch, -1, 2 * WORD_WIDTH)).relu()  # [batch, length / 2, phrase]
        ignored = (tokens[:, None, ::2, WORD] == PADDING) * -1e4  # [batch, 1, length / 2]
        attention = (self.query(phrases) @ self.key(phrases).transpose(1, 2) + ignored).softmax(-1)
        phrases = phrases + self.mix(torch.cat([phrases, attention @ phrases], dim=-1)).relu()

        pooled = (self.pools(phrases).transpose(1, 2) + ignored).softmax(
            -1
        ) @ phrases  # [batch, pools, phrase]
        logits: Tensor = self.head(self.dropout(pooled.flatten(1)))
        return logits
