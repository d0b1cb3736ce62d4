"""The card of a bundled model. Its figures come from running `brandpulse evaluate` on the written files."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from textwrap import fill
from typing import Any, NamedTuple

import msgspec

from brandpulse.inference.bundle import CARD_FILE, Bundle
from brandpulse.training.architectures import fast
from brandpulse.training.card import markdown_table
from brandpulse.training.data_folder import read_rows
from brandpulse.training.recipe.noising import without_accents
from brandpulse.training.recipe.plans import PLANS
from brandpulse.training.recipe.sources import SLANG, SOURCES, Source


class Measure(NamedTuple):
    title: str
    name: str
    split: str = "test"
    accents: bool = True


MEASURES = {
    "en": (
        Measure("Airline tweets, never trained on", "en/airline", "all"),
        Measure("SemEval-2017 A test", "en/semeval_a"),
        Measure("SemEval-2017 B test, two classes", "en/semeval_bd"),
        Measure("MAMS test, targets that differ within a text", "en/mams"),
    ),
    "vi": (
        Measure("VLSP 2016 test, never trained on", "vi/vlsp2016"),
        Measure("vs-2017 test", "vi/vs-2017"),
        Measure("vs-2017 test, accents stripped", "vi/vs-2017", accents=False),
    ),
}
_FIGURES = {
    "accuracy": "Accuracy",
    "macro_recall": "Macro recall",
    "macro_f1": "Macro F1",
    "calibration_error": "Calibration error",
}
_FAULTS = {
    "en": "Its real tweets are from 2009 to 2020. Newer slang it knows only from model-written posts.",
    "vi": "Its real Vietnamese is mostly product reviews with no targets. What it knows of other trades, "
    "and of two brands in a post, comes from model-written posts. It often calls a mixed review neutral.",
}


def write_card(bundle: Bundle, data: Path, account: str) -> None:
    """`account` says how it was trained."""
    tier, language = bundle.manifest.architecture, bundle.manifest.language
    plan = PLANS[language]
    network = (
        "a small convolutional network with attention pooling over words and word pairs"
        if tier == fast.NAME
        else f"{plan.blocks} blocks of `{plan.encoder}` (Apache-2.0)"
    )
    figures = markdown_table(
        ["Set", "Rows", *_FIGURES.values(), "Net sentiment, labelled", "Predicted"],
        (_row(measure, _evaluated(bundle, data, measure)) for measure in MEASURES[language]),
    )
    sources = markdown_table(
        ["Set", "Used for", "Credit", "Terms"],
        (
            [f"`{source.name}`", _use(source), source.credit, source.terms]
            for source in (*SOURCES[language], *[SLANG] * (language == "vi"))
        ),
    )
    card = f"""\
# {tier} ({language})

Judges a post as negative, neutral or positive towards one brand, whose name it never reads.
It is {network}, stored in eight bits.

## Figures

From `brandpulse evaluate FILE --model {tier}` on these files, in percent. A row's target is the brand, and a
row routed to no model counts as wrong. Epochs and the temperature were chosen on development splits.

{figures}

## Training

The posts come from the sets below, and from posts, clauses and word ratings that a language model wrote and
labelled for this project. "Model labels" are its labels for some posts of a set: no person checked them.
Every text that is in a test split or a measured set was removed first.

{fill(account, width=110)}

{sources}

Several sets state no licence, and SemEval's tweets may not be passed on. The bundle holds none of their
text. Judge whether weights learnt from them suit your use.

## What it gets wrong

- Sarcasm that only the situation gives away, and anything said in a picture, a link or an earlier post.
- A mild problem put as a polite question, which falls between neutral and negative.
- Feeling about something else in the same sentence, which can rub off on the brand.
- {_FAULTS[language]}
- It has not been tested for bias between dialects or groups of people. Do not judge a person by it.
"""
    (bundle.folder / CARD_FILE).write_text(card, encoding="utf-8")


def _use(source: Source) -> str:
    uses = ["labels"] * bool(source.weight) + ["model labels"] * source.relabelled
    return ", ".join(uses) or "text only"


def _evaluated(bundle: Bundle, data: Path, measure: Measure) -> dict[str, Any]:
    file = data / measure.name / f"{measure.split}.jsonl.gz"
    with tempfile.TemporaryDirectory() as scratch:
        if not measure.accents:
            rows = read_rows(data, measure.name, measure.split)
            stripped = [{"text": without_accents(row.text), "label": row.label} for row in rows]
            file = Path(scratch, "stripped.jsonl")
            file.write_bytes(msgspec.json.Encoder().encode_lines(stripped))
        program = Path(sys.executable).with_name("brandpulse")
        command = [program, "evaluate", file.absolute(), "--model", bundle.folder.parent.absolute(), "--json"]
        # In an empty folder, so that no brandpulse.toml is found.
        done = subprocess.run(command, cwd=scratch, stdout=subprocess.PIPE, check=True)  # type: ignore[arg-type]
    result: dict[str, Any] = json.loads(done.stdout)
    return result


def _row(measure: Measure, result: dict[str, Any]) -> list[str]:
    net = result["net_sentiment"]
    return [
        measure.title,
        f"{result['rows']:,}",
        *(f"{100 * result[figure]:.1f}" for figure in _FIGURES),
        f"{net['labelled']:+.1f}",
        f"{net['predicted']:+.1f}",
    ]
