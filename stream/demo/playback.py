"""Plays the story's live posts."""

import time
from threading import Event

from brandpulse.stream.demo.story import Story, written_at
from brandpulse.stream.destination import Destination
from brandpulse.stream.post import now_ms

# At its real pace the story has a post every few minutes, and more posts an hour would be a surge.
# So its clock starts yesterday evening, and runs fast until it has caught up.
SPEED = 30


def play_live(story: Story, destination: Destination, stop: Event) -> None:
    started = time.monotonic()
    for post in story.live:
        story_wait = (written_at(post) - story.live_from) / 1000 / SPEED - (time.monotonic() - started)
        if stop.wait(max(story_wait, (written_at(post) - now_ms()) / 1000, 0)):
            return
        destination.send([post])
        destination.flush()
