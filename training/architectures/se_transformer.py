"""The Vietnamese self-attention network: word positions, clause structure and squeeze-and-excitation.

After Nguyen, Huynh, Hoang, Pham and Zelinka (ENASE 2020), with the sizes of Hoang et al. (2019).
"""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from brandpulse.inference.preparation.vietnamese import PIECES
from brandpulse.inference.preparation.vietnamese_grammar import Predicate, Scope
from brandpulse.training.architectures.layers import SelfAttention, TermEmbedding, masked_mean

LONGEST_WAVE = 10_000


@dataclass(frozen=True)
class SeTransformerConfig:
    embedding_width: int = 384
    position_width: int = 48
    grammar_width: int = 48  # 0 leaves the grammar features out
    heads: int = 12
    squeeze_ratio: int = 4  # 0 leaves squeeze-and-excitation out
    feed_forward: int = 768
    dropout: float = 0.2
    term_dropout: float = 0.2


class SeTransformer(nn.Module):
    def __init__(self, config: SeTransformerConfig, terms: int, classes: int) -> None:
        super().__init__()
        width = config.embedding_width + config.position_width + config.grammar_width
        self.position_width = config.position_width
        self.embedding = TermEmbedding(terms, config.embedding_width, config.term_dropout)
        self.grammar = GrammarEmbedding(config.grammar_width) if config.grammar_width else None
        self.attention = SelfAttention(width, config.heads)
        self.attention_norm = nn.LayerNorm(width)
        self.excitation = SqueezeExcitation(width, config.squeeze_ratio) if config.squeeze_ratio else None
        self.feed_forward = nn.Sequential(
            nn.Linear(width, config.feed_forward), nn.ReLU(), nn.Linear(config.feed_forward, width)
        )
        self.feed_forward_norm = nn.LayerNorm(width)
        self.dropout = nn.Dropout(config.dropout)
        self.output = nn.Linear(width, classes)

    def forward(self, tokens: Tensor) -> Tensor:
        mask = tokens[:, :, 0] != 0  # [batch, length]
        parts = [self.embedding(tokens[:, :, :PIECES]).sum(2), _word_positions(mask, self.position_width)]
        if self.grammar:
            parts.append(self.grammar(tokens[:, :, PIECES:]))
        features = self.dropout(torch.cat(parts, dim=-1))  # [batch, length, width]
        features = self.attention_norm(features + self.dropout(self.attention(features, mask)))
        if self.excitation:
            features = self.excitation(features, mask)
        features = self.feed_forward_norm(features + self.dropout(self.feed_forward(features)))
        logits: Tensor = self.output(self.dropout(masked_mean(features, mask)))
        return logits


class GrammarEmbedding(nn.Module):
    """A vector for the kind of clause, plus one for the word's place towards a negation."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.clause = TermEmbedding(2 * len(Predicate), width)
        self.scope = TermEmbedding(len(Scope), width)

    def forward(self, structures: Tensor) -> Tensor:
        negated, predicate, scope = structures.unbind(2)
        vectors: Tensor = self.clause(negated * len(Predicate) + predicate) + self.scope(scope)
        return vectors


class SqueezeExcitation(nn.Module):
    """Turns each feature up or down, by what the whole text holds (Hu et al. 2018)."""

    def __init__(self, width: int, ratio: int) -> None:
        super().__init__()
        self.gate = nn.Sequential(
            nn.Linear(width, width // ratio), nn.ReLU(), nn.Linear(width // ratio, width), nn.Sigmoid()
        )

    def forward(self, features: Tensor, mask: Tensor) -> Tensor:
        gates: Tensor = self.gate(masked_mean(features, mask))  # [batch, width]
        return features * gates[:, None]


def _word_positions(mask: Tensor, width: int) -> Tensor:
    """Sines and cosines of each position, scaled to a length near a word vector's: [batch, length, width]."""
    frequencies = LONGEST_WAVE ** -(torch.arange(0, width, 2, device=mask.device).float() / width)
    angles = mask.float().cumsum(1)[..., None] * frequencies
    waves: Tensor = torch.cat([angles.sin(), angles.cos()], dim=-1) * (2 / width) ** 0.5
    return waves
