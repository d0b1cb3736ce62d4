"""The dashboard about the pipeline itself, from Prometheus."""

from grafana_foundation_sdk.builders import dashboard as builders
from grafana_foundation_sdk.builders import prometheus
from grafana_foundation_sdk.models.common import DataSourceRef

from brandpulse.dashboards.grafana.frame import Panel, dashboard
from brandpulse.dashboards.grafana.panels import graph

PROMETHEUS = DataSourceRef("prometheus", "${prometheus}")


def health() -> builders.Dashboard:
    panels: list[Panel] = [
        _graph(
            "Throughput",
            "Items that the workers read, by outcome.",
            "cps",
            {"{{outcome}}": _rate("brandpulse_items_total", "outcome")},
        ),
        _graph(
            "Lag",
            "Kafka records not yet in Redis. If it keeps rising, add workers.",
            "short",
            {"{{topic}}": "sum by (topic) (brandpulse_lag_records)"},
        ),
        _graph(
            "Latency",
            "From a record's arrival in Kafka until it is stored.",
            "s",
            _quantiles("brandpulse_latency_seconds"),
        ),
        _graph(
            "Rejected",
            "Records that could not be read. `brandpulse rejected` says why.",
            "cps",
            {"rejected": _rate('brandpulse_items_total{outcome="rejected"}', "outcome")},
        ),
        _graph(
            "Batch size", "Items scored and stored together.", "short", _quantiles("brandpulse_batch_items")
        ),
        _graph("Batch time", "Time to score and store a batch.", "s", _quantiles("brandpulse_batch_seconds")),
        _graph(
            "Source silence",
            "Time since each source was last heard from.",
            "s",
            {"{{source}}": "min by (source) (brandpulse_source_age_seconds)"},
        ),
        _graph(
            "Stalls",
            "How long each worker has made no progress, as when Redis or Triton is down.",
            "s",
            {"{{instance}}": "brandpulse_stalled_seconds"},
        ),
        _graph(
            "Worker memory",
            "Resident memory of each worker.",
            "bytes",
            {"{{instance}}": "process_resident_memory_bytes and on (instance) brandpulse_stalled_seconds"},
        ),
        _graph("API time", "Time to answer a request.", "s", _quantiles("brandpulse_api_request_seconds")),
        _graph(
            "API answers",
            "Answers by HTTP status. 503 means that Redis is down.",
            "reqps",
            {"{{status}}": _rate("brandpulse_api_responses_total", "status")},
        ),
        _graph(
            "Webhook",
            "Alerts sent, and attempts that failed, in the last hour.",
            "short",
            {"{{outcome}}": "sum by (outcome) (increase(brandpulse_webhook_deliveries_total[1h]))"},
        ),
    ]
    source = builders.DatasourceVariable("prometheus").label("Prometheus").type("prometheus")
    return dashboard("health", "Pipeline health", "Is the pipeline keeping up?", [source], panels).time(
        "now-3h", "now"
    )


def _graph(title: str, description: str, unit: str, expressions: dict[str, str]) -> Panel:
    panel = graph(title, description, unit, width=8).datasource(PROMETHEUS).min(0)
    for name, (legend, expression) in zip("AB", expressions.items(), strict=False):
        panel.with_target(
            prometheus.Dataquery().ref_id(name).datasource(PROMETHEUS).expr(expression).legend_format(legend)
        )
    return panel


def _rate(series: str, by: str) -> str:
    return f"sum by ({by}) (rate({series}[$__rate_interval]))"


def _quantiles(histogram: str) -> dict[str, str]:
    buckets = _rate(f"{histogram}_bucket", "le")
    return {
        "median": f"histogram_quantile(0.5, {buckets})",
        "95th percentile": f"histogram_quantile(0.95, {buckets})",
    }
