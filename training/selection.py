"""Which of a user's labelled rows a model is trained and validated on."""

import logging
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from brandpulse.inference.errors import BrandpulseError
from brandpulse.inference.language.codes import MULTILINGUAL, language_code
from brandpulse.inference.language.detector import LanguageDetector
from brandpulse.inference.language.table import UNDETERMINED
from brandpulse.inference.sentiment import Example
from brandpulse.training.splitting import distinct, split, text_key

BUNDLED_LANGUAGES = ("en", "vi")
MIN_TEXTS = 20
MIN_LABEL_TEXTS = 5
# A tenth of the rows validates, or a fifth of fewer than this.
FEW_ROWS = 2000

log = logging.getLogger(__name__)


class Rows(NamedTuple):
    language: str
    training: Sequence[Example]
    validation: Sequence[Example]


def prepare_split(examples: Sequence[Example], language_tag: str | None, seed: int) -> Rows:
    """With no `language_tag`, the language is the examples' commonest."""
    language = language_code(language_tag) if language_tag else _commonest_language(examples)
    if not language:
        raise BrandpulseError(f"--language {language_tag}: give a language's code, such as en, vi or fr.")
    examples = _in_language(examples, language)
    unique = distinct(examples)
    if len(unique) < len(examples):
        log.info(f"Merged {len(examples) - len(unique):,} rows that repeat another's text.")
    _check_enough(unique)
    return Rows(language, *split(unique, 5 if len(unique) < FEW_ROWS else 10, seed))


def _commonest_language(examples: Sequence[Example]) -> str:
    counts = Counter(LanguageDetector().detect([example.passage for example in examples]))
    language = counts.most_common(1)[0][0]
    if language == UNDETERMINED:
        raise BrandpulseError("Cannot tell which language the rows are in. Name it with --language.")
    return language


def _in_language(examples: Sequence[Example], language: str) -> Sequence[Example]:
    """Leaves out the rows that would be scored by the bundled model of another language."""
    if language == MULTILINGUAL:
        return examples
    others = [other for other in BUNDLED_LANGUAGES if other != language]
    found = LanguageDetector([language, *others]).detect([example.passage for example in examples])
    for other in others:
        if count := found.count(other):
            log.warning(
                f"Left out {count:,} rows in {other!r}: a bundle is for one language, here {language!r}. "
                f"To train on those, run again with --language {other} and another --out."
            )
    return [example for example, name in zip(examples, found, strict=True) if name not in others]


def _check_enough(examples: Sequence[Example]) -> None:
    texts = {(text_key(example.passage.text), example.label) for example in examples}
    counts = Counter(label for _, label in texts)
    if len(counts) == 1:
        raise BrandpulseError(
            f"The rows hold only one class, {examples[0].label}. Training needs at least two of negative, "
            "neutral and positive."
        )
    if len(texts) < MIN_TEXTS or min(counts.values()) < MIN_LABEL_TEXTS:
        found = ", ".join(f"{count:,} {label}" for label, count in sorted(counts.items())) or "none"
        raise BrandpulseError(
            f"Too few rows to train on: {found}, not counting repeats. Training needs at least {MIN_TEXTS} "
            f"different texts, and {MIN_LABEL_TEXTS} for each label. A useful model needs hundreds."
        )
