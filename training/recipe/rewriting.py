"""More posts from few: a masked language model swaps some words for others that fit.

A swap may change the feeling. That is wanted, since the teacher labels each copy afresh.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from transformers import AutoModelForMaskedLM

from brandpulse.inference.preparation.text import OTHER, TARGET
from brandpulse.training.architectures.pretrained import model_inputs
from brandpulse.training.batches import Batcher
from brandpulse.training.loop import best_device
from brandpulse.training.recipe.marked import passages
from brandpulse.training.recipe.vocabulary import SETTINGS, Vocabulary, tokens_in_order, whole_words

SWAPPED_SHARE = 0.25
CANDIDATES = 40
# Above 1, so that rarer words are met too.
TEMPERATURE = 1.25
COPIES_PER_PASS = 2
BATCH_SIZE = 1024


class Rewriter:
    """For a model of RoBERTa's family."""

    def __init__(self, model: str, vocabulary: Vocabulary) -> None:
        self._preparation = vocabulary.preparation
        tokenizer = self._preparation.tokenizer
        self._device = best_device()
        language_model = AutoModelForMaskedLM.from_pretrained(model, dtype=torch.float32)
        table = vocabulary.rows(language_model.get_input_embeddings().weight)
        bias = vocabulary.rows(language_model.lm_head.bias)
        language_model.lm_head.decoder = nn.Identity()
        language_model.set_input_embeddings(nn.Embedding.from_pretrained(table))  # type: ignore[no-untyped-call]
        self._model = language_model.to(self._device, torch.bfloat16).eval()

        # These are indexed by token, which is the tokenizer's id plus one.
        pieces = tokens_in_order(tokenizer)
        self._mask = pieces.index("<mask>") + 1
        self._is_word = torch.zeros(len(table) + 1, dtype=torch.bool, device=self._device)
        self._is_word[[number + 1 for number in whole_words(tokenizer)]] = True
        inner = [piece[0].isalpha() and piece[0] != "Ġ" for piece in pieces]
        self._is_inside_word = torch.tensor([False, *inner], device=self._device)
        self._table = self._model.get_input_embeddings().weight
        self._bias = bias.to(self._device).masked_fill(~self._is_word[1:], -torch.inf)

    @torch.no_grad()
    def rewritten(self, texts: Sequence[str]) -> list[str]:
        """About one copy for each of `texts`, in no order."""
        encoded = self._preparation.encode(passages(sorted(texts)[::COPIES_PER_PASS]))
        batches = Batcher(encoded, self._device).in_order_of_length(BATCH_SIZE)
        copies = [copy for batch in batches for copy in self._copies(batch.tokens[..., 0].long())]
        rows = [
            row[1 : row.index(-1) - 1]
            for copy in copies
            for row in nn.functional.pad(copy - 1, (0, 1), value=-1).tolist()
        ]
        decoded = self._preparation.tokenizer.decode_batch(rows, skip_special_tokens=True)
        return [
            " ".join(
                text.replace(SETTINGS.target_word, f" {TARGET}")
                .replace(SETTINGS.other_word, f" {OTHER}")
                .split()
            )
            for text in decoded
        ]

    def _copies(self, tokens: Tensor) -> list[Tensor]:
        alone = self._is_word[tokens] & ~self._is_inside_word[tokens.roll(-1, dims=1)]
        swapped = alone & (torch.rand(tokens.shape, device=self._device) < SWAPPED_SHARE)
        inputs = model_inputs(
            tokens.masked_fill(swapped, self._mask)[..., None], self._model.config.pad_token_id
        )
        states = self._model.base_model(**inputs).last_hidden_state[swapped]
        logits = self._model.lm_head(states) @ self._table.T + self._bias
        best, candidates = logits.topk(CANDIDATES)
        chosen = candidates.gather(1, torch.multinomial((best / TEMPERATURE).softmax(-1), COPIES_PER_PASS))
        return [tokens.masked_scatter(swapped, column + 1) for column in chosen.T]
