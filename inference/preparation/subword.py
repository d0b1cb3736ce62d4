"""The preparation of `accurate` and of imported models: a Hugging Face tokenizer."""

import re
from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import Self

import msgspec
import numpy as np
from tokenizers import Tokenizer

from brandpulse.inference.preparation.base import Encoded
from brandpulse.inference.preparation.social import START, joined_posts
from brandpulse.inference.preparation.text import OTHER, TARGET, readable_text, windows
from brandpulse.inference.sentiment import Passage

TOKENIZER_FILE = "tokenizer.json"
SETTINGS_FILE = "subword.json"

_CHARACTERS_PER_TOKEN = 5
_STRETCHED = re.compile(r"(\D)\1{2,}")
_HASHTAG = re.compile(r"#\w+")
_HUMP = re.compile("(?<=[a-z])(?=[A-Z])|_")
# Variation selectors, joiners and skin tones, which would each cost a token
_EMOJI_PARTS = re.compile("[\ufe0e\ufe0f\u200d\U0001f3fb-\U0001f3ff]")


class SubwordSettings(msgspec.Struct, frozen=True):
    target_word: str  # what the model reads in place of the brand's name
    other_word: str
    max_length: int
    social: bool  # tidy links, handles, hashtags and stretched words, for a model that was trained so


class SubwordPreparation:
    """A token is the tokenizer's id plus one, since 0 is padding."""

    channels = 1

    def __init__(self, tokenizer: Tokenizer, settings: SubwordSettings) -> None:
        tokenizer.no_padding()
        tokenizer.no_truncation()
        self.tokenizer = tokenizer
        self.settings = settings

    @property
    def max_length(self) -> int:
        return self.settings.max_length

    def encode(self, passages: Sequence[Passage]) -> Encoded:
        texts = self._texts(passages)
        encodings = self.tokenizer.encode_batch_fast([self._named(text) for text in texts])
        rows = [
            (encoding.ids or [0]) if len(encoding) <= self.max_length else self._cut(text)
            for text, encoding in zip(texts, encodings, strict=True)
        ]
        tokens = np.fromiter(chain.from_iterable(rows), np.int32) + np.int32(1)
        return Encoded(tokens[:, None], np.fromiter(map(len, rows), np.int32))

    def save(self, folder: Path) -> None:
        self.tokenizer.save(str(folder / TOKENIZER_FILE), pretty=False)
        (folder / SETTINGS_FILE).write_bytes(msgspec.json.encode(self.settings) + b"\n")

    @classmethod
    def load(cls, folder: Path) -> Self:
        settings = msgspec.json.decode((folder / SETTINGS_FILE).read_bytes(), type=SubwordSettings)
        return cls(Tokenizer.from_file(str(folder / TOKENIZER_FILE)), settings)

    def _texts(self, passages: Sequence[Passage]) -> list[str]:
        limit = self.max_length * _CHARACTERS_PER_TOKEN
        if not self.settings.social:
            return [readable_text(passage, limit) for passage in passages]
        joined = _EMOJI_PARTS.sub("", joined_posts(passages, limit))
        joined = _HASHTAG.sub(lambda hashtag: _HUMP.sub(" ", hashtag[0]), _STRETCHED.sub(r"\1\1", joined))
        return [" ".join(text.split()) for text in joined.split(START)[1:]]

    def _named(self, text: str) -> str:
        return text.replace(TARGET, self.settings.target_word).replace(OTHER, self.settings.other_word)

    def _cut(self, text: str) -> list[int]:
        """The tokens around the brand, between the tokenizer's own opening and closing tokens."""
        encoding = self.tokenizer.encode(self._named(text))
        body = [position for position, sequence in enumerate(encoding.sequence_ids) if sequence is not None]
        ids = encoding.ids
        opening, words, closing = ids[: body[0]], ids[body[0] : body[-1] + 1], ids[body[-1] + 1 :]
        ends = [end for _, end in encoding.offsets[body[0] : body[-1] + 1]]
        brands = re.finditer(TARGET if TARGET in text else OTHER, text)
        marks = np.searchsorted(ends, [len(self._named(text[: brand.end()])) for brand in brands]).tolist()
        kept = windows(len(words), marks, self.max_length - len(opening) - len(closing))
        return [*opening, *chain.from_iterable(words[window] for window in kept), *closing]
