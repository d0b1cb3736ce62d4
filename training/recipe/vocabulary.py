"""A pretrained model's vocabulary, fitted to brand posts: marks for the brands, emoji, and one language."""

import json
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain
from math import inf
from typing import NamedTuple

import torch
from tokenizers import AddedToken, Tokenizer
from torch import Tensor
from transformers.utils.hub import cached_file

from brandpulse.inference.preparation.subword import SubwordPreparation, SubwordSettings
from brandpulse.training.recipe.noising import without_accents

SETTINGS = SubwordSettings(target_word="<brand>", other_word="<rival>", max_length=128, social=True)
# Above this size a vocabulary is multilingual, and most of it is of no use to one language.
MOST_TOKENS = 60_000
LEAST_USES = 20
SYLLABLE_LOG_CHANCE = -11.0  # likelier than nearly any two pieces

_MARK_MEANINGS = {SETTINGS.target_word: "Nike Verizon brand", SETTINGS.other_word: "Toyota Pepsi rival"}
EMOJI = [
    symbol
    for symbol in map(chr, chain(range(0x2600, 0x27C0), [0x2B50], range(0x1F300, 0x1FB00)))
    if unicodedata.category(symbol) == "So"
]
_SYLLABLE = re.compile(r"[^\W\d_]+")
_ALWAYS_KEPT = re.compile("<[/a-z]+>|▁?[ -ɏ‐-⯿]?|.*[Ạ-ỹơưđ].*")


class Vocabulary(NamedTuple):
    preparation: SubwordPreparation
    origins: list[list[int]]  # for each token, the pretrained tokens whose mean it starts as

    def rows(self, pretrained: Tensor) -> Tensor:
        return torch.stack([pretrained.detach()[origin].mean(0) for origin in self.origins])


def pretrained_tokenizer(model: str) -> Tokenizer:
    tokenizer = Tokenizer.from_file(str(cached_file(model, "tokenizer.json")))
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer


def fitted_vocabulary(model: str, texts: Sequence[str]) -> Vocabulary:
    original = pretrained_tokenizer(model)
    meanings = _MARK_MEANINGS | {symbol: unicodedata.name(symbol).lower() for symbol in EMOJI}
    marks = [AddedToken(token, lstrip=True, normalized=False) for token in meanings]
    if original.get_vocab_size() > MOST_TOKENS:
        syllables = _syllables(texts)
        tokenizer = _for_vietnamese(original, texts, syllables)
        meanings |= syllables
    else:
        tokenizer = Tokenizer.from_str(original.to_str())
    tokenizer.add_tokens(marks)
    known = original.get_vocab()
    origins = [
        [known[token]]
        if token in known
        else original.encode(f" {meanings[token]}", add_special_tokens=False).ids
        for token in tokens_in_order(tokenizer)
    ]
    return Vocabulary(SubwordPreparation(tokenizer, SETTINGS), origins)


def _syllables(texts: Sequence[str]) -> dict[str, str]:
    """A token for each common syllable, with and without accents, and a sample of what it stands for.

    The pretrained vocabulary cuts even "khong" into "k" and "hong", which a shallow model is slow to undo.
    """
    meanings = defaultdict(list)
    for syllable in _SYLLABLE.findall(" ".join(texts).lower()):
        meanings[syllable].append(syllable)
    for syllable, uses in list(meanings.items()):
        if (bare := without_accents(syllable)) != syllable:
            meanings[bare] += uses
    return {
        f"▁{syllable}": " ".join(uses[:: len(uses) // LEAST_USES])
        for syllable, uses in meanings.items()
        if len(uses) >= LEAST_USES
    }


def _for_vietnamese(tokenizer: Tokenizer, texts: Sequence[str], syllables: Iterable[str]) -> Tokenizer:
    """A unigram tokenizer with whole syllables, Vietnamese pieces and those that the texts use."""
    typed = [*texts, *(text.lower() for text in texts), *(without_accents(text.lower()) for text in texts)]
    counts = Counter(chain.from_iterable(encoding.ids for encoding in tokenizer.encode_batch_fast(typed)))
    layout = json.loads(tokenizer.to_str())
    pieces = {
        piece: chance
        for number, (piece, chance) in enumerate(layout["model"]["vocab"])
        if counts[number] > 1 or _ALWAYS_KEPT.fullmatch(piece)
    }
    pieces |= {syllable: max(pieces.get(syllable, -inf), SYLLABLE_LOG_CHANCE) for syllable in syllables}
    layout["model"]["vocab"] = list(pieces.items())
    for special in layout["added_tokens"]:
        special["id"] = list(pieces).index(special["content"])
    return Tokenizer.from_str(json.dumps(layout))


def tokens_in_order(tokenizer: Tokenizer) -> list[str]:
    numbers = tokenizer.get_vocab()
    return sorted(numbers, key=numbers.__getitem__)


def whole_words(tokenizer: Tokenizer) -> dict[int, str]:
    """The tokens that start a word and hold only letters, as text."""
    starts = (number for token, number in tokenizer.get_vocab().items() if token[0] in "Ġ▁")
    words = ((number, tokenizer.decode([number]).strip()) for number in sorted(starts))
    return {number: word for number, word in words if word.isalpha()}
