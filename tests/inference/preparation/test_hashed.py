import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from brandpulse.inference.preparation.hashed import PADDING, PAIR, PLACE, UNKNOWN, WORD, HashedPreparation
from brandpulse.inference.preparation.places import PLACE_SHAPE
from brandpulse.inference.sentiment import Passage

KNOWN = [
    "I do not like the soo slow delivery, but it works. Worst service ever 😡 & dont",
    "hòa giao hàng chậm @ https delivered",
]


@pytest.fixture(scope="module")
def preparation():
    return HashedPreparation().extended(list(map(Passage, KNOWN)), words=100, pairs=100, least_count=1)


def tokens(preparation, text, *spans):
    return preparation.encode([Passage(text, *spans)]).tokens


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        ("don’t", "dont"),
        ("sooooo slow", "soo slow"),
        ("WorstServiceEver", "worst service ever"),
        ("slow😡", "slow 😡"),
        ("slow &amp; worst", "slow & worst"),
        ("@maya_k slow https://example.com/slow", "@b slow https://example.org"),
        ("hoà", "hòa"),
        ("cha\u0323\u0302m", "chậm"),
    ],
)
def test_ways_of_typing_a_text_read_the_same(preparation, typed, plain):
    assert np.array_equal(tokens(preparation, typed), tokens(preparation, plain))
    assert (tokens(preparation, plain)[1:, WORD] > UNKNOWN).all()


def test_a_pair_is_known_without_its_accents(preparation):
    accented, bare = tokens(preparation, "hàng chậm")[-1], tokens(preparation, "hang cham")[-1]
    assert accented[PAIR] == bare[PAIR] > UNKNOWN
    assert accented[WORD] != bare[WORD]


def test_a_rare_word_falls_back_on_its_first_letters():
    texts = [Passage("delivery delivered")]
    preparation = HashedPreparation().extended(texts, words=10, pairs=0, least_count=2)
    delivering, delivers, other = tokens(preparation, "delivering delivers other")[1:, WORD]
    assert delivering == delivers > other == UNKNOWN


def test_a_negation_reaches_to_the_end_of_its_clause(preparation):
    *_, after_contrast, negated, _ = np.unravel_index(
        tokens(preparation, "do not like, but it works")[1:, PLACE], PLACE_SHAPE
    )
    assert negated.tolist() == [0, 1, 1, 0, 0, 0, 0]
    assert after_contrast.tolist() == [0, 0, 0, 0, 1, 1, 1]


def test_a_post_of_too_many_words_keeps_those_at_its_brand(preparation):
    text = "a " * 140 + "slow X works" + " a" * 140
    kept = tokens(preparation, text, [(285, 286)])[:, WORD]
    assert len(kept) == preparation.max_length
    assert set(tokens(preparation, "slow works")[:, WORD]) <= set(kept)


@given(
    st.lists(st.text(st.characters() | st.sampled_from("\x00\x01\x02@#&;:/' not")), min_size=1, max_size=6)
)
def test_any_text_gets_the_same_tokens_alone_and_in_a_batch(preparation, texts):
    together = preparation.encode(list(map(Passage, texts)))
    alone = [tokens(preparation, text) for text in texts]
    assert np.array_equal(together.tokens, np.concatenate(alone))
    assert together.lengths.tolist() == list(map(len, alone))
    assert (together.tokens[:, WORD] != PADDING).all()
