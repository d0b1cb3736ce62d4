"""What a large language model wrote and labelled for this project. No person has checked these labels.

- posts/<language>/*.toml: whole posts, one a line, keyed by the labels of `<brand>` and of `<rival>`.
- labels/<set>.tsv: its labels for posts of a public set, whose text may not be passed on. A line is the
  post's `fingerprint`, its label, and where the judged brand starts and ends (0 and 0 for the whole post).
- lexicon/<language>.toml: words that carry a feeling, keyed by its strength from -2 to 2.
"""

import tomllib
from collections.abc import Iterable
from importlib.resources import files
from typing import cast

import xxhash

from brandpulse.inference.preparation.text import OTHER, TARGET
from brandpulse.inference.sentiment import Label
from brandpulse.training.data_folder import Row
from brandpulse.training.recipe.marked import Labelled, swap_brands

FOLDER = files("brandpulse.training.recipe")


def written_posts(language: str) -> list[Labelled]:
    """A post with two brands stands twice, once for each."""
    posts = []
    for file in sorted((FOLDER / "posts" / language).iterdir(), key=str):
        for labels, lines in tomllib.loads(file.read_text(encoding="utf-8")).items():
            label, *rivals = cast(list[Label], labels.split())
            for line in lines.splitlines():
                text = line.replace("<brand>", TARGET).replace("<rival>", OTHER)
                posts += [Labelled(text, label), *(Labelled(swap_brands(text), one) for one in rivals)]
    return posts


def fingerprint(text: str) -> str:
    return xxhash.xxh64_hexdigest(text.encode())[:12]


def relabelled(name: str, rows: Iterable[Row]) -> list[Row]:
    """Those rows of the public set `name` that the model labelled, with its labels and targets."""
    texts = {fingerprint(text): text for text in (" ".join(row.text.split()) for row in rows)}
    lines = (FOLDER / "labels" / f"{name}.tsv").read_text(encoding="utf-8").splitlines()
    return [
        Row(text, cast(Label, label), text[int(start) : int(end)] or None)
        for key, label, start, end in map(str.split, lines)
        if (text := texts.get(key))
    ]


def lexicon(language: str) -> dict[str, int]:
    strengths = tomllib.loads((FOLDER / "lexicon" / f"{language}.toml").read_text(encoding="utf-8"))
    return {
        term.replace("_", " "): int(strength)
        for strength, terms in strengths.items()
        for term in terms.split()
    }
