"""Invented labelled posts, whose label one word gives away."""

import csv
from itertools import product

from brandpulse.inference.sentiment import Example, Passage

_WORDS = {
    "en": (
        "the {} {} was {}",
        ("new", "blue", "second", "small", "usual"),
        ("parcel", "kettle", "delivery", "room", "coffee", "phone"),
        {"negative": "awful", "neutral": "scheduled", "positive": "wonderful"},
    ),
    "vi": (
        "{1} {0} thì {2}",
        ("mới", "này", "của tôi", "hôm nay", "màu xanh"),
        ("sản phẩm", "điện thoại", "cái áo", "đơn hàng", "món ăn", "căn phòng"),
        {"negative": "quá tệ", "neutral": "bình thường", "positive": "tuyệt vời"},
    ),
}


def examples(language="en", labels=("negative", "neutral", "positive")):
    """Thirty for each label."""
    sentence, kinds, things, verdicts = _WORDS[language]
    return [
        Example(Passage(sentence.format(kind, thing, verdicts[label])), label)
        for kind, thing, label in product(kinds, things, labels)
    ]


def write_csv(path, rows, spell=str):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(
            [("text", "label"), *((row.passage.text, spell(row.label)) for row in rows)]
        )
    return path
