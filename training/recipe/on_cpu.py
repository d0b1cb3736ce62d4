"""The route that needs no GPU: `accurate` learns from the labels, and is then the teacher of `fast`."""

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
from brandpulse.training.loop import Schedule
from brandpulse.training.recipe import material
from brandpulse.training.recipe.composing import Composer
from brandpulse.training.recipe.corpus import Corpus
from brandpulse.training.recipe.marked import Labelled, passages
from brandpulse.training.recipe.plans import Plan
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
FAST_SCHEDULE = Schedule(2, 512, 4e-3, weight_decay=0.1)
SEEN_SHARE = 0.7
# A few words cost a third as much to score as a post, and say more exactly which word mattered.
FRAGMENT_WORDS = (3, 9)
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
        return "It was fine-tuned on a CPU, on the labelled posts, with no teacher."
    return (
        "It was trained on a CPU, on the labelled posts, on `accurate`'s scores for other posts, fragments "
        "and words, and on mistyped copies of all these. Its word vectors were guided by the embedding table "
        f"of `{plan.teacher}` (MIT)."
    )


def _accurate(plan: Plan, corpus: Corpus, data: Path, random: Random) -> tuple[nn.Module, Preparation]:
    network, preparation = pretrained_encoder(plan, corpus)
    for _ in range(plan.passes):
        learn_labels(network, preparation, corpus, _one_pass(plan, corpus, data, random), ACCURATE_SCHEDULE)
    return network, preparation


def _one_pass(plan: Plan, corpus: Corpus, data: Path, random: Random) -> list[Labelled]:
    """A light post is met less often, which takes less time than meeting it at a lower weight."""
    posts = [
        post._replace(weight=max(post.weight * SEEN_SHARE, 1))
        for post in material.labelled_posts(plan, corpus, random)
        if random.random() < post.weight * SEEN_SHARE
    ]
    if not plan.accentless_share:
        return posts
    noised = noiser_for(plan, data, random).noised
    posts = [post._replace(text=noised(post.text)) if random.random() < 0.35 else post for post in posts]
    return [post for post in posts if material.allowed([post.text], corpus)]


def _lessons(teacher: LocalClassifier, plan: Plan, corpus: Corpus, random: Random) -> Lessons:
    """Labelled and composed posts keep their own labels, which cost nothing. The teacher scores the rest."""
    composer = Composer(plan.language, random)
    labelled = [post for post in material.labelled_posts(plan, corpus, random) if not post.denied]
    known = _drawn(labelled, 1.5, random) + composer.posts(plan.composed // 2)
    known = [post for post in known if material.allowed([post.text], corpus)]
    shares = np.full((len(known), len(LABELS)), (1 - LABEL_SHARE) / 2)
    shares[np.arange(len(known)), [LABELS.index(post.label) for post in known]] = LABEL_SHARE

    tokenizer = pretrained_tokenizer(plan.teacher)
    words = material.common_words(corpus.texts, tokenizer)
    terms = words + material.common_pairs(corpus.texts)[:PAIRS_SCORED]
    styled = [text for style in corpus.styles.values() for text in random.choices(style.texts, k=4000)]
    sources = corpus.texts + corpus.to_rewrite
    fragments = [_fragment(text, random) for text in random.choices(sources, k=plan.fragments)]
    texts = material.allowed([*styled, *random.sample(sources, plan.fragments // 6), *fragments], corpus)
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
    return [post for post in posts for _ in range(int(post.weight * times + random.random()))]


def _fragment(text: str, random: Random) -> str:
    words = text.split()
    size = random.randint(*FRAGMENT_WORDS)
    start = random.randrange(max(len(words) - size, 0) + 1)
    fragment = " ".join(words[start : start + size])
    return fragment if TARGET in fragment or random.random() < 0.6 else f"{TARGET} {fragment}"


@torch.no_grad()
def _vectors(plan: Plan, terms: Sequence[str], logits: NDArray[np.floating]) -> NDArray[np.float16]:
    """What a term means, from a large model's table alone, and how it feels, from the teacher."""
    table = AutoModel.from_pretrained(plan.teacher).get_input_embeddings().weight
    encodings = pretrained_tokenizer(plan.teacher).encode_batch_fast(
        [f" {term}" for term in terms], add_special_tokens=False
    )
    means = nn.functional.normalize(torch.stack([table[one.ids or [0]].mean(0) for one in encodings]))
    axes, _, _ = torch.pca_lowrank(means, 2 * VECTOR_WIDTH, niter=2)
    feelings = logits - logits.mean(axis=1, keepdims=True)
    feelings -= feelings.mean(axis=0)
    return np.hstack([(axes / axes.std(0) / 2).numpy(), 2 * feelings]).astype(np.float16)
