"""The parameters and bodies that the routes take. One that is not listed here is an error."""

from datetime import tzinfo
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StrictBool, model_validator

from brandpulse.dashboards.metrics.insights import MAX_ALERTS
from brandpulse.dashboards.metrics.selection import Order, PostFilter, Selection
from brandpulse.dashboards.metrics.shapes import Dimension, Leaning, Outcome, Role
from brandpulse.dashboards.metrics.times import parse_time

MAX_ROWS = 1000
MAX_OFFSET = 100_000
MAX_RANKED = 100

Name = Annotated[str, Field(max_length=500)]
# Given once with commas, or repeated.
Names = Annotated[
    tuple[Name, ...],
    BeforeValidator(
        lambda given: [name.strip() for names in given for name in names.split(",") if name.strip()]
    ),
]


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Choices(Strict):
    of: Literal["brand", "source", "language"]


class Range(Strict):
    start: Name | None = Field(None, alias="from")
    to: Name | None = None
    brand: Names = ()
    source: Names = ()
    language: Names = ()
    kind: Names = ()

    @model_validator(mode="before")
    @classmethod
    def _drop_empty(cls, given: dict[str, Any]) -> dict[str, Any]:
        """A dashboard sends a variable with nothing chosen as an empty value."""
        return {name: value for name, value in given.items() if value != ""}

    def selection(self, zone: tzinfo) -> Selection:
        start = parse_time(self.start, zone, "from") if self.start else None
        end = parse_time(self.to, zone, "to", end=True) if self.to else None
        return Selection(start, end, self.brand, self.source, self.language, self.kind)


class Series(Range):
    interval: Name = "auto"


class Breakdown(Range):
    by: Dimension = "source"


class Drivers(Range):
    label: Leaning = "negative"
    limit: int = Field(10, ge=1, le=MAX_RANKED)


class Influencers(Range):
    role: Role | None = None
    limit: int = Field(10, ge=1, le=MAX_RANKED)


class Creators(Range):
    campaign: Name | None = None


class CampaignDays(Range):
    campaign: Name


class Alerts(Range):
    limit: int = Field(100, ge=1, le=MAX_ALERTS)


class Posts(Range):
    label: Outcome | None = None
    author: Name | None = None
    term: Name | None = None
    campaign: Name | None = None
    corrected: bool = False
    spam: bool = False
    order: Order = "newest"
    limit: int = Field(50, ge=1, le=MAX_ROWS)
    offset: int = Field(0, ge=0, le=MAX_OFFSET)

    def wanted(self) -> PostFilter:
        return PostFilter(**{name: getattr(self, name) for name in PostFilter.__struct_fields__})


class LabelCorrection(Strict):
    post: Name
    label: Literal["negative", "neutral", "positive"] | None
    brand: Name | None = None
    source: Name | None = None


class SpamCorrection(Strict):
    post: Name | None = None
    author: Name | None = None
    source: Name | None = None
    spam: StrictBool = True

    @model_validator(mode="after")
    def _check(self) -> Self:
        if bool(self.post) == bool(self.author):
            raise ValueError("give either post or author")
        return self
