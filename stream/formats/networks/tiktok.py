"""TikTok's videos and comments as its web pages receive them."""

from brandpulse.stream.formats.networks.base import Found, first_of, make_post
from brandpulse.stream.formats.values import Document, dig, string

SOURCE = "tiktok"


def read_video(video: Document) -> Found:
    # Videos that come embedded in the page have the bare handle.
    author = dig(video, "author", "uniqueId") or string(video.get("author"))
    stats = video.get("stats") or video.get("statsV2")
    return make_post(
        SOURCE,
        video["id"],
        string(video.get("desc")),
        video["createTime"],
        author=author,
        followers=dig(first_of(video, "authorStats", "authorStatsV2"), "followerCount"),
        engagement=(dig(stats, "diggCount"), dig(stats, "shareCount"), dig(stats, "commentCount")),
        language=video.get("textLanguage"),
        url=f"https://www.tiktok.com/@{author}/video/{video['id']}",
    )


def read_comment(comment: Document) -> Found:
    author, parent = dig(comment, "user", "unique_id"), comment.get("reply_id")
    return make_post(
        SOURCE,
        comment["cid"],
        string(comment.get("text")),
        comment.get("create_time"),
        author=author,
        engagement=(comment.get("digg_count"), comment.get("reply_comment_total")),
        language=comment.get("comment_language"),
        url=dig(comment, "share_info", "url"),
        reply_to=None if parent == "0" else parent,
        thread=comment["aweme_id"],
    )
