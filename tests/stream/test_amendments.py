import pytest

from brandpulse.inference.scorer import load_scorer
from brandpulse.inference.sentiment import Passage
from brandpulse.stream import amendments
from brandpulse.stream.errors import BrandpulseError
from brandpulse.stream.store import rows
from brandpulse.stream.store.writer import Receipt
from tests.support import post, process, stored_mentions

FIRST = rows.post_key("x", "1")
MIRA = rows.author_key("x", "mira")


def test_a_correction_moves_one_count_and_can_be_undone(pipeline, store):
    loving = post(1, "I love Acme and I love Globex")
    process(pipeline, loving)
    amendments.correct_label(store, FIRST, "acme", "negative")
    process(pipeline, loving)
    assert (store.totals("acme"), store.totals("globex")) == ([1, 0, 0, 0], [0, 0, 1, 0])
    amendments.correct_label(store, FIRST, "acme", None)
    assert store.totals("acme") == [0, 0, 1, 0]


def test_correcting_what_is_not_stored_is_refused(pipeline, store):
    with pytest.raises(amendments.NotStoredError, match="no such post"):
        amendments.correct_label(store, FIRST, "acme", "negative")
    process(pipeline, post(1, "Acme"))
    with pytest.raises(amendments.NotStoredError, match="globex"):
        amendments.correct_label(store, FIRST, "globex", "negative")


def test_a_spam_post_stays_out_of_the_counts_through_an_edit(pipeline, store):
    process(pipeline, post(1, "Acme"))
    amendments.mark_post(store, FIRST, spam=True)
    process(pipeline, post(1, "Acme again", revision=1))
    assert sum(store.totals("acme")) == 0
    amendments.mark_post(store, FIRST, spam=False)
    assert sum(store.totals("acme")) == 1


def test_a_spam_author_is_out_even_of_a_batch_already_under_way(pipeline, store):
    process(pipeline, post(1, "Acme", author="Mira"), post(2, "Acme", author="tomas"))

    def mark_meanwhile(*_):
        assert amendments.mark_author(store, MIRA, spam=True) == 1

    pipeline.process([post(3, "Acme", author="@mira")], Receipt("run"), mark_meanwhile)
    assert sum(store.totals("acme")) == 1
    amendments.mark_author(store, MIRA, spam=False)
    assert sum(store.totals("acme")) == 3


def test_an_erased_author_does_not_come_back_with_a_replay(pipeline, store):
    posts = post(1, "Acme", author="mira"), post(2, "Acme", author="mira", source="reddit")
    process(pipeline, *posts)
    store.aliases.put("erased", ("x", "1"))
    store.aliases.put("kept", ("reddit", "2"))
    with pytest.raises(BrandpulseError, match="reddit and x"):
        amendments.find_author(store, "mira")
    assert amendments.erase_author(store, amendments.find_author(store, "@Mira", "Twitter")) == 1
    process(pipeline, *posts)
    assert list(stored_mentions(store)) == [("2", "acme")]
    assert store.author_names([MIRA]) == [None]
    assert list(store.aliases.all()) == ["kept"]


def test_rescoring_uses_the_new_model_and_keeps_corrections(pipeline, store):
    texts = ["Acme is the best thing ever", "Acme kept me on hold for three hours", "Acme opens at nine"]
    process(pipeline, *(post(id, text) for id, text in enumerate(texts, 1)))
    amendments.correct_label(store, FIRST, "acme", "negative")
    other = load_scorer("dnn-mhat")

    assert list(amendments.rescore(store, other)) == [3]

    expected = other.score([Passage(text, [(0, 4)]) for text in texts])
    mentions = [mention for mention, _ in stored_mentions(store).values()]
    assert [m.confidence for m in mentions] == [
        round(100 * p) for p in expected.probabilities.max(1).tolist()
    ]
    assert [m.label for m in mentions] == [rows.NEGATIVE, *expected.label_codes()[1:]]
