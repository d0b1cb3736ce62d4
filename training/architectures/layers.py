"""Layers that the architectures share. None lets padding reach a real position.

Features are [batch, length, width]. A mask is [batch, length], true at real positions, which come first.
"""

import torch
from torch import Tensor, nn

from brandpulse.inference.preparation.vocabulary import UNKNOWN

HIDDEN_SCORE = -1e4  # an attention score that softmax turns into 0


def masked_mean(features: Tensor, mask: Tensor) -> Tensor:
    weights = mask[..., None].to(features.dtype)
    return (features * weights).sum(1) / weights.sum(1).clamp(min=1)


def halve_by_max(features: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
    """Max-pooling over pairs of positions, of features that are never negative. Returns the new mask too."""
    padded = nn.functional.pad((features * mask[..., None]).transpose(1, 2), (0, 1))
    return nn.functional.max_pool1d(padded, 2).transpose(1, 2), mask[:, ::2]


class TermEmbedding(nn.Module):
    """In training a share of the terms is read as unknown, so that the model learns what to do with those."""

    def __init__(self, terms: int, width: int, dropout: float = 0.0) -> None:
        super().__init__()
        self.dropout = dropout
        self.table = nn.Embedding(terms, width, padding_idx=0)
        # Small, so that a rare term's vector is what was learnt and not the noise that it began as.
        nn.init.normal_(self.table.weight[1:], std=0.05)

    def forward(self, numbers: Tensor) -> Tensor:
        if self.training and self.dropout:
            numbers = torch.where(
                torch.rand_like(numbers, dtype=torch.float) < self.dropout,
                numbers.clamp(max=UNKNOWN),
                numbers,
            )
        vectors: Tensor = self.table(numbers)
        return vectors


class Convolution(nn.Module):
    """A convolution with ReLU that keeps the length."""

    def __init__(self, width: int, filters: int, window: int) -> None:
        super().__init__()
        self.margins = ((window - 1) // 2, window // 2)
        self.filters = nn.Conv1d(width, filters, window)

    def forward(self, features: Tensor, mask: Tensor) -> Tensor:
        padded = nn.functional.pad((features * mask[..., None]).transpose(1, 2), self.margins)
        return torch.relu(self.filters(padded)).transpose(1, 2)


class BiLstm(nn.Module):
    """Two LSTMs, because a bidirectional one would read the padding first on its way back."""

    def __init__(self, width: int, hidden: int) -> None:
        super().__init__()
        self.forwards = nn.LSTM(width, hidden, batch_first=True)
        self.backwards = nn.LSTM(width, hidden, batch_first=True)

    def forward(self, features: Tensor, mask: Tensor) -> Tensor:
        counts = mask.long()
        mirror = counts.sum(1, keepdim=True) - counts.cumsum(1)  # [batch, length]: n-1, ..., 1, 0, 0, ...
        ahead, _ = self.forwards(features)
        behind, _ = self.backwards(_take(features, mirror))
        return torch.cat([ahead, _take(behind, mirror)], dim=-1)


class SelfAttention(nn.Module):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.head_width = width // heads
        self.query_key_value = nn.Linear(width, 3 * heads * self.head_width)
        self.merge = nn.Linear(heads * self.head_width, width)

    def forward(self, features: Tensor, mask: Tensor) -> Tensor:
        batch, length, _ = features.shape
        by_head = self.query_key_value(features).view(batch, length, 3 * self.heads, self.head_width)
        query, key, value = by_head.transpose(1, 2).split(self.heads, dim=1)  # [batch, heads, length, head]
        scores = query @ key.transpose(2, 3) / self.head_width**0.5
        weights = scores.masked_fill(~mask[:, None, None, :], HIDDEN_SCORE).softmax(-1)
        merged: Tensor = self.merge((weights @ value).transpose(1, 2).flatten(2))
        return merged


def _take(features: Tensor, positions: Tensor) -> Tensor:
    return features.gather(1, positions[..., None].expand_as(features))
