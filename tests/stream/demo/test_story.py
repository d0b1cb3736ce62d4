from datetime import date
from itertools import islice

import pytest
from msgspec.structs import replace

from brandpulse.stream.demo.story import HOUR_MS, Story
from brandpulse.stream.store.rows import wording


@pytest.fixture(scope="module")
def posts():
    """The history, and the first days of the live posts."""
    story = Story(date(2026, 3, 1))
    return [*story.history, *islice(story.live, 1500)]


def test_it_is_the_same_story_on_any_date(posts):
    later = Story(date(2026, 3, 4)).history
    assert [replace(post, created_at=post.created_at - 72 * HOUR_MS) for post in later] == posts[: len(later)]


def test_posts_come_in_order_each_with_its_own_id(posts):
    times = [post.created_at for post in posts]
    assert times == sorted(times)
    assert len({post.id for post in posts}) == len(posts)


def test_the_wording_is_varied_and_whole(posts):
    originals = [post.text for post in posts if post.repost_of is None]
    assert len(set(map(wording, originals))) > 0.98 * len(originals)
    assert not [text for text in originals if set(text) & set("{|}") or "  " in text]
    assert {post.language for post in posts} == {"en", "vi"}
