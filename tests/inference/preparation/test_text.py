import unicodedata

from hypothesis import given
from hypothesis import strategies as st

from brandpulse.inference.preparation.text import (
    OTHER,
    TARGET,
    cut_to_brand,
    mark_brands,
    normalise,
    readable_text,
    windows,
)
from brandpulse.inference.sentiment import Passage


def test_brands_become_marks():
    passage = Passage("Globex lost it, so Acme's my pick. @acme", [(19, 23), (35, 40)], [(0, 6)])
    assert mark_brands(passage) == f"{OTHER} lost it, so {TARGET}'s my pick. {TARGET}"
    assert mark_brands(Passage("Hi Acme", others=[(3, 7)])) == f"Hi {OTHER}"


def test_a_post_cannot_write_a_mark_of_its_own():
    assert mark_brands(Passage(f"{TARGET}{OTHER}Acme", [(2, 6)])) == f"  {TARGET}"


def test_spellings_that_read_the_same_become_one():
    assert normalise("I don’t, don´t, donʼt") == "I don't, don't, don't"
    assert normalise(unicodedata.normalize("NFD", "quá tệ")) == "quá tệ"
    assert normalise("𝐠𝐫𝐞𝐚𝐭 ｓｈｏ\u200bｐ 👩‍💻") == "great shop 👩‍💻"
    assert normalise("cut \ud83d") == "cut ?"


@given(st.data(), st.integers(1, 300), st.integers(6, 80))
def test_windows_keep_the_first_and_last_mark_within_the_limit(data, length, limit):
    marks = sorted(data.draw(st.sets(st.integers(0, length - 1), max_size=6)))
    kept = [position for window in windows(length, marks, limit) for position in range(length)[window]]
    assert kept == sorted(set(kept))
    assert min(length, limit - 2) <= len(kept) <= limit
    assert set(marks[:1] + marks[-1:]) <= set(kept)


def test_a_long_post_is_cut_between_words_around_the_brand():
    text = "filler words " * 1500 + "Acme ruined my trip."
    start = text.index("Acme")
    for passage in Passage(text, [(start, start + 4)]), Passage(text, others=[(start, start + 4)]):
        cut = readable_text(passage, 100)
        assert len(cut) <= 120
        assert cut.endswith(" ruined my trip.")
        assert set(cut.split()[:-4]) == {"filler", "words"}


def test_a_long_post_is_read_from_the_brand_s_sentence_unless_that_says_nothing():
    story = "We had a lovely week. " * 50
    assert (
        cut_to_brand(f"{story}Then {TARGET} lost my bag. Awful.", 200) == f"Then {TARGET} lost my bag. Awful."
    )
    assert "lovely week" in cut_to_brand(f"{story}Thanks {TARGET}! #holiday #sun #sea", 200)
