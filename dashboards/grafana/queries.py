"""Asks the HTTP API through Grafana's Infinity plugin."""

from collections.abc import Mapping
from typing import Any, Literal

from grafana_foundation_sdk.cog.builder import Builder
from grafana_foundation_sdk.cog.variants import Dataquery
from grafana_foundation_sdk.models.common import DataSourceRef

INFINITY = "yesoreyeram-infinity-datasource"
API_UID = "brandpulse-api"
API = DataSourceRef(INFINITY, API_UID)

# `timestamp_epoch` is in milliseconds.
FieldType = Literal["string", "number", "timestamp_epoch"]

RANGE = {"from": "${__timeFrom}", "to": "${__timeTo}"}
BRAND = {"brand": "${brand:csv}"}
FILTERS = {name: f"${{{name}:csv}}" for name in ("source", "language", "kind")}
SELECTION = RANGE | BRAND | FILTERS


class ApiQuery(Dataquery, Builder[Dataquery]):
    """`timeseries` turns string fields into labels, and needs the times to ascend."""

    def __init__(
        self,
        route: str,
        parameters: Mapping[str, str],
        fields: Mapping[str, FieldType],
        shape: Literal["table", "timeseries", "dataframe"] = "table",
        aliases: Mapping[str, str] | None = None,
    ) -> None:
        self._json = {
            "refId": "A",
            "datasource": API.to_json(),
            "type": "json",
            "source": "url",
            "parser": "backend",
            "format": shape,
            "url": f"/api/{route}",
            "root_selector": "",
            "url_options": {
                "method": "GET",
                "params": [{"key": key, "value": value} for key, value in parameters.items()],
            },
            "columns": [
                {"selector": field, "text": (aliases or {}).get(field, field), "type": kind}
                for field, kind in fields.items()
            ],
        }

    def build(self) -> Dataquery:
        return self

    def to_json(self) -> dict[str, Any]:
        return self._json
