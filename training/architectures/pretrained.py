"""A Hugging Face sequence classifier, as a network over the tokens of `SubwordPreparation`."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from transformers import PreTrainedModel

NAME = "imported"


class PretrainedClassifier(nn.Module):
    def __init__(self, classifier: PreTrainedModel) -> None:
        super().__init__()
        self.classifier = classifier
        self.padding: int = classifier.config.pad_token_id or 0

    def forward(self, tokens: Tensor) -> Tensor:
        logits: Tensor = self.classifier(**model_inputs(tokens, self.padding)).logits
        return logits


class MergedOutputs(nn.Module):
    """Adds up the probabilities of outputs that have the same number in `merged`."""

    groups: Tensor

    def __init__(self, model: nn.Module, merged: Sequence[int]) -> None:
        super().__init__()
        self.model = model
        self.register_buffer("groups", nn.functional.one_hot(torch.tensor(merged)).float())

    def forward(self, tokens: Tensor) -> Tensor:
        logits: Tensor = (self.model(tokens).softmax(-1) @ self.groups).log()
        return logits


def model_inputs(tokens: Tensor, padding: int) -> dict[str, Tensor]:
    ids = tokens[..., 0].long()
    return {"input_ids": torch.where(ids > 0, ids - 1, padding), "attention_mask": (ids > 0).long()}
