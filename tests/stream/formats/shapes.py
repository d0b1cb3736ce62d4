"""One invented document in each network's shape."""

import json

WRITTEN = 1_772_476_200_000
ISO = "2026-03-02T18:30:00.000Z"
CLASSIC = "Mon Mar 02 18:30:00 +0000 2026"
X_ID = "2028538355512246273"
TEXT = "Acme & Co <3"
ESCAPED = "Acme &amp; Co &lt;3"

X_V1 = {
    "id": float(X_ID),
    "id_str": X_ID,
    "created_at": CLASSIC,
    "text": "Acme…",
    "extended_tweet": {"full_text": ESCAPED},
    "user": {"screen_name": "mai", "followers_count": 120},
    "favorite_count": 3,
    "retweet_count": 2,
    "reply_count": 1,
    "lang": "en",
    "in_reply_to_status_id_str": "77",
}
X_ARCHIVED = {"tweet": {"id_str": X_ID, "created_at": CLASSIC, "full_text": ESCAPED, "favorite_count": "6"}}
X_USER = {"id": "9", "username": "mai", "public_metrics": {"followers_count": 120}}
X_V2 = {
    "id": X_ID,
    "created_at": ISO,
    "text": ESCAPED,
    "author_id": "9",
    "lang": "en",
    "conversation_id": "77",
    "referenced_tweets": [{"type": "replied_to", "id": "77"}],
    "public_metrics": {"like_count": 3, "retweet_count": 2, "reply_count": 1},
}
X_INCLUDES = {"users": [X_USER], "tweets": [{"id": "77", "text": "Context, not a post"}]}
X_GRAPHQL = {
    "__typename": "Tweet",
    "rest_id": X_ID,
    "core": {
        "user_results": {"result": {"core": {"screen_name": "mai"}, "legacy": {"followers_count": 120}}}
    },
    "note_tweet": {"note_tweet_results": {"result": {"text": TEXT}}},
    "legacy": {key: value for key, value in X_V1.items() if key not in ("user", "extended_tweet")},
}
X_FORMATS = {
    "v1.1": X_V1,
    "v1.1 search": {"statuses": [X_V1], "search_metadata": {}},
    "activity": {
        "id": f"tag:search.twitter.com,2005:{X_ID}",
        "verb": "post",
        "postedTime": ISO,
        "body": "Acme…",
        "long_object": {"body": ESCAPED},
        "actor": {"preferredUsername": "mai", "followersCount": 120},
        "favoritesCount": 4,
        "retweetCount": 2,
        "twitter_lang": "en",
        "inReplyTo": {"link": "http://twitter.com/acme/statuses/77"},
    },
    "v2 stream": {"data": X_V2, "includes": X_INCLUDES, "matching_rules": []},
    "v2 page": {"data": [X_V2], "includes": X_INCLUDES, "meta": {"result_count": 1}},
    "v2 flat": X_V2 | {"author": X_USER},
    "snscrape": {
        "id": int(X_ID),
        "date": ISO,
        "rawContent": ESCAPED,
        "user": {"username": "mai", "followersCount": 120},
        "likeCount": 3,
        "retweetCount": 2,
        "replyCount": 1,
        "lang": "en",
        "inReplyToTweetId": 77,
    },
    "zeeschuimer": {
        "source_platform": "twitter.com",
        "timestamp_collected": WRITTEN + 9000,
        "data": X_GRAPHQL,
    },
    "zeeschuimer, limited": {
        "source_platform": "x.com",
        "data": {"__typename": "TweetWithVisibilityResults", "tweet": X_GRAPHQL},
    },
}

BLUESKY_URI = "at://did:plc:mai/app.bsky.feed.post/3k"
BLUESKY_ROOT = "at://did:plc:acme/app.bsky.feed.post/1a"
BLUESKY_RECORD = {
    "text": ESCAPED,
    "createdAt": ISO,
    "langs": ["en-GB"],
    "reply": {"root": {"uri": BLUESKY_ROOT}, "parent": {"uri": BLUESKY_ROOT}},
}
COMMIT = {"operation": "create", "collection": "app.bsky.feed.post", "rkey": "3k", "record": BLUESKY_RECORD}


def jetstream_v1(**changes):
    return {
        "did": "did:plc:mai",
        "time_us": WRITTEN * 1000 + 999,
        "kind": "commit",
        "commit": COMMIT | changes,
    }


def jetstream_v2(**changes):
    payload = {"$type": "network.bsky.jetstream.subscribeEvents#commit", "did": "did:plc:mai", "time": ISO}
    return {"$type": "message", "payload": payload | COMMIT | changes}


