import json

import pytest
from msgspec.structs import replace

from brandpulse.stream.formats.files import read_items
from brandpulse.stream.formats.options import ReadOptions
from brandpulse.stream.formats.records import decode_record
from brandpulse.stream.post import Deletion, Notice, Post, Rejection
from tests.stream.formats import shapes
from tests.stream.formats.shapes import ESCAPED, ISO, STATUS, TEXT, WRITTEN, X_ID, X_V1, X_V2, frame


def lines(*documents):
    return "".join(json.dumps(document) + "\n" for document in documents)


@pytest.mark.parametrize("document", shapes.X_FORMATS.values(), ids=shapes.X_FORMATS)
def test_every_x_format_gives_the_same_post(adapt, document):
    url = f"https://x.com/mai/status/{X_ID}"
    assert adapt(document) == [
        Post("x", X_ID, TEXT, WRITTEN, None, "mai", 120, 6, "en", url, None, "77", "77")
    ]


@pytest.mark.parametrize("indent", [None, 2])
def test_an_x_archive(read, indent):
    script = f"window.YTD.tweets.part0 = {json.dumps([shapes.X_ARCHIVED] * 2, indent=indent)};"
    post = Post("x", X_ID, TEXT, WRITTEN, engagement=6, url=f"https://x.com/i/status/{X_ID}")
    assert read(script, "tweets.js") == [post, post]


def test_an_archives_long_post_gets_its_whole_text(save, tmp_path):
    opening = "Here is the story of my week. " * 9
    whole = opening + "Acme support was useless."
    note = {"noteTweet": {"createdAt": ISO, "core": {"text": whole}}}
    texts = f"@bob {opening}… https://t.co/a", "Another in the same second…"
    posts = [{"tweet": shapes.X_ARCHIVED["tweet"] | {"full_text": text}} for text in texts]
    save(f"window.YTD.note_tweet.part0 = {json.dumps([note])}", "data/note-tweet.js")
    save(f"window.YTD.tweets.part0 = {json.dumps(posts)}", "data/tweets.js")
    _, long, other = read_items([tmp_path], ReadOptions())
    assert (long.text, other.text) == (f"@bob {whole}", texts[1])


CUT = "RT @a: So excited to unbox my new…"
WHOLE = "So excited to unbox my new Acme phone, but it arrived smashed. Never again."


@pytest.mark.parametrize(
    "document",
    [
        {
            "id": 2,
            "text": CUT,
            "retweeted_status": {"id": 1, "text": "So…", "extended_tweet": {"full_text": WHOLE}},
        },
        {
            "data": {"id": "2", "text": CUT, "referenced_tweets": [{"type": "retweeted", "id": "1"}]},
            "includes": {"tweets": [{"id": "1", "text": WHOLE}]},
        },
        {
            "data": {
                "id": "2",
                "text": CUT,
                "referenced_posts": [{"type": "reposted", "id": "1"}],
                "public_metrics": {"repost_count": 900},
            },
            "includes": {"posts": [{"id": "1", "text": "So…", "note_post": {"text": WHOLE}}]},
        },
        {
            "id": "t:2",
            "verb": "share",
            "postedTime": ISO,
            "body": CUT,
            "object": {"id": "t:1", "body": WHOLE},
        },
        {"id": 2, "date": ISO, "content": CUT, "retweetedTweet": {"id": 1, "content": WHOLE}},
        {
            "rest_id": "2",
            "legacy": {
                "full_text": CUT,
                "retweeted_status_result": {"result": {"rest_id": "1", "legacy": {"full_text": WHOLE}}},
            },
        },
    ],
)
def test_a_repost_has_the_whole_text_and_none_of_the_originals_engagement(adapt, document):
    [post] = adapt(document)
    assert (post.id, post.text, post.repost_of, post.engagement) == ("2", f"RT @a: {WHOLE}", "1", None)


@pytest.mark.parametrize("key", ["note_tweet", "note_post"])
def test_a_long_post_keeps_its_tail(adapt, key):
    bland = "So. " * 70
    [post] = adapt({"data": {"id": "1", "text": bland, key: {"text": bland + "Acme support was useless."}}})
    assert post.text.endswith("Acme support was useless.")


@pytest.mark.parametrize(
    "version",
    [
        lambda own, ids: {"id": own, "text": "t", "edit_history_tweet_ids": ids},
        lambda own, ids: {"data": {"id": own, "text": "t", "edit_history_post_ids": ids}},
        lambda own, ids: X_V1 | {"id_str": own, "edit_history": {"edit_tweet_ids": ids}},
        lambda own, ids: shapes.X_GRAPHQL | {"rest_id": own, "edit_control": {"edit_tweet_ids": ids}},
        lambda own, ids: {
            "tweet": {
                "id": own,
                "text": "t",
                "edit_info": {"edit": {"editControlInitial": {"editTweetIds": ids}}},
            }
        },
    ],
)
def test_an_x_edit_keeps_the_first_id(adapt, version):
    ids = ["99", "100", "101"]
    posts = [adapt(version(own, ids))[0] for own in ids]
    assert [(post.id, post.revision) for post in posts] == [("99", 0), ("99", 1), ("99", 2)]


