"""A Hugging Face sequence classifier to a bundle, for `brandpulse models import`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from transformers import AutoConfig, AutoModelForSequenceClassification, AutoTokenizer, PreTrainedModel
from transformers.utils import logging

from brandpulse.inference.bundle import Bundle
from brandpulse.inference.errors import BrandpulseError
from brandpulse.inference.preparation.subword import SubwordPreparation, SubwordSettings
from brandpulse.inference.sentiment import LABELS, Label, Passage
from brandpulse.training.architectures import pretrained
from brandpulse.training.export import export_graph
from brandpulse.training.train import check_folder

MAX_LENGTH = 128
# An ONNX file holds 2 GB, and the weights are 32-bit while they are exported.
MOST_WEIGHTS = 500_000_000
# It never learnt our marks, so it reads ordinary words. Models of tweets know "@user".
TARGET_WORD, OTHER_WORD = "@user", "@other"

_SAMPLE = [Passage("Ok"), Passage("The parcel came on Monday, two days late, and nobody said sorry.")]
_MEANINGS: dict[str, Label] = {
    **{name: label for label in LABELS for name in (label, label[:3], f"very {label}")},
    "1 star": "negative",
    "2 stars": "negative",
    "3 stars": "neutral",
    "4 stars": "positive",
    "5 stars": "positive",
}


def import_classifier(source: str, out: Path, language: str, labels: Sequence[str] | None = None) -> Bundle:
    """`labels` says what each output means. Those that mean the same, as 4 and 5 stars do, are added up."""
    logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    config = _load(AutoConfig, source)
    meanings = _meanings([config.id2label[output] for output in range(config.num_labels)], labels)
    check_folder(out)
    classifier = _classifier(source)
    preparation = _preparation(source, config)
    answers = [label for label in LABELS if label in meanings]
    network = pretrained.MergedOutputs(
        pretrained.PretrainedClassifier(classifier), [answers.index(label) for label in meanings]
    )
    try:
        graph = export_graph(network, preparation.encode(_SAMPLE))
    except Exception as error:  # the tracer, ONNX Runtime and the model's own code each raise their own
        raise BrandpulseError(
            f"{source}, a {config.model_type} model, cannot be exported to ONNX: {_first_line(error)}"
        ) from error
    return Bundle.write(
        out,
        architecture=pretrained.NAME,
        language=language,
        labels=answers,
        preparation=preparation,
        graph=graph,
        card=_card(Path(source).resolve().name if Path(source).exists() else source, language, meanings),
    )


def _load(kind: Any, source: str, **options: Any) -> Any:
    try:
        return kind.from_pretrained(source, trust_remote_code=False, **options)
    except Exception as error:  # the hub, safetensors and transformers share no narrower base
        raise BrandpulseError(
            f"Cannot load {source} as a Hugging Face model's folder or name: {_first_line(error)}"
        ) from error


def _meanings(names: Sequence[str], given: Sequence[str] | None) -> list[Label]:
    outputs = f"The model has {len(names)} outputs ({', '.join(names[:10])})"
    if given and len(given) != len(names):
        raise BrandpulseError(f"{outputs}, and --labels names {len(given)}.")
    spelt = [name.lower().replace("_", " ") for name in given or names]
    if unknown := [name for name in spelt if name not in _MEANINGS]:
        raise BrandpulseError(
            f"{outputs}, and {unknown[0]!r} is not negative, neutral or positive. "
            "Say what each means, in order, as in --labels negative,neutral,positive."
        )
    meanings = [_MEANINGS[name] for name in spelt]
    if len(set(meanings)) < 2:
        raise BrandpulseError(f"{outputs}, and a sentiment model needs at least two different labels.")
    return meanings


def _classifier(source: str) -> PreTrainedModel:
    loaded: tuple[PreTrainedModel, dict[str, Any]] = _load(
        AutoModelForSequenceClassification,
        source,
        dtype=torch.float32,
        attn_implementation="eager",
        output_loading_info=True,
    )
    classifier, report = loaded
    if missing := sorted(report["missing_keys"]):
        raise BrandpulseError(
            f"{source} is not a trained sequence classifier: it lacks the weights {missing[0]}."
        )
    if (weights := classifier.num_parameters()) > MOST_WEIGHTS:
        raise BrandpulseError(f"{source} has {weights:,} weights, and a bundle holds {MOST_WEIGHTS:,}.")
    return classifier


def _preparation(source: str, config: Any) -> SubwordPreparation:
    tokenizer = _load(AutoTokenizer, source)
    # With no tokenizer files, transformers makes up one that knows only its special tokens.
    if not hasattr(tokenizer, "backend_tokenizer") or len(tokenizer) <= len(tokenizer.all_special_ids):
        raise BrandpulseError(f"{source} has no tokenizer that can be saved as a tokenizer.json.")
    # RoBERTa's family keeps two of its positions for padding.
    positions = getattr(config, "max_position_embeddings", MAX_LENGTH + 2) - 2
    settings = SubwordSettings(TARGET_WORD, OTHER_WORD, min(MAX_LENGTH, positions), social=False)
    return SubwordPreparation(tokenizer.backend_tokenizer, settings)


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0] or type(error).__name__


def _card(name: str, language: str, meanings: Sequence[Label]) -> str:
    return f"""\
# {name} ({language})

Imported from the Hugging Face classifier `{name}`, whose own card and licence apply.
Its outputs are read, in order, as {", ".join(meanings)}.
Its weights are unchanged.

It reads `{TARGET_WORD}` in place of the brand and `{OTHER_WORD}` in place of other tracked brands,
so a name cannot sway it. It was not taught to tell them apart, so two brands in one short post get much
the same label.

It has not been measured here. Use `brandpulse evaluate` on your own labelled posts.
"""
