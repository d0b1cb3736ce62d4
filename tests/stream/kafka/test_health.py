import httpx
import pytest

from brandpulse.stream.errors import BrandpulseError
from brandpulse.stream.kafka.health import HEALTHY_SECONDS, READY_SECONDS, serve_health
from brandpulse.stream.kafka.metrics import Metrics


def status(url, **headers):
    return httpx.get(url, headers=headers, trust_env=False, verify=False).status_code


@pytest.mark.parametrize("pulse", ["progress", "broker"])
def test_a_stalled_worker_fails_readiness_and_then_health(monkeypatch, pulse):
    metrics = Metrics()
    with serve_health(metrics, "127.0.0.1", 0, None) as url:
        assert (status(f"{url}/ready"), status(f"{url}/health")) == (503, 200)
        for seconds, expected in {
            0: (200, 200),
            READY_SECONDS: (503, 200),
            HEALTHY_SECONDS: (503, 503),
        }.items():
            metrics.progress.beat()
            metrics.broker.beat()
            monkeypatch.setattr(getattr(metrics, pulse), "age", lambda seconds=seconds: seconds)
            assert (status(f"{url}/ready"), status(f"{url}/health")) == expected


def test_metrics_need_the_token_or_else_a_loopback_name():
    with serve_health(Metrics(), "127.0.0.1", 0, None) as url:
        assert (status(f"{url}/metrics"), status(f"{url}/metrics", host="rebound.example")) == (200, 401)
    with serve_health(Metrics(), "127.0.0.1", 0, "secret") as url:
        assert status(f"{url}/metrics") == status(f"{url}/metrics", authorization="Bearer wrong") == 401
        assert status(f"{url}/metrics", authorization="Bearer secret") == status(f"{url}/health") == 200


def test_it_does_not_listen_beyond_loopback_without_a_token():
    with pytest.raises(BrandpulseError, match="needs a token"), serve_health(Metrics(), "0.0.0.0", 0, None):
        pass
