import gzip
import json
from random import Random

import pytest

from brandpulse.inference.preparation.text import OTHER, TARGET, mark_brands
from brandpulse.inference.sentiment import LABELS
from brandpulse.training.data_folder import Row
from brandpulse.training.recipe import model_labelled
from brandpulse.training.recipe.composing import Composer
from brandpulse.training.recipe.corpus import Corpus, read_corpus
from brandpulse.training.recipe.marked import passages
from brandpulse.training.recipe.material import allowed, cut_texts
from brandpulse.training.recipe.model_labelled import fingerprint, lexicon, relabelled, written_posts
from brandpulse.training.recipe.noising import Noiser, without_accents
from brandpulse.training.recipe.sources import MEASURED, SOURCES


@pytest.mark.parametrize("language", SOURCES)
def test_composed_and_written_posts_are_whole(language):
    posts = Composer(language, Random(0)).posts(3000) + written_posts(language)
    texts = [post.text for post in posts]
    assert {post.label for post in posts} == set(LABELS)
    assert [text for text in texts if set(text.replace("<3", "")) & set("<{|}")] == []
    assert list(map(mark_brands, passages(texts))) == texts


def test_a_written_post_with_two_brands_is_labelled_for_each():
    labels = {post.text: post.label for post in written_posts("en")}
    assert labels[f"Love {TARGET}, can't stand {OTHER}"] == "positive"
    assert labels[f"Love {OTHER}, can't stand {TARGET}"] == "negative"


def test_a_label_finds_its_public_post_by_fingerprint(tmp_path, monkeypatch):
    line = f"{fingerprint('my Acme kettle leaks')}\tnegative\t3\t7\n{fingerprint('gone')}\tneutral\t0\t0\n"
    (tmp_path / "labels").mkdir()
    (tmp_path / "labels" / "kettles.tsv").write_text(line)
    monkeypatch.setattr(model_labelled, "FOLDER", tmp_path)
    rows = [Row("my  Acme\nkettle leaks", "positive"), Row("never labelled")]
    assert relabelled("kettles", rows) == [Row("my Acme kettle leaks", "negative", "Acme")]


def test_the_lexicon_has_words_and_pairs():
    assert lexicon("en")["awful"] < 0 < lexicon("en")["superb"]
    assert lexicon("vi")["thất vọng"] < 0 < lexicon("vi")["hài lòng"]


def test_a_splice_keeps_the_target_of_one_post():
    posts = [f"{TARGET} {word} {word} {word} {word} {word} {word} {TARGET}" for word in ("red", "blue")] * 200
    texts = cut_texts(Corpus(set(), texts=posts, to_rewrite=posts), 200, Random(0))
    splices = [text for text in texts if "red" in text and "blue" in text]
    assert splices
    assert {text.count(TARGET) for text in splices} == {1}


def test_noise_keeps_the_brands():
    noiser = Noiser({"không": ["ko"]}, 0.5, Random(0))
    copies = {noiser.noised(f"{TARGET} không được tốt bằng {OTHER}") for _ in range(200)}
    assert all(copy[0] == TARGET and copy[-1] == OTHER for copy in copies)
    assert {f"{TARGET} ko duoc tot bang {OTHER}", f"{TARGET} không được tốt bằng {OTHER}"} <= copies
    assert without_accents("Đường ướt") == "Duong uot"


@pytest.mark.parametrize("language", SOURCES)
def test_no_text_that_is_measured_on_is_learnt_from(tmp_path, language):
    def write(name, split, *texts):
        rows = (json.dumps({"text": text, "label": "negative", "target": "lamp"}) for text in texts)
        (tmp_path / name).mkdir(parents=True, exist_ok=True)
        (tmp_path / name / f"{split}.jsonl.gz").write_bytes(gzip.compress("\n".join(rows).encode()))

    for source in SOURCES[language]:
        if isinstance(source.dev, str):
            write(source.name, source.dev, "The lamp hums")
        write(source.name, *source.splits, "the lamp  FLICKERS", "The lamp hums", "The lamp wobbles")
    for name, splits in MEASURED.items():
        for split in splits:
            write(name, split, "The lamp flickers")

    corpus = read_corpus(tmp_path, language, Random(0))
    styles = [text for style in corpus.styles.values() for text in style.texts]
    learnt = " ".join([*(post.text for post in corpus.labelled), *corpus.texts, *corpus.to_rewrite, *styles])
    assert "wobbles" in learnt
    assert "FLICKERS" not in learnt
    assert " hums" not in learnt
    assert allowed(["The lamp flickers https://example.com", "new", "new"], corpus) == ["new"]
