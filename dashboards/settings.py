"""The settings that belong to the dashboards. Every command loads this, so it imports nothing slow."""

from pydantic import BaseModel, ConfigDict


class Campaign(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    brand: str


class AlertSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)
