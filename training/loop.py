"""The training loop of every model: any module from tokens [batch, length, channels] to logits."""

import copy
import math
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from rich.console import Console
from rich.progress import Progress
from torch import Tensor, nn

from brandpulse.inference.errors import BrandpulseError
from brandpulse.inference.preparation.base import Encoded
from brandpulse.training.adversarial import add_gradients
from brandpulse.training.batches import Batch, Batcher

CHECKPOINT_SECONDS = 60
MAX_GRADIENT_NORM = 1.0

Judge = Callable[[nn.Module], float]
"""Scores a model on validation rows. Higher is better."""


class TrainingSet(NamedTuple):
    encoded: Encoded
    targets: NDArray[np.integer] | NDArray[np.floating]  # class numbers [rows] or shares [rows, classes]
    weights: NDArray[np.floating] | None = None  # [rows], about 1 on average


@dataclass(frozen=True)
class Schedule:
    """AdamW at a rate that rises over the first `warm_up` share of the steps, then falls linearly to 0."""

    epochs: int
    batch_size: int
    learning_rate: float
    warm_up: float = 0.05
    weight_decay: float = 0.01
    patience: int = 3  # epochs with no better validation score before stopping
    focal_gamma: float = 0.0  # 0 is plain cross-entropy
    averaged_epochs: float = 0.0  # above 0, what is judged and kept is a moving average over this span
    bfloat16: bool = False  # used only on hardware that has it
    adversarial_push: float = 0.0  # above 0, on the output of the model's `embedding`
    seed: int = 0


@dataclass
class History:
    steps: int = 0
    losses: list[float] = field(default_factory=list)  # one for each epoch
    scores: list[float] = field(default_factory=list)  # likewise, when there is a judge

    @property
    def best_epoch(self) -> int:
        """The epoch whose weights are kept, counted from 1."""
        return int(np.argmax(self.scores)) + 1 if self.scores else len(self.losses)


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def rate_groups(model: nn.Module, table: nn.Embedding, table_rate: float) -> list[dict[str, Any]]:
    """For `fit`: a table has its own rate, as each row learns only from the posts that hold its word."""
    others = [weights for weights in model.parameters() if weights is not table.weight]
    return [{"params": others}, {"params": [table.weight], "lr": table_rate}]


def fit(
    model: nn.Module,
    data: TrainingSet,
    schedule: Schedule,
    judge: Judge | None = None,
    *,
    groups: list[dict[str, Any]] | None = None,
    checkpoint: Path | None = None,
    quiet: bool = False,
) -> History:
    """Train `model` in place. It ends in evaluation mode on `best_device()`, with its best weights.

    `groups` are the optimiser's parameter groups. The run is saved to `checkpoint` as it goes, and carries on
    from that file when it exists: the caller sees to it that the file is of the same model and data.
    """
    run = _Run(model, data, schedule, groups)
    console = Console(stderr=True, quiet=quiet, highlight=False)
    if checkpoint and checkpoint.exists():
        run.restore(checkpoint)
        console.print(f"Resuming at step {run.history.steps:,} of at most {run.total_steps:,}.")
    while not run.finished:
        epoch = f"Epoch {len(run.history.losses) + 1}/{schedule.epochs}"
        started = saved = time.monotonic()
        with Progress(console=console, transient=True, disable=quiet or not console.is_terminal) as progress:
            task = progress.add_task(epoch, total=run.epoch_steps, completed=run.steps_into_epoch)
            for batch in run.rest_of_epoch():
                run.step(batch)
                progress.advance(task)
                if checkpoint and time.monotonic() - saved > CHECKPOINT_SECONDS:
                    run.save(checkpoint)
                    saved = time.monotonic()
        run.close_epoch(judge)
        if checkpoint:
            run.save(checkpoint)
        score = f", validation {run.history.scores[-1]:.4f}" if judge else ""
        console.print(
            f"{epoch}: loss {run.history.losses[-1]:.4f}{score}, {time.monotonic() - started:.0f} s"
        )
    model.load_state_dict(run.best_weights)
    model.eval()
    return run.history


@torch.no_grad()
def predict(
    model: nn.Module, encoded: Encoded, batch_size: int = 256, *, bfloat16: bool = False
) -> NDArray[np.float32]:
    """Logits [passages, classes], computed on the device that the model is on."""
    device = next(model.parameters()).device
    model.eval()
    with _autocast(device, bfloat16):
        batches = Batcher(encoded, device).in_order_of_length(batch_size)
        rows, logits = zip(*((batch.rows, model(batch.tokens).float()) for batch in batches), strict=True)
    return torch.cat(logits)[torch.cat(rows).argsort()].cpu().numpy()


def _autocast(device: torch.device, wanted: bool) -> torch.autocast:
    on_gpu = device.type == "cuda"
    native = torch.cuda.get_device_capability() >= (8, 0) if on_gpu else torch.cpu._is_avx512_bf16_supported()
    return torch.autocast(device.type, torch.bfloat16, enabled=wanted and native)


def _row_losses(logits: Tensor, targets: Tensor, focal_gamma: float) -> Tensor:
    losses = nn.functional.cross_entropy(logits.float(), targets, reduction="none")
    return losses * (1 - torch.exp(-losses)) ** focal_gamma if focal_gamma else losses


