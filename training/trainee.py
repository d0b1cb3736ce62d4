"""What `brandpulse train` needs to know of a model, whether it is new or comes from a bundle."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from torch import nn

from brandpulse.inference.preparation.base import Encoded, Preparation
from brandpulse.inference.sentiment import Label
from brandpulse.training.loop import Schedule


@dataclass(frozen=True)
class Trainee:
    architecture: str
    language: str
    labels: tuple[Label, ...]  # what the model's logits stand for, in order
    preparation: Preparation
    model: nn.Module
    schedule: Schedule
    # From the trained model, a sample of passages and a temperature for its logits, to the served graph
    export: Callable[[nn.Module, Encoded, float], bytes]
    groups: list[dict[str, Any]] | None = None  # the optimiser's, over `model`'s parameters
