import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from brandpulse.inference.preparation.english import (
    WEIGHT_UNIT,
    EnglishOptions,
    EnglishPreparation,
    english_words,
)
from brandpulse.inference.preparation.vocabulary import UNKNOWN
from brandpulse.inference.sentiment import Passage

TEXTS = [["late", "flight"], ["late", "flight"], ["great", "flight"], ["great", "flight", "<user>", "crew"]]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("I CAN’T wait, it's gooood :)", "i can not wait , it 's good <stretched> :)"),
        ("didnt work #WorstServiceEver", "did not work # worst service ever"),
        ("@ann see https://example.org/a or ann@example.org", "<user> see <url> or <email>"),
        ("call +1 202 555 0143 😡😡", "call <phone> 😡 😡"),
    ],
)
def test_words(text, words):
    assert english_words(Passage(text)) == words.split()


def test_only_nltks_whole_list_removes_negations():
    words = ["the", "seats", "are", "not", "working"]
    assert EnglishOptions().terms(words) == ["seats", "not", "working"]
    assert EnglishOptions("nltk", stems=True).terms(words) == ["seat", "work"]


def test_a_brands_name_is_never_read():
    preparation = EnglishPreparation.fit(TEXTS, EnglishOptions())
    great, late = (Passage(f"{name} flight", [(0, len(name))]) for name in ("Great", "Late"))
    assert preparation.encode([great]).tokens.tolist() == preparation.encode([late]).tokens.tolist()


def test_tf_idf_weights_come_from_the_training_rows_and_travel_with_the_preparation(tmp_path):
    EnglishPreparation.fit(TEXTS, EnglishOptions(tf_idf=True)).save(tmp_path)
    tokens = EnglishPreparation.load(tmp_path).encode([Passage("flight late great great crew")]).tokens
    flight, late, great, _, _ = tokens[:, 1] / WEIGHT_UNIT
    assert late / flight == pytest.approx(1 + math.log(5 / 3), abs=0.01)
    assert great == pytest.approx(2 * late, abs=0.01)
    assert tokens[-1, 0] == UNKNOWN


def test_a_full_vocabulary_keeps_the_commonest_words_of_the_rows_and_of_the_vectors():
    preparation = EnglishPreparation.fit(TEXTS, EnglishOptions(most_terms=4), ["superb", "dire"])
    assert preparation.terms[2:] == ["flight", "superb"]


def test_a_long_post_is_cut_around_its_brand():
    preparation = EnglishPreparation.fit(TEXTS, EnglishOptions())
    tokens = preparation.encode([Passage("late " * 99 + "Acme great" + " late" * 99, [(495, 499)])]).tokens
    assert len(tokens) <= preparation.max_length
    assert preparation.number_of("great") in tokens


@given(st.lists(st.text() | st.sampled_from(["<padding>", "the", "late " * 500]), min_size=1, max_size=4))
def test_any_text_gets_tokens_and_none_is_padding(texts):
    preparation = EnglishPreparation.fit(TEXTS, EnglishOptions(stems=True, tf_idf=True))
    tokens, lengths = preparation.encode(list(map(Passage, texts)))
    assert 1 <= lengths.min() <= lengths.max() <= preparation.max_length
    assert tokens[:, 0].min() > 0
