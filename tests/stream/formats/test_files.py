import bz2
import gzip
import io
import json
import lzma
import os
import sys
import tracemalloc
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import pyzstd
from hypothesis import given
from hypothesis import strategies as st

from brandpulse.stream.errors import BrandpulseError
from brandpulse.stream.formats import json_text
from brandpulse.stream.formats.files import read_batches, read_items
from brandpulse.stream.formats.limits import MAX_RECORD
from brandpulse.stream.formats.options import ReadOptions
from brandpulse.stream.post import Post, Rejection
from tests.stream.formats import shapes

ROWS = [{"id": "1", "text": "tệ quá 😡"}, {"id": "2", "text": 'a "}, {" b'}]
POSTS = [Post("other", row["id"], row["text"]) for row in ROWS]
FIRST, SECOND = (json.dumps(row, ensure_ascii=False) for row in ROWS)
LINES = f"{FIRST}\n{SECOND}\n"
COMPRESSORS = [gzip.compress, bz2.compress, lzma.compress, pyzstd.compress]


def zipped(**files):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


SAVED = {
    "lines": LINES,
    "blank lines": f"\n \n{FIRST}\r\n\r\n{SECOND}",
    "marks": f"\ufeff{FIRST}\n\ufeff{SECOND}\n",
    "UTF-16": LINES.encode("utf-16"),
    "comment and fence": f"```json\n// March\n{LINES}```\n",
    "fenced array": f"```json\n{json.dumps(ROWS, indent=2)}\n```",
    "encoded twice": f"{json.dumps(FIRST)}\n{SECOND}",
    "commas": f"{FIRST},\n{SECOND},\n",
    "run together": FIRST + SECOND,
    "array": json.dumps(ROWS),
    "indented array": json.dumps(ROWS, indent=4),
    "unindented array": json.dumps(ROWS, indent=0),
    "an array a line": f"[{FIRST}]\n[{SECOND}]\n",
    "indented documents": "".join(json.dumps(row, indent=2) for row in ROWS),
    "wrapper": json.dumps({"limit": 2, "posts": ROWS}, indent=1),
    "an API's reply": json.dumps({"message": "ok", "results": [], "comments": ROWS}),
    "a titled export": json.dumps({"title": "Acme in March", "items": ROWS}),
    "a chat": json.dumps({"id": 5, "messages": ROWS}),
    "a post with a list in it": LINES.replace('"text"', '"items": [{"title": "Anvil"}], "message"'),
    "other names": LINES.replace('"id"', '"ID"').replace('"text"', '"Message"'),
    "NaN": LINES.replace('{"id"', '{"followers": NaN, "id"'),
    "full text only where cut": LINES.replace('{"id"', '{"full_text": null, "id"'),
    "zip": zipped(**{"a.jsonl": FIRST, "b/c.json": SECOND, "read me.txt": "x"}),
    **{
        f"compressed {n}": pack(LINES.encode()[:9]) + pack(LINES.encode()[9:])
        for n, pack in enumerate(COMPRESSORS)
    },
}


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_json_reads_the_same_however_it_is_saved_and_named(read, content):
    assert read(content, "recording") == POSTS


def test_zstd_with_the_window_of_reddits_dumps(read):
    compressor = pyzstd.ZstdCompressor({pyzstd.CParameter.windowLog: 31})
    assert read(compressor.compress(LINES.encode()) + compressor.flush(), "RC.zst") == POSTS


BROKEN = {
    "cut": (b'{"id": "9", "text": "a', "JSON"),
    "cut after a comma": (b'{"id": "9",', "JSON"),
    "the end of a line": (b'me text"}', "JSON"),
    "Latin-1": (b'{"text": "caf\xe9"}', "UTF-8"),
    "no text": (b'{"id": "9"}', '"text"'),
    "null text": (b'{"text": null}', "empty"),
    "a number": (b"12", "object"),
    "bad time": (b'{"text": "a", "created_at": "soon"}', '"soon"'),
    "deep objects": (b'{"a":' * 50_000 + b"1" + b"}" * 50_000, "nested"),
    "deep arrays": (b"[" * 50_000 + b"]" * 50_000, "nested"),
}


