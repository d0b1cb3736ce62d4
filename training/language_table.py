"""Rebuilds the language detector's word table: `python -m brandpulse.training.language_table DATA_FOLDER`.

Word frequencies come from wordfreq. English and Vietnamese also count real posts, for their slang.
"""

import gzip
import json
import sys
import unicodedata
from collections import Counter
from pathlib import Path

import numpy as np
import wordfreq
from numpy.typing import NDArray

from brandpulse.inference.language.codes import language_code
from brandpulse.inference.language.table import (
    TABLE_FILE,
    UNDETERMINED,
    UNKNOWN_ACCENTED,
    UNKNOWN_PLAIN,
    UNKNOWN_ROWS,
    UNKNOWN_VIETNAMESE,
    WordTable,
    slot_of,
)
from brandpulse.inference.language.words import (
    ACCENT,
    LOWER,
    NOT_PROSE,
    OTHER_SCRIPT,
    UPPER,
    VIETNAMESE_ACCENT,
    Alphabet,
    in_every_letter,
    split_words,
)
from brandpulse.inference.preparation.text import OTHER, TARGET

# In wordfreq's spelling, English first. Of two languages that fit a post equally, the earlier one is named.
LANGUAGES = "en vi es pt fr de id fil it nl tr pl ms ca ro sv da nb fi cs sk hu sh sl lt lv is".split()  # noqa: SIM905
POSTS = {
    "en": ("en/semeval_a/train", "en/sentiment140/train", "en/google_play_reviews/all"),
    "vi": (
        "vi/vs-2017/train",
        "vi/aivivn2019/train",
        "vi/shopee-30k/all",
        "vi/hasaki/all",
        "vi/uit-vsmec/train",
    ),
}
FEWEST_USES = 4
# Reviews are too polite for much of this slang, so each word of it is given a frequency.
VIETNAMESE_SLANG = "vi/teencode/all"
SLANG_FREQUENCY = 1e-4
WORDS_KEPT = {"en": 30_000, **dict.fromkeys(("vi", "es", "pt", "fr", "de", "id"), 12_000)}
WORDS_KEPT_ELSEWHERE = 6_000

TYPED_WITHOUT_ACCENTS = 0.3
# The share of English words in other languages' posts. The cap is because they borrow `app`, but not `the`.
BORROWED = 0.03
MOST_BORROWED = 1e-4
# The share of an unlisted language's words that are spelt like some listed language's.
LOOKALIKES = 0.4
# In decibans, the most that one word can count against a language. Any post may hold a foreign name.
MOST_EVIDENCE = 30
LINK_AND_REPOST_WORDS = "http https www rt"

_VIETNAMESE_MARKS = set("\u0309\u0323\u031b")  # hook above, dot below, horn
_PLAIN_LETTERS = dict(zip("đðßøæœłıþ", "ddsoaolit", strict=True))

Frequencies = dict[int, float]


def letter_code(character: str) -> int:
    if character in f"@#/_=&%-0123456789{TARGET}{OTHER}":
        return NOT_PROSE
    if not character.isalpha() or unicodedata.category(character) == "Lm":
        return 0
    first, *marks = list(unicodedata.normalize("NFKD", character).lower())
    plain = _PLAIN_LETTERS.get(first, first)
    if not "a" <= plain <= "z":
        return NOT_PROSE if "LATIN" in unicodedata.name(first, "") else OTHER_SCRIPT
    code = ord(plain) - ord("a") + 1
    if first in "đð" or len(marks) > 1 or _VIETNAMESE_MARKS.intersection(marks):
        return code | VIETNAMESE_ACCENT
    return code | ACCENT if marks or plain != first else code


def listed_frequencies(language: str, alphabet: Alphabet) -> Frequencies:
    listed = wordfreq.get_frequency_dict(language)
    words = split_words(list(listed), alphabet)
    keys, positions = np.unique(words.keys, return_inverse=True)
    totals = np.bincount(positions, np.repeat(list(listed.values()), np.diff(words.bounds)))
    # Not scaled to sum to 1: what is missing is the share of words too rare for the list.
    return dict(zip(keys.tolist(), totals.tolist(), strict=True))


