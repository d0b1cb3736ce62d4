import json
import signal
import subprocess

import httpx
import pytest

from tests.stack.servers import free_ports

POSTS = [
    {
        "id": "1",
        "text": "I love Acme, best service ever",
        "author": "mira",
        "created_at": "2026-03-02T10:00:00Z",
    },
    {
        "id": "2",
        "text": "@acme you are awful and useless",
        "author": "tomas",
        "created_at": "2026-03-02T11:00:00Z",
    },
    {"id": "3", "text": "Nothing to see", "created_at": "2026-03-02T12:00:00Z"},
]


@pytest.fixture
def recording(tmp_path):
    lines = [*map(json.dumps, POSTS), '{"id": "4", "text": "cut sho', json.dumps(POSTS[0])]
    (tmp_path / "posts.jsonl").write_text("\n".join(lines))
    return "posts.jsonl"


def test_a_replay_accounts_for_every_line_and_a_second_changes_nothing(brandpulse, recording):
    first = brandpulse("replay", recording, "--brand", "Acme", "--json")
    second = json.loads(brandpulse("replay", recording, "--brand", "Acme", "--json").stdout)
    summary = json.loads(first.stdout)

    assert summary["ledger"] == {
        "read": 5,
        "counted": 2,
        "duplicate": 1,
        "unmatched": 1,
        "notices": 0,
        "rejected": 1,
    }
    assert summary["brands"]["acme"].items() >= {"mentions": 2, "positive": 1, "net_sentiment": 0}.items()
    assert "posts.jsonl:4" in first.stderr
    assert (second["ledger"]["counted"], second["ledger"]["duplicate"]) == (0, 3)
    assert (
        second["brands"] == summary["brands"] == json.loads(brandpulse("report", "--json").stdout)["brands"]
    )


def test_the_summary_says_that_posts_had_no_time(brandpulse):
    printed = brandpulse("replay", "-", "--brand", "Acme", input='{"text": "Acme"}\n').stdout
    assert "1 read = 1 counted" in printed
    assert "no time, filed now: 1" in printed


@pytest.mark.parametrize(
    ("arguments", "env", "cause"),
    [
        (["absent.csv", "--brand", "Acme"], {}, "absent.csv"),
        (["empty.csv", "--brand", "Acme"], {}, "empty.csv is empty"),
        (["posts.jsonl"], {}, "no brand to track"),
        (["posts.jsonl", "--brand", "Acme", "--model", "absent"], {}, "absent"),
        (["posts.jsonl", "--brand", "Acme"], {"BRANDPULSE_TIMEZONE": "Mars"}, "timezone"),
        (
            ["posts.jsonl", "--brand", "Acme"],
            {"BRANDPULSE_REDIS": "redis://:hunter2@{closed}"},
            "reach Redis",
        ),
        (["posts.jsonl", "--brand", "Acme"], {"BRANDPULSE_TRITON": "{closed}"}, "Triton"),
    ],
)
def test_a_failure_names_its_cause(brandpulse, recording, arguments, env, cause):
    (brandpulse.folder / "empty.csv").touch()
    env = {name: value.format(closed=f"127.0.0.1:{free_ports(1)[0]}") for name, value in env.items()}
    message = brandpulse("replay", *arguments, env=env, status=1).stderr
    assert cause in message
    assert "hunter2" not in message


@pytest.mark.parametrize("speed", ["max", "1e9"])
def test_the_other_files_are_counted_and_summed_up_when_one_is_unreadable(brandpulse, recording, speed):
    (brandpulse.folder / "empty.csv").touch()
    result = brandpulse("replay", "empty.csv", recording, "--brand", "Acme", "--speed", speed, status=1)
    assert "5 read = 2 counted" in result.stdout
    assert "empty.csv is empty" in result.stderr


@pytest.mark.parametrize("speed", ["0", "-2", "nan", "quick"])
def test_a_wrong_speed_is_refused(brandpulse, recording, speed):
    assert "--speed" in brandpulse("replay", recording, "--speed", speed, status=2).stderr


def test_serve_keeps_the_page_up_after_the_replay(brandpulse, recording):
    arguments = "replay", recording, "--brand", "Acme", "--serve"
    process = brandpulse.start(*arguments, env={"BRANDPULSE_PORT": "0"}, stderr=subprocess.PIPE)
    url = next(line for line in process.stderr if "Still serving" in line).split()[2].rstrip("./")
    assert [(row["id"], row["mentions"]) for row in httpx.get(f"{url}/api/brands").json()] == [("acme", 2)]
    process.send_signal(signal.SIGTERM)
    assert process.wait() == 0


def test_a_backup_moves_to_another_data_folder_and_can_be_amended_there(brandpulse, recording):
    before = json.loads(brandpulse("replay", recording, "--brand", "Acme", "--json").stdout)["brands"]
    brandpulse("store", "backup", "kept.backup")
    brandpulse.env["BRANDPULSE_DATA_DIR"] = "elsewhere"
    brandpulse("store", "restore", "kept.backup")
    assert json.loads(brandpulse("report", "--json").stdout)["brands"] == before

    brandpulse("store", "erase", "@Tomas")
    assert "accurate: 1." in brandpulse("store", "rescore", "--model", "accurate").stderr
    after = json.loads(brandpulse("report", "--json").stdout)["brands"]["acme"]
    assert (after["mentions"], after["positive"]) == (1, 1)