@pytest.mark.parametrize(("line", "cause"), BROKEN.values(), ids=BROKEN)
@pytest.mark.parametrize("place", [0, 1, 2])
def test_a_broken_line_is_rejected_wherever_it_is(read, line, cause, place):
    lines = LINES.encode().splitlines()
    lines.insert(place, line)
    items = read(b"\n".join(lines), "posts.jsonl")
    bad = items.pop(place)
    assert items == POSTS
    assert cause in bad.reason
    assert bad.position.endswith(f"posts.jsonl:{place + 1}")
    assert bad.raw.startswith(line[:10].rstrip(b","))


@pytest.mark.parametrize("place", [0, 1])
def test_a_line_over_the_limit_is_rejected(read, place):
    lines = [FIRST, SECOND]
    lines.insert(place, '{"text": "' + "a" * MAX_RECORD + '"}')
    items = read("\n".join(lines), "posts.jsonl")
    assert "limit of 32 MiB" in items.pop(place).reason
    assert items == POSTS


@pytest.mark.parametrize("indent", [None, 2])
def test_a_broken_element_does_not_spoil_its_array(read, indent):
    content = json.dumps([ROWS[0], {"id": "9", "user": {"id": 1}, "text": "BAD"}, ROWS[1]], indent=indent)
    first, bad, second = read(content.replace('"BAD"', "BAD"), "posts.json")
    assert [first, second] == POSTS
    assert b"BAD" in bad.raw


@pytest.mark.parametrize("ending", ["", ', {"id": "9", "te'])
def test_an_array_that_is_cut_short_says_so(read, ending):
    *posts, bad = read(f"[{FIRST}, {SECOND}{ending}", "posts.json")
    assert posts == POSTS
    assert "cut short" in bad.reason


@given(
    st.lists(
        st.fixed_dictionaries({"text": st.text(), "n": st.floats(allow_nan=False) | st.booleans()}),
        min_size=1,
    ),
    st.sampled_from([None, 0, 2]),
    st.integers(1, 40),
    st.booleans(),
)
def test_an_array_reads_the_same_wherever_its_blocks_end(rows, indent, block, live):
    text = io.StringIO(json.dumps(rows, indent=indent))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(json_text, "_CHUNK", block)
        assert [row for _, row in json_text.read_documents(text.readline(block), text, 1, live=live)] == rows


def test_half_an_emoji_is_replaced(read):
    assert read(r'{"id": "1", "text": "a \ud83d"}', "posts.jsonl")[0].text == "a \ufffd"


def test_text_is_unescaped_once_and_links_are_left_alone(read):
    [post] = read('{"text": "AT&amp;T &amp;lt; a.example?x=1&copy=2"}', "posts.jsonl")
    assert post.text == "AT&T &lt; a.example?x=1&copy=2"


def test_nested_fields(read):
    content = '{"id": 1, "post": {"body": "a"}, "user": {"id": 5, "username": "mai", "followers": "7"}}'
    assert read(content, "posts.jsonl", ["text=post.body"]) == [
        Post("other", "1", "a", author="mai", followers=7)
    ]


@pytest.mark.parametrize("compress", COMPRESSORS)
@pytest.mark.parametrize("row", ['{{"id": {0}, "text": "a{1}"}}\n', "{0},a{1}\n"])
def test_a_cut_download_gives_what_it_has_and_says_so(read, compress, row):
    content = "id,text\n" * ("{{" not in row) + "".join(row.format(n, n**3) for n in range(12_000))
    half = len(content) // 2
    packed = compress(content[:half].encode()) + compress(content[half:].encode())[:-200]
    *posts, bad = read(packed, "download")
    assert len(posts) > 3000
    assert [post.text for post in posts] == [f"a{n**3}" for n in range(len(posts))]
    assert "cut short" in bad.reason


