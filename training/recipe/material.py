"""The posts that the teacher learns from, and the text that it labels for the students."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise
from random import Random

from tokenizers import Tokenizer

from brandpulse.inference.preparation.text import OTHER, TARGET
from brandpulse.inference.sentiment import LABELS
from brandpulse.training.recipe.composing import Composer
from brandpulse.training.recipe.corpus import Corpus
from brandpulse.training.recipe.imitating import Imitator
from brandpulse.training.recipe.marked import Labelled
from brandpulse.training.recipe.model_labelled import lexicon
from brandpulse.training.recipe.plans import Plan
from brandpulse.training.recipe.rewriting import Rewriter
from brandpulse.training.recipe.vocabulary import EMOJI, MOST_TOKENS, Vocabulary, whole_words
from brandpulse.training.splitting import text_key

COMMON_WORDS = 30_000
COMMON_PAIRS = 60_000
# A few words cost a third as much to score as a post, and say more exactly which word mattered.
FRAGMENT_WORDS = (3, 9)

_WORD = re.compile(r"\w+(?:'\w+)?")


def labelled_posts(plan: Plan, corpus: Corpus, random: Random) -> list[Labelled]:
    """Posts that people labelled, and composed ones."""
    composer = Composer(plan.language, random)
    joined = _joined(corpus.labelled, composer, plan.composed // 25, random)
    return corpus.labelled + unmeasured(composer.posts(plan.composed // 5) + joined, corpus)


def model_labelled_posts(plan: Plan, corpus: Corpus, random: Random) -> list[Labelled]:
    """Posts that a language model labelled, in new variations at each call."""
    composer = Composer(plan.language, random)
    posts = corpus.model_labelled
    terms = [
        Labelled(term, "positive" if strength > 0 else "negative", abs(strength) / 3)
        for term, strength in lexicon(plan.language).items()
    ]
    joined = _joined(posts, composer, len(posts) // 10, random)
    return unmeasured([*map(composer.varied, posts + terms), *joined], corpus)


def plain_texts(plan: Plan, corpus: Corpus, words: Sequence[str], random: Random) -> list[str]:
    """The texts for the students that no language model has a hand in."""
    composer = Composer(plan.language, random)
    signed = random.choices(corpus.texts, k=plan.composed // 3)
    return [
        *corpus.texts,
        *(post.text for post in composer.posts(plan.composed)),
        *(post.text for post in _joined(corpus.labelled, composer, plan.composed // 2, random)),
        *(composer.with_sign(text, random.choice(LABELS)) for text in signed),
        *(text for word in words for text in (f"{TARGET} {word}", composer.around(word))),
    ]


def cut_texts(corpus: Corpus, fragments: int, random: Random) -> list[str]:
    """New texts at no cost, for a teacher that is slow: fragments, and fewer splices and whole posts."""
    like_labelled = corpus.to_rewrite
    # Posts that stand side by side are of one set.
    seams = random.choices(range(len(like_labelled)), k=fragments * 3 // 4)
    return [
        *(_fragment(text, random) for text in random.choices(corpus.texts + like_labelled, k=fragments)),
        *(_spliced(like_labelled[at], like_labelled[at - random.randint(5, 300)], random) for at in seams),
        *random.choices(corpus.texts, k=fragments * 2 // 3),
    ]


def _fragment(text: str, random: Random) -> str:
    words = text.split()
    size = random.randint(*FRAGMENT_WORDS)
    start = random.randrange(max(len(words) - size, 0) + 1)
    fragment = " ".join(words[start : start + size])
    return fragment if TARGET in fragment or random.random() < 0.6 else f"{TARGET} {fragment}"


def _spliced(first: str, second: str, random: Random) -> str:
    """The start of one post and the end of another, with the target of only one."""
    opening, close = first.split(), second.split()
    parts = [
        " ".join(opening[: round(len(opening) * random.uniform(0.3, 0.8))]),
        " ".join(close[round(len(close) * random.uniform(0.2, 0.7)) :]),
    ]
    if all(TARGET in part for part in parts):
        unjudged = random.randrange(2)
        parts[unjudged] = parts[unjudged].replace(TARGET, random.choice((OTHER, "it")))
    return " ".join(parts)


def rewritten_texts(plan: Plan, vocabulary: Vocabulary, corpus: Corpus, random: Random) -> list[str]:
    composed = [post.text for post in Composer(plan.language, random).posts(plan.composed)]
    return Rewriter(plan.teacher, vocabulary).rewritten(corpus.to_rewrite + composed)


def imitated_texts(plan: Plan, corpus: Corpus, random: Random) -> list[str]:
    if not plan.imitator:
        return []
    return [text for batch in Imitator(plan.imitator, corpus.styles, random).posts() for text in batch]


def allowed(texts: Iterable[str], corpus: Corpus) -> list[str]:
    """Each text once, and none that a model is measured on."""
    return [text for text in dict.fromkeys(texts) if text and text_key(text) not in corpus.measured]


def unmeasured(posts: Iterable[Labelled], corpus: Corpus) -> list[Labelled]:
    return [post for post in posts if post.text and text_key(post.text) not in corpus.measured]


def _joined(posts: Sequence[Labelled], composer: Composer, count: int, random: Random) -> list[Labelled]:
    """Two posts about two brands, as one."""
    short = [
        post for post in posts if TARGET in post.text and OTHER not in post.text and 12 < len(post.text) < 110
    ]
    return [composer.joined(*random.sample(short, 2)) for _ in range(count)]


def common_words(texts: Sequence[str], tokenizer: Tokenizer) -> list[str]:
    """The corpus's common words, and those that the teacher knows from its pretraining."""
    common = Counter(_WORD.findall(" ".join(texts).lower())).most_common(COMMON_WORDS)
    # A multilingual vocabulary is mostly other languages' words.
    is_own = tokenizer.get_vocab_size() <= MOST_TOKENS
    known = [word.lower() for word in whole_words(tokenizer).values()] if is_own else []
    return list(dict.fromkeys([word for word, _ in common] + known + EMOJI))


def common_pairs(texts: Sequence[str]) -> list[str]:
    counts = Counter(pair for text in texts[::2] for pair in pairwise(_WORD.findall(text.lower())))
    return [" ".join(pair) for pair, _ in counts.most_common(COMMON_PAIRS)]
