"""A bundle: one language's graph, text preparation and labels, kept together in a folder."""

import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import msgspec
import xxhash

from brandpulse.inference.errors import BrandpulseError
from brandpulse.inference.graph import GRAPH_INPUT, GRAPH_OUTPUT
from brandpulse.inference.language.codes import language_code
from brandpulse.inference.preparation.base import Preparation
from brandpulse.inference.preparation.registry import PREPARATIONS, preparation_class, preparation_name
from brandpulse.inference.sentiment import Label

__all__ = ["CARD_FILE", "GRAPH_FILE", "GRAPH_INPUT", "GRAPH_OUTPUT", "MANIFEST_FILE", "Bundle", "Manifest"]

FORMAT_VERSION = 1
MANIFEST_FILE = "bundle.json"
GRAPH_FILE = "model.onnx"
CARD_FILE = "card.md"


class _Versioned(msgspec.Struct):
    format_version: int


class Manifest(_Versioned):
    architecture: str
    language: str
    labels: tuple[Label, ...]
    preparation: str

    def __post_init__(self) -> None:
        self.language = language_code(self.language) or self.language
        if not re.fullmatch("[a-z]{2,3}", self.language):
            raise ValueError(f"the language {self.language!r} is not a code such as en or fr")
        if len(set(self.labels)) != len(self.labels) or len(self.labels) < 2:
            raise ValueError("it must list two or three different labels")
        if self.preparation not in PREPARATIONS:
            raise ValueError(f"the preparation {self.preparation!r} is not one of {', '.join(PREPARATIONS)}")


class Bundle:
    """Opening one reads only its manifest."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.graph_path = folder / GRAPH_FILE
        self.manifest = self._read_manifest()
        if not self.graph_path.is_file():
            raise self.damaged(f"{GRAPH_FILE} is missing")

    @classmethod
    def write(
        cls,
        folder: Path,
        *,
        architecture: str,
        language: str,
        labels: Sequence[Label],
        preparation: Preparation,
        graph: bytes,
        card: str,
    ) -> "Bundle":
        manifest = Manifest(
            FORMAT_VERSION, architecture, language, tuple(labels), preparation_name(preparation)
        )
        folder.mkdir(parents=True, exist_ok=True)
        # The manifest goes first and comes back last, so that a half-written folder is never a bundle.
        (folder / MANIFEST_FILE).unlink(missing_ok=True)
        preparation.save(folder)
        (folder / GRAPH_FILE).write_bytes(graph)
        (folder / CARD_FILE).write_text(card, encoding="utf-8")
        (folder / MANIFEST_FILE).write_bytes(msgspec.json.format(msgspec.json.encode(manifest)) + b"\n")
        return cls(folder)

    @cached_property
    def preparation(self) -> Preparation:
        kind = preparation_class(self.manifest.preparation)
        try:
            return kind.load(self.folder)
        except Exception as error:  # tokenizers raises a bare Exception for a file that it cannot read
            raise self.damaged(f"its text preparation cannot be read ({error})") from error

    @property
    def files(self) -> list[Path]:
        """The files that decide a score."""
        return sorted(
            path
            for path in self.folder.iterdir()
            if path.is_file() and path.name != CARD_FILE and not path.name.startswith(".")
        )

    @cached_property
    def fingerprint(self) -> str:
        digest = xxhash.xxh3_64()
        for path in self.files:
            digest.update(path.read_bytes())
        return digest.hexdigest()

    def damaged(self, cause: str) -> BrandpulseError:
        return BrandpulseError(
            f"The model bundle in {self.folder} is damaged: {cause}. Copy, train or import it again."
        )

    def _read_manifest(self) -> Manifest:
        try:
            content = (self.folder / MANIFEST_FILE).read_bytes()
            # The version is read alone first, since a newer manifest may have any shape.
            version = msgspec.json.decode(content, type=_Versioned).format_version
            if version > FORMAT_VERSION:
                raise BrandpulseError(
                    f"The model bundle in {self.folder} has format {version}, and this brandpulse reads "
                    f"formats up to {FORMAT_VERSION}. Upgrade brandpulse."
                )
            return msgspec.json.decode(content, type=Manifest)
        except (OSError, ValueError, msgspec.DecodeError) as error:
            raise self.damaged(f"{MANIFEST_FILE} cannot be read ({error})") from error
