import json

import pytest

POSTS = [
    {"id": "1", "author": "kim", "text": "late again,\n@Acme [b]\x1b[2J"},
    {"id": "2", "author": "sam", "text": "Acme is fine"},
    {"id": "1", "author": "kim", "text": "late again, @Acme"},
]


@pytest.fixture(autouse=True)
def posts(brandpulse):
    (brandpulse.folder / "posts.jsonl").write_text("\n".join([*map(json.dumps, POSTS), '{"id": "3", "te']))


def test_it_marks_the_name_and_counts_each_post_once(brandpulse):
    result = brandpulse("query", "late NEAR/2 acme", "posts.jsonl", "--brand", "Acme")
    assert result.stdout.splitlines() == [
        "kim  late again, [@Acme] [b] [2J",
        "1 of 2 posts match. Left out: 1 repeated, 1 unreadable.",
    ]
    assert not (brandpulse.folder / "data").exists()


def test_it_shows_what_a_tracked_brand_misses(brandpulse):
    (brandpulse.folder / "brandpulse.toml").write_text("[brands.acme]\nquery = '@acme'")
    result = brandpulse("query", "acme", "posts.jsonl", "--missed", "--json")
    assert json.loads(result.stdout) == {"id": "2", "text": "Acme is fine", "spans": []}


def test_a_wrong_query_is_pointed_at(brandpulse):
    assert (
        "position 6: a term must follow AND"
        in brandpulse("query", "acme AND", "posts.jsonl", status=1).stderr
    )
