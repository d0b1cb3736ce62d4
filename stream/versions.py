"""The rules by which each post counts once, through repeats, edits, deletes and newly tracked brands."""

from collections.abc import Mapping, Sequence, Set

import msgspec

from brandpulse.inference.sentiment import Span
from brandpulse.stream.ledger import Ledger
from brandpulse.stream.post import Post
from brandpulse.stream.store import rows
from brandpulse.stream.store.change import DELETED, StoredPost
from brandpulse.stream.store.rows import UNKNOWN, Mention


class Verdict(msgspec.Struct, gc=False):
    brand: str
    language: str
    label: int
    confidence: int  # in percent, and 0 when unscored
    probabilities: list[float]


class Arrival(msgspec.Struct, gc=False):
    """A post with the brands found in it, or a deletion when `post` is None."""

    key: int
    post: Post | None
    found: Mapping[str, Sequence[Span]]
    verdicts: Sequence[Verdict] = ()
    follows_post: bool = False


class Version(msgspec.Struct, gc=False):
    """What a post's stored state is to become."""

    revision: int
    followers: int
    engagement: int
    # Set when the post is to be written anew.
    arrival: Arrival | None = None
    # Stored mentions whose labels stay.
    kept: Sequence[Mention] = ()


def reconcile(
    arrivals: Sequence[Arrival], stored: Mapping[int, StoredPost], tracked: Set[int]
) -> tuple[dict[int, Version], Ledger]:
    """Take the arrivals in order, so that how a stream is cut into batches changes nothing."""
    versions = {key: _as_stored(post) for key, post in stored.items()}
    ledger = Ledger()
    for arrival in arrivals:
        post, version = arrival.post, versions.get(arrival.key)
        if post is None:
            if version is not None or not arrival.follows_post:
                versions[arrival.key] = Version(DELETED, UNKNOWN, UNKNOWN)
            ledger.notices += 1
            continue
        if version is None:
            figures = _figure(post.followers), _figure(post.engagement)
            versions[arrival.key] = Version(post.revision, *figures, arrival)
            is_news = True
        else:
            is_news = version.revision != DELETED and _update(version, arrival, post, tracked, ledger)
        if not arrival.found:
            ledger.unmatched += 1
        elif is_news:
            ledger.counted += 1
            ledger.undated += post.created_at is None
        else:
            ledger.duplicate += 1
    return versions, ledger


def _update(version: Version, arrival: Arrival, post: Post, tracked: Set[int], ledger: Ledger) -> bool:
    """Fold another sighting into a known post, and say whether it brings any mention."""
    if post.revision == version.revision and _fingerprint(version) not in (None, _fingerprint_of(post)):
        ledger.differing += bool(arrival.found)
        return False
    # The highest figures win, so that their order of arrival does not matter.
    version.followers = max(version.followers, _figure(post.followers))
    version.engagement = max(version.engagement, _figure(post.engagement))
    if post.revision > version.revision:
        # A brand that this run does not track cannot be judged again, and keeps its mention.
        version.kept = [mention for mention in version.kept if mention.brand not in tracked]
    elif post.revision < version.revision or _has_every_brand(version, arrival):
        return False
    version.revision, version.arrival = post.revision, arrival
    return True


def _has_every_brand(version: Version, arrival: Arrival) -> bool:
    pending = version.arrival.found if version.arrival else {}
    kept = {mention.brand for mention in version.kept}
    return all(brand in pending or rows.name_code(brand) in kept for brand in arrival.found)


def _fingerprint(version: Version) -> int | None:
    if version.arrival and version.arrival.post:
        return _fingerprint_of(version.arrival.post)
    return version.kept[0].fingerprint if version.kept else None


def _fingerprint_of(post: Post) -> int:
    return rows.fingerprint(rows.wording(post.text))


def _as_stored(post: StoredPost) -> Version:
    if not post.mentions:
        return Version(post.revision, UNKNOWN, UNKNOWN)
    return Version(
        post.revision, post.mentions[0].followers, post.mentions[0].engagement, None, post.mentions
    )


def _figure(count: int | None) -> int:
    return UNKNOWN if count is None else min(count, rows.MAX_FIGURE)
