"""The route that needs no GPU: `accurate` learns from the labels, and is then the teacher of `fast`."""

import copy
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn
from transformers import AutoModel

from brandpulse.inference.bundle import Bundle
from brandpulse.inference.local import LocalClassifier
from brandpulse.inference.preparation.base import Preparation
from brandpulse.inference.preparation.text import TARGET
from brandpulse.inference.sentiment import LABELS
from brandpulse.training.architectures import fast
from brandpulse.training.loop import Schedule, rate_groups
from brandpulse.training.recipe import material
from brandpulse.training.recipe.composing import Composer
from brandpulse.training.recipe.corpus import Corpus
from brandpulse.training.recipe.marked import Labelled, passages
from brandpulse.training.recipe.model_labelled import lexicon
from brandpulse.training.recipe.plans import Mix, Plan
from brandpulse.training.recipe.students import (
    SOFTENING,
    exercises,
    fast_student,
    noiser_for,
    pretrained_encoder,
    write_bundle,
)
from brandpulse.training.recipe.teacher import VECTOR_WIDTH, Lessons, learn_labels
from brandpulse.training.recipe.vocabulary import pretrained_tokenizer

ACCURATE_SCHEDULE = Schedule(1, 48, 1.5e-4, bfloat16=True)
FAST_SCHEDULE = Schedule(4, 512, 6e-3, weight_decay=0.08)
TABLE_RATE = 3e-4
# Mixing in the weights from before the last pass wins back what it made the model forget.
EARLIER_SHARE = 0.3
LABEL_SHARE = 0.86  # of a labelled post's scores
PAIRS_SCORED = 25_000


def bundles(plan: Plan, corpus: Corpus, data: Path, out: Path) -> Iterator[Bundle]:
    accurate = write_bundle(*_accurate(plan, corpus, data, Random(2)), plan, corpus, out)
    yield accurate
    lessons = _lessons(LocalClassifier(accurate), plan, corpus, Random(3))
    work = exercises(plan, corpus, lessons, data, Random(2))
    yield write_bundle(*fast_student(corpus, lessons, work, FAST_SCHEDULE), plan, corpus, out)


def account(plan: Plan, tier: str) -> str:
    """For the card."""
    if tier != fast.NAME:
        return f"It was fine-tuned on a CPU, in {len(plan.passes)} passes over the labelled posts."
    return (
        "It was trained on a CPU, on the labelled posts, on `accurate`'s scores for other posts, splices, "
        "fragments and words, and on mistyped copies of all these. Its word vectors were guided by the "
        f"embedding table of `{plan.teacher}` (MIT)."
    )


def _accurate(plan: Plan, corpus: Corpus, data: Path, random: Random) -> tuple[nn.Module, Preparation]:
    """It ends on the model-labelled posts, which are most like what users give it."""
    network, preparation = pretrained_encoder(plan, corpus)
    for mix in plan.passes:
        before = copy.deepcopy(network)
        posts = _one_pass(plan, mix, corpus, data, random)
        groups = rate_groups(network, network.table, TABLE_RATE)
        learn_labels(network, preparation, corpus, posts, ACCURATE_SCHEDULE, groups)
    for weights, earlier in zip(network.parameters(), before.parameters(), strict=True):
        weights.detach().lerp_(earlier.detach().to(weights.device), EARLIER_SHARE)
    return network, preparation


def _one_pass(plan: Plan, mix: Mix, corpus: Corpus, data: Path, random: Random) -> list[Labelled]:
    posts = _mixed(plan, mix, corpus, random)
    noised = noiser_for(plan, data, random).noised
    posts = [
        post._replace(text=noised(post.text)) if random.random() < plan.noised_share / 2 else post
        for post in posts
    ]
    return material.unmeasured(posts, corpus)


def _mixed(plan: Plan, mix: Mix, corpus: Corpus, random: Random) -> list[Labelled]:
    """A light post is met less often, which takes less time than meeting it at a lower weight."""
    posts = _drawn(material.labelled_posts(plan, corpus, random), mix.by_people, random)
    for _ in range(mix.by_model):
        posts += _drawn(material.model_labelled_posts(plan, corpus, random), 1, random)
    return posts


def _lessons(teacher: LocalClassifier, plan: Plan, corpus: Corpus, random: Random) -> Lessons:
    """Labelled and composed posts keep their own labels, which cost nothing. The teacher scores the rest."""
    composer = Composer(plan.language, random)
    known = _mixed(plan, plan.fast_mix, corpus, random) + composer.posts(plan.composed // 4)
    known = material.unmeasured(known, corpus)
    shares = np.full((len(known), len(LABELS)), (1 - LABEL_SHARE) / 2)
    shares[np.arange(len(known)), [LABELS.index(post.label) for post in known]] = LABEL_SHARE

    tokenizer = pretrained_tokenizer(plan.teacher)
    words = material.common_words(corpus.texts, tokenizer)
    pairs = material.common_pairs(corpus.texts)[:PAIRS_SCORED]
    terms = list(dict.fromkeys([*words, *lexicon(plan.language), *pairs]))
    texts = material.allowed(material.cut_texts(corpus, plan.fragments, random), corpus)
    texts += [f"{TARGET} {term}" for term in terms]
    logits = np.log(teacher.classify(passages(texts)) + 1e-6)
    return Lessons(
        [post.text for post in known] + texts,
        (np.vstack([np.log(shares), logits]) * SOFTENING).astype(np.float16),
        terms,
        _vectors(plan, terms, logits[-len(terms) :]),
    )


def _drawn(posts: Sequence[Labelled], times: float, random: Random) -> list[Labelled]:
    """Each post about as often as its weight says."""
    return [
        post._replace(weight=1) for post in posts for _ in range(int(post.weight * times + random.random()))
    ]


@torch.no_grad()
def _vectors(plan: Plan, terms: Sequence[str], logits: NDArray[np.floating]) -> NDArray[np.float16]:
    """What a term means, by a large model's table, and how it feels, by the teacher and the lexicon."""
    table = AutoModel.from_pretrained(plan.teacher).get_input_embeddings().weight
    encodings = pretrained_tokenizer(plan.teacher).encode_batch_fast(
        [f" {term}" for term in terms], add_special_tokens=False
    )
    means = nn.functional.normalize(torch.stack([table[one.ids or [0]].mean(0) for one in encodings]))
    axes, _, _ = torch.pca_lowrank(means, 2 * VECTOR_WIDTH, niter=2)
    feelings = logits - logits.mean(axis=1, keepdims=True)
    feelings -= feelings.mean(axis=0)
    strengths = lexicon(plan.language)
    rated = np.array([[strengths.get(term, 0)] for term in terms])
    return np.hstack([(axes / axes.std(0) / 2).numpy(), 2 * feelings, 3 * rated]).astype(np.float16)
