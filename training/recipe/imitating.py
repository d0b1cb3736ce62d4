"""More posts from few: a small language model learns each set's style, then writes in it on other subjects.

A prompt is a set's number and two words of the post. Words from other sets lead it to new subjects.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from random import Random

import numpy as np
import torch
from torch import Tensor
from transformers import AutoModelForCausalLM

from brandpulse.inference.preparation.base import Encoded
from brandpulse.inference.preparation.social import START, joined_posts
from brandpulse.inference.preparation.text import OTHER, TARGET
from brandpulse.training.batches import Batcher
from brandpulse.training.loop import best_device
from brandpulse.training.recipe.corpus import Style
from brandpulse.training.recipe.marked import passages
from brandpulse.training.recipe.vocabulary import pretrained_tokenizer, whole_words

MOST_EXAMPLES = 20_000  # of one style
MOST_PASSES = 3  # over a small one
LEARNING_BATCH = 256
LEARNING_RATE = 5e-4
WRITING_BATCH = 16_384
MOST_TOKENS = 64
TEMPERATURE = 0.9

_MARKS, _SIGNS = TARGET + OTHER, "§¤"
_WORD = re.compile("[A-Za-z]{4,}")


class Imitator:
    def __init__(self, model: str, styles: Mapping[str, Style], random: Random) -> None:
        self._styles = list(styles.values())
        self._random = random
        self._device = best_device()
        self._tokenizer = pretrained_tokenizer(model)
        self._numbers = self._tokenizer.get_vocab()
        self._words = {word: number for number, word in whole_words(self._tokenizer).items()}
        self._model = AutoModelForCausalLM.from_pretrained(model, dtype=torch.float32).to(self._device)
        self._end: int = self._model.config.eos_token_id
        self._learn()
        self._model.to(torch.bfloat16).eval()

    def posts(self) -> Iterator[list[str]]:
        """Batches of posts, until each style has its count."""
        wanted = [number for number, style in enumerate(self._styles) for _ in range(style.imitations)]
        self._random.shuffle(wanted)
        for first in range(0, len(wanted), WRITING_BATCH):
            prompts = [
                self._prompt(style, self._subject(style)) for style in wanted[first : first + WRITING_BATCH]
            ]
            texts = self._tokenizer.decode_batch(self._write(torch.tensor(prompts, device=self._device)))
            yield [" ".join(text.split()).translate(str.maketrans(_SIGNS, _MARKS)) for text in texts]

    def _subject(self, style: int) -> str:
        """A post of the same style half the time."""
        return self._random.choice(self._random.choice((self._styles[style], self._any_style())).texts)

    def _any_style(self) -> Style:
        return self._random.choices(self._styles, [style.imitations for style in self._styles])[0]

    def _prompt(self, style: int, text: str) -> list[int]:
        """Rarer words have higher numbers, and say more of the subject."""
        known = sorted({self._words[word] for word in _WORD.findall(text) if word in self._words})
        rarer = known[len(known) // 2 :]
        words = self._random.sample(rarer, 2) if len(rarer) > 1 else [*rarer, self._end, self._end][:2]
        return [self._numbers[str(style)], *words, self._numbers[":"]]

    def _examples(self) -> Encoded:
        rows = []
        for number, style in enumerate(self._styles):
            texts = self._random.sample(
                style.texts * MOST_PASSES, min(len(style.texts) * MOST_PASSES, MOST_EXAMPLES)
            )
            for text, ids in zip(texts, self._tokens(texts), strict=True):
                if len(ids) < MOST_TOKENS:
                    rows.append([*self._prompt(number, text), *ids, self._end])
        tokens = np.fromiter(chain.from_iterable(rows), np.int32) + np.int32(1)
        return Encoded(tokens[:, None], np.fromiter(map(len, rows), np.int32))

    def _tokens(self, texts: Sequence[str]) -> list[list[int]]:
        joined = joined_posts(passages(texts), limit=1000).translate(str.maketrans(_MARKS, _SIGNS))
        plain = [text.rstrip() for text in joined.split(START)[1:]]
        return [encoding.ids for encoding in self._tokenizer.encode_batch_fast(plain)]

    def _learn(self) -> None:
        batches = list(
            Batcher(self._examples(), self._device).shuffled(LEARNING_BATCH, np.random.default_rng(0))
        )
        optimiser = torch.optim.AdamW(self._model.parameters(), LEARNING_RATE, fused=True)
        rates = torch.optim.lr_scheduler.LambdaLR(
            optimiser, lambda step: min((step + 1) / 10, 1 - step / len(batches))
        )
        self._model.train()
        for batch in batches:
            ids = batch.tokens[..., 0].long() - 1
            labels = ids.masked_fill(ids < 0, -100)
            labels[:, :4] = -100  # the prompt
            with torch.autocast(self._device.type, torch.bfloat16):
                self._model(ids.clamp(min=0), labels=labels, use_cache=False).loss.backward()
            torch.nn.utils.clip_grad_norm_(self._model.parameters(), 1.0)
            optimiser.step()
            optimiser.zero_grad()
            rates.step()

    @torch.no_grad()
    def _write(self, prompts: Tensor) -> list[list[int]]:
        """Unlike `generate`, this drops the posts that have ended, which halves the work."""
        written = torch.full((len(prompts), MOST_TOKENS), self._end, device=self._device)
        rows, latest, cache = torch.arange(len(prompts), device=self._device), prompts, None
        ended = torch.zeros_like(rows, dtype=torch.bool)
        for step in range(MOST_TOKENS):
            output = self._model(latest, past_key_values=cache, use_cache=True, logits_to_keep=1)
            cache = output.past_key_values
            chances = (output.logits[:, -1] / TEMPERATURE).softmax(-1, dtype=torch.float32)
            latest = torch.multinomial(chances, 1).masked_fill(ended[:, None], self._end)
            written[rows, step] = latest[:, 0]
            ended = latest[:, 0] == self._end
            if step % 4 == 3:
                going = torch.nonzero(~ended)[:, 0]
                if len(going) <= len(prompts) // 20:
                    written[rows[going], -1] = self._end + 1  # these few are left unfinished
                    break
                cache.batch_select_indices(going)
                rows, latest, ended = rows[going], latest[going], ended[going]
        return [row[: row.index(self._end)] for row in written.tolist() if row[-1] == self._end]
