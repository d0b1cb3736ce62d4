"""Where each word stands: towards the brand, the other brands, a negation and a "but"."""

import numpy as np
from numpy.typing import NDArray

from brandpulse.inference.preparation.social import START
from brandpulse.inference.preparation.text import OTHER, TARGET
from brandpulse.inference.preparation.words import Words

PLAIN, NEGATION, STOP, CONTRAST = range(4)
ROLE_WORDS = {
    NEGATION: "not no never cannot without hardly nothing dont doesnt didnt cant couldnt wont wouldnt isnt "
    "wasnt arent werent aint havent hasnt không chẳng chả chưa đừng khong ko k kg hok",
    STOP: ". , ; ! ? \n",
    CONTRAST: "but however although though while whereas unlike nhưng nhung",
}

_BAND_EDGES = (1, 2, 3, 4, 5, 7, 10, 15)
_BANDS = len(_BAND_EDGES)
_BAND_OF = np.searchsorted(_BAND_EDGES, np.arange(_BAND_EDGES[-1] + 1), side="right").astype(np.int32)
_FAR = 1 << 30

# The number of values of each fact in `place_codes`.
PLACE_SHAPE = (1 + 3 * _BANDS, 2, 2, 3, 2, 2, 2)


def place_codes(words: Words, roles: NDArray[np.uint8]) -> NDArray[np.int32]:
    """For each word, its facts as one flat index into `PLACE_SHAPE`. No fact looks past its own post."""
    here = np.arange(len(roles), dtype=np.int32)
    opening, target, other = words.are(START), words.are(TARGET), words.are(OTHER)
    pause = opening | (roles >= STOP)
    start, last_pause, last_target, last_other = map(_last, (opening, pause, target, other))
    end, next_pause, next_target, next_other = map(_next, (opening, pause, target, other))

    behind = np.where(last_target > start, here - last_target, _FAR)
    ahead = np.where(next_target < end, next_target - here, _FAR)
    nearest = np.minimum(behind, ahead)
    # With no target, the distance is from the start of the post.
    aimless = nearest == _FAR
    band = _BAND_OF.take(np.where(aimless, here - start + 1, nearest), mode="clip")
    facts: tuple[NDArray[np.bool_ | np.integer], ...] = (
        band + _BANDS * (ahead < behind) + 2 * _BANDS * aimless,
        (last_target > last_pause) | (next_target < next_pause),
        (last_other > last_pause) | (next_other < next_pause),
        (np.maximum(last_target, last_other) > start) * np.int8(1)
        + (last_other > np.maximum(last_target, start)),
        _last(roles == CONTRAST) > start,
        _last(roles == NEGATION) > last_pause,
        words.shouted,
    )
    codes = np.zeros(len(roles), np.int32)
    for size, fact in zip(PLACE_SHAPE, facts, strict=True):
        codes *= size
        codes += fact
    return codes


def _last(found: NDArray[np.bool_]) -> NDArray[np.int32]:
    """The position of the last find up to and including each word, or -1."""
    edges = np.concatenate(([0], np.flatnonzero(found), [len(found)]), dtype=np.int32)
    sizes = edges[1:] - edges[:-1]
    edges[0] = -1
    return edges[:-1].repeat(sizes)


def _next(found: NDArray[np.bool_]) -> NDArray[np.int32]:
    """The position of the first find after each word, or the number of words."""
    edges = np.concatenate(([0], np.flatnonzero(found), [len(found)]), dtype=np.int32)
    return edges[1:].repeat(edges[1:] - edges[:-1])
