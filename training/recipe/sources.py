"""The public sets that the bundled models learn from, with their credits, and those kept for measuring."""

from typing import NamedTuple

_UNSTATED = "**No licence stated**"


class Source(NamedTuple):
    name: str
    splits: tuple[str, ...]
    credit: str
    terms: str
    weight: float = 1.0  # of its labels in the teacher's loss; 0 uses only its text
    most: int = 1_000_000  # labelled posts that the teacher sees
    repeats: int = 1  # times that the teacher sees each in an epoch
    rewrites: int = 0  # reworded copies of each post for the students
    imitations: int = 0  # new posts in its style for the students
    targeted: bool = False
    branded: float = 0.4  # the share of its untargeted posts that are shown as said of a brand
    dev: str | int | None = None  # a split, or n to hold out one text in n
    relabelled: bool = False  # some of its posts have a language model's labels, in labels/


_SEMEVAL = "SemEval-2017 task 4: crowd workers; Rosenthal, Farra and Nakov 2017", "Not to be passed on"
_PONTIKI = "SemEval-2014 task 4: Pontiki et al. 2014", _UNSTATED
_DYNASENT = "Crowd workers; Potts et al. 2021", "CC BY 4.0"
_AMAZON = "Reviewers' stars; He and McAuley 2016, sampled by Ke et al. 2020", _UNSTATED
_TRAIN, _ALL = ("train",), ("all",)

SOURCES = {
    "en": (
        Source("en/semeval_a", _TRAIN, *_SEMEVAL, rewrites=4, imitations=140_000, dev="dev"),
        Source("en/semeval_ce", _TRAIN, *_SEMEVAL, rewrites=2, imitations=70_000, targeted=True, dev=20),
        Source(
            "en/mams",
            _TRAIN,
            "Jiang et al. 2019",
            "Apache-2.0",
            rewrites=8,
            imitations=50_000,
            targeted=True,
            dev="dev",
        ),
        Source("en/semeval2014_laptop", _TRAIN, *_PONTIKI, rewrites=4, targeted=True),
        Source("en/semeval2014_rest", _TRAIN, *_PONTIKI, rewrites=4, targeted=True),
        Source("en/dong2014", _TRAIN, "Dong et al. 2014", _UNSTATED, 0.5, rewrites=2, targeted=True),
        Source(
            "en/newsmtsc",
            _TRAIN,
            "Crowd workers; Hamborg and Donnay 2021",
            "MIT",
            0.7,
            rewrites=4,
            targeted=True,
        ),
        Source("en/sentfin", _ALL, "Sinha et al. 2022", "MIT", 0.4, most=6000, rewrites=2, targeted=True),
        Source("en/dynasent_r1", ("dev",), *_DYNASENT, rewrites=6),
        Source("en/dynasent_r2", ("dev",), *_DYNASENT, rewrites=6),
        Source(
            "en/goemotions", _TRAIN, "Raters; Demszky et al. 2020", "Apache-2.0", 0.4, most=6000, rewrites=1
        ),
        Source(
            "en/crowdflower_brands", _ALL, "CrowdFlower workers, 2013", _UNSTATED, 0.5, most=5000, rewrites=2
        ),
        Source(
            "en/vader_tweets", _ALL, "20 raters; Hutto and Gilbert 2014", "MIT", 0.4, most=2500, rewrites=2
        ),
        Source("en/sts_gold", _ALL, "Saif et al. 2013", _UNSTATED, 0.4),
        Source(
            "en/google_play_reviews",
            _ALL,
            "Reviewers' stars; GitHub amitt001",
            _UNSTATED,
            0.5,
            3000,
            rewrites=1,
        ),
        Source(
            "en/unlabelled_complaints",
            _ALL,
            "Preoţiuc-Pietro et al. 2019; a complaint is taken as negative",
            _UNSTATED,
            repeats=3,
            rewrites=12,
            imitations=150_000,
            branded=0.8,
            dev=16,
            relabelled=True,
        ),
        Source(
            "en/unlabelled_ibm_care",
            _ALL,
            "Ganhotra et al. 2020",
            "Apache-2.0",
            0,
            rewrites=16,
            imitations=110_000,
            branded=0.8,
            relabelled=True,
        ),
        Source("en/sentiment140", _TRAIN, "Go, Bhayani and Huang 2009", _UNSTATED, 0, relabelled=True),
        Source("en/amazon_apps", _TRAIN, *_AMAZON, 0),
        Source("en/amazon_electronics", _TRAIN, *_AMAZON, 0),
        Source("en/amazon_kindle", _TRAIN, *_AMAZON, 0),
    ),
    "vi": (
        Source(
            "vi/vs-2017", _TRAIN, "Vo et al. 2017", _UNSTATED, repeats=3, rewrites=14, branded=0.25, dev=14
        ),
        Source("vi/uit-vsfc", _TRAIN, "Nguyen et al. 2018", _UNSTATED, 0.5, most=5000, rewrites=2, dev="dev"),
        Source("vi/aivivn2019", _TRAIN, "The AIVIVN 2019 contest", _UNSTATED, 0.5, most=6000, rewrites=2),
        Source(
            "vi/shopee-30k", _ALL, "Reviewers' stars", _UNSTATED, 0.4, most=4000, rewrites=1, relabelled=True
        ),
        Source("vi/hasaki", _ALL, "Reviewers' stars", _UNSTATED, 0.4, most=2000, rewrites=2, relabelled=True),
        Source(
            "vi/uit-vsmec",
            _TRAIN,
            "Emotions by Ho et al. 2019, mapped to sentiment by rule",
            _UNSTATED,
            0.5,
            rewrites=8,
            dev="dev",
            relabelled=True,
        ),
    ),
}

# The posts that a language model wrote for this project, and the public ones that it labelled
WRITTEN = Source("written", _ALL, "", "", rewrites=6, imitations=100_000, dev=20)
RELABELLED = Source("relabelled", _ALL, "", "", dev=16)
SLANG = Source("vi/teencode", _ALL, "Community lists of slang spellings", _UNSTATED, 0)

_WITH_TEST_SPLIT = """
en/semeval_a en/semeval_bd en/semeval_ce en/mams en/semeval2014_laptop en/semeval2014_rest en/dong2014
en/dynasent_r1 en/dynasent_r2 en/goemotions en/sentiment140 en/amazon_apps en/amazon_electronics
en/amazon_kindle vi/vs-2017 vi/uit-vsfc vi/uit-vsmec
"""
# No text of these is learnt from, whatever other set also holds it.
MEASURED = {
    "en/airline": _ALL,
    "vi/vlsp2016": ("train", "test"),
    "en/newsmtsc": ("test", "test_multi_target"),
    **dict.fromkeys(_WITH_TEST_SPLIT.split(), ("test",)),
}
