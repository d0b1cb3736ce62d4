"""What a model's name or folder stands for: one bundle for each language."""

from pathlib import Path
from typing import NamedTuple

from brandpulse.inference.bundle import MANIFEST_FILE, Bundle
from brandpulse.inference.errors import BrandpulseError
from brandpulse.inference.language.codes import MULTILINGUAL

BUNDLED_FOLDER = Path(__file__).parent / "models"
DEFAULT_MODEL = "fast"


def bundled_names() -> list[str]:
    return sorted({path.parent.parent.name for path in BUNDLED_FOLDER.glob(f"*/*/{MANIFEST_FILE}")})


def own_bundles(model: str) -> dict[str, Bundle]:
    """By language, the bundles of a bundled model, of one bundle's folder, or of a folder of bundles."""
    folder = BUNDLED_FOLDER / model if model in bundled_names() else Path(model).expanduser()
    manifests = list(folder.glob(MANIFEST_FILE)) or sorted(folder.glob(f"*/{MANIFEST_FILE}"))
    if not manifests:
        cause = f"it holds no {MANIFEST_FILE}" if folder.is_dir() else "there is no such folder"
        raise BrandpulseError(
            f"{model!r} is not a model: {cause}. Give a bundled model ({', '.join(bundled_names())}), "
            "or a folder written by `brandpulse train` or `brandpulse models import`."
        )
    bundles: dict[str, Bundle] = {}
    for manifest in manifests:
        bundle = Bundle(manifest.parent)
        earlier = bundles.setdefault(bundle.manifest.language, bundle)
        if earlier is not bundle:
            raise BrandpulseError(
                f"{earlier.folder} and {bundle.folder} are both models for {bundle.manifest.language!r}. "
                "Give one of them, or a folder with one bundle for each language."
            )
    return bundles


def serving_bundles(model: str) -> dict[str, Bundle]:
    """The model's own bundles, then the default model's for the languages that it leaves out."""
    bundles = own_bundles(model)
    if MULTILINGUAL in bundles:
        return bundles
    for manifest in sorted(BUNDLED_FOLDER.glob(f"{DEFAULT_MODEL}/*/{MANIFEST_FILE}")):
        bundles.setdefault(manifest.parent.name, Bundle(manifest.parent))
    return bundles


class Entry(NamedTuple):
    model: str
    language: str
    architecture: str
    labels: tuple[str, ...]
    bytes: int
    folder: str
    in_use: bool


def listing(model: str) -> list[Entry]:
    """Every bundle of the bundled models and of `model`, and whether `model` scores with it."""
    in_use = {bundle.folder for bundle in serving_bundles(model).values()}
    return [
        Entry(
            model=name,
            language=language,
            architecture=bundle.manifest.architecture,
            labels=bundle.manifest.labels,
            bytes=sum(file.stat().st_size for file in bundle.files),
            folder=str(bundle.folder),
            in_use=bundle.folder in in_use,
        )
        for name in dict.fromkeys([*bundled_names(), model])
        for language, bundle in own_bundles(name).items()
    ]
