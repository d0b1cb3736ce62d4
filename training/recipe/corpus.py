"""The public sets as marked posts: labelled ones for the teacher, all for the students, and dev sets."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from typing import NamedTuple

import xxhash

from brandpulse.inference.preparation.text import OTHER, TARGET, mark_brands, normalise
from brandpulse.inference.sentiment import Label, Passage, Span
from brandpulse.training.data_folder import Row, read_rows
from brandpulse.training.recipe.composing import Composer
from brandpulse.training.recipe.marked import Labelled
from brandpulse.training.recipe.model_labelled import relabelled, written_posts
from brandpulse.training.recipe.sources import MEASURED, RELABELLED, SOURCES, WRITTEN, Source
from brandpulse.training.splitting import text_key

# A class that is rarer than this in its set is too noisy to be given its full share.
MOST_CLASS_WEIGHT = 2.5
# A post is also judged as a whole, with every tracked brand hidden as `OTHER`.
WHOLE_POST_SHARE = 0.12

_HANDLE = re.compile(r"@\w+")
_NAMES_OF_THE_THING = re.compile(
    r"\b(?:(?:this|the) (?:app|game|product|place|restaurant|company|store|seller|book|device)"
    r"|apple|google|ipad|iphone|android|amazon|samsung|sony|nokia|microsoft|facebook|twitter|starbucks"
    r"|shop|lazada|tiki|shopee|hasaki|sendo|oppo|asus|xiaomi|(?:sản phẩm|sp|máy|hãng) này)\b",
    re.IGNORECASE,
)
_TOKENISED = re.compile(r" (?=[.,!?;:](?: |$)|n't|'(?:s|m|re|ve|ll|d)\b)")
_SENTENCE_END = re.compile(r"(?<=[.!?]) ")


class Style(NamedTuple):
    texts: list[str]
    imitations: int


@dataclass
class Corpus:
    measured: set[str]  # `text_key` of every text that must not be learnt from
    labelled: list[Labelled] = field(default_factory=list)  # by people
    model_labelled: list[Labelled] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)
    to_rewrite: list[str] = field(default_factory=list)  # a text stands once for each copy wanted
    styles: dict[str, Style] = field(default_factory=dict)
    dev: dict[str, list[Labelled]] = field(default_factory=dict)


def read_corpus(folder: Path, language: str, random: Random) -> Corpus:
    sets = {source: _rows(folder, source, *source.splits) for source in SOURCES[language]}
    dev = {source: _dev_rows(folder, source, rows) for source, rows in sets.items() if source.dev}
    kept_out = [read_rows(folder, name, *splits) for name, splits in MEASURED.items()]
    corpus = Corpus({text_key(_tidy(row.text)) for rows in (*kept_out, *dev.values()) for row in rows})
    for source, rows in dev.items():
        posts = _targeted(rows, random, 0) if source.targeted else ((row.text, row.label) for row in rows)
        corpus.dev[source.name] = [Labelled(text, label) for text, label in posts if label]
    second_opinions = _add_relabelled(corpus, folder, language)
    for source, rows in sets.items():
        keys = [text_key(_tidy(row.text)) for row in rows]
        kept = [
            Row(row.text) if source.relabelled and key in second_opinions else row
            for key, row in zip(keys, rows, strict=True)
            if key not in corpus.measured
        ]
        _add(corpus, source, kept, random)
    _add_written(corpus, language)
    _add_copies(corpus, Composer(language, random))
    return corpus


def branded(text: str, random: Random) -> str:
    """The post as if it were about a brand: the one that it names or addresses, or else a new one."""
    if (named := _NAMES_OF_THE_THING.search(text)) and not text.startswith("@"):
        return re.sub(rf"\b{re.escape(named[0])}\b", TARGET, text, flags=re.IGNORECASE)
    if handle := _HANDLE.search(text):
        return text.replace(handle[0], TARGET, 1)
    return f"{TARGET} {text}" if random.random() < 0.7 else f"{text} {TARGET}"


def _add(corpus: Corpus, source: Source, rows: list[Row], random: Random) -> None:
    if source.name.startswith("en/amazon"):
        rows = [Row(sentence) for row in rows for sentence in _SENTENCE_END.split(_tidy(row.text))[:6]]

    def posts() -> list[tuple[str, Label | None]]:
        if source.targeted:
            return list(_targeted(rows, random, 0.3))
        return [(_maybe_branded(source, row, random), row.label) for row in rows]

    for _ in range(source.repeats if source.weight else 0):
        labelled = [Labelled(text, label) for text, label in posts() if label]
        corpus.labelled += _balanced(random.sample(labelled, min(source.most, len(labelled))), source.weight)
    corpus.texts += [text for text, _ in posts()]
    corpus.texts += [_tidy(row.text) for row in rows] if source.weight else []
    for _ in range(source.rewrites):
        corpus.to_rewrite += [text for text, _ in posts()]
    if source.imitations:
        corpus.styles[source.name] = Style([text for text, _ in posts()], source.imitations)


def _add_relabelled(corpus: Corpus, folder: Path, language: str) -> set[str]:
    """Returns the `text_key` of each post whose own label the model's replaces."""
    learnt, held_out = {}, {}
    for source in (source for source in SOURCES[language] if source.relabelled):
        for row in relabelled(source.name, read_rows(folder, source.name, *source.splits)):
            assert row.label
            post = Labelled(_tidy(mark_brands(Passage(row.text, _spans(row)))), row.label)
            key = text_key(_tidy(row.text))
            if _is_held_out(_tidy(row.text), RELABELLED):
                held_out[key] = post
            elif key not in corpus.measured:
                learnt[key] = post
    corpus.measured |= held_out.keys()
    corpus.dev[RELABELLED.name] = list(held_out.values())
    corpus.model_labelled += _balanced(list(learnt.values()), RELABELLED.weight)
    return set(learnt)


