"""The rows of the comparison."""

from dataclasses import dataclass, replace
from typing import Any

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

    @property
    def name(self) -> str:
        return " ".join(filter(None, (self.model.name, self.corpus.name, self.ablation)))

    @property
    def adversarial_push(self) -> float:
        """Chosen on validation rows. On long reviews or from random vectors, it can stop all learning."""
        if self.model.name == SE_TRANSFORMER.name:
            return 0.025
        return 0.03 if self.model.name == DNN_MHAT.name and self.corpus is corpora.AIRLINE else 0

    @property
    def runs(self) -> int:
        return MIN_RUNS if self.ablation else max(MIN_RUNS, self.corpus.folds)


def _ablation(
    model: PaperModel, corpus: Corpus, name: str, published: float | None = None, **changes: Any
) -> Experiment:
    return Experiment(
        replace(model, config=replace(model.config, **changes)), corpus, published, ablation=name
    )


def _stop_words(name: str, **changes: Any) -> Experiment:
    assert DNN_MHAT.english
    return Experiment(
        replace(DNN_MHAT, english=replace(DNN_MHAT.english, **changes)), corpora.AIRLINE, ablation=name
    )


def _acl_sa_variant(name: str, published: float, **changes: Any) -> Experiment:
    return _ablation(ACL_SA, corpora.AIRLINE, name, published, attention=False, **changes)


EXPERIMENTS = [
    Experiment(DNN_MHAT, corpora.AIRLINE, 93.02, "The same"),
    Experiment(DNN_MHAT, corpora.SENTIMENT140, 82.17, "1,600,000 rows"),
    Experiment(DNN_MHAT, corpora.KINDLE, 93.72, "114,296 rows"),
    Experiment(DNN_MHAT, corpora.APPS, 92.56, "246,196 rows"),
    Experiment(DNN_MHAT, corpora.CDS, 89.13, "185,532 rows"),
    Experiment(DNN_MHAT, corpora.ELECTRONICS, 91.12, "381,728 rows"),
    Experiment(DNN_MHAT, corpora.ASTD, 92.8, "AraBERT's embeddings"),
    Experiment(ACL_SA, corpora.AIRLINE, 94.01, "The same"),
    Experiment(ACL_SA, corpora.SENTIMENT140, paper_data="Not run"),
    Experiment(ACL_SA, corpora.SENTIMENT140_SKEWED, 87.12, "1,048,576 rows"),
    *(
        Experiment(SE_TRANSFORMER, corpus, paper_data="Not public")
        for corpus in (corpora.AIVIVN, corpora.VS2017_POLAR, corpora.VLSP, corpora.VSFC)
    ),
    _stop_words("all of NLTK's stop words removed", stop_words="nltk"),
    _acl_sa_variant("CNN", 91.98, lstm="none"),
    _acl_sa_variant("LSTM", 90.41, convolutions=(), lstm="forwards"),
    _acl_sa_variant("BiLSTM", 91.30, convolutions=()),
    _acl_sa_variant("CNN-LSTM", 91.89, lstm="forwards"),
    _acl_sa_variant("CNN-BiLSTM", 93.58),
    _ablation(ACL_SA, corpora.AIRLINE, "without TF-IDF", tf_idf=False),
    *(
        experiment
        for corpus in (corpora.VS2017_POLAR, corpora.VLSP)
        for experiment in (
            _ablation(SE_TRANSFORMER, corpus, "without grammar features", grammar_width=0),
            _ablation(SE_TRANSFORMER, corpus, "without squeeze-and-excitation", squeeze_ratio=0),
        )
    ),
]
