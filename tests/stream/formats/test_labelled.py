import json
import unicodedata

import pytest

from brandpulse.inference.sentiment import LABELS, Example, Passage
from brandpulse.stream.errors import BrandpulseError
from brandpulse.stream.formats.labelled import locate, read_examples
from brandpulse.stream.formats.options import ReadOptions


@pytest.fixture
def examples(save):
    return lambda content, *columns: read_examples([save(content)], ReadOptions.from_flags(list(columns)))


def table(column, *labels):
    return f"text,{column}\n" + "".join(f"post,{label}\n" for label in labels)


@pytest.mark.parametrize(
    "content",
    [
        table("label", *LABELS),
        table("Sentiment", " NEG ", "Neutral.", "ｐｏｓ"),
        table("airline_sentiment,airline_sentiment_gold", *LABELS),
        table("Nhãn", "Tiêu cực", "trung tính", "tích cực"),
        table("polarity", -1, 0, "+1.0"),
        table("label", 0, 2, 4),
        table("label", 1, 3, 5),
        "".join(f'"{n}","1","Mon Mar 02 18:30:00 UTC 2026","q","mai","post"\n' for n in (0, 2, 4)),
        json.dumps([{"text": "post", "label": label, "created_at": "unused"} for label in LABELS]),
    ],
)
def test_the_usual_labels(examples, content):
    assert examples(content) == [Example(Passage("post"), label) for label in LABELS]


def test_rows_with_no_label_are_skipped_and_counted(examples, caplog):
    content = '{"text": "a", "label": null}\n{"text": "b"}\n{"text": "c", "label": "positive"}\n'
    assert examples(content) == [Example(Passage("c"), "positive")]
    assert "Skipped 2 of the 3 rows" in caplog.text


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (table("label", "positive", "mixed"), 'posts.csv:3: the label "mixed"'),
        (table("label", 0, 1, 2), r"posts.csv:2: .*\(0, 1, 2\)"),
        (table("label", 0, 1), "several ways"),
        (table("mood", "positive"), "no label column.*--column label="),
        (table("a_label,b_label", "pos,neg"), '"a_label" or "b_label"'),
        (table("label", ""), "No row"),
        ('{"text": "a", "label": "pos"}\n{"text', "posts.csv:2: not valid JSON"),
    ],
)
def test_a_fault_is_named(examples, content, message):
    with pytest.raises(BrandpulseError, match=message):
        examples(content)


def test_the_user_can_say_what_labels_mean(save):
    options = ReadOptions.from_flags(labels="1=negative, 2=Neutral,0=positive,mixed=skip")
    found = read_examples([save(table("label", 1, "2.0", "Mixed", 0))], options)
    assert tuple(example.label for example in found) == LABELS
    with pytest.raises(BrandpulseError, match='the label "5"'):
        read_examples([save(table("label", 1, 5))], options)
    with pytest.raises(BrandpulseError, match="--labels 0=awful"):
        ReadOptions.from_flags(labels="0=awful")


def test_named_columns(examples):
    [example] = examples("Said,Mood,Firm\nI like Acme,pos,acme\n", "text=Said", "label=Mood", "target=Firm")
    assert example == Example(Passage("I like Acme", [(7, 11)]), "positive")


def test_start_counts_the_text_as_written(examples):
    [example] = examples(
        json.dumps({"text": " Acme &amp; Acme", "target": "Acme", "start": 12, "label": "neg"})
    )
    assert (example.passage.text, example.passage.target) == (" Acme & Acme", [(8, 12)])


@pytest.mark.parametrize(
    ("text", "target", "found"),
    [
        ("ACME, acme's, acmes", "Acme", ["ACME", "acme"]),
        (
            "@VirginAmerica #virginamerica Virgin  America",
            "Virgin America",
            ["@VirginAmerica", "#virginamerica", "Virgin  America"],
        ),
        ("@SouthwestAir is late", "Southwest", ["@SouthwestAir"]),
        ("@acme and acme", "@Acme", ["@acme", "acme"]),
        ("C++ (new)", "c++", ["C++"]),
        ("Hòa Phát", unicodedata.normalize("NFD", "Hòa Phát"), ["Hòa Phát"]),
        ("@JetBlue is late", "Delta", []),
        ("mail me @home", "-", []),
    ],
)
def test_a_target_is_found_as_a_name_handle_or_hashtag(text, target, found):
    assert [text[start:end] for start, end in locate(text, target)] == found


def test_a_start_that_misses_the_target_is_ignored():
    assert locate("I like Acme", "Acme", start=2) == [(7, 11)]


@pytest.mark.parametrize(
    ("target", "written"),
    [("Acme.", "acme"), ("Ａｃｍｅ", "Acme"), ("Hòa Phát", "Hoà Phát"), ("Hòa Phát", "hoa phat")],
)
def test_a_target_is_found_in_another_spelling(target, written):
    assert locate(f"So {written} then", target) == [(3, 3 + len(written))]