def _add_written(corpus: Corpus, language: str) -> None:
    learnt: list[Labelled] = []
    held_out = corpus.dev[WRITTEN.name] = []
    for post in written_posts(language):
        if text_key(post.text) not in corpus.measured:
            # Both readings of a post with two brands fall on one side.
            (held_out if _is_held_out(post.text.replace(OTHER, TARGET), WRITTEN) else learnt).append(post)
    corpus.model_labelled += learnt
    corpus.styles[WRITTEN.name] = Style([post.text for post in learnt], WRITTEN.imitations)


def _add_copies(corpus: Corpus, composer: Composer) -> None:
    corpus.texts += [composer.varied(post).text for post in corpus.model_labelled]
    corpus.to_rewrite += [composer.varied(post).text for post in corpus.model_labelled * WRITTEN.rewrites]


def _is_held_out(text: str, source: Source) -> bool:
    return isinstance(source.dev, int) and xxhash.xxh32_intdigest(text_key(text).encode()) % source.dev == 0


def _maybe_branded(source: Source, row: Row, random: Random) -> str:
    # SemEval's tweets come again with their real targets, so here only those that address someone get one.
    wanted = random.random() < source.branded and (source.name != "en/semeval_a" or row.text.startswith("@"))
    if not wanted:
        return row.text
    text = branded(row.text, random)
    return text.replace(TARGET, OTHER) if random.random() < WHOLE_POST_SHARE else text


def _rows(folder: Path, source: Source, *splits: str) -> list[Row]:
    rows = [row for row in read_rows(folder, source.name, *splits) if not row.in_vlsp2016]
    for row in rows:
        if row.stars in (3, 4):  # these say little of how the text reads
            row.label = None
        if row.is_complaint:
            row.label = "negative"
        if not source.targeted:
            row.text = _tidy(row.text)
    return rows if source.targeted else list({row.text: row for row in rows}.values())


def _dev_rows(folder: Path, source: Source, rows: list[Row]) -> list[Row]:
    if isinstance(source.dev, int):
        return [row for row in rows if _is_held_out(row.text, source)]
    return _rows(folder, source, str(source.dev))


def _targeted(rows: list[Row], random: Random, others_share: float) -> Iterator[tuple[str, Label | None]]:
    """A user tracks only some of the names in a post, so only some posts have their other targets marked."""
    by_text: defaultdict[str, list[tuple[list[Span], Label | None]]] = defaultdict(list)
    for row in rows:
        if spans := _spans(row):
            by_text[row.text].append((spans, row.label))
    for text, targets in by_text.items():
        for spans, label in targets:
            others: list[Span] = []
            if random.random() < others_share:
                for start, end in (span for other, _ in targets for span in other):
                    if all(end <= before or after <= start for before, after in spans + others):
                        others.append((start, end))
            yield _tidy(mark_brands(Passage(text, spans, sorted(others)))), label


def _spans(row: Row) -> list[Span]:
    if not row.target:
        return []
    if row.start is not None:
        return [(row.start, row.start + len(row.target))]
    pattern = rf"(?<!\w){re.escape(row.target)}(?!\w)"
    return [found.span() for found in re.finditer(pattern, row.text, re.IGNORECASE)]


def _tidy(text: str) -> str:
    """Undoes what tokenising and anonymising left in some sets, by which a model could tell them apart."""
    text = text.replace("-LRB-", "(").replace("-RRB-", ")").replace("{link}", "http://t.co")
    text = text.replace("\ufffd", "")
    return _TOKENISED.sub("", " ".join(normalise(text).split()))


def _balanced(posts: list[Labelled], weight: float) -> list[Labelled]:
    """Each class of a set weighs the same, so that how the set was gathered does not tilt the model."""
    counts = Counter(post.label for post in posts)
    shares = {
        label: min(len(posts) / len(counts) / count, MOST_CLASS_WEIGHT) for label, count in counts.items()
    }
    return [post._replace(weight=weight * shares[post.label]) for post in posts]
