import json
import socket
import subprocess

import httpx

from brandpulse.stream.post import now_ms
from brandpulse.stream.store.private import private_redis
from brandpulse.stream.store.store import Store
from tests.dashboards.alerts.crisis import crisis
from tests.dashboards.alerts.webhook import listening


def test_two_servers_answer_page_once_and_stop_cleanly(brandpulse, tmp_path):
    with listening() as webhook, private_redis(tmp_path / "data") as connection:
        (tmp_path / "brandpulse.toml").write_text(f"[alerts]\nwebhook = {json.dumps(webhook.url)}")
        servers = [brandpulse.start("serve", "--port", 0, stderr=subprocess.PIPE) for _ in range(2)]
        urls = [server.stderr.readline().split()[2] for server in servers]
        crisis(Store(connection), now_ms())
        assert webhook.received.get(timeout=60)["text"].startswith("Acme: a surge of negative posts")
        for url in urls:
            assert [alert["ongoing"] for alert in httpx.get(f"{url}/api/alerts", timeout=60).json()] == [True]
        for server in servers:
            server.terminate()
        assert [(server.communicate()[1], server.returncode) for server in servers] == [("", 0)] * 2
        assert webhook.received.empty()


def test_a_port_in_use_is_named(brandpulse):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"port {port} on 127.0.0.1 is in use" in brandpulse("serve", "--port", port, status=1).stderr
