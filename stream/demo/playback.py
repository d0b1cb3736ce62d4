"""Plays the story's live posts, until interrupted."""

import time

from brandpulse.stream.demo.story import Story, written_at
from brandpulse.stream.destination import Destination
from brandpulse.stream.post import now_ms

# At its real pace the story has a post every few minutes, and more posts an hour would be a surge.
# So its clock starts yesterday evening, and runs fast until it has caught up.
SPEED = 30


def play_live(story: Story, destination: Destination) -> None:
    started = time.monotonic()
    for post in story.live:
        story_wait = (written_at(post) - story.live_from) / 1000 / SPEED - (time.monotonic() - started)
        time.sleep(max(story_wait, (written_at(post) - now_ms()) / 1000, 0))
        destination.send([post])
        destination.flush()
