"""`brandpulse watch`, as a user runs it."""

import json
from subprocess import PIPE

import pytest

from brandpulse.stream.sources.status import source_statuses
from brandpulse.stream.store.private import private_redis
from brandpulse.stream.store.store import Store
from tests.stream.sources.networks import DROP, KEY, comment, frame, iso, skeet, toot, tweet, until

VIDEO = "a1B2c3D4e5F"


def play_bluesky(network):
    network.send(
        skeet(1), skeet(2, "Acme is awful"), DROP, skeet(2, operation="delete"), skeet(3, "lunch"), skeet(4)
    )
    return ["bluesky", "--url", network.socket_url], 5, 2


def play_mastodon(network):
    network.timelines["public"] = [toot(1), toot(2)]
    edited = toot(2, "nothing to say", edited_at=iso(2e9))
    network.send(frame("delete", "1"), frame("status.update", edited), frame("update", toot(3)))
    return ["mastodon", "--server", network.url], 5, 1


def play_x(network):
    network.send(tweet(1), b"\r\n", tweet(1), DROP, tweet(2, "Acme\u2028is awful"))
    return ["x", "--url", network.url], 3, 2


def play_youtube(network):
    network.videos[VIDEO] = [(comment("a"), [comment(f"a.{number}", parentId="a") for number in range(7)])]
    return ["youtube", "--url", network.url], 8, 8


@pytest.mark.parametrize(
    ("network", "play"),
    [("jetstream", play_bluesky), ("mastodon", play_mastodon), ("x_api", play_x), ("youtube", play_youtube)],
)
def test_sigterm_ends_it_cleanly_and_its_recording_replays_alike(brandpulse, keys, request, network, play):
    (brandpulse.folder / "brandpulse.toml").write_text(f'[brands.acme]\nclaims = ["{VIDEO}"]')
    recording = brandpulse.folder / "live.jsonl"
    arguments, messages, mentions = play(request.getfixturevalue(network))
    process = brandpulse.start(
        "watch", *arguments, "--record", recording, "--json", env=keys, stdout=PIPE, stderr=PIPE
    )
    until(
        lambda: process.poll() or (recording.exists() and recording.read_bytes().count(b"\n") == messages), 60
    )
    process.terminate()
    output, errors = process.communicate(timeout=10)
    assert process.returncode == 0, errors
    live = json.loads(output)
    assert (live["ledger"]["read"], live["brands"]["acme"]["mentions"]) == (messages, mentions)
    assert KEY not in output + errors + recording.read_text()

    replayed = brandpulse("replay", recording, "--json", env={"BRANDPULSE_DATA_DIR": "elsewhere"})
    assert json.loads(replayed.stdout) == live


def test_a_killed_watch_resumes_with_nothing_lost_or_doubled(brandpulse, jetstream):
    jetstream.history = list(map(skeet, range(60)))
    jetstream.send(*jetstream.history[:30])
    arguments = (
        "watch",
        "bluesky",
        "--url",
        jetstream.socket_url,
        "--brand",
        "Acme",
        "--record",
        "live.jsonl.gz",
    )
    process = brandpulse.start(*arguments)
    with private_redis(brandpulse.folder / "data") as connection:
        until(lambda: (status := source_statuses(Store(connection)).get("bluesky")) and status.cursor, 60)
        process.kill()
        process.wait()
        resumed = json.loads(brandpulse(*arguments, "--seconds", 1.5, "--json").stdout)
    assert resumed["brands"]["acme"]["mentions"] == 60
    assert "60 of 60 posts match" in brandpulse("query", "acme", "live.jsonl.gz").stdout


def test_posts_wait_in_kafka_for_a_worker(brandpulse, jetstream, kafka):
    brandpulse.env["BRANDPULSE_KAFKA"] = kafka
    jetstream.send(*map(skeet, range(20)), skeet(3, operation="delete"), skeet(20))
    watch = brandpulse.start(
        "watch", "bluesky", "--url", jetstream.socket_url, "--record", "live", stderr=PIPE
    )
    recording = brandpulse.folder / "live"
    until(lambda: recording.exists() and recording.read_bytes().count(b"\n") == 22, 60)
    watch.terminate()
    assert "22 records are safe in Kafka" in watch.communicate(timeout=10)[1]
    with private_redis(brandpulse.folder / "data") as connection:
        brandpulse.start("worker", "--brand", "Acme")
        store = Store(connection)
        until(lambda: sum(store.totals("acme")) == 20, 90)


def test_the_rules_for_x_can_be_seen_without_a_key(brandpulse, x_api):
    shown = brandpulse("watch", "x", "--url", x_api.url, "--brand", "Acme", "--show-rules")
    assert shown.stdout == 'acme\t"acme" OR #acme OR @acme\n'
    assert not x_api.requests
