"""The failures that are not bugs. Any other exception stops the process with a traceback."""


class BrandpulseError(Exception):
    """Something the user can mend. The message names the cause and is shown without a traceback."""


class UnavailableError(BrandpulseError):
    """A service is down, full or slow. Nothing was acknowledged, and the same call may work later."""
