"""A large model learns from the labelled posts, and then labels far more text for the students."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn
from transformers import AutoModelForSequenceClassification

from brandpulse.inference.preparation.base import Preparation
from brandpulse.inference.preparation.text import TARGET
from brandpulse.inference.sentiment import LABELS
from brandpulse.training.architectures.pretrained import PretrainedClassifier, model_inputs
from brandpulse.training.batches import Batcher
from brandpulse.training.loop import Schedule, TrainingSet, best_device, fit, predict, rate_groups
from brandpulse.training.recipe.corpus import Corpus
from brandpulse.training.recipe.judging import DevSets
from brandpulse.training.recipe.marked import Labelled, passages
from brandpulse.training.recipe.plans import Plan
from brandpulse.training.recipe.vocabulary import Vocabulary

BATCH_SIZE = 2048
VECTOR_WIDTH = 64
# The brands' marks and the emoji are new tokens, and have far to go.
TABLE_RATE = 1e-4


class Lessons(NamedTuple):
    """All that the students need of the teacher."""

    texts: list[str]
    logits: NDArray[np.float16]
    terms: list[str]  # words, emoji and pairs of words
    vectors: NDArray[np.float16]  # what the teacher makes of each term

    def save(self, path: Path) -> None:
        texts, terms = (
            np.frombuffer("\n".join(lines).encode(), np.uint8) for lines in (self.texts, self.terms)
        )
        with path.open("wb") as file:  # given a path, numpy would add to its name
            np.savez(file, texts=texts, logits=self.logits, terms=terms, vectors=self.vectors)

    @classmethod
    def load(cls, path: Path) -> Self:
        with np.load(path) as stored:
            texts, terms = (stored[name].tobytes().decode().split("\n") for name in ("texts", "terms"))
            return cls(texts, stored["logits"], terms, stored["vectors"])


def make_lessons(
    teacher: PretrainedClassifier, vocabulary: Vocabulary, texts: list[str], terms: list[str]
) -> Lessons:
    teacher.to(torch.bfloat16)
    logits = predict(teacher, vocabulary.preparation.encode(passages(texts)), BATCH_SIZE)
    return Lessons(texts, logits.astype(np.float16), terms, _vectors(teacher, vocabulary, terms))


def trained_teacher(
    plan: Plan, vocabulary: Vocabulary, corpus: Corpus, posts: Sequence[Labelled]
) -> PretrainedClassifier:
    classifier = AutoModelForSequenceClassification.from_pretrained(
        plan.teacher, num_labels=len(LABELS), dtype=torch.float32
    )
    rows = vocabulary.rows(classifier.get_input_embeddings().weight)
    table = nn.Embedding(len(rows), rows.shape[1], _weight=rows)
    classifier.set_input_embeddings(table)
    teacher = PretrainedClassifier(classifier)
    groups = rate_groups(teacher, table, TABLE_RATE)
    learn_labels(teacher, vocabulary.preparation, corpus, posts, plan.teacher_schedule, groups)
    return teacher


def learn_labels(
    model: nn.Module,
    preparation: Preparation,
    corpus: Corpus,
    posts: Sequence[Labelled],
    schedule: Schedule,
    groups: list[dict[str, Any]] | None = None,
) -> None:
    data = TrainingSet(
        preparation.encode(passages(post.text for post in posts)),
        np.array([LABELS.index(post.label) for post in posts]),
        np.array([post.weight for post in posts]),
    )
    fit(model, data, schedule, DevSets(corpus.dev, preparation).judge, groups=groups)


@torch.no_grad()
def _vectors(
    teacher: PretrainedClassifier, vocabulary: Vocabulary, terms: Sequence[str]
) -> NDArray[np.float16]:
    """The main axes of the teacher's states, from early (which word it is) to late (how it feels)."""
    device = best_device()
    encoded = vocabulary.preparation.encode(passages(f"{TARGET} {term}" for term in terms))
    rows, means = [], []
    for batch in Batcher(encoded, device).in_order_of_length(BATCH_SIZE):
        inputs = model_inputs(batch.tokens, teacher.padding)
        layers = teacher.classifier(**inputs, output_hidden_states=True).hidden_states
        states = torch.cat([layers[len(layers) * eighth // 8] for eighth in (1, 4, 6)], dim=-1).float()
        # The term's own tokens: not the opening token, the brand or the closing token
        own = inputs["attention_mask"][:, 3:, None]
        rows.append(batch.rows)
        means.append((states[:, 2:-1] * own).sum(1) / own.sum(1).clamp(min=1))
    features = torch.cat(means)[torch.cat(rows).argsort()]
    axes, _, _ = torch.pca_lowrank((features - features.mean(0)) / features.std(0), VECTOR_WIDTH, niter=4)
    vectors: NDArray[np.float16] = (axes / axes.std(0)).half().cpu().numpy()
    return vectors