@pytest.mark.parametrize(
    ("document", "source", "post_id"),
    [
        ({"delete": {"status": {"id": 1.7e18, "id_str": X_ID}}}, "x", X_ID),
        ({"data": {"delete": {"tweet": {"id": X_ID}, "event_at": ISO}}}, "x", X_ID),
        ({"id": X_ID, "action": "delete", "created_at": ISO, "reason": "deleted"}, "x", X_ID),
        (shapes.jetstream_v1(operation="delete", record=None), "bluesky", shapes.BLUESKY_URI),
        (shapes.jetstream_v2(operation="delete", record=None), "bluesky", shapes.BLUESKY_URI),
        (frame("delete", 101) | {"uri": STATUS["uri"]}, "mastodon", STATUS["uri"]),
        (shapes.facebook_webhook(verb="remove"), "facebook", "20_30"),
    ],
)
def test_deletions(adapt, document, source, post_id):
    assert adapt(document) == [Deletion(source, post_id)]


@pytest.mark.parametrize(
    "document",
    [
        {"limit": {"track": 3}},
        {"disconnect": {"code": 5}},
        {"meta": {"result_count": 0}},
        {"errors": [{"title": "operational-disconnect"}]},
        {"title": "ConnectionException", "connection_issue": "TooManyConnections"},
        {"title": "Too Many Requests", "detail": "Too Many Requests", "type": "about:blank", "status": 429},
        {"data": [shapes.X_USER]},
        shapes.jetstream_v1(collection="app.bsky.feed.like", operation="delete"),
        {"did": "did:plc:mai", "time_us": 1, "kind": "account", "account": {"active": False}},
        {"$type": "message", "payload": {"$type": "network.bsky.jetstream.subscribeEvents#info"}},
        {"$type": "error", "error": "ConsumerTooSlow"},
        {"stream": ["user"], "event": "filters_changed"},
        frame("delete", 101),
        STATUS | {"visibility": "direct"},
        {"kind": "youtube#commentThreadListResponse", "items": []},
        shapes.facebook_webhook(item="reaction"),
        shapes.facebook_webhook(verb="hide"),
    ],
)
def test_notices(adapt, document):
    assert [type(item) for item in adapt(document)] == [Notice]


@pytest.mark.parametrize(
    "extra",
    [
        {"limit": 100},
        {"errors": []},
        {"__typename": "Review"},
        {"comments": 3, "created_time": ISO},
        {"event": "comment", "payload": {}},
        {"field": "a", "value": "b"},
        {"account": "mai", "snippet": "Acme…"},
    ],
)
def test_a_plain_post_is_not_lost_to_a_format_with_a_key_in_common(adapt, extra):
    [post] = adapt({"id": "r_1", "body": TEXT} | extra)
    assert (post.source, post.id, post.text) == ("other", "r_1", TEXT)


def test_a_plain_message_is_not_taken_for_facebooks(adapt):
    assert adapt({"id": "1_2", "message": TEXT, "created_at": ISO}) == [Post("other", "1_2", TEXT, WRITTEN)]


def test_a_bad_post_does_not_spoil_its_page_and_can_be_sent_again():
    page = {"data": [X_V2 | {"created_at": "yesterday"}, X_V2], "includes": shapes.X_INCLUDES}
    rejected, good = decode_record(json.dumps(page).encode(), "p")
    assert isinstance(rejected, Rejection)
    assert decode_record(rejected.raw.replace(b"yesterday", ISO.encode()), "p") == [good]


@pytest.mark.parametrize("event", [shapes.jetstream_v1, shapes.jetstream_v2])
def test_jetstream(adapt, event):
    post = Post("bluesky", shapes.BLUESKY_URI, ESCAPED, WRITTEN, WRITTEN, "did:plc:mai", language="en")
    post.url = "https://bsky.app/profile/did:plc:mai/post/3k"
    post.reply_to = post.thread = shapes.BLUESKY_ROOT
    assert adapt(event()) == [post]
    assert adapt(event(operation="update")) == [replace(post, revision=WRITTEN)]


@pytest.mark.parametrize(
    ("claimed", "created_at"),
    [("2099-01-01T00:00:00Z", 4_070_908_800_000), ("0001-01-01T00:00:00Z", None), ("soon", None)],
)
def test_a_bluesky_post_with_a_wild_date_keeps_the_time_it_was_seen(adapt, claimed, created_at):
    [post] = adapt(shapes.jetstream_v1(record={"text": "Acme", "createdAt": claimed}))
    assert (post.created_at, post.received_at) == (created_at, WRITTEN)


