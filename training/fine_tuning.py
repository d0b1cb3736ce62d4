"""A bundle of `fast` or `accurate` back to a network, for `brandpulse train --from`."""

import math
from functools import partial
from typing import Any

from torch import nn

from brandpulse.inference.bundle import Bundle
from brandpulse.inference.errors import BrandpulseError
from brandpulse.training.architectures import accurate, fast
from brandpulse.training.loop import Schedule, rate_groups
from brandpulse.training.quantising import export_quantised, recovered_weights
from brandpulse.training.trainee import Trainee

# A few hundred rows need more passes than many thousands do.
LEAST_STEPS = 200
MOST_EPOCHS = 12
BATCH_SIZE = 32
TABLE_RATE = 4e-3  # of `fast`


def trainee_from(bundle: Bundle, rows: int) -> Trainee:
    """`rows` is the number of training rows. The vocabulary stays as it is."""
    manifest = bundle.manifest
    if manifest.architecture not in (fast.NAME, accurate.NAME):
        raise BrandpulseError(
            f"{bundle.folder} holds a model of the kind {manifest.architecture!r}, which brandpulse cannot "
            "fine-tune. Fine-tune it where it came from and import it again, or use --from accurate."
        )
    epochs = min(max(math.ceil(LEAST_STEPS * BATCH_SIZE / rows), 3), MOST_EPOCHS)
    network = _network(bundle)
    groups: list[dict[str, Any]] | None = None
    if isinstance(network, fast.FastNetwork):
        schedule = Schedule(epochs, BATCH_SIZE, 4e-4, weight_decay=0)
        groups = rate_groups(network, network.table, TABLE_RATE)
    else:
        schedule = Schedule(epochs, BATCH_SIZE, 5e-5, warm_up=0.1, bfloat16=True)
    return Trainee(
        manifest.architecture,
        manifest.language,
        manifest.labels,
        bundle.preparation,
        network,
        schedule,
        partial(export_quantised, dither=True),
        groups,
    )


def _network(bundle: Bundle) -> nn.Module:
    kind = fast.FastNetwork if bundle.manifest.architecture == fast.NAME else accurate.AccurateNetwork
    try:
        return kind.from_weights(recovered_weights(bundle.graph_path))
    except Exception as error:  # protobuf's, a missing weight's and torch's share no narrower base
        raise bundle.damaged(f"its weights cannot be read ({error})") from error
