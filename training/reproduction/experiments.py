"""The rows of the comparison, with the runs and epochs that keep it under two hours of CPU time."""

from dataclasses import dataclass, replace
from typing import Any

from brandpulse.training.loop import Schedule
from brandpulse.training.paper_models import ACL_SA, DNN_MHAT, SE_TRANSFORMER, PaperModel
from brandpulse.training.reproduction import corpora
from brandpulse.training.reproduction.corpora import MIN_RUNS, Corpus


@dataclass(frozen=True)
class Experiment:
    model: PaperModel
    corpus: Corpus
    published: float | None = None  # in per cent, by the corpus's measure
    paper_data: str = ""  # how the paper's data differs
    ablation: str = ""
    against: str = ""  # the ablation that this one is compared with, if not the main row
    runs: int = 1  # folds, or seeds where the corpus has a test split of its own

    @property
    def name(self) -> str:
        return " ".join(filter(None, (self.model.name, self.corpus.name, self.ablation)))

    @property
    def whole_name(self) -> str:
        """Of the row that an ablation is compared with."""
        return replace(self, ablation=self.against).name

    def with_runs(self, runs: int | None) -> "Experiment":
        """With as many of `runs` as the corpus has, or with all that it has."""
        most = max(MIN_RUNS, self.corpus.folds)
        return replace(self, runs=min(runs or most, most))

    def schedule(self, rows: int) -> Schedule:
        return replace(self.model.schedule_for(rows), bfloat16=True)


def _scheduled(model: PaperModel, **changes: Any) -> PaperModel:
    return replace(model, schedule=replace(model.schedule, **changes))


def _configured(model: PaperModel, **changes: Any) -> PaperModel:
    return replace(model, config=replace(model.config, **changes))


def _stop_words(model: PaperModel, **changes: Any) -> PaperModel:
    assert model.english
    return replace(model, english=replace(model.english, **changes))


# The adversarial pass helps on short texts. On long reviews or from random vectors, it can stop all learning.
DNN_MHAT_AIRLINE = _scheduled(DNN_MHAT, adversarial_push=0.03)
ACL_SA_AIRLINE = _scheduled(
    replace(ACL_SA, embedding_rate=15, vector_spread=1), epochs=3, batch_size=32, adversarial_push=0.05
)
# Its variants are many, so they train for a third of the time.
ACL_SA_BRIEF = _scheduled(ACL_SA_AIRLINE, epochs=2, adversarial_push=0)
BRIEF = "trained briefly"
# In a single epoch no row is met twice, so there is little for word dropout to prevent.
ACL_SA_SENTIMENT140 = _scheduled(
    _configured(replace(ACL_SA, vector_spread=1), term_dropout=0.02), epochs=1, learning_rate=2e-3
)
SE_REVIEWS = _scheduled(SE_TRANSFORMER, adversarial_push=0.025)
SE_VLSP = _configured(
    replace(SE_REVIEWS, embedding_rate=4, vector_spread=0.15, random_share=0.1), term_dropout=0.4
)


def _acl_sa_variant(
    name: str, published: float | None, attention: bool = False, **changes: Any
) -> Experiment:
    model = _configured(ACL_SA_BRIEF, attention=attention, **changes)
    return Experiment(model, corpora.AIRLINE, published, ablation=name, against=BRIEF)


EXPERIMENTS = [
    Experiment(DNN_MHAT_AIRLINE, corpora.AIRLINE, 93.02, "The same", runs=6),
    Experiment(DNN_MHAT, corpora.SENTIMENT140, 82.17, "1,600,000 rows"),
    Experiment(DNN_MHAT, corpora.KINDLE, 93.72, "114,296 rows"),
    Experiment(DNN_MHAT, corpora.APPS, 92.56, "246,196 rows"),
    Experiment(DNN_MHAT, corpora.CDS, 89.13, "185,532 rows"),
    Experiment(DNN_MHAT, corpora.ELECTRONICS, 91.12, "381,728 rows"),
    Experiment(DNN_MHAT, corpora.ASTD, 92.8, "AraBERT's embeddings", runs=6),
    Experiment(ACL_SA_AIRLINE, corpora.AIRLINE, 94.01, "The same", runs=6),
    Experiment(ACL_SA_SENTIMENT140, corpora.SENTIMENT140, paper_data="Not run"),
    Experiment(
        _scheduled(ACL_SA_SENTIMENT140, batch_size=128), corpora.SENTIMENT140_SKEWED, 87.12, "1,048,576 rows"
    ),
    Experiment(SE_REVIEWS, corpora.AIVIVN, paper_data="Not public"),
    Experiment(SE_REVIEWS, corpora.VS2017_POLAR, paper_data="Not public"),
    Experiment(SE_VLSP, corpora.VLSP, paper_data="Not public"),
    Experiment(_scheduled(SE_REVIEWS, epochs=4), corpora.VSFC, paper_data="Not public"),
    Experiment(
        _stop_words(DNN_MHAT_AIRLINE, stop_words="nltk"),
        corpora.AIRLINE,
        ablation="all of NLTK's stop words removed",
    ),
    Experiment(ACL_SA_BRIEF, corpora.AIRLINE, ablation=BRIEF),
    _acl_sa_variant("CNN", 91.98, lstm="none"),
    _acl_sa_variant("LSTM", 90.41, convolutions=(), lstm="forwards"),
    _acl_sa_variant("BiLSTM", 91.30, convolutions=()),
    _acl_sa_variant("CNN-LSTM", 91.89, lstm="forwards"),
    _acl_sa_variant("CNN-BiLSTM", 93.58),
    _acl_sa_variant("without TF-IDF", None, attention=True, tf_idf=False),
    Experiment(_configured(SE_VLSP, grammar_width=0), corpora.VLSP, ablation="without grammar features"),
    Experiment(
        _configured(SE_VLSP, squeeze_ratio=0), corpora.VLSP, ablation="without squeeze-and-excitation"
    ),
]
