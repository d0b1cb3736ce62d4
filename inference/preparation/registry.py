"""The preparations that a bundle may name. Each is imported only when a bundle needs it."""

from pkgutil import resolve_name

from brandpulse.inference.preparation.base import Preparation

PREPARATIONS = {
    "hashed": "brandpulse.inference.preparation.hashed:HashedPreparation",
    "subword": "brandpulse.inference.preparation.subword:SubwordPreparation",
    "paper-english": "brandpulse.inference.preparation.english:EnglishPreparation",
    "paper-vietnamese": "brandpulse.inference.preparation.vietnamese:VietnamesePreparation",
}


def preparation_class(name: str) -> type[Preparation]:
    found: type[Preparation] = resolve_name(PREPARATIONS[name])
    return found


def preparation_name(preparation: Preparation) -> str:
    path = f"{type(preparation).__module__}:{type(preparation).__name__}"
    return {registered: name for name, registered in PREPARATIONS.items()}[path]
