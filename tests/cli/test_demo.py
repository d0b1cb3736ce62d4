import re
import select
import signal
import socket
import subprocess
import time

import httpx
import pytest

from brandpulse.stream.demo import cast


@pytest.fixture
def scratch(brandpulse, tmp_path_factory):
    """The command's folder for temporary files."""
    brandpulse.env["TMPDIR"] = str(folder := tmp_path_factory.mktemp("tmp"))
    return folder


def test_with_no_terminal_it_prints_the_summary_and_touches_nothing_of_the_users(brandpulse, scratch):
    (config := brandpulse.folder / "brandpulse.toml").write_text('[brands.acme]\nname = "Acme"\n')
    with socket.create_server(("127.0.0.1", 0)) as services:
        address = f"127.0.0.1:{services.getsockname()[1]}"
        env = {
            "BRANDPULSE_REDIS": f"redis://{address}",
            "BRANDPULSE_KAFKA": address,
            "BRANDPULSE_TRITON": address,
        }
        summary = brandpulse("demo", env=env).stdout
        assert select.select([services], [], [], 0)[0] == []
    for words in ("Synthetic", "Nomvio Nights", "charged twice", cast.ADVOCATE.handle):
        assert words in summary
    assert "Acme" not in summary
    assert [*brandpulse.folder.iterdir(), *scratch.glob("brandpulse*")] == [config]


def test_the_real_computation_finds_the_story_and_live_posts_follow(brandpulse, scratch):
    demo = brandpulse.start("demo", "--serve", "--port", 0, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    url = next(found[0] for line in demo.stderr if (found := re.search(r"http://\S+", line)))

    def get(route, **parameters):
        return httpx.get(f"{url}/api/{route}", params=parameters, trust_env=False, timeout=60).json()

    (status,) = get("status")
    assert status["synthetic"]

    (campaign,) = get("campaigns")
    assert (campaign["volume_verdict"], campaign["sentiment_verdict"]) == ("up", "up")
    assert campaign["campaign_copies"] > 50

    (alert,) = get("alerts")
    assert (alert["brand"], alert["kind"]) == ("nomvio", "negativity")
    assert "charged twice" in alert["drivers"].split(",")[0]

    for period in ({}, {"from": "15d"}):
        ranked = get("influencers", brand="nomvio", **period)
        first = {row["role"]: row["author"] for row in ranked if row["rank"] == 1}
        assert first == {"advocate": cast.ADVOCATE.handle, "detractor": cast.DETRACTOR.handle}
    assert get("posts", order="engagement", limit=1)[0]["author"] == cast.LUCKY.handle

    while get("status")[0]["mentions"] == status["mentions"]:
        time.sleep(0.2)
    demo.send_signal(signal.SIGINT)
    assert "Traceback" not in demo.communicate()[1]
    assert (demo.returncode, list(scratch.glob("brandpulse*"))) == (0, [])
