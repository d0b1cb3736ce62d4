"""The network of `fast`: table look-ups, two convolutions, and attention pooling with several heads.

It is shaped by what ONNX Runtime does quickly on one core. The first convolution has a stride of two, which
halves all later work, and the layers that run on every word have no bias, since adding one is slow. The batch
is convolved as one image with a post in each row, for which ONNX Runtime copies no windows.
"""

import math
from collections.abc import Mapping
from typing import Self

from torch import Tensor, nn
from torch.nn import functional

from brandpulse.inference.preparation.hashed import PADDING
from brandpulse.inference.preparation.places import PLACE_SHAPE
from brandpulse.inference.sentiment import LABELS

NAME = "fast"
WIDTH = 48
HEADS = 4
HIDDEN_WIDTH = 64


class FastNetwork(nn.Module):
    def __init__(self, rows: int, dropout: float = 0.1) -> None:
        super().__init__()
        # Padding reads as zeros, as a convolution's own margin does, so its amount changes nothing.
        self.table = nn.Embedding(rows, WIDTH, PADDING)
        self.places = nn.Embedding(math.prod(PLACE_SHAPE), WIDTH, PADDING)
        self.merge = nn.Linear(2 * WIDTH, WIDTH, bias=False)
        self.convolution = nn.Linear(3 * WIDTH, WIDTH, bias=False)
        self.attention = nn.Linear(WIDTH, HEADS, bias=False)
        self.dropout = nn.Dropout(dropout)
        self.head = nn.Sequential(
            nn.Linear(HEADS * WIDTH, HIDDEN_WIDTH), nn.ReLU(), nn.Linear(HIDDEN_WIDTH, len(LABELS))
        )

    def forward(self, tokens: Tensor) -> Tensor:
        batch, length, _ = tokens.shape
        channels = functional.pad(tokens.permute(2, 0, 1), (0, length % 2))[:, None]  # [3, 1, batch, length]
        word, pair, place = channels[0], channels[1], channels[2]
        # This is where a word's place, such as after a "not", changes what it means.
        words = (self.dropout(self.table(word) + self.table(pair)) + self.places(place)).relu()

        image = words.permute(0, 3, 1, 2)  # [1, width, batch, length]
        image = functional.conv2d(image, _kernel(self.merge), stride=(1, 2)).relu()
        image = image + functional.conv2d(image, _kernel(self.convolution), padding=(0, 1)).relu()
        phrases = image.permute(0, 2, 3, 1).reshape(batch, -1, WIDTH)  # [batch, length / 2, width]

        ignored = (word.transpose(0, 1)[..., ::2] == PADDING) * -1e4  # [batch, 1, length / 2]
        shares = (self.attention(phrases).transpose(1, 2) + ignored).softmax(-1)  # [batch, heads, length / 2]
        logits: Tensor = self.head((shares @ phrases).flatten(1))
        return logits

    @classmethod
    def from_weights(cls, weights: Mapping[str, Tensor]) -> Self:
        network = cls(len(weights["table.weight"]))
        network.load_state_dict(weights)
        return network


def _kernel(layer: nn.Linear) -> Tensor:
    """A layer over neighbours laid end to end, as [out, in, 1, neighbours]."""
    return layer.weight.view(WIDTH, 1, layer.in_features // WIDTH, WIDTH).permute(0, 3, 1, 2)
