"""Installs the dashboards in a running Grafana. Fixed ids make a second push replace the first."""

from collections.abc import Callable, Sequence
from http import HTTPStatus
from typing import Any

from grafana_client.api import GrafanaApi
from grafana_client.client import GrafanaClientError, GrafanaException, GrafanaTimeoutError

from brandpulse.dashboards.grafana.build import FOLDER
from brandpulse.dashboards.grafana.queries import INFINITY
from brandpulse.stream.errors import BrandpulseError, UnavailableError

TIMEOUT_SECONDS = 20


def push(url: str, token: str, data_source: dict[str, Any], boards: Sequence[dict[str, Any]]) -> None:
    # grafana-client joins "api" straight on to the path.
    grafana = GrafanaApi.from_url(url.rstrip("/") + "/", token, TIMEOUT_SECONDS)
    try:
        _check_plugin(grafana, url)
        if not _exists(grafana.folder.get_folder, FOLDER):
            grafana.folder.create_folder(FOLDER, uid=FOLDER)
        if _exists(grafana.datasource.get_datasource_by_uid, data_source["uid"]):
            grafana.datasource.update_datasource_by_uid(data_source["uid"], data_source)
        else:
            grafana.datasource.create_datasource(data_source)
        for board in boards:
            grafana.dashboard.update_dashboard({"dashboard": board, "folderUid": FOLDER, "overwrite": True})
    except (OSError, GrafanaTimeoutError):
        raise UnavailableError(
            f"cannot reach Grafana at {url}: check the address and its certificate"
        ) from None
    except GrafanaException as error:
        if error.status_code in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
            raise BrandpulseError(
                f"Grafana at {url} refused GRAFANA_TOKEN ({error.message[:200]}). "
                "Use the token of a service account with the Admin role, which data sources need"
            ) from None
        raise BrandpulseError(f"Grafana at {url} answered: {error.message[:200]}") from None


def _check_plugin(grafana: GrafanaApi, url: str) -> None:
    plugins = grafana.plugin.list()  # type: ignore[no-untyped-call]
    if not isinstance(plugins, list):
        raise BrandpulseError(f"{url} does not answer as Grafana's API does: give Grafana's root address")
    if all(plugin["id"] != INFINITY for plugin in plugins):
        raise BrandpulseError(
            f"Grafana at {url} lacks the Infinity plugin. Install it with "
            f"`grafana cli plugins install {INFINITY}`, restart Grafana and push again"
        )


def _exists(fetch: Callable[[str], object], uid: str) -> bool:
    try:
        fetch(uid)
    except GrafanaClientError as error:
        if error.status_code != HTTPStatus.NOT_FOUND:
            raise
        return False
    return True
