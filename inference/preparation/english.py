"""English as the DNN-MHAT and ACL-SA papers prepare it, on the parts of NLTK that need no download."""

import math
import re
import statistics
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Literal, Self

import msgspec
from nltk.stem.snowball import EnglishStemmer
from nltk.tokenize import TweetTokenizer

from brandpulse.inference.preparation import vocabulary
from brandpulse.inference.preparation.base import Encoded
from brandpulse.inference.preparation.text import readable_text
from brandpulse.inference.preparation.vocabulary import UNKNOWN, Words
from brandpulse.inference.sentiment import Passage

FILE = "english.json"
MAX_CHARACTERS = 2000
TWEET_WORDS, REVIEW_WORDS = 45, 100
WEIGHT_UNIT = 256  # tokens are integers, so this stands for a TF-IDF weight of 1

# NLTK's stop words are a download, so they are listed here, by whether they can change a text's sentiment.
_EMPTY_WORDS = "a an the am is are be been being of and or as at by it its itself their them themselves"
_TELLING_WORDS = """
    no nor not but against only too very so such just again once more most few all any both each other some
    own same than should can will do does did doing was were have has had having if because until while
    i me my myself we our ours ourselves you your yours yourself yourselves he him his himself she her hers
    herself they theirs what which who whom this that these those when where why how here there then now
    for with about between into through during before after above below to from up down in out on off over
    under further 's 'm 're 've 'll 'd"""
STOP_WORDS = {
    "none": frozenset[str](),
    "empty": frozenset(_EMPTY_WORDS.split()),
    "nltk": frozenset(_EMPTY_WORDS.split() + _TELLING_WORDS.split()),
}

_TOKENIZER = TweetTokenizer(preserve_case=False, reduce_len=True, match_phone_numbers=False)
_stem = lru_cache(maxsize=1 << 17)(EnglishStemmer().stem)
_HASHTAG = re.compile(r"#(\w+)")
_INNER_CAPITAL = re.compile(r"(?<=[a-z])(?=[A-Z])")
_NEGATED = re.compile(r"(\w*)n't|(ai|are|ca|could|did|does|do|had|has|have|is|should|was|were|wo|would)nt")
_BEFORE_NOT = {"ai": "is", "ca": "can", "sha": "shall", "wo": "will"}
_CLITIC = re.compile(r"(\w+)('(?:s|m|re|ve|ll|d))")
_STRETCH = re.compile(r"([a-z])\1\1")  # the tokeniser leaves three of a longer run
_STRETCHED_PAIR = re.compile(r"([eol])\1\1(?=[a-z])(?!ve)")  # "goood" and "sweeet", but not "looove"


def english_words(passage: Passage) -> Words:
    """Lower-case tokens, with contractions and hashtags taken apart."""
    words: Words = []
    for text, placeholder in vocabulary.around_placeholders(readable_text(passage, MAX_CHARACTERS)):
        spaced = _HASHTAG.sub(lambda tag: f" # {_INNER_CAPITAL.sub(' ', tag[1])}", text)
        for token in _TOKENIZER.tokenize(spaced):
            words += _parts(token)
        words += placeholder
    return words


@lru_cache(maxsize=1 << 16)
def _parts(token: str) -> tuple[str, ...]:
    if negated := _NEGATED.fullmatch(token):
        verb = negated[1] or negated[2]
        return (_BEFORE_NOT.get(verb, verb), "not") if verb else ("not",)
    if clitic := _CLITIC.fullmatch(token):
        return clitic.groups()
    if _STRETCH.search(token):
        return _STRETCH.sub(r"\1", _STRETCHED_PAIR.sub(r"\1\1", token)), "<stretched>"
    return (token,)


@dataclass(frozen=True)
class EnglishOptions:
    stop_words: Literal["none", "empty", "nltk"] = "empty"
    stems: bool = False
    tf_idf: bool = False
    most_terms: int = 100_000

    def terms(self, words: Iterable[str]) -> Words:
        dropped = STOP_WORDS[self.stop_words]
        return [_stem(word) if self.stems else word for word in words if word not in dropped]


class _Saved(msgspec.Struct):
    options: EnglishOptions
    max_length: int
    terms: list[str]
    idf: list[float]  # for each term, scaled so that the training rows' weights average 1; or empty


class EnglishPreparation:
    """Channel 0 is the term's number. With `tf_idf`, channel 1 is its weight, in `WEIGHT_UNIT`s."""

    def __init__(self, saved: _Saved) -> None:
        self._saved = saved
        self._numbers = vocabulary.term_numbers(saved.terms)
        self.terms = saved.terms
        self.max_length = saved.max_length
        self.channels = 2 if saved.options.tf_idf else 1

    @classmethod
    def fit(cls, texts: Sequence[Words], options: EnglishOptions, with_vectors: Iterable[str] = ()) -> Self:
        """From the words of the training rows alone, and the words that have a pretrained vector."""
        texts = [options.terms(words) for words in texts]
        counts = vocabulary.text_counts(texts)
        terms = vocabulary.choose_terms(counts, options.terms(with_vectors), options.most_terms)
        mostly_short = sum(len(text) > TWEET_WORDS for text in texts) < len(texts) / 10
        idf = _scaled_idf(terms, counts, len(texts)) if options.tf_idf else []
        return cls(_Saved(options, TWEET_WORDS if mostly_short else REVIEW_WORDS, terms, idf))

    def number_of(self, word: str) -> int | None:
        """The term that stands for a word of a vector file."""
        return self._numbers.get("".join(self._saved.options.terms([word])))

    def encode(self, passages: Sequence[Passage]) -> Encoded:
        return self.encode_words(map(english_words, passages))

    def encode_words(self, texts: Iterable[Words]) -> Encoded:
        return vocabulary.pack(map(self._tokens, texts), self.channels)

    def save(self, folder: Path) -> None:
        (folder / FILE).write_bytes(msgspec.json.encode(self._saved))

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(msgspec.json.decode((folder / FILE).read_bytes(), type=_Saved))

    def _tokens(self, words: Words) -> Sequence[Sequence[int]]:
        terms = self._saved.options.terms(words)
        terms = [terms[position] for position in vocabulary.kept_positions(terms, self.max_length)]
        numbers = [self._numbers.get(term, UNKNOWN) for term in terms]
        if not self._saved.options.tf_idf:
            return [(number,) for number in numbers]
        repeats, idf = Counter(terms), self._saved.idf
        return [
            (number, round(repeats[term] * idf[number] * WEIGHT_UNIT))
            for term, number in zip(terms, numbers, strict=True)
        ]


def _scaled_idf(terms: list[str], counts: Counter[str], texts: int) -> list[float]:
    """log(N / df), smoothed so that no term weighs nothing and an unseen one has a weight."""
    idf = [1 + math.log((1 + texts) / (1 + counts[term])) for term in terms]
    uses = [counts[term] for term in terms]
    mean = statistics.fmean(idf, uses) if any(uses) else 1.0
    return [round(weight / mean, 3) for weight in idf]
