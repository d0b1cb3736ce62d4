from dataclasses import replace
from itertools import count

import numpy as np
import pytest
import torch
from torch import nn

from brandpulse.inference.errors import BrandpulseError
from brandpulse.inference.preparation.vocabulary import pack
from brandpulse.training import loop
from brandpulse.training.adversarial import add_gradients
from brandpulse.training.architectures.layers import TermEmbedding, masked_mean
from brandpulse.training.loop import Schedule, TrainingSet, fit, predict

CLASSES = np.arange(40) % 2
DATA = TrainingSet(pack(([[2 + row % 2]] + [[4]] * (row % 7) for row in range(40)), 1), CLASSES)
SCHEDULE = Schedule(epochs=4, batch_size=8, learning_rate=0.1, averaged_epochs=1, adversarial_push=0.02)


class Bag(nn.Module):
    def __init__(self, stop_at=None):
        super().__init__()
        torch.manual_seed(0)
        self.embedding = TermEmbedding(5, 2, dropout=0.1)
        self.passes, self.stop_at = 0, stop_at

    def forward(self, tokens):
        self.passes += 1
        if self.passes == self.stop_at:
            raise KeyboardInterrupt
        return masked_mean(self.embedding(tokens[:, :, 0]), tokens[:, :, 0] != 0)


def test_it_learns_and_predicts_in_the_rows_order():
    model = Bag()
    history = fit(model, DATA, SCHEDULE, quiet=True)
    assert history.losses[-1] < history.losses[0]
    assert predict(model, DATA.encoded, batch_size=6).argmax(axis=1).tolist() == CLASSES.tolist()


def test_a_run_resumed_in_mid_epoch_ends_as_an_unbroken_one(tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", -1)
    unbroken, resumed = Bag(), Bag()
    expected = fit(unbroken, DATA, SCHEDULE, quiet=True)
    with pytest.raises(KeyboardInterrupt):
        fit(Bag(stop_at=16), DATA, SCHEDULE, checkpoint=tmp_path / "run.pt", quiet=True)
    assert fit(resumed, DATA, SCHEDULE, checkpoint=tmp_path / "run.pt", quiet=True) == expected
    assert resumed.passes == unbroken.passes - 14
    torch.testing.assert_close(resumed.state_dict(), unbroken.state_dict(), rtol=0, atol=0)


def test_it_stops_early_and_keeps_the_best_epoch():
    model, seen, epochs = Bag(), [], count(1)

    def judge(judged):
        seen.append(judged.embedding.table.weight.detach().clone())
        return -abs(next(epochs) - 2)

    history = fit(model, DATA, replace(SCHEDULE, epochs=10, patience=2), judge, quiet=True)
    assert (history.best_epoch, len(history.scores)) == (2, 4)
    assert torch.equal(model.embedding.table.weight, seen[1])


def test_rows_count_by_their_weights():
    same_text = pack([[[2]]] * 40, 1)
    for favoured in (0, 1):
        model = Bag()
        fit(
            model,
            TrainingSet(same_text, CLASSES, np.where(favoured == CLASSES, 1.8, 0.2)),
            SCHEDULE,
            quiet=True,
        )
        assert predict(model, same_text)[0].argmax() == favoured


def test_divergence_is_an_error():
    with pytest.raises(BrandpulseError, match="Lower the learning rate"):
        fit(Bag(), DATA, replace(SCHEDULE, learning_rate=1e38), quiet=True)


def test_the_adversarial_pass_lengthens_a_vector_whose_length_is_the_loss():
    embedding = nn.Embedding.from_pretrained(torch.tensor([[3.0, 4.0]]), freeze=False)
    loss = add_gradients(lambda: embedding(torch.tensor([[0]])).square().sum() / 2, embedding, push=0.1)
    assert loss.item() == 12.5
    torch.testing.assert_close(embedding.weight.grad, torch.tensor([[3 + 3.3, 4 + 4.4]]))
