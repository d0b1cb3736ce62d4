"""DNN-MHAT: convolution, pooling, a BiLSTM, multi-head self-attention and global average pooling.

The sizes are those of the paper's Table 2.
"""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from brandpulse.training.architectures.layers import (
    BiLstm,
    Convolution,
    SelfAttention,
    TermEmbedding,
    halve_by_max,
    masked_mean,
)


@dataclass(frozen=True)
class DnnMhatConfig:
    embedding_width: int = 100
    filters: int = 64
    window: int = 4
    hidden: int = 128  # in each direction
    heads: int = 8
    dropout: float = 0.5
    term_dropout: float = 0.1


class DnnMhat(nn.Module):
    def __init__(self, config: DnnMhatConfig, terms: int, classes: int) -> None:
        super().__init__()
        width = 2 * config.hidden
        self.embedding = TermEmbedding(terms, config.embedding_width, config.term_dropout)
        self.convolution = Convolution(config.embedding_width, config.filters, config.window)
        self.lstm = BiLstm(config.filters, config.hidden)
        self.projection = nn.Linear(width, width)
        self.attention = SelfAttention(width, config.heads)
        self.dropout = nn.Dropout(config.dropout)
        self.output = nn.Linear(width, classes)

    def forward(self, tokens: Tensor) -> Tensor:
        numbers = tokens[:, :, 0]  # [batch, length]
        mask = numbers != 0
        words = self.dropout(self.embedding(numbers))  # [batch, length, embedding]
        phrases, mask = halve_by_max(self.convolution(words, mask), mask)  # [batch, length / 2, filters]
        context = self.lstm(phrases, mask)  # [batch, length / 2, 2 * hidden], equations 10 to 12
        attended = self.attention(torch.tanh(self.projection(context)), mask)  # equations 16 and 17
        logits: Tensor = self.output(self.dropout(masked_mean(attended, mask)))  # equations 18 and 19
        return logits
