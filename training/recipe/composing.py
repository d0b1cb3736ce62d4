"""Posts composed from the clauses in phrases/, whose feeling towards each brand is known.

In a phrase, `{a|b}` is a choice and `<slot>` an entry of that slot. `<brand>` and `<rival>` are brands.
"""

import re
import tomllib
from importlib.resources import files
from random import Random

from brandpulse.inference.preparation.text import OTHER, TARGET
from brandpulse.inference.sentiment import LABELS, Label
from brandpulse.training.recipe.marked import Labelled, swap_brands

_CHOICE = re.compile(r"\{([^{}]*)\}")
_SLOT = re.compile(r"<([a-z]+)>")


class Composer:
    def __init__(self, language: str, random: Random) -> None:
        file = files("brandpulse.training.recipe") / "phrases" / f"{language}.toml"
        phrases = tomllib.loads(file.read_text(encoding="utf-8"))
        self._random = random
        self._clauses = {label: phrases["clauses"][label].splitlines() for label in LABELS}
        self._signs: dict[Label, list[str]] = {label: phrases["signs"][label].split("|") for label in LABELS}
        self._slots: dict[str, list[str]] = {
            name: entries.split("|") for name, entries in phrases["slots"].items()
        }
        self._slots |= {"brand": [TARGET], "rival": [OTHER]}
        self._comparisons = [
            (line, *labels.split())
            for labels, lines in phrases["comparisons"].items()
            for line in lines.splitlines()
        ]

    def posts(self, count: int) -> list[Labelled]:
        kinds = self._random.choices(
            (self._about_one, self._signed, self._beside_a_mood, self._about_two, self._comparison),
            (58, 8, 4, 19, 11),
            k=count,
        )
        return [kind() for kind in kinds]

    def joined(self, first: Labelled, second: Labelled) -> Labelled:
        """One post of two, in either order, whose label is the first's. The second's brand is the rival."""
        parts = [first.text, self._as_rival(second.text.replace(TARGET, OTHER))]
        self._random.shuffle(parts)
        return first._replace(text=self._link(parts[0], "contrast", parts[1]))

    def varied(self, post: Labelled) -> Labelled:
        """A model-labelled post, with its brands marked or named."""
        if OTHER in post.text:
            return post._replace(text=self._as_rival(post.text))
        text = post.text if TARGET in post.text or self._chance(0.5) else self._addressed(post.text)
        return post._replace(text=self._perhaps_unmarked(text))

    def with_sign(self, text: str, label: Label) -> str:
        sign = self._random.choice(self._signs[label])
        if sign.isascii() or sign.startswith("#"):
            return f"{text} {sign}"
        return text + self._random.choice(("", " ")) + sign * self._random.choice((1, 1, 2, 3))

    def around(self, word: str) -> str:
        """A short post that turns on one word. Its label is not known."""
        return self._fill("<frame>").replace("_", word)

    def _about_one(self) -> Labelled:
        label = self._label()
        text = self._clause(label)
        while self._chance(0.3):
            text = self._link(text, "join", self._clause(label))
        if label != "neutral" and self._chance(0.15):
            parts = [text, self._clause("neutral")]
            text = self._link(parts.pop(self._chance(0.5)), "join", parts[0])
        if label == "negative" and self._chance(0.2):
            text = self._link(text, "join", self._fill("<plea>"))
        if self._chance(0.15):
            text = self.with_sign(text, label)
        text = self._addressed(text)
        if self._chance(0.15):
            filler = [self._fill("<filler>.") for _ in range(self._random.choice((1, 1, 1, 2, 4, 9)))]
            filler.insert(self._random.choice((0, len(filler), len(filler))), self._sentence(text))
            text = " ".join(filler)
        return Labelled(self._perhaps_unmarked(text), label)

    def _signed(self) -> Labelled:
        """Plain words, whose feeling is all in an emoji or a hashtag."""
        label = self._label()
        text = TARGET if self._chance(0.15) else self._addressed(self._clause("neutral"))
        while "http" in text and label != "neutral":  # an advert stays neutral under any emoji
            text = self._addressed(self._clause("neutral"))
        return Labelled(self._perhaps_unmarked(self.with_sign(text, label)), label)

    def _beside_a_mood(self) -> Labelled:
        label: Label = self._random.choice(("negative", "positive"))
        return Labelled(self._link(self._fill("<aside>"), "contrast", self._naming(label)), label)

    def _about_two(self) -> Labelled:
        first, second = (Labelled(self._naming(label), label) for label in (self._label(), self._label()))
        return self.joined(first, second)

    def _comparison(self) -> Labelled:
        phrase, label, rivals_label = self._random.choice(self._comparisons)
        text = self._fill(phrase)
        if self._chance(0.5):
            text, label = swap_brands(text), rivals_label
        return Labelled(self._as_rival(text), label)

    def _label(self) -> Label:
        return self._random.choices(LABELS, (38, 31, 31))[0]

    def _clause(self, label: Label) -> str:
        return self._fill(self._random.choice(self._clauses[label]))

    def _naming(self, label: Label) -> str:
        """A clause that names the brand, and now and then a second that goes on about it."""
        text = self._clause(label)
        while TARGET not in text and self._chance(0.9):
            text = self._clause(label)
        text = text if TARGET in text else f"{TARGET} {text}"
        return self._link(text, "join", self._clause(label)) if self._chance(0.15) else text

    def _addressed(self, text: str) -> str:
        if self._chance(0.5):
            text = text[0].upper() + text[1:]
        if TARGET in text:
            return text + self._random.choice(("", "", ".", "!")) * text[-1].isalnum()
        forms = "<brand> %s", "<brand> %s.", "<brand>, %s", "<greeting> <brand>, %s", "%s <brand>"
        return self._fill(self._random.choices(forms, (5, 3, 1, 1, 2))[0]) % (text,)

    def _perhaps_unmarked(self, text: str) -> str:
        """A post is also judged as a whole, with its brand hidden as `OTHER` or its name left in."""
        if self._chance(0.78):
            return text.replace(TARGET, OTHER) if self._chance(0.1) else text
        return text.replace(
            TARGET, self._fill("@<name>" if text[0] == TARGET and self._chance(0.7) else "{@|}<name>")
        )

    def _as_rival(self, text: str) -> str:
        return text if self._chance(0.65) else text.replace(OTHER, self._fill("{@||}<name>"))

    def _link(self, first: str, slot: str, second: str) -> str:
        link = self._random.choice(self._slots[slot])
        if first[-1] in ".?!":
            link = " " + link.lstrip(".,;!- ")
        return first + link + second

    def _sentence(self, text: str) -> str:
        return text if text[-1] in ".?!" else f"{text}."

    def _fill(self, phrase: str) -> str:
        phrase = _CHOICE.sub(lambda choice: self._random.choice(choice[1].split("|")), phrase)
        phrase = _SLOT.sub(lambda slot: self._fill(self._random.choice(self._slots[slot[1]])), phrase)
        return " ".join(phrase.split())

    def _chance(self, share: float) -> bool:
        return self._random.random() < share
