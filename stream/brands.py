"""A tracked brand."""

import re
import unicodedata
from dataclasses import dataclass

from brandpulse.stream.errors import BrandpulseError
from brandpulse.stream.query.syntax import QueryError, parse
from brandpulse.stream.query.tree import Query


@dataclass(frozen=True)
class Brand:
    """`claims` are the ids of posts and videos that count for the brand, with the comments under them.

    A brand with claims needs no query. A wrong query raises `BrandpulseError`.
    """

    id: str
    name: str
    query: str
    claims: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        self.parsed_query()

    @classmethod
    def from_name(cls, name: str) -> "Brand":
        """Track a name as words, an @handle or a #hashtag."""
        name = " ".join(unicodedata.normalize("NFC", name).split())
        return cls(name.lower().replace(" ", "-"), name, '"' + re.sub('["“”]', "", name) + '"')

    def parsed_query(self) -> Query | None:
        if self.claims and not self.query.strip():
            return None
        try:
            return parse(self.query)
        except QueryError as error:
            owner = self.id and f' of the brand "{self.id}"'
            raise BrandpulseError(f"the query{owner} is wrong {error}\n{error.pointer(self.query)}") from None
