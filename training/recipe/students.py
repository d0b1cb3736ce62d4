"""The two bundled networks learn the teacher's scores."""

from collections import defaultdict
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.special import softmax
from tokenizers import normalizers
from torch import Tensor, nn
from transformers import AutoModel

from brandpulse.inference.bundle import Bundle
from brandpulse.inference.preparation.base import Preparation
from brandpulse.inference.preparation.hashed import PADDING, HashedPreparation
from brandpulse.inference.preparation.places import PLACE_SHAPE
from brandpulse.inference.preparation.social import START, joined_posts
from brandpulse.inference.preparation.words import split_words
from brandpulse.inference.sentiment import LABELS, Passage
from brandpulse.training.architectures import accurate, fast
from brandpulse.training.architectures.accurate import AccurateNetwork
from brandpulse.training.architectures.fast import WIDTH, FastNetwork
from brandpulse.training.data_folder import read_rows
from brandpulse.training.loop import Schedule, TrainingSet, fit
from brandpulse.training.quantising import export_quantised
from brandpulse.training.recipe.corpus import Corpus
from brandpulse.training.recipe.judging import DevSets
from brandpulse.training.recipe.marked import passages
from brandpulse.training.recipe.noising import Noiser
from brandpulse.training.recipe.plans import Plan
from brandpulse.training.recipe.sources import SLANG
from brandpulse.training.recipe.teacher import Lessons
from brandpulse.training.recipe.vocabulary import SETTINGS, fitted_vocabulary
from brandpulse.training.splitting import text_key

# Softer scores say more of how near a post is to each label. Calibration sharpens them again.
SOFTENING = 1.4
WORDS, PAIRS, LEAST_COUNT = 30_000, 50_000, 5
OWN_ROW_DROPOUT = 0.5
GUIDE_WIDTH = 256


class Exercises(NamedTuple):
    passages: list[Passage]
    shares: NDArray[np.float32]


def noiser_for(plan: Plan, data: Path, random: Random) -> Noiser:
    slang = defaultdict(list)
    for entry in read_rows(data, SLANG.name, *SLANG.splits) if plan.language == "vi" else ():
        slang[entry.normalized or entry.text].append(entry.text)
    return Noiser(slang, plan.accentless_share, random)


def exercises(plan: Plan, corpus: Corpus, lessons: Lessons, data: Path, random: Random) -> Exercises:
    """The teacher's texts, and noised copies that keep their scores."""
    noiser = noiser_for(plan, data, random)
    texts, rows = list(lessons.texts), list(range(len(lessons.texts)))
    for row in random.sample(rows, int(len(rows) * plan.noised_share)):
        if text_key(noised := noiser.noised(texts[row])) not in corpus.measured:
            texts.append(noised)
            rows.append(row)
    return Exercises(passages(texts), softmax(lessons.logits[rows].astype(np.float32) / SOFTENING, axis=1))


def pretrained_encoder(plan: Plan, corpus: Corpus) -> tuple[AccurateNetwork, Preparation]:
    vocabulary = fitted_vocabulary(plan.encoder, corpus.texts)
    preparation = vocabulary.preparation
    if plan.language == "vi":  # the English encoder is uncased already
        preparation.tokenizer.normalizer = normalizers.Lowercase()
    bert = AutoModel.from_pretrained(plan.encoder, dtype=torch.float32).state_dict()
    bert["embeddings.word_embeddings.weight"] = vocabulary.rows(bert["embeddings.word_embeddings.weight"])
    return AccurateNetwork.from_bert(bert, plan.blocks, SETTINGS.max_length), preparation


def accurate_student(plan: Plan, corpus: Corpus, work: Exercises) -> tuple[nn.Module, Preparation]:
    network, preparation = pretrained_encoder(plan, corpus)
    data = TrainingSet(preparation.encode(work.passages), work.shares)
    fit(network, data, plan.accurate_schedule, DevSets(corpus.dev, preparation).judge)
    return network, preparation


def fast_student(
    corpus: Corpus, lessons: Lessons, work: Exercises, schedule: Schedule
) -> tuple[nn.Module, Preparation]:
    words = passages(term for term in lessons.terms if " " not in term)
    preparation = HashedPreparation().extended(
        work.passages, words=WORDS, pairs=PAIRS, least_count=LEAST_COUNT
    )
    preparation = preparation.extended(words, words=WORDS // 3, pairs=0, least_count=1)
    network = FastNetwork(len(preparation.keys))
    table, places = _Guided(_term_vectors(preparation, lessons)), _Guided(_place_facts())
    network.add_module("table", table)
    network.add_module("places", places)
    data = TrainingSet(preparation.encode(work.passages), work.shares)
    fit(network, data, schedule, DevSets(corpus.dev, preparation).judge)
    network.table, network.places = table.plain(), places.plain()
    return network, preparation


def write_bundle(
    network: nn.Module, preparation: Preparation, plan: Plan, corpus: Corpus, out: Path
) -> Bundle:
    """Calibrated on the dev sets, and with an empty card."""
    tier = fast.NAME if isinstance(network, FastNetwork) else accurate.NAME
    dev = DevSets(corpus.dev, preparation)
    return Bundle.write(
        out / tier / plan.language,
        architecture=tier,
        language=plan.language,
        labels=LABELS,
        preparation=preparation,
        graph=export_quantised(network, dev.encoded, dev.temperature(network)),
        card="",
    )


class _Guided(nn.Module):
    """Makes each row of a table from its features plus a part of its own, so rare rows follow their like."""

    features: Tensor

    def __init__(self, features: Tensor) -> None:
        super().__init__()
        self.register_buffer("features", features, persistent=False)
        self.own = nn.Embedding(len(features), WIDTH, PADDING, _weight=torch.zeros(len(features), WIDTH))
        self.guide = nn.Sequential(
            nn.Linear(features.shape[1], GUIDE_WIDTH, bias=False),
            nn.ReLU(),
            nn.Linear(GUIDE_WIDTH, WIDTH, bias=False),
        )

    def forward(self, rows: Tensor) -> Tensor:
        distinct, positions = rows.unique(return_inverse=True)  # type: ignore[no-untyped-call]
        own = nn.functional.dropout1d(self.own(distinct), OWN_ROW_DROPOUT, self.training)
        return nn.functional.embedding(positions, self.guide(self.features[distinct]) + own)

    @torch.no_grad()
    def plain(self) -> nn.Embedding:
        rows = self.guide(self.features) + self.own.weight
        return nn.Embedding(len(rows), WIDTH, PADDING, _weight=rows)


def _term_vectors(preparation: HashedPreparation, lessons: Lessons) -> Tensor:
    words = split_words(joined_posts(passages(lessons.terms), limit=100))
    starts = np.flatnonzero(words.are(START))
    sizes = np.diff(starts, append=len(words.whole)) - 1
    features = np.zeros((len(preparation.keys), lessons.vectors.shape[1]), np.float32)
    for size, hashes in ((1, words.whole), (2, words.pairs())):
        # Backwards, so that of two spellings with one hash the commoner is written last.
        terms = np.flatnonzero(sizes == size)[::-1]
        features[preparation.find(hashes[starts[terms] + size])] = lessons.vectors[terms]
    features[PADDING] = 0
    return torch.from_numpy(features)


def _place_facts() -> Tensor:
    facts = np.indices(PLACE_SHAPE).reshape(len(PLACE_SHAPE), -1)
    features = np.hstack(
        [np.eye(size, dtype=np.float32)[fact] for size, fact in zip(PLACE_SHAPE, facts, strict=True)]
    )
    features[PADDING] = 0
    return torch.from_numpy(features)
