import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from brandpulse.inference.preparation.vietnamese import PIECES, VietnamesePreparation, vietnamese_words
from brandpulse.inference.preparation.vietnamese_grammar import Predicate, Scope
from brandpulse.inference.preparation.vocabulary import UNKNOWN
from brandpulse.inference.sentiment import Passage

PREPARATION = VietnamesePreparation.fit([["sản phẩm", "đẹp"]] * 2)


def structure(text):
    """Negated, the predicate and the scope, each as a list over the words."""
    return PREPARATION.encode([Passage(text)]).tokens[:, PIECES:].T.tolist()


def test_words_are_segmented_and_addresses_hidden():
    words = vietnamese_words(Passage("Sản phẩm đẹppp :)) gọi 0912 345 678,xem https://example.org"))
    assert words == ["sản phẩm", "đẹp", ":)", "gọi", "<phone>", ",", "xem", "<url>"]


def test_ways_of_typing_accents_give_the_same_words():
    spellings = [
        "khách hàng hoà nhã",
        "khách hàng hòa nhã",
        unicodedata.normalize("NFD", "Khách hàng hoà nhã"),
    ]
    assert len({tuple(vietnamese_words(Passage(text))) for text in spellings}) == 1


@pytest.mark.parametrize(
    ("text", "negated", "predicate"),
    [
        ("đây là điện thoại", False, Predicate.NOUN),
        ("đây không phải là điện thoại", True, Predicate.NOUN),
        ("áo rất đẹp", False, Predicate.ADJECTIVE),
        ("áo ko đẹp", True, Predicate.ADJECTIVE),
        ("tôi thích áo", False, Predicate.VERB),
        ("tôi chẳng thích áo", True, Predicate.VERB),
        ("không gian đẹp", False, Predicate.ADJECTIVE),
        ("áo đẹp không", False, Predicate.ADJECTIVE),
    ],
)
def test_the_kind_of_clause(text, negated, predicate):
    negations, predicates, _ = structure(text)
    assert (set(negations), set(predicates)) == ({negated}, {predicate})


def test_a_negation_reaches_to_the_end_of_its_clause():
    scopes = structure("áo không đẹp nhưng rẻ")[2]
    assert scopes == [Scope.OUTSIDE, Scope.NEGATOR, Scope.INSIDE, Scope.OUTSIDE, Scope.OUTSIDE]


def test_a_word_without_accents_borrows_from_the_accented_one(tmp_path):
    PREPARATION.save(tmp_path)
    accented, plain = VietnamesePreparation.load(tmp_path).encode([Passage("đẹp"), Passage("dep")]).tokens
    assert (set(accented[:PIECES]) & set(plain[:PIECES])) - {UNKNOWN}


@settings(max_examples=40)
@given(st.text() | st.just("không đẹp, " * 500))
def test_any_text_gets_tokens_and_none_is_padding(text):
    tokens, (length,) = PREPARATION.encode([Passage(text)])
    assert 1 <= length <= PREPARATION.max_length
    assert tokens[:, 0].min() > 0
