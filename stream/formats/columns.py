"""Which column holds which field."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from functools import lru_cache

from brandpulse.stream.formats.limits import BadRecordError, quoted

# Best first. Names are compared without letter case, accents, spaces and punctuation.
_NAMES = {
    "text": "fulltext rawcontent text",
    "id": (
        "idstr commentid tweetid twitterid reviewid messageid id statusid postid cid resourceid"
        " textid universalmessageid"
    ),
    "created_at": (
        "createdat createdutc createdatutc tweetcreated tweetcreatedat createdtime createddate datecreated"
        " createtime createtimeiso publishedat postedat datetime datetimeutc timestamp timestamputc date"
        " dateutc created published posted publisheddate postdate postdatetime dateposted commentdate"
        " reviewdate tweetdate tweettime creationdate timeutc utcdate at postedtime timeparsed"
        " postcreated tweetat ts ngaydang ngaytao ngay thoigian time"
    ),
    "time": "time hrs gio",
    "author": (
        "screenname userscreenname authorusername authorhandle handle username author user authorname"
        " senderscreenname twitterscreenname ownerusername profilename influencer authormeta"
        " extraauthorattributesshortname extraauthorattributesname"
        " authordisplayname fromname reviewer tacgia nguoidang name authorid"
    ),
    "followers": (
        "followers followerscount followercount authorfollowers userfollowers userfollowerscount"
        " authorfollowerscount authorpublicmetricsfollowerscount twitterfollowers xfollowers nguoitheodoi"
        " senderfollowerscount followersatposting sourceextendedattributestwitterfollowers fans"
    ),
    "engagement": "engagement engagements interactions totalinteractions tuongtac",
    "likes": (
        "likes likecount likescount favoritecount favouritecount favorites heartcount publicmetricslikecount"
        " twitterlikes xlikes luotthich votes diggcount thumbsupcount"
    ),
    "reposts": (
        "reposts repostcount retweets retweetcount retweetscount shares sharecount publicmetricsretweetcount"
        " twitterretweets xreposts"
    ),
    "replies": (
        "replies replycount repliescount commentcount commentscount numcomments publicmetricsreplycount"
        " twitterreplycount xreplies"
    ),
    "language": "language lang languagecode ngonngu",
    "url": "permalink url link tweeturl posturl statusurl lienket",
    "source": "platform network socialnetwork pagetype source nguon",
    "repost_of": (
        "repostof retweetedstatusid retweetstatusid retweetid referencedtweetsretweetedid"
        " twitterretweetof xrepostof"
    ),
    "reply_to": (
        "replyto inreplytostatusidstr inreplytostatusid inreplytotweetid referencedtweetsrepliedtoid"
        " inresponsetotweetid replytostatusid parentid twitterreplyto xreplyto"
    ),
    "thread": "thread threadid videoid conversationid postid",
    "label": "label goldlabel sentimentlabel sentiment polarity class nhan camxuc",
    "target": "target brand entity aspect",
    "start": "start targetstart",
}
_RANKED = {field: names.split() for field, names in _NAMES.items()}
FIELDS = tuple(_NAMES)

# None of these outranks another, so a file that has two of them has to say which it means.
_OTHER_TEXT = re.compile(
    "(tweet|post|comment|review|message|status|sentiment|body|hit)?"
    "(text|content|body|sentence)|(tweet|comment|review|message)s?|post|caption|feedback|textoriginal"
    "|originaltweet|noidung|binhluan|noidungbinhluan"
)
_LAST_RESORT_TEXT = ("selftext", "textdisplay", "snippet", "description", "title", "headline")


@lru_cache(maxsize=4096, typed=True)
def plain_name(column: object) -> str:
    letters = unicodedata.normalize("NFKD", str(column)[:100]).casefold().replace("đ", "d")
    return "".join(filter(str.isalnum, letters))


def find_columns(header: Sequence[object], chosen: Mapping[str, str]) -> dict[str, int]:
    """Where each field is. One that the user `chosen` is looked for under that name only."""
    names = list(map(plain_name, header))
    found = {}
    for field, column in chosen.items():
        if column in header:
            found[field] = header.index(column)
        elif plain_name(column) in names:
            found[field] = names.index(plain_name(column))
    free = {name: index for index, name in reversed(list(enumerate(names))) if index not in found.values()}
    if "text" not in chosen and (texts := _text_columns(names, free)):
        found["text"] = texts[0]
        del free[names[texts[0]]]
    # Beside a comment, the post's id is that of the post it stands under, and is the same in many rows.
    if "text" in found and names[found["text"]].startswith("comment") and "postid" in free:
        found.setdefault("thread", free.pop("postid"))
    for field, ranked in _RANKED.items():
        if (
            field not in chosen
            and field != "text"
            and (best := next(filter(free.__contains__, ranked), None))
        ):
            found[field] = free.pop(best)
    return found


def require_one_text(header: Sequence[object], chosen: Mapping[str, str]) -> None:
    if "text" in chosen:
        return
    names = list(map(plain_name, header))
    taken = {plain_name(column) for column in chosen.values()}
    texts = _text_columns(names, {name: index for index, name in enumerate(names) if name not in taken})
    if len(texts) > 1:
        listed = " or ".join(quoted(header[index]) for index in texts[:5])
        raise BadRecordError(f"the text could be {listed}; say which with --column text=NAME")


def _text_columns(names: list[str], free: Mapping[str, int]) -> list[int]:
    def first_of(ranked: Sequence[str]) -> list[str]:
        return [name for name in ranked if name in free][:1]

    best = first_of(_RANKED["text"]) or list(filter(_OTHER_TEXT.fullmatch, free))
    # Beside another text, "Comments" and "Tweets" are counts.
    best = [name for name in best if not name.endswith("s")] or best or first_of(_LAST_RESORT_TEXT)
    return [index for index, name in enumerate(names) if name in best]
