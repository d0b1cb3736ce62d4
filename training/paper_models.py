"""Each paper's network with its text preparation and its schedule."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import torch

from brandpulse.inference.bundle import Bundle
from brandpulse.inference.preparation.base import Preparation
from brandpulse.inference.preparation.english import EnglishOptions, EnglishPreparation, english_words
from brandpulse.inference.preparation.vietnamese import VietnamesePreparation, vietnamese_words
from brandpulse.inference.preparation.vocabulary import Words
from brandpulse.inference.sentiment import Label, Passage
from brandpulse.training.architectures.acl_sa import AclSa, AclSaConfig
from brandpulse.training.architectures.dnn_mhat import DnnMhat, DnnMhatConfig
from brandpulse.training.architectures.se_transformer import SeTransformer, SeTransformerConfig
from brandpulse.training.export import export_graph, load_weights, read_weights
from brandpulse.training.loop import Schedule
from brandpulse.training.trainee import Trainee
from brandpulse.training.word_vectors import WordVectors

Network = DnnMhat | AclSa | SeTransformer
PaperPreparation = EnglishPreparation | VietnamesePreparation

MIN_EPOCHS = 4
MIN_EPOCH_STEPS = 25  # with few rows, batches shrink to keep this many
MAX_EPOCH_STEPS = 500  # with many, they grow
MIN_BATCH, MAX_BATCH = 4, 512
ROWS_SEEN = 600_000  # with many rows, epochs are cut to about this many in all
FINE_TUNING_RATE_SHARE = 0.5


@dataclass(frozen=True)
class PaperModel:
    name: str
    network: Callable[[Any, int, int], Network]
    config: DnnMhatConfig | AclSaConfig | SeTransformerConfig
    english: EnglishOptions | None  # None for the Vietnamese preparation
    schedule: Schedule
    embedding_rate: float  # the embedding's learning rate, as a multiple of the schedule's
    vector_spread: float  # pretrained vectors are scaled to this standard deviation
    random_share: float = 1  # the other terms' random vectors are scaled by this

    @property
    def words(self) -> Callable[[Passage], Words]:
        return english_words if self.english else vietnamese_words

    def start(
        self, texts: Sequence[Words], classes: int, vectors: WordVectors
    ) -> tuple[PaperPreparation, Network]:
        """An untrained network, and a preparation fitted to the training rows' words."""
        preparation: PaperPreparation
        if self.english:
            # Stems spare a model from learning each form of a word, which pretrained vectors know already.
            options = self.english if vectors else replace(self.english, stems=True)
            preparation = EnglishPreparation.fit(texts, options, vectors)
        else:
            preparation = VietnamesePreparation.fit(texts, vectors)
        width = len(next(iter(vectors.values()))) if vectors else self.config.embedding_width
        network = self.network(replace(self.config, embedding_width=width), len(preparation.terms), classes)
        network.embedding.table.weight.data *= self.random_share
        # Where words share a stem, the commonest comes last and wins.
        known = {
            number: vectors[word] for word in reversed(vectors) if (number := preparation.number_of(word))
        }
        if known:
            table = np.stack(list(known.values()))
            network.embedding.table.weight.data[list(known)] = torch.tensor(
                table * self.vector_spread / (table.std() or 1)
            )
        return preparation, network

    def trainee(
        self, language: str, labels: tuple[Label, ...], preparation: Preparation, network: Network, rows: int
    ) -> Trainee:
        table = network.embedding.table.weight
        groups: list[dict[str, Any]] = [
            {"params": [table], "lr": self.schedule.learning_rate * self.embedding_rate},
            {"params": [weights for weights in network.parameters() if weights is not table]},
        ]
        export = partial(export_graph, half_weights=True)
        return Trainee(
            self.name, language, labels, preparation, network, self.schedule_for(rows), export, groups
        )

    def trainee_from(self, bundle: Bundle, rows: int) -> Trainee:
        manifest = bundle.manifest
        terms, width = read_weights(bundle.graph_path)["embedding.table.weight"].shape
        network = self.network(replace(self.config, embedding_width=width), terms, len(manifest.labels))
        load_weights(network, bundle.graph_path)
        rate = self.schedule.learning_rate * FINE_TUNING_RATE_SHARE
        gentler = replace(self, schedule=replace(self.schedule, learning_rate=rate))
        return gentler.trainee(manifest.language, manifest.labels, bundle.preparation, network, rows)

    def schedule_for(self, rows: int) -> Schedule:
        batch_size = min(self.schedule.batch_size, max(MIN_BATCH, rows // MIN_EPOCH_STEPS))
        batch_size = max(batch_size, min(MAX_BATCH, rows // MAX_EPOCH_STEPS))
        epochs = min(self.schedule.epochs, max(MIN_EPOCHS, ROWS_SEEN // rows))
        return replace(self.schedule, batch_size=batch_size, epochs=epochs)


DNN_MHAT = PaperModel(
    "dnn-mhat",
    DnnMhat,
    DnnMhatConfig(),
    EnglishOptions(),
    Schedule(epochs=7, batch_size=64, learning_rate=2e-3, averaged_epochs=1),
    embedding_rate=1,
    vector_spread=0.2,
)
ACL_SA = PaperModel(
    "acl-sa",
    AclSa,
    AclSaConfig(),
    EnglishOptions(stop_words="none", stems=True, tf_idf=True),
    Schedule(epochs=20, batch_size=256, learning_rate=1e-3, patience=4, averaged_epochs=1),
    embedding_rate=10,
    vector_spread=0.6,
)
SE_TRANSFORMER = PaperModel(
    "se-transformer",
    SeTransformer,
    SeTransformerConfig(),
    None,
    Schedule(
        epochs=6,
        batch_size=64,
        learning_rate=5e-4,
        patience=2,
        focal_gamma=2,
        averaged_epochs=1,
        bfloat16=True,
    ),
    embedding_rate=2,
    vector_spread=0.1,
)
PAPER_MODELS = {model.name: model for model in (DNN_MHAT, ACL_SA, SE_TRANSFORMER)}