def test_a_folder_is_read_in_order_and_an_archives_private_messages_are_not(save, tmp_path, caplog):
    save(SECOND, "b/2.JSONL")
    save(gzip.compress(FIRST.encode()), "a.jsonl.gz")
    save(f"window.YTD.tweets.part1 = {json.dumps([shapes.X_ARCHIVED])}", "data/tweets-part1.js")
    for name in ("data/direct-messages.js", ".git/c.json", "~$open.xlsx"):
        save(LINES, name)
    assert [post.id for post in read_items([tmp_path], ReadOptions())] == ["1", "2", shapes.X_ID]
    assert "direct-messages.js" in caplog.text


def test_an_empty_file_does_not_stop_the_next(save):
    items = read_items([save(""), save(LINES, "good.jsonl")], ReadOptions())
    assert [next(items), next(items)] == POSTS
    with pytest.raises(BrandpulseError, match=r"posts\.csv is empty"):
        next(items)


def test_every_path_is_checked_before_any_is_read(save):
    with pytest.raises(BrandpulseError, match=r"missing\.csv does not exist"):
        read_items([save(LINES), Path("missing.csv")], ReadOptions())


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"\xef\xbb\xbf\r\n \n", "is empty"),
        (gzip.compress(b""), "is empty"),
        (b"\x1f\x8bnot gzip", "damaged"),
        (b"PK\x03\x04cut", "damaged"),
        (b"\xd0\xcf\x11\xe0cut", "cannot be read as a workbook"),
        (b"SQLite format 3\0\x10\0\1", "not JSON, CSV or a workbook"),
        (zipped(**{"a.txt": "x"}), "holds no JSON"),
        (zipped(**{"a.json": zipped(**{"a.json": LINES})}), "inside another"),
    ],
    ids=range(9),
)
def test_an_unreadable_file_is_named_with_the_cause(read, content, message):
    with pytest.raises(BrandpulseError, match=f"posts.csv.* {message}"):
        read(content)


@pytest.mark.parametrize(
    "flags",
    [{"columns": ["text"]}, {"columns": ["txt=a"]}, {"dates": "dmy"}, {"encoding": "zip"}, {"source": " "}],
)
def test_a_wrong_flag_is_named(flags):
    with pytest.raises(BrandpulseError, match=f"--{next(iter(flags)).removesuffix('s')}"):
        ReadOptions.from_flags(**flags)


@pytest.mark.parametrize(
    "pieces",
    [
        [FIRST + "\n", SECOND + "\n"],
        ["id,text\n1,tệ quá 😡\n", '2,"a ""}, {"" b"\n'],
        [json.dumps(row, indent=2) + "\n" for row in ROWS],
    ],
)
def test_slow_standard_input_is_not_held_back(monkeypatch, pieces):
    reading, writing = os.pipe()
    with os.fdopen(reading) as stdin, ThreadPoolExecutor(1) as pool, os.fdopen(writing, "wb", 0) as pipe:
        monkeypatch.setattr(sys, "stdin", stdin)
        batches = read_batches([Path("-")], ReadOptions())
        for piece, post in zip(pieces, POSTS, strict=True):
            pipe.write(piece.encode())
            assert pool.submit(next, batches).result(timeout=20) == [post]
        pipe.close()
        assert list(batches) == []


@pytest.mark.parametrize(
    ("opening", "row"),
    [("", '{"text": "post %d"}\n'), ("[", '{"text": "post %d"},'), ("text\n", "post %d\n")],
)
def test_memory_does_not_grow_with_the_file(save, opening, row):
    def peak(rows):
        path = save(opening + "".join(row.replace("post", "post " * 40) % n for n in range(rows)))
        tracemalloc.start()
        assert sum(not isinstance(item, Rejection) for item in read_items([path], ReadOptions())) == rows
        return tracemalloc.get_traced_memory()[1], tracemalloc.stop()

    assert peak(10_000)[0] < 1.2 * peak(1_000)[0]
