"""The sizes of each language's models. The schedules here are those of the large teacher's route."""

from dataclasses import dataclass
from typing import NamedTuple

from brandpulse.training.loop import Schedule


class Mix(NamedTuple):
    """How many times a pass meets a post of full weight, by who labelled it."""

    by_people: float
    by_model: int


@dataclass(frozen=True)
class Plan:
    language: str
    teacher: str  # a Hugging Face name or folder, of RoBERTa's family
    teacher_schedule: Schedule
    imitator: str | None  # a causal language model that writes the language well
    encoder: str  # the BERT that `accurate` starts from
    blocks: int  # how many of its lowest blocks are kept: as many as the speed target allows
    accurate_schedule: Schedule
    fast_schedule: Schedule
    composed: int  # posts composed for the students; the teacher sees a fifth as many
    passes: tuple[Mix, ...]  # of `accurate`, when there is no GPU
    fast_mix: Mix  # the labelled posts among the lessons of `fast`, when there is no GPU
    fragments: int  # of posts, that `accurate` scores for `fast` when there is no GPU
    noised_share: float
    accentless_share: float  # of the noised copies


PLANS = {
    "en": Plan(
        language="en",
        teacher="FacebookAI/roberta-large",
        teacher_schedule=Schedule(2, 192, 2e-5, warm_up=0.1, bfloat16=True),
        imitator="HuggingFaceTB/SmolLM2-135M",
        encoder="sentence-transformers/all-MiniLM-L6-v2",
        blocks=6,
        accurate_schedule=Schedule(3, 1024, 4e-4, bfloat16=True),
        fast_schedule=Schedule(10, 4096, 6e-3, weight_decay=0.03, patience=10),
        composed=80_000,
        passes=(Mix(0.7, 0), Mix(0.7, 0), Mix(0.5, 2)),
        fast_mix=Mix(1.5, 4),
        fragments=110_000,
        noised_share=0.35,
        accentless_share=0,
    ),
    "vi": Plan(
        language="vi",
        teacher="FacebookAI/xlm-roberta-large",
        teacher_schedule=Schedule(2, 128, 1.5e-5, warm_up=0.1, bfloat16=True),
        imitator=None,
        encoder="sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
        blocks=6,
        accurate_schedule=Schedule(4, 768, 3e-4, bfloat16=True),
        fast_schedule=Schedule(10, 2048, 5e-3, weight_decay=0.03, patience=10),
        composed=45_000,
        passes=(Mix(0.7, 0), Mix(0.7, 0), Mix(0.6, 1), Mix(0.6, 2)),
        fast_mix=Mix(3, 4),
        fragments=45_000,
        noised_share=1,
        accentless_share=0.65,
    ),
}
