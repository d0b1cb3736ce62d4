"""The route that needs a GPU: a large model learns from the labels, and is the teacher of both tiers."""

from collections.abc import Iterator
from pathlib import Path
from random import Random

import torch

from brandpulse.inference.bundle import Bundle
from brandpulse.training.recipe import material
from brandpulse.training.recipe.corpus import Corpus
from brandpulse.training.recipe.plans import Plan
from brandpulse.training.recipe.students import accurate_student, exercises, fast_student, write_bundle
from brandpulse.training.recipe.teacher import Lessons, make_lessons, trained_teacher
from brandpulse.training.recipe.vocabulary import fitted_vocabulary


def bundles(plan: Plan, corpus: Corpus, data: Path, out: Path) -> Iterator[Bundle]:
    # cuDNN plans anew for each shape, and writing posts meets thousands.
    torch.backends.cuda.enable_cudnn_sdp(False)
    lessons = _lessons(plan, corpus, Random(1))
    work = exercises(plan, corpus, lessons, data, Random(2))
    yield write_bundle(*fast_student(corpus, lessons, work, plan.fast_schedule), plan, corpus, out)
    yield write_bundle(*accurate_student(plan, corpus, work), plan, corpus, out)


def account(plan: Plan, tier: str) -> str:
    """For the card."""
    imitations = f", and posts that `{plan.imitator}` wrote in their style" if plan.imitator else ""
    return (
        f"`{plan.teacher}` (MIT) was fine-tuned on the labelled posts. It then scored all the posts, copies "
        f"with words swapped{imitations}. `{tier}` learnt those scores, also from mistyped copies."
    )


def _lessons(plan: Plan, corpus: Corpus, random: Random) -> Lessons:
    vocabulary = fitted_vocabulary(plan.teacher, corpus.texts)
    words = material.common_words(corpus.texts, vocabulary.preparation.tokenizer)
    texts = [
        *material.plain_texts(plan, corpus, words, random),
        *material.rewritten_texts(plan, vocabulary, corpus, random),
        *material.imitated_texts(plan, corpus, random),
    ]
    posts = material.labelled_posts(plan, corpus, random) + material.model_labelled_posts(
        plan, corpus, random
    )
    teacher = trained_teacher(plan, vocabulary, corpus, posts)
    terms = words + material.common_pairs(corpus.texts)
    return make_lessons(teacher, vocabulary, material.allowed(texts, corpus), terms)
