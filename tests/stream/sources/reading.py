"""Steps through a source's events in the test's own thread, sitting out no pause."""

import json

from brandpulse.stream.sources.source import Progress
from brandpulse.stream.sources.status import SourceStatus


class Reader:
    def __init__(self, source, **saved):
        self._events = source.events(SourceStatus(**saved))
        self.seen = []

    def next(self, kind):
        for event in self._events:
            self.seen.append(event)
            if isinstance(event, kind):
                return event
        raise AssertionError("the source ended")

    def messages(self, count):
        return [json.loads(self.next(bytes)) for _ in range(count)]

    def all(self, kind):
        return [event for event in self.seen if isinstance(event, kind)]

    def cursor(self):
        return {feed: place for progress in self.all(Progress) for feed, place in progress.cursor.items()}
