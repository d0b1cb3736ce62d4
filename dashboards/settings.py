"""The settings that belong to the dashboards. Every command loads this, so it imports nothing slow."""

import re
from datetime import date
from typing import Annotated, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, SecretStr, model_validator

MAX_CAMPAIGN_DAYS = 731


def _hashtag(text: str) -> str:
    if not re.fullmatch(r"#?[^\s#,]+", text.strip()):
        raise ValueError(f"{text!r} is not one hashtag")
    return text.strip().removeprefix("#")


def _creator(text: str) -> str:
    if not (name := text.strip().removeprefix("@")):
        raise ValueError("a creator needs a name")
    return name


def _web_address(secret: SecretStr | None) -> SecretStr | None:
    if secret and not re.fullmatch(r"https?://[^\s/]\S*", secret.get_secret_value()):
        raise ValueError("give a URL that starts with https:// or http://")
    return secret


Day = Annotated[date, Field(ge=date(1971, 1, 1), le=date(2200, 1, 1))]


class Campaign(BaseModel):
    """Runs from the start of the day `start` to the end of the day `end`, in the configured zone."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    brand: str
    start: Day
    end: Day
    name: str | None = None
    hashtags: tuple[Annotated[str, AfterValidator(_hashtag)], ...] = ()
    creators: tuple[Annotated[str, AfterValidator(_creator)], ...] = ()
    cost: float | None = Field(None, ge=0, allow_inf_nan=False)
    currency: str = ""
    # None stands for every other brand.
    rivals: tuple[str, ...] | None = None
    baseline_days: int | None = Field(None, ge=3, le=MAX_CAMPAIGN_DAYS)

    @property
    def days(self) -> int:
        return (self.end - self.start).days + 1

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.end < self.start:
            raise ValueError(f"it ends on {self.end}, before it starts on {self.start}")
        if self.days > MAX_CAMPAIGN_DAYS:
            raise ValueError(f"a campaign may last up to {MAX_CAMPAIGN_DAYS} days")
        if self.brand in (self.rivals or ()):
            raise ValueError(f"{self.brand} cannot be its own rival")
        return self


class AlertSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    webhook: Annotated[
        SecretStr | None, BeforeValidator(lambda value: value or None), AfterValidator(_web_address)
    ] = None
    cooldown_minutes: int = Field(120, ge=1, le=7 * 1440)
    min_mentions: int = Field(5, ge=1)
