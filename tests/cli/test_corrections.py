import json

from brandpulse.stream.store.private import private_redis
from brandpulse.stream.store.store import Store
from tests.dashboards.seeding import Feed, said


def test_correct_mark_and_export(brandpulse, tmp_path):
    with private_redis(tmp_path / "data") as connection:
        store = Store(connection)
        Feed(store).send(
            said(1, "positive", text="Acme trễ nữa", language="vi"), said(2, "neutral", author="bot")
        )
        assert "no corrected post" in brandpulse("corrections", "export", status=1).stderr
        assert "no post '7'" in brandpulse("corrections", "label", 7, "negative", status=1).stderr

        misnamed = brandpulse("corrections", "label", 1, "negative", "--brand", "Acme Ltd", status=1)
        assert "use the id acme" in misnamed.stderr

        brandpulse("corrections", "label", "1\t", "Negative")
        assert "Marked 1 post as spam" in brandpulse("corrections", "spam", "--author", "@Bot").stderr
        assert "author is marked" in brandpulse("corrections", "spam", 2, "--undo", status=1).stderr
        assert store.totals("acme") == [1, 0, 0, 0]

        brandpulse("corrections", "export", "fixes.jsonl")
        line = json.loads((tmp_path / "fixes.jsonl").read_text("utf-8"))
        assert [line[name] for name in ("text", "label", "target", "language")] == [
            "Acme trễ nữa +",
            "negative",
            "Acme",
            "vi",
        ]