STATUS = {
    "id": "101",
    "uri": "https://social.example/users/mai/statuses/5",
    "url": "https://social.example/@mai/5",
    "created_at": ISO,
    "spoiler_text": "Rant",
    "content": '<p><a href="https://a.example">@<span>acme</span></a> &lt;b&gt;<br>late</p>'
    "<p>again &amp;amp;</p>",
    "account": {"acct": "mai", "url": "https://social.example/@mai", "followers_count": 120},
    "favourites_count": 3,
    "reblogs_count": 2,
}


def frame(event, payload):
    return {"stream": ["public"], "event": event, "payload": json.dumps(payload)}


REDDIT_COMMENT = {
    "id": "c1",
    "body": ESCAPED,
    "author": "mai",
    "created_utc": "1772476200",
    "link_id": "t3_s1",
    "parent_id": "t3_s1",
    "subreddit": "phones",
    "score": 4,
    "edited": False,
}
REDDIT_SUBMISSION = {
    "id": "s1",
    "title": "Acme",
    "selftext": "It broke.",
    "author": "[deleted]",
    "created_utc": 1772476200.0,
    "subreddit": "phones",
}


def youtube_comment(comment_id, **snippet):
    defaults = {"textOriginal": ESCAPED, "authorDisplayName": "@mai", "publishedAt": ISO, "updatedAt": ISO}
    return {"kind": "youtube#comment", "id": comment_id, "snippet": defaults | snippet}


YOUTUBE_THREADS = {
    "kind": "youtube#commentThreadListResponse",
    "items": [
        {
            "id": "Ug1",
            "snippet": {
                "videoId": "vid",
                "topLevelComment": youtube_comment("Ug1", likeCount=2),
                "totalReplyCount": 1,
            },
            "replies": {"comments": [youtube_comment("Ug1.a", parentId="Ug1")]},
        }
    ],
}
FACEBOOK_COMMENT = {
    "id": "20_30",
    "message": TEXT,
    "created_time": "2026-03-02T18:30:00+0000",
    "like_count": 2,
}


def facebook_webhook(field="feed", **changes):
    value = {"item": "comment", "verb": "add", "comment_id": "20_30", "post_id": "10_20", "message": TEXT}
    change = {"field": field, "value": value | {"created_time": WRITTEN // 1000} | changes}
    return {"object": "page", "entry": [{"id": "10", "time": WRITTEN // 1000 + 60, "changes": [change]}]}


TIKTOK_VIDEO = {
    "id": "7001",
    "desc": TEXT,
    "createTime": WRITTEN // 1000,
    "author": {"uniqueId": "mai"},
    "authorStats": {"followerCount": 120},
    "stats": {"diggCount": 3, "shareCount": 2, "commentCount": 1},
}
TIKTOK_COMMENT = {
    "cid": "7002",
    "aweme_id": "7001",
    "text": TEXT,
    "create_time": WRITTEN // 1000,
    "reply_id": "0",
}
PLAIN = {"id": "1", "text": TEXT, "created_at": ISO, "author": "mai", "followers": 120, "language": "en"}

EVERY_SHAPE = [
    *X_FORMATS.values(),
    X_ARCHIVED,
    X_V1 | {"retweeted_status": X_V1, "edit_history": {"edit_tweet_ids": ["1", X_ID]}},
    {"delete": {"status": {"id_str": "1"}}},
    {"id": "1", "action": "delete", "reason": "deleted", "created_at": ISO},
    {"noteTweet": {"createdAt": ISO, "core": {"text": TEXT}}},
    jetstream_v1(),
    jetstream_v2(operation="update"),
    {"feed": [{"post": {"uri": BLUESKY_URI, "record": BLUESKY_RECORD, "author": {"handle": "mai.example"}}}]},
    STATUS | {"reblog": STATUS},
    frame("update", STATUS),
    frame("delete", 101) | {"uri": STATUS["uri"]},
    {"kind": "Listing", "data": {"children": [{"kind": "t1", "data": REDDIT_COMMENT}]}},
    REDDIT_SUBMISSION,
    YOUTUBE_THREADS,
    {"id": "10_20", "message": TEXT, "comments": {"data": [FACEBOOK_COMMENT]}},
    facebook_webhook(),
    TIKTOK_VIDEO,
    TIKTOK_COMMENT,
    PLAIN | {"url": f"https://x.com/mai/status/{X_ID}", "source": "web", "time": "18:30", "reply_to": "2"},
    {
        "text": TEXT,
        "user": {"name": "mai", "followers": 3},
        "likes": 1,
        "shares": 2,
        "title": "",
        "selftext": "",
    },
    {
        "brandpulse": 1,
        "post": {"source": "x", "id": "1", "text": TEXT, "created_at": WRITTEN, "followers": 1},
    },
]
