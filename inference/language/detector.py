"""Names each passage's language: naive Bayes over its words, leaning towards the languages with a model.

All weights are in decibans. One word is worth at most 30, so no single word makes a post foreign.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from brandpulse.inference.language.codes import MULTILINGUAL, language_code
from brandpulse.inference.language.scripts import has_own_script, main_script, script_language
from brandpulse.inference.language.table import UNDETERMINED, load_index
from brandpulse.inference.language.words import split_words
from brandpulse.inference.preparation.text import marked_texts
from brandpulse.inference.sentiment import Passage

# How far the first served language starts ahead of the other served ones, and of those with no model.
SERVED_HANDICAP = 5
FOREIGN_HANDICAP = 32
# Networks mis-tag short posts, and Bluesky's tag is the author's setting, so it only tips a close call.
TAG_WEIGHT = 8
# English posts name Ho Chi Minh City and San Luis Obispo, so a likely name counts for little.
NAME_WEIGHT = 0.25
# Latin words in a post in another script are mostly product names, so each counts as only this many letters.
LETTERS_PER_LATIN_WORD = 3


class LanguageDetector:
    """`served` lists the languages with a model. A post that shows no language goes to the first."""

    def __init__(self, served: Sequence[str] = ("en", "vi")) -> None:
        self._served = [language for language in served if language != MULTILINGUAL] or ["en"]
        self._index = load_index()
        evidence = self._index.table.evidence
        self._names: list[str] = self._index.table.languages.tolist()
        self._columns = {language: column for column, language in enumerate(self._names)}
        # A model for a language that the table lacks gets the posts that fit none of the table's.
        unlisted = [name for name in self._served if name not in self._columns and not has_own_script(name)]
        if unlisted:
            self._names[-1] = unlisted[0]
            self._columns |= dict.fromkeys(unlisted, self._columns[UNDETERMINED])
        self._priors = np.full(len(self._names), -FOREIGN_HANDICAP)
        columns = [self._columns[language] for language in self._served if language in self._columns]
        self._priors[columns] = -SERVED_HANDICAP
        self._priors[columns[:1]] = 0
        # English is the table's first column.
        self._english_lead = evidence[:, 0] - np.ascontiguousarray(evidence[:, 1:].T).max(axis=0)
        self._decisive_lead = self._priors[1:].max() - self._priors[0] + TAG_WEIGHT

    def detect(self, passages: Sequence[Passage]) -> list[str]:
        """An ISO 639 code or `und` for each passage. What its brand spans cover is never read."""
        texts = marked_texts(passages)
        words = split_words(texts, self._index.alphabet)
        rows = self._index.rows(words.keys)
        weights = np.where(words.looks_like_name, np.float32(NAME_WEIGHT), np.float32(1))
        languages = ["en"] * len(passages)

        # English wins outright if it beats, in sum, the best rival for each word. That settles most posts.
        lead = _sums(self._english_lead.take(rows) * weights, words.bounds)
        counts = np.diff(words.bounds)
        unsettled = (lead <= self._decisive_lead) | (counts == 0)
        if unsettled.any():
            chosen = np.repeat(unsettled, counts)
            evidence = self._index.table.evidence[rows[chosen]] * weights[chosen, None]
            positions = np.flatnonzero(unsettled).tolist()
            tags = [language_code(passages[position].language) for position in positions]
            for position, language in zip(
                positions, self._weigh(evidence, counts[unsettled], tags), strict=True
            ):
                languages[position] = language

        for position in words.in_other_scripts.tolist():
            script, letters = main_script(texts[position])
            latin_words = weights[words.bounds[position] : words.bounds[position + 1]].sum()
            if letters > LETTERS_PER_LATIN_WORD * latin_words:
                likely = language_code(passages[position].language), *self._served
                languages[position] = script_language(script, texts[position], likely)
        return languages

    def _weigh(
        self, evidence: NDArray[np.float32], counts: NDArray[np.intp], tags: Sequence[str | None]
    ) -> list[str]:
        """`evidence` is [words, languages] for texts of `counts` words each."""
        totals = _sums(evidence, np.concatenate([[0], np.cumsum(counts)])) + self._priors
        for position, tag in enumerate(tags):
            if tag and (tag in self._served or counts[position] > 1):
                totals[position, self._columns.get(tag, -1)] += TAG_WEIGHT
        best = totals.argmax(axis=1).tolist()
        return [self._name(*found) for found in zip(best, tags, counts.tolist(), strict=True)]

    def _name(self, column: int, tag: str | None, word_count: int) -> str:
        if not word_count:
            return tag if tag in self._served else self._served[0]
        if tag and tag not in self._columns and column == self._columns[UNDETERMINED]:
            return tag
        return self._names[column]


def _sums(values: NDArray[np.float32], bounds: NDArray[np.intp]) -> NDArray[np.float32]:
    """The sum of `values` between each bound and the next, which may be the same."""
    sums = np.zeros((len(bounds) - 1, *values.shape[1:]), np.float32)
    filled = bounds[:-1] < bounds[1:]
    sums[filled] = np.add.reduceat(values, bounds[:-1][filled])
    return sums
