"""ACL-SA: word vectors weighted by TF-IDF, three convolutions, attention, a BiLSTM and a dense layer.

The sizes are those of the paper's section 4.2. Switching parts off gives its five variants.
"""

from dataclasses import dataclass
from typing import Literal

import torch
from torch import Tensor, nn

from brandpulse.inference.preparation.english import WEIGHT_UNIT
from brandpulse.training.architectures.layers import (
    HIDDEN_SCORE,
    BiLstm,
    Convolution,
    TermEmbedding,
    halve_by_max,
)


@dataclass(frozen=True)
class AclSaConfig:
    embedding_width: int = 200
    noise: float = 0.5
    dropout: float = 0.3
    term_dropout: float = 0.1
    convolutions: tuple[tuple[int, int], ...] = ((600, 3), (300, 4), (150, 5))  # filters and window
    hidden: int = 256  # in each direction
    dense: int = 128
    tf_idf: bool = True
    attention: bool = True
    lstm: Literal["none", "forwards", "both"] = "both"


class AclSa(nn.Module):
    def __init__(self, config: AclSaConfig, terms: int, classes: int) -> None:
        super().__init__()
        self.config = config
        self.embedding = TermEmbedding(terms, config.embedding_width, config.term_dropout)
        self.convolutions = nn.ModuleList(
            Convolution(config.embedding_width, filters, window) for filters, window in config.convolutions
        )
        width = sum(filters for filters, _ in config.convolutions) or config.embedding_width
        if config.lstm == "both":
            self.two_way = BiLstm(width, config.hidden)
            width = 2 * config.hidden
        elif config.lstm == "forwards":
            self.one_way = nn.LSTM(width, config.hidden, batch_first=True)
            width = config.hidden
        self.dense = nn.Linear(width, config.dense)
        self.output = nn.Linear(config.dense, classes)

    def forward(self, tokens: Tensor) -> Tensor:
        mask = tokens[:, :, 0] != 0  # [batch, length]
        features = self.embedding(tokens[:, :, 0])  # [batch, length, embedding]
        if self.config.tf_idf:
            features = features * (tokens[:, :, 1:].float() / WEIGHT_UNIT)  # equation 3
        if self.training:
            features = self._disturb(features)
        if self.convolutions:
            maps = torch.cat([convolution(features, mask) for convolution in self.convolutions], dim=-1)
            features, mask = halve_by_max(maps, mask)  # [batch, length / 2, filters], equations 4 and 5
        if self.config.attention:
            features = _attend(features, mask)
        logits: Tensor = self.output(torch.relu(self.dense(self._summarise(features, mask))))  # equation 10
        return logits

    def _disturb(self, features: Tensor) -> Tensor:
        """Gaussian noise, then Gaussian dropout."""
        spread: float = (self.config.dropout / (1 - self.config.dropout)) ** 0.5
        noisy = features + self.config.noise * torch.randn_like(features)
        return noisy * (1 + spread * torch.randn_like(features))

    def _summarise(self, features: Tensor, mask: Tensor) -> Tensor:
        """[batch, width]: the state in which each direction ends, as in equations 7 to 9."""
        if self.config.lstm == "none":
            return (features * mask[..., None]).amax(1)
        if self.config.lstm == "forwards":
            return _at_end(self.one_way(features)[0], mask)
        ahead, behind = self.two_way(features, mask).split(self.config.hidden, dim=-1)
        return torch.cat([_at_end(ahead, mask), behind[:, 0]], dim=-1)


def _attend(features: Tensor, mask: Tensor) -> Tensor:
    """Equation 6: each filter's values are weighted by their own softmax over the positions."""
    return features * features.masked_fill(~mask[..., None], HIDDEN_SCORE).softmax(1)


def _at_end(states: Tensor, mask: Tensor) -> Tensor:
    last = mask.long().sum(1).clamp(min=1) - 1
    return states.gather(1, last[:, None, None].expand_as(states[:, :1]))[:, 0]
