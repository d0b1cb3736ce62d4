"""The stream's failures, with the two that it shares with the scorers."""

from brandpulse.inference.errors import BrandpulseError, UnavailableError

__all__ = ["BrandpulseError", "CursorMovedError", "StoppedError", "UnavailableError"]


class CursorMovedError(BrandpulseError):
    """The store is not where this batch follows on: another worker went further, or Redis lost writes."""


class StoppedError(Exception):
    """The process was asked to stop while it waited for a service."""
