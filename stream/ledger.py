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

    def __str__(self) -> str:
        read, *outcomes = (f"{count:,} {outcome}" for outcome, count in self.balance().items())
        return f"{read} = {' + '.join(outcomes)}"

    def remarks(self) -> list[str]:
        remarks = [
            (self.undated, "Posts with no time, filed now: {:,}."),
            (self.rejected, "Records rejected: {:,}. `brandpulse rejected list` gives each with its reason."),
            (
                self.differing,
                "Duplicate ids with other text than the stored post: {:,}. If these are different posts, "
                "replay their file with its own --source NAME, or name its true ids with --column id=NAME.",
            ),
        ]
        return [remark.format(count) for count, remark in remarks if count]
