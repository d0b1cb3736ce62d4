"""The dashboards and their data source as Grafana takes them, and the files that provision them."""

import json
from pathlib import Path
from typing import Any

import yaml
from grafana_foundation_sdk.cog.encoder import JSONEncoder

from brandpulse.dashboards.grafana import brands, health, people
from brandpulse.dashboards.grafana.frame import page_variable
from brandpulse.dashboards.grafana.queries import API_UID, INFINITY

FOLDER = "brandpulse"

# As docker-compose.yml lays things out.
_COMPOSE_API = "http://api:8000"
_COMPOSE_PROMETHEUS = "http://prometheus:9090"
_COMPOSE_DASHBOARDS = "/var/lib/grafana/dashboards"


def dashboards(page_url: str, timezone: str = "browser") -> list[dict[str, Any]]:
    """`page_url` is the live page as a reader's browser reaches it."""
    linked = [brands.overview(), brands.detail(), people.influencers(), people.campaigns()]
    boards = [*(board.with_variable(page_variable(page_url)) for board in linked), health.health()]
    encoded = (JSONEncoder().encode(board.timezone(timezone).build()) for board in boards)
    return [json.loads(board, object_hook=_in_plain_view) for board in encoded]


def api_data_source(url: str, token: str | None) -> dict[str, Any]:
    """`url` is the API as the Grafana server reaches it."""
    url = url.rstrip("/")
    return {
        "name": "brandpulse",
        "uid": API_UID,
        "type": INFINITY,
        "access": "proxy",
        "url": url,
        "jsonData": {"auth_method": "bearerToken" if token else "none", "allowedHosts": [url]},
        "secureJsonData": {"bearerToken": token} if token else {},
    }


def write_provisioning(folder: Path, page_url: str) -> None:
    prometheus = {"name": "Prometheus", "uid": "prometheus", "type": "prometheus", "access": "proxy"}
    sources = [api_data_source(_COMPOSE_API, "$BRANDPULSE_TOKEN"), prometheus | {"url": _COMPOSE_PROMETHEUS}]
    provider = {"name": FOLDER, "folder": FOLDER, "type": "file", "options": {"path": _COMPOSE_DASHBOARDS}}
    contents = {
        "provisioning/datasources/brandpulse.yaml": _yaml(datasources=sources),
        "provisioning/dashboards/brandpulse.yaml": _yaml(providers=[provider]),
    }
    for board in dashboards(page_url):
        contents[f"dashboards/{board['uid']}.json"] = json.dumps(board, ensure_ascii=False, indent=1) + "\n"
    for name, content in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content, "utf-8")


def _in_plain_view(part: dict[str, Any]) -> dict[str, Any]:
    """The SDK folds every link and annotation away into a menu, and has no way to ask otherwise."""
    return {key: value for key, value in part.items() if (key, value) != ("placement", "inControlsMenu")}


def _yaml(**entries: object) -> str:
    return "# Written by `brandpulse grafana build`.\n" + yaml.safe_dump(
        {"apiVersion": 1, **entries}, sort_keys=False
    )
