"""Waiting for a service that is down."""

import logging
import threading
from collections.abc import Callable
from typing import ParamSpec, TypeVar

from brandpulse.stream.errors import StoppedError, UnavailableError

P = ParamSpec("P")
T = TypeVar("T")

FIRST_PAUSE_SECONDS = 0.1
LONGEST_PAUSE_SECONDS = 2.0

log = logging.getLogger(__name__)


class Patience:
    """Repeats a call for as long as its service is unavailable, or until `stop` is set."""

    def __init__(self) -> None:
        self.stop = threading.Event()

    def __call__(self, call: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        pause = FIRST_PAUSE_SECONDS
        reported = None
        while True:
            try:
                result = call(*args, **kwargs)
            except UnavailableError as error:
                if str(error) != reported:
                    reported = str(error)
                    log.warning("Waiting, with nothing lost: %s", reported)
            else:
                if reported is not None:
                    log.warning("The service is back")
                return result
            if self.stop.wait(pause):
                raise StoppedError
            pause = min(2 * pause, LONGEST_PAUSE_SECONDS)
