"""Which rows are the same post."""

import unicodedata
from zoneinfo import ZoneInfo

import pytest

from tests.stream.formats.shapes import ISO, X_ID

HEADER = "date,author,text\n"
ROWS = [
    "2026-03-14 18:30:21,mai,tệ quá\n",
    "2026-03-14 18:30:21,mai,tệ quá\n",
    "2026-03-15 08:00:00,bob,fine\n",
]


@pytest.fixture
def keys(read):
    return lambda *arguments, **flags: {(post.source, post.id) for post in read(*arguments, **flags)}


def test_ids_do_not_pass_through_floats(read):
    whole = read('{"id":1700000000000000001,"text":"a"}\n{"id":1700000000000000002,"text":"a"}', "a.jsonl")
    rounded = read("id,text\n1.7E+18,Acme is good\n1.7E+18,Acme is bad\n")
    assert [post.id for post in whole] == ["1700000000000000001", "1700000000000000002"]
    assert len({post.id for post in whole + rounded}) == 4


@pytest.mark.parametrize("written", ["12", "12.0", " 12 ", "'12", '"=""12"""'])
def test_an_id_as_spreadsheets_write_it(read, written):
    assert read(f"id,text\n{written},a\n")[0].id == "12"


def test_rows_with_no_id_keep_their_identity_however_the_file_is_saved(keys):
    content = HEADER + "".join(ROWS)
    original = keys(content)
    assert len(original) == 3
    assert keys(content, "renamed.csv", zone=ZoneInfo("Asia/Ho_Chi_Minh")) == original
    assert keys(HEADER + "".join(reversed(ROWS))) == original
    by_excel = (
        content.replace("2026-03-14 18:30:21", "14/03/2026 18:30").replace(",", ";").replace("\n", ";x\r\n")
    )
    assert keys(unicodedata.normalize("NFD", by_excel).encode("utf-8-sig")) == original
    grown = keys(HEADER + "2026-03-16,eve,new\n" + "".join(ROWS) + ROWS[0])
    assert len(grown) == 5
    assert grown > original


def test_different_rows_of_different_files_do_not_collide(keys):
    changes = [("fine", "good"), ("bob", "eve"), ("08:00", "08:01"), ("", "")]
    assert len(set().union(*(keys(HEADER + ROWS[2].replace(*change)) for change in changes))) == 4


def test_source_keeps_apart_files_that_number_their_rows_alike(keys):
    assert keys("id,text\n1,a\n", source="Shop Reviews") == {("shop-reviews", "1")}
    assert keys("id,text,source\n1,a,Survey\n1,b,\n") == {("survey", "1"), ("other", "1")}


@pytest.mark.parametrize(
    "content",
    [
        f"tweet_id,text,source\n{X_ID},a,Twitter for iPhone\n",
        f"id,text,platform\n{X_ID},a,Twitter\n",
        f"id,text,created_at\n{X_ID},a,{ISO}\n",
        f"id,text,url\n{X_ID},a,https://twitter.com/mai/status/{X_ID}\n",
        f"id,text,url\n2.02854E+18,a,https://x.com/mai/status/{X_ID}\n",
    ],
)
def test_a_table_of_x_posts_gives_the_keys_that_the_api_does(keys, content):
    assert keys(content) == {("x", X_ID)}


def test_comments_are_not_merged_by_the_post_they_stand_under(read):
    link = f"https://x.com/acme/status/{X_ID}"
    first, second = read(f"post_id,url,comment\n{X_ID},{link},good\n{X_ID},{link},bad\n")
    assert first.id != second.id
    assert first.thread == second.thread == X_ID


@pytest.mark.parametrize("header", ["comment_id,status_id", "comment_id,tweet_id", "id,status_id"])
def test_an_id_that_many_rows_share_does_not_outrank_their_own(read, header):
    assert [post.id for post in read(f"{header},text\n1,9,good\n2,9,bad\n")] == ["1", "2"]
