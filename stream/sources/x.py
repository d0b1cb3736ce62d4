"""X's filtered stream, which charges for each post."""

import logging
from collections.abc import Generator, Iterator, Sequence
from datetime import UTC

import msgspec

from brandpulse.stream.errors import BrandpulseError
from brandpulse.stream.post import now_ms
from brandpulse.stream.sources.budget import Budget
from brandpulse.stream.sources.retry import Fault, InterruptionError, retrying
from brandpulse.stream.sources.service import Key, Service, checked_url
from brandpulse.stream.sources.source import UNREADABLE, Event, Progress
from brandpulse.stream.sources.status import Gap, SourceStatus
from brandpulse.stream.sources.x_rules import StreamRule

# Marks the rules that are ours to remove. The app may have others.
TAG_PREFIX = "brandpulse:"
FIELDS = {
    "tweet.fields": "created_at,author_id,conversation_id,lang,public_metrics,referenced_tweets,note_tweet",
    "expansions": "author_id,referenced_tweets.id",
    "user.fields": "public_metrics",
}

log = logging.getLogger(__name__)


class _Rule(msgspec.Struct):
    id: str
    value: str
    tag: str | None = None


class _Problem(msgspec.Struct):
    title: str = ""
    value: str = ""
    details: list[str] = []


class _Meta(msgspec.Struct):
    next_token: str | None = None


class _Rules(msgspec.Struct):
    data: list[_Rule] = []
    errors: list[_Problem] = []
    meta: _Meta = msgspec.field(default_factory=_Meta)


class _Post(msgspec.Struct):
    id: str


class _Includes(msgspec.Struct):
    tweets: list[_Post] = []
    posts: list[_Post] = []


class _Line(msgspec.Struct):
    data: _Post | None = None
    includes: _Includes = msgspec.field(default_factory=_Includes)
    errors: list[_Problem] = []
    connection_issue: str | None = None

    def paid_posts(self) -> int:
        return len({post.id for post in (self.data, *self.includes.tweets, *self.includes.posts) if post})


class FilteredStream:
    name = "x"

    def __init__(self, address: str, rules: Sequence[StreamRule], daily_cap: int, silence: float) -> None:
        key = Key("BRANDPULSE_X_TOKEN", "the bearer token of your X app")
        if not rules:
            raise BrandpulseError("no tracked brand has a term, an author or a claim that X can look for")
        root = checked_url(address, ("https", "http"), key)
        self._stream_url = root.join("/2/tweets/search/stream").copy_with(params=FIELDS)
        self._rules_url = root.join("/2/tweets/search/stream/rules")
        self._service = Service("X", key)
        self._rules = {rule.value: TAG_PREFIX + rule.label for rule in rules}
        self._daily_cap = daily_cap
        self._silence = silence
        self._heard_at: int | None = None

    def events(self, saved: SourceStatus) -> Iterator[Event]:
        self._heard_at = saved.current_at
        budget = Budget(self._daily_cap, "paid posts", UTC, saved.spending)
        yield from retrying(self._set_rules)
        while True:
            yield from budget.wait_until_open()
            yield from retrying(lambda: self._follow(budget))

    def _set_rules(self) -> Generator[Event, None, None]:
        existing = list(self._existing_rules())
        ours = [rule for rule in existing if (rule.tag or "").startswith(TAG_PREFIX)]
        if others := len(existing) - len(ours):
            log.warning("Your X app has %d other rules. Their posts count against the daily cap too", others)
        if outdated := [rule.id for rule in ours if rule.value not in self._rules]:
            self._change_rules({"delete": {"ids": outdated}})
        known = {rule.value for rule in existing}
        if new := [{"value": value, "tag": tag} for value, tag in self._rules.items() if value not in known]:
            self._change_rules({"add": new})
        yield Progress({})

    def _existing_rules(self) -> Iterator[_Rule]:
        page = self._service.ask(self._rules_url, _Rules)
        yield from page.data
        while token := page.meta.next_token:
            page = self._service.ask(self._rules_url.copy_set_param("pagination_token", token), _Rules)
            yield from page.data

    def _change_rules(self, change: object) -> None:
        for problem in self._service.ask(self._rules_url, _Rules, post=change).errors:
            if problem.title != "DuplicateRule":
                said = self._service.quote(" ".join([problem.title, *problem.details, problem.value]))
                raise BrandpulseError(f"X refused a rule: {said}. Change the query, or use --rule")

    def _follow(self, budget: Budget) -> Generator[Event, None, None]:
        """Read until the budget is spent."""
        with self._service.lines(self._stream_url, self._silence) as lines:
            connected_at: int | None = now_ms()
            for line in lines:
                if line:
                    yield from self._read(line, budget)
                if connected_at and self._heard_at:
                    yield Gap(self._heard_at, connected_at, "not connected to X, which cannot resume")
                connected_at, self._heard_at = None, now_ms()
                yield Progress({}, self._heard_at, 2 * self._silence)
                if not budget.left():
                    return

    def _read(self, line: bytes, budget: Budget) -> Iterator[Event]:
        try:
            message = msgspec.json.decode(line, type=_Line)
        except UNREADABLE:
            # It may have been charged for.
            yield from (budget.spend(1), line)
            return
        if message.data:
            yield budget.spend(message.paid_posts())
        elif message.connection_issue or message.errors:
            fault = Fault.RATE_LIMIT if message.connection_issue else Fault.NETWORK
            raise InterruptionError(
                f"X ended the stream: {self._service.quote(line.decode(errors='replace'))}", fault
            )
        yield line
