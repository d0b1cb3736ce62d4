"""Adversarial training (Miyato, Dai and Goodfellow 2017), so that few rows are not learnt by heart.

A batch is learnt twice: as it is, and with its word vectors pushed the way that most raises the loss.
"""

from collections.abc import Callable

from torch import Tensor, autograd, nn


def add_gradients(loss: Callable[[], Tensor], embedding: nn.Module, push: float) -> Tensor:
    """Backpropagate both passes, and return the first's loss. `push` is a share of the vectors' length."""
    outputs: list[Tensor] = []
    with embedding.register_forward_hook(lambda _, __, output: outputs.append(output)):
        plain = loss()
    (vectors,) = outputs
    vectors.retain_grad()
    autograd.backward(plain)
    assert vectors.grad is not None
    lengths = vectors.detach().flatten(1).norm(dim=1, keepdim=True)  # [batch, 1]
    shift = push * lengths * nn.functional.normalize(vectors.grad.flatten(1))
    with embedding.register_forward_hook(lambda _, __, output: output + shift.view_as(output)):
        autograd.backward(loss())
    return plain
