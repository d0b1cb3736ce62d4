"""Reads the dashboards as Grafana would, and runs their queries as its Infinity plugin would."""

import re
from urllib.parse import quote

from brandpulse.dashboards.grafana.queries import INFINITY

_VARIABLE = re.compile(r"\$\{([\w.]+)(?::(\w+))?\}")
_TYPES = {"string": str, "number": int | float, "timestamp_epoch": int}


def expand(text, values):
    """A variable that has no value is an error, where Grafana would send its name."""

    def value(found):
        given = str(values[found[1]])
        return quote(given, safe="") if found[2] == "percentencode" else given

    return _VARIABLE.sub(value, text)


def run(api, target, values):
    """The rows, with the columns that the target selects. Each must exist and be of its declared type."""
    assert (target["datasource"]["type"], target["parser"]) == (INFINITY, "backend")
    parameters = {pair["key"]: expand(pair["value"], values) for pair in target["url_options"]["params"]}
    answer = api.get(target["url"], params=parameters)
    assert answer.status_code == 200, (answer.url, answer.text)
    rows = []
    for row in answer.json():
        for column in target["columns"]:
            assert isinstance(row[column["selector"]], _TYPES[column["type"]] | None), (answer.url, column)
        rows.append({column["text"]: row[column["selector"]] for column in target["columns"]})
    if target["format"] == "timeseries":
        times = [row["time"] for row in rows]
        assert times == sorted(times), answer.url
    return rows


def opening_values(api, board, start, end):
    """Each variable as it stands when the dashboard is first opened."""
    values = {"__from": start, "__timeFrom": start, "__to": end, "__timeTo": end}
    for variable in board["templating"]["list"]:
        if variable["type"] == "query":
            options = run(api, variable["query"]["infinityQuery"], values)
            assert options, "Infinity throws on a variable with no options"
            values[variable["name"]] = options[0]["__value"]
        if variable.get("includeAll"):
            values[variable["name"]] = variable["allValue"]
        if variable["type"] == "constant":
            values[variable["name"]] = variable["query"]
    return values


def links(panel):
    config = panel["fieldConfig"]
    overridden = (
        link
        for override in config["overrides"]
        for setting in override["properties"]
        if setting["id"] == "links"
        for link in setting["value"]
    )
    return [link["url"] for link in (*config["defaults"].get("links", ()), *overridden)]


def clicked(row):
    """What a link knows about the row or point that was clicked."""
    return {
        "__value.time": row.get("time"),
        **{
            f"{scope}.{name}": value
            for name, value in row.items()
            for scope in ("__data.fields", "__field.labels")
        },
    }
