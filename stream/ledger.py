"""Where every input went."""

import msgspec


class Ledger(msgspec.Struct):
    """`read = counted + duplicate + unmatched + notices + rejected`."""

    counted: int = 0
    duplicate: int = 0
    unmatched: int = 0
    notices: int = 0
    rejected: int = 0
    # Counted posts that had no time and were filed on arrival.
    undated: int = 0
    # Duplicates whose text is not the stored one, which suggests that two files reuse ids.
    differing: int = 0

    @property
    def read(self) -> int:
        return self.counted + self.duplicate + self.unmatched + self.notices + self.rejected

    def __add__(self, other: "Ledger") -> "Ledger":
        return Ledger(*map(sum, zip(*map(msgspec.structs.astuple, (self, other)), strict=True)))

    def balance(self) -> dict[str, int]:
        outcomes = ("read", "counted", "duplicate", "unmatched", "notices", "rejected")
        return {outcome: getattr(self, outcome) for outcome in outcomes}
