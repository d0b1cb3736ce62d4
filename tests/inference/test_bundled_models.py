"""The shipped `fast` and `accurate`, on invented posts that are model-labelled."""

import re
import unicodedata
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from brandpulse.inference.bundle import CARD_FILE, Bundle
from brandpulse.inference.catalogue import BUNDLED_FOLDER
from brandpulse.inference.local import LocalClassifier
from brandpulse.inference.sentiment import LABELS, Passage

MOST_MEGABYTES = {"fast": 12, "accurate": 40}
FILLER = "We went over the plans for the week and wrote the dates down. " * 250

CASES = {
    "en": [
        ("I don't like Acme", "negative"),
        ("I like Acme", "positive"),
        ("Acme is not bad at all", "positive"),
        ("The shop looks nice but Acme's staff were rude", "negative"),
        ("Acme😡😡", "negative"),
        ("my Acme order came💓💓💓", "positive"),
        ("Third call to Acme today #useless #WorstServiceEver", "negative"),
        ("Acme is sooooo goooood", "positive"),
        ("@Acme two hours in the queue and nobody has told us anything", "negative"),
        ("@Acme I sent the kettle back in May and still have no refund", "negative"),
        ("So excited to unbox my new Acme phone, but it arrived smashed. Never again.", "negative"),
        ("@Acme do you deliver to Galway on Saturdays?", "neutral"),
        ("Acme to open a second warehouse in Ohio next spring", "neutral"),
        ("Save 25% on all Acme kettles this week. Shop now https://example.com/k", "neutral"),
        ("Acme opens at nine", "neutral"),
        ("@Acme the new part came today, thanks for the quick help", "positive"),
        ("Globex lost my order again, so glad I moved to Acme", "positive"),
        ("Acme lost my order again, so glad I moved to Globex", "negative"),
        ("Acme is much better than Globex", "positive"),
        ("Globex is much better than Acme", "negative"),
        pytest.param(FILLER + "Acme ruined my trip.", "negative", id="long"),
    ],
    "vi": [
        ("Acme giao hàng quá tệ", "negative"),
        ("Acme giao hang cham, that vong qua", "negative"),
        ("Mình rất thích Acme, dùng bền lắm", "positive"),
        ("minh rat thich Acme, dung ben lam", "positive"),
        ("Mình không thích Acme", "negative"),
        ("sp của Acme ko dùng dc, chán vl", "negative"),
        ("Acme support rất good, love it", "positive"),
        ("Gửi máy cho Acme ba tuần rồi vẫn chưa ai gọi lại", "negative"),
        ("Acme có cửa hàng ở Vinh không ạ?", "neutral"),
        ("Acme khai trương nhà máy mới tại Bắc Ninh", "neutral"),
        ("Globex giao hàng quá chậm, còn Acme thì rất tuyệt", "positive"),
        ("Acme giao hàng quá chậm, còn Globex thì rất tuyệt", "negative"),
    ],
}


@pytest.fixture(scope="module", params=MOST_MEGABYTES)
def tier(request):
    return request.param


@cache
def classifier(tier, language):
    return LocalClassifier(Bundle(BUNDLED_FOLDER / tier / language))


def about(text, brand="Acme", rival="Globex"):
    target, others = ([found.span() for found in re.finditer(name, text)] for name in (brand, rival))
    return Passage(text, target, others)


def scores(tier, language, passage):
    return classifier(tier, language).classify([passage])[0]


@pytest.mark.parametrize(("text", "label"), CASES["en"])
def test_english(tier, text, label):
    assert LABELS[scores(tier, "en", about(text)).argmax()] == label


@pytest.mark.parametrize(("text", "label"), CASES["vi"])
def test_vietnamese(tier, text, label):
    assert LABELS[scores(tier, "vi", about(text)).argmax()] == label


@pytest.mark.parametrize(
    ("language", "one", "other"),
    [
        ("en", "I don’t like Acme", "I don't like Acme"),
        ("en", "@Acme where is my order", "Acme where is my order"),
        ("vi", "Acme tệ quá", unicodedata.normalize("NFD", "Acme tệ quá")),
        ("vi", "Acme khoá thẻ của tôi", "Acme khóa thẻ của tôi"),
    ],
)
def test_two_spellings_get_the_same_scores(tier, language, one, other):
    assert np.array_equal(scores(tier, language, about(one)), scores(tier, language, about(other)))


@pytest.mark.parametrize("language", CASES)
@pytest.mark.parametrize(
    "text", ["{0} opens at nine", "{1} was late, #{0} was not", FILLER + "Try {0}."], ids=len
)
def test_renaming_a_brand_changes_no_score(tier, language, text):
    first, *renamed = (
        scores(tier, language, about(text.format(*names), *names))
        for names in (("Acme", "Globex"), ("Killer Burger", "Best Buy"), ("Hòa Phát", "Tệ"))
    )
    assert all(np.array_equal(first, other) for other in renamed)


@pytest.mark.parametrize("language", CASES)
@settings(max_examples=15)
@given(texts=st.lists(st.text(max_size=80) | st.sampled_from([text for text, _ in CASES["vi"]]), min_size=2))
def test_a_score_does_not_depend_on_the_batch(tier, language, texts):
    passages = list(map(about, texts))
    together = classifier(tier, language).classify(passages)
    np.testing.assert_allclose(together, [scores(tier, language, one) for one in passages], atol=1e-5)
    np.testing.assert_allclose(together.sum(axis=1), 1, atol=1e-5)


@pytest.mark.parametrize("language", CASES)
def test_a_bundle_is_within_its_size_and_has_a_card(tier, language):
    bundle = Bundle(BUNDLED_FOLDER / tier / language)
    assert sum(file.stat().st_size for file in bundle.files) <= MOST_MEGABYTES[tier] * 1e6
    assert "No licence stated" in (bundle.folder / CARD_FILE).read_text(encoding="utf-8")
