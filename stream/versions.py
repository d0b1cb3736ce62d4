"""The rules by which each post counts once, through repeats, edits, deletes and newly tracked brands."""

from collections.abc import Mapping, Sequence, Set

import msgspec

from brandpulse.inference.sentiment import Span
from brandpulse.stream.ledger import Ledger
from brandpulse.stream.post import Post
from brandpulse.stream.store import rows
from brandpulse.stream.store.change import DELETED, StoredPost
from brandpulse.stream.store.rows import UNKNOWN, Mention


class Arrival(msgspec.Struct, gc=False):
    """A post with the brands found in it."""

    key: int
    post: Post
    found: Mapping[str, Sequence[Span]]


class Withdrawal(msgspec.Struct, gc=False):
    """A `Deletion`, by its post's key."""

    key: int
    follows_post: bool


class Version(msgspec.Struct, gc=False):
    """What a post's stored state is to become."""

    revision: int
    followers: int
    engagement: int
    # Set when the post is to be written anew.
    arrival: Arrival | None = None
    # Stored mentions whose labels stay.
    kept: Sequence[Mention] = ()


class Settlement(msgspec.Struct):
    # The posts to be written anew.
    written: list[Arrival]
    # By key, the posts with a past: stored, deleted, or seen twice. Any other is written as it arrived.
    versions: dict[int, Version]
    ledger: Ledger


def reconcile(
    events: Sequence[Arrival | Withdrawal], stored: Mapping[int, StoredPost], tracked: Set[int]
) -> Settlement:
    """Take the events in order, so that how a stream is cut into batches changes nothing."""
    versions = {key: _as_stored(post) for key, post in stored.items()}
    firsts: dict[int, Arrival] = {}
    news = []
    ledger = Ledger()
    for event in events:
        key = event.key
        if key in firsts and key not in versions:
            versions[key] = _as_arrived(firsts[key])
        if isinstance(event, Withdrawal):
            if key in versions or not event.follows_post:
                versions[key] = Version(DELETED, UNKNOWN, UNKNOWN)
            ledger.notices += 1
        elif key not in versions:
            firsts[key] = event
            news.append(event)
        elif versions[key].revision != DELETED and _update(versions[key], event, tracked, ledger):
            news.append(event)
        elif event.found:
            ledger.duplicate += 1
        else:
            ledger.unmatched += 1
    times = [arrival.post.created_at for arrival in news if arrival.found]
    ledger += Ledger(counted=len(times), unmatched=len(news) - len(times), undated=times.count(None))
    latest = dict.fromkeys(stored) | firsts | {key: version.arrival for key, version in versions.items()}
    return Settlement([arrival for arrival in latest.values() if arrival is not None], versions, ledger)


def _update(version: Version, arrival: Arrival, tracked: Set[int], ledger: Ledger) -> bool:
    """Fold another sighting into a known post, and say whether it brings any mention."""
    post = arrival.post
    if post.revision == version.revision and _fingerprint(version) not in (None, _fingerprint_of(post)):
        ledger.differing += bool(arrival.found)
        return False
    # The highest figures win, so that their order of arrival does not matter.
    version.followers = max(version.followers, rows.figure(post.followers))
    version.engagement = max(version.engagement, rows.figure(post.engagement))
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
    if version.arrival:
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


def _as_arrived(arrival: Arrival) -> Version:
    post = arrival.post
    return Version(post.revision, rows.figure(post.followers), rows.figure(post.engagement), arrival)
