"""What a question is about."""

from typing import Literal

from msgspec import Struct

from brandpulse.dashboards.metrics.shapes import Outcome
from brandpulse.stream.errors import BrandpulseError

Order = Literal["newest", "oldest", "engagement", "followers"]


class ParameterError(BrandpulseError):
    def __init__(self, parameter: str, problem: str) -> None:
        super().__init__(f"{parameter}: {problem}")
        self.parameter = parameter


class Selection(Struct, frozen=True):
    """From `start` up to but not including `end`. What is left empty selects everything."""

    start: int | None = None
    end: int | None = None
    brands: tuple[str, ...] = ()
    sources: tuple[str, ...] = ()
    languages: tuple[str, ...] = ()
    kinds: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.start is not None and self.end is not None and self.end < self.start:
            raise ParameterError("to", "the range ends before it starts")


class PostFilter(Struct, frozen=True):
    label: Outcome | None = None
    author: str | None = None
    term: str | None = None
    campaign: str | None = None
    corrected: bool = False
    # Lists what was marked as spam, and nothing else.
    spam: bool = False
    order: Order = "newest"