def read_rows(data: Path, name: str) -> list[dict[str, str]]:
    with gzip.open(data / f"{name}.jsonl.gz") as lines:
        return list(map(json.loads, lines))


def post_frequencies(language: str, data: Path, alphabet: Alphabet) -> Frequencies:
    counts: Counter[int] = Counter()
    for name in POSTS[language]:
        texts = {row["text"] for row in read_rows(data, name) if not row.get("in_vlsp2016")}
        counts.update(split_words(list(texts), alphabet).keys.tolist())
    total = counts.total()
    return {key: count / total for key, count in counts.items() if count >= FEWEST_USES}


def language_frequencies(language: str, data: Path, alphabet: Alphabet) -> Frequencies:
    sources = [listed_frequencies(language, alphabet)]
    if language in POSTS:
        sources.append(post_frequencies(language, data, alphabet))
    without_accents = int(in_every_letter(ACCENT - 1))
    mixed: Frequencies = {}
    for source in sources:
        for key, frequency in source.items():
            for spelling, share in (
                (key, 1 - TYPED_WITHOUT_ACCENTS),
                (key & without_accents, TYPED_WITHOUT_ACCENTS),
            ):
                mixed[spelling] = mixed.get(spelling, 0) + frequency * share / len(sources)
    return mixed


def common_keys(frequencies: dict[str, Frequencies]) -> NDArray[np.uint64]:
    """Each language's commonest words, less the rarer of any two that would share a slot."""
    highest: Frequencies = {}
    for language, words in frequencies.items():
        for key in sorted(words, key=lambda key: (-words[key], key))[
            : WORDS_KEPT.get(language, WORDS_KEPT_ELSEWHERE)
        ]:
            highest[key] = max(highest.get(key, 0), words[key])
    keys = np.array(sorted(highest, key=lambda key: (-highest[key], key)), np.uint64)
    _, first_in_slot = np.unique(slot_of(keys), return_index=True)
    return keys[np.sort(first_in_slot)]


def build_table(data: Path) -> WordTable:
    characters = list(map(chr, range(0x20000)))
    cases = [UPPER * character.isupper() + LOWER * character.islower() for character in characters]
    alphabet = Alphabet(np.array(list(map(letter_code, characters)), np.uint8), np.array(cases, np.uint8))
    frequencies = {language: language_frequencies(language, data, alphabet) for language in LANGUAGES}
    slang = [row["text"] for row in read_rows(data, VIETNAMESE_SLANG)]
    for key in split_words(slang, alphabet).keys.tolist():
        frequencies["vi"][key] = max(frequencies["vi"].get(key, 0), SLANG_FREQUENCY)
    keys = common_keys(frequencies)
    known = np.array([[words.get(key, 0) for words in frequencies.values()] for key in keys.tolist()])
    known[:, 1:] = (1 - BORROWED) * known[:, 1:] + np.minimum(BORROWED * known[:, :1], MOST_BORROWED)
    known = np.column_stack([known, LOOKALIKES * known.mean(axis=1)])

    unknown = np.zeros((len(UNKNOWN_ROWS), known.shape[1]))
    unknown[UNKNOWN_PLAIN] = 1 - known.sum(axis=0)
    unknown[UNKNOWN_ACCENTED] = unknown[UNKNOWN_PLAIN] * known[keys & in_every_letter(ACCENT) > 0].sum(axis=0)
    unknown[UNKNOWN_VIETNAMESE, [LANGUAGES.index("vi"), -1]] = 1
    likelihood = np.vstack([unknown, known])
    keys = np.concatenate([np.zeros(len(unknown), np.uint64), keys])

    relative = np.maximum(likelihood / likelihood.max(axis=1, keepdims=True), 10 ** (-MOST_EVIDENCE / 10))
    evidence = np.round(10 * np.log10(relative)).astype(np.int8)
    evidence[np.isin(keys, split_words([LINK_AND_REPOST_WORDS], alphabet).keys)] = 0
    languages = np.array([*map(language_code, LANGUAGES), UNDETERMINED])
    return WordTable(*alphabet, languages, keys, evidence)


if __name__ == "__main__":
    np.savez_compressed(TABLE_FILE, **build_table(Path(sys.argv[1]))._asdict())
