"""What a model repository and its clients agree on."""

import msgspec

from brandpulse.inference.bundle import Bundle

MODEL_PREFIX = "brandpulse_"
# The Python backend's second input: how many of the unpadded tokens each passage has.
LENGTHS_INPUT = "lengths"
KNOWN_ANSWER_PARAMETER = "known_answer"


class KnownAnswer(msgspec.Struct):
    """One passage's tokens, and what the exported graph made of them when the repository was written."""

    tokens: list[list[int]]
    probabilities: list[float]


def model_name(bundle: Bundle) -> str:
    return MODEL_PREFIX + bundle.manifest.language


def model_version(bundle: Bundle) -> str:
    """The bundle's fingerprint, as a version number.

    Every request names it, so a server with another model refuses each one, even just after a restart.
    """
    return str(int(bundle.fingerprint[:12], 16) + 1)
