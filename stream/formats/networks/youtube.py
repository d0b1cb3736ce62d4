"""YouTube's Data API: pages of comment threads and of replies, and what is on them."""

from brandpulse.stream.formats.networks.base import Found, html_to_text, make_post
from brandpulse.stream.formats.times import time_or_none
from brandpulse.stream.formats.values import Document, dig, objects, string
from brandpulse.stream.post import Notice

SOURCE = "youtube"


def read_page(page: Document) -> Found:
    """Replies do not name their video. A recorder that knows it adds `videoId` to the page."""
    if not string(page["kind"]).startswith("youtube#"):
        return None
    return [_under(page.get("videoId"), item) for item in objects(page.get("items"))]


def read_resource(resource: Document) -> Found:
    snippet = resource["snippet"]
    if not isinstance(snippet, dict):
        return None
    if isinstance(top := snippet.get("topLevelComment"), dict):
        top = {"id": resource.get("id")} | top | {"totalReplyCount": snippet.get("totalReplyCount")}
        replies = objects(dig(resource, "replies", "comments"))
        return [_under(snippet.get("videoId"), comment) for comment in (top, *replies)]
    if "textOriginal" not in snippet and "textDisplay" not in snippet:
        return Notice("not a comment")
    video, updated = string(snippet.get("videoId")), snippet.get("updatedAt")
    return make_post(
        SOURCE,
        resource.get("id"),
        string(snippet.get("textOriginal")) or html_to_text(snippet.get("textDisplay")),
        snippet.get("publishedAt"),
        author=string(snippet.get("authorDisplayName")).removeprefix("@"),
        engagement=(snippet.get("likeCount"), resource.get("totalReplyCount")),
        url=video and f"https://www.youtube.com/watch?v={video}&lc={resource.get('id')}",
        reply_to=snippet.get("parentId"),
        thread=video,
        revision=0 if updated == snippet.get("publishedAt") else time_or_none(updated),
    )


def _under(video: object, resource: Document) -> Document:
    snippet = resource.get("snippet")
    if not video or not isinstance(snippet, dict):
        return resource
    return resource | {"snippet": snippet | {"videoId": video}}