def test_mastodon(adapt):
    text = "Rant\n\n@acme <b>\nlate\n\nagain &amp;"
    post = Post(
        "mastodon", STATUS["uri"], text, WRITTEN, None, "mai@social.example", 120, 5, url=STATUS["url"]
    )
    assert adapt([STATUS]) == adapt(frame("update", STATUS)) == [post]
    assert adapt(frame("status.update", STATUS | {"edited_at": ISO})) == [replace(post, revision=WRITTEN)]
    [boost] = adapt(STATUS | {"uri": "boost", "content": "", "spoiler_text": "", "reblog": STATUS})
    assert (boost.id, boost.text, boost.repost_of) == ("boost", text, STATUS["uri"])


@pytest.mark.parametrize("step", [1, -1])
def test_a_mastodon_delete_finds_its_status_on_either_side_of_it(read, step):
    frames = [
        frame("update", STATUS),
        frame("update", STATUS | {"id": "7", "uri": "u"}),
        frame("delete", 101),
    ]
    assert read(lines(*frames[::step]), "stream.jsonl")[-1] == Deletion("mastodon", STATUS["uri"])


def test_mastodons_stream_as_curl_saves_it(read):
    events = (
        f":)\nevent: update\ndata: {json.dumps(STATUS)}\n\n:thump\nevent: delete\ndata: 101\n\ncurl: (18)"
    )
    post, deletion, bad = read(events, "stream.txt")
    assert (post.id, deletion) == (STATUS["uri"], Deletion("mastodon", STATUS["uri"]))
    assert bad.position.endswith("stream.txt:9")


def test_reddit(adapt):
    [comment] = adapt(shapes.REDDIT_COMMENT)
    url = "https://www.reddit.com/comments/s1/_/c1"
    assert comment == Post(
        "reddit", "t1_c1", TEXT, WRITTEN, None, "mai", None, 4, None, url, None, "t3_s1", "s1"
    )
    [submission] = adapt(shapes.REDDIT_SUBMISSION)
    assert (submission.id, submission.text, submission.author) == ("t3_s1", "Acme\n\nIt broke.", None)
    assert adapt(shapes.REDDIT_COMMENT | {"body": "[deleted]"})[0].text == ""
    assert adapt(shapes.REDDIT_COMMENT | {"edited": 1772476260})[0].revision == WRITTEN + 60_000
    replies = {"kind": "Listing", "data": {"children": [{"kind": "t1", "data": shapes.REDDIT_COMMENT}]}}
    assert adapt({"kind": "t1", "data": shapes.REDDIT_COMMENT | {"replies": replies}}) == [comment, comment]


def test_youtube(adapt):
    top, reply = adapt(shapes.YOUTUBE_THREADS)
    url = "https://www.youtube.com/watch?v=vid&lc=Ug1"
    assert top == Post("youtube", "Ug1", ESCAPED, WRITTEN, None, "mai", None, 3, url=url, thread="vid")
    assert (reply.id, reply.reply_to, reply.thread) == ("Ug1.a", "Ug1", "vid")
    assert adapt(shapes.youtube_comment("Ug1.a", parentId="Ug1", videoId="vid")) == [reply]
    edited = shapes.youtube_comment(
        "Ug2", textOriginal=None, textDisplay="a<br>&#39;b", updatedAt=WRITTEN + 1
    )
    [post] = adapt({"kind": "youtube#commentListResponse", "items": [edited]})
    assert (post.text, post.revision) == ("a\n'b", WRITTEN + 1)


LINKED = {
    "message": TEXT,
    "created_time": ISO,
    "permalink_url": "https://facebook.com/10/posts/20/?comment_id=30",
}


@pytest.mark.parametrize(
    "document",
    [
        {"data": [shapes.FACEBOOK_COMMENT], "paging": {}},
        {"data": [LINKED]},
        {"id": "10_20", "comments": {"data": [shapes.FACEBOOK_COMMENT]}},
        {"posts": {"data": [{"id": "10_20", "comments": {"data": [shapes.FACEBOOK_COMMENT]}}]}},
        shapes.facebook_webhook(),
        shapes.facebook_webhook("mention"),
    ],
)
def test_every_facebook_format_gives_the_same_comment(adapt, document):
    [post] = adapt(document)
    assert (post.source, post.id, post.text) == ("facebook", "20_30", TEXT)
    assert (post.created_at, post.thread, post.author, post.revision) == (WRITTEN, "20", None, 0)


def test_a_facebook_edit(adapt):
    assert adapt(shapes.facebook_webhook(verb="edited"))[0].revision == WRITTEN + 60_000


def test_tiktok(adapt):
    capture = {"source_platform": "tiktok.com", "timestamp_collected": WRITTEN + 9000}
    url = "https://www.tiktok.com/@mai/video/7001"
    video = Post("tiktok", "7001", TEXT, WRITTEN, None, "mai", 120, 6, url=url)
    assert adapt(capture | {"data": shapes.TIKTOK_VIDEO}) == [video]
    assert adapt(capture | {"data": shapes.TIKTOK_VIDEO | {"desc": ""}}) == [replace(video, text="")]
    assert adapt(capture | {"data": shapes.TIKTOK_COMMENT}) == [
        Post("tiktok", "7002", TEXT, WRITTEN, thread="7001")
    ]