class _Run:
    """Everything that a run changes as it goes, so that it can be saved and taken up at any step."""

    def __init__(
        self, model: nn.Module, data: TrainingSet, schedule: Schedule, groups: list[dict[str, Any]] | None
    ) -> None:
        self.schedule = schedule
        self.device = best_device()
        self.kept = copy.deepcopy(model).to(self.device) if schedule.averaged_epochs else model
        self.model = model.to(self.device)
        on_gpu = self.device.type == "cuda"
        self.generator = (
            torch.cuda.default_generators[torch.cuda.current_device()] if on_gpu else torch.default_generator
        )
        self.batcher = Batcher(data.encoded, self.device)
        target_type = torch.long if data.targets.ndim == 1 else torch.float32
        self.targets = torch.as_tensor(data.targets, dtype=target_type, device=self.device)
        weights = np.ones(len(data.targets)) if data.weights is None else data.weights
        self.weights = torch.as_tensor(weights, dtype=torch.float32, device=self.device)
        self.epoch_steps = math.ceil(len(data.targets) / schedule.batch_size)
        self.total_steps = self.epoch_steps * schedule.epochs
        self.optimiser = torch.optim.AdamW(
            groups or model.parameters(),
            schedule.learning_rate,
            weight_decay=schedule.weight_decay,
            fused=True,
        )
        self.rates = torch.optim.lr_scheduler.LambdaLR(self.optimiser, self._rate_share)
        self.history = History()
        self.epoch_loss = torch.zeros((), device=self.device)
        self.best_weights: dict[str, Tensor] = {}

    @property
    def finished(self) -> bool:
        epochs = len(self.history.losses)
        return epochs >= self.schedule.epochs or epochs - self.history.best_epoch >= self.schedule.patience

    @property
    def steps_into_epoch(self) -> int:
        return self.history.steps - len(self.history.losses) * self.epoch_steps

    def rest_of_epoch(self) -> Iterator[Batch]:
        self.model.train()
        random = np.random.default_rng([self.schedule.seed, len(self.history.losses)])
        return self.batcher.shuffled(self.schedule.batch_size, random, skip=self.steps_into_epoch)

    def step(self, batch: Batch) -> None:
        self.optimiser.zero_grad()
        if push := self.schedule.adversarial_push:
            loss = add_gradients(partial(self._loss, batch), self.model.get_submodule("embedding"), push)
        else:
            loss = self._loss(batch)
            torch.autograd.backward(loss)
        nn.utils.clip_grad_norm_(self.model.parameters(), MAX_GRADIENT_NORM)
        self.optimiser.step()
        self.rates.step()
        self.history.steps += 1
        self.epoch_loss += loss.detach()
        if self.kept is not self.model:
            # The span starts short, so that the random first weights are soon forgotten.
            span = min(self.schedule.averaged_epochs * self.epoch_steps, self.history.steps / 4)
            for average, latest in zip(self.kept.parameters(), self.model.parameters(), strict=True):
                average.detach().lerp_(latest.detach(), 1 / (span + 1))

    def close_epoch(self, judge: Judge | None) -> None:
        self.history.losses.append(self.epoch_loss.item() / self.epoch_steps)
        self.epoch_loss.zero_()
        if not math.isfinite(self.history.losses[-1]):
            raise BrandpulseError(
                "Training diverged: the loss is no longer a number. Lower the learning rate."
            )
        if judge:
            self.history.scores.append(float(judge(self.kept.eval())))
        if self.history.best_epoch == len(self.history.losses):
            self.best_weights = copy.deepcopy(self.kept.state_dict())

    def save(self, path: Path) -> None:
        state = {name: part.state_dict() for name, part in self._parts().items()} | {
            "history": vars(self.history),
            "epoch_loss": self.epoch_loss,
            "best_weights": self.best_weights,
        }
        unfinished = path.with_suffix(".part")
        torch.save(state, unfinished)
        unfinished.replace(path)

    def restore(self, path: Path) -> None:
        state = torch.load(path, map_location="cpu", weights_only=True)
        for name, part in self._parts().items():
            part.load_state_dict(state[name])
        self.history = History(**state["history"])
        self.epoch_loss.copy_(state["epoch_loss"])
        self.best_weights = state["best_weights"]

    def _loss(self, batch: Batch) -> Tensor:
        # Dropout depends on the step alone, so a resumed run ends as an unbroken one does.
        self.generator.manual_seed(hash((self.schedule.seed, self.history.steps)))
        with _autocast(self.device, self.schedule.bfloat16):
            logits = self.model(batch.tokens)
        losses = _row_losses(logits, self.targets[batch.rows], self.schedule.focal_gamma)
        return (losses * self.weights[batch.rows]).mean()

    def _parts(self) -> dict[str, Any]:
        return {"model": self.model, "kept": self.kept, "optimiser": self.optimiser, "rates": self.rates}

    def _rate_share(self, step: int) -> float:
        rising = (step + 1) / max(1.0, self.schedule.warm_up * self.total_steps)
        return min(1.0, rising, (1 - step / self.total_steps) / (1 - self.schedule.warm_up))
