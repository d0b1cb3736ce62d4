"""What a model makes of each brand in a batch of posts, kept as columns."""

from collections.abc import Sequence
from itertools import chain

import msgspec
import numpy as np

from brandpulse.inference.sentiment import LABELS, Scorer, Scores
from brandpulse.stream.mentions import brand_passages
from brandpulse.stream.store import rows
from brandpulse.stream.store.rows import MentionRows
from brandpulse.stream.versions import Arrival


class Verdicts(msgspec.Struct):
    """`scores` has a row for each brand found in each of `arrivals`, in that order."""

    arrivals: Sequence[Arrival]
    scores: Scores

    def only(self, wanted: Sequence[Arrival]) -> "Verdicts | None":
        """Those on the wanted arrivals, or None if one of them was not judged."""
        places, start = {}, 0
        for arrival in self.arrivals:
            places[id(arrival)] = range(start, start := start + len(arrival.found))
        if any(id(arrival) not in places for arrival in wanted):
            return None
        kept = [row for arrival in wanted for row in places[id(arrival)]]
        languages = [self.scores.languages[row] for row in kept]
        return Verdicts(wanted, Scores(languages, self.scores.probabilities[kept]))

    def as_mentions(self, described: MentionRows) -> MentionRows:
        """From a row for each arrival to a row for each of its brands, with the model's judgement."""
        found = [arrival.found for arrival in self.arrivals]
        mentions = described.repeat(list(map(len, found)))
        mentions["brand"] = rows.name_codes(list(chain.from_iterable(found)))
        mentions["language"] = rows.name_codes(self.scores.languages)
        mentions["label"] = mentions["model_label"] = self.scores.label_codes()
        mentions["confidence"] = np.nan_to_num(100 * self.scores.probabilities.max(axis=1)).round()
        return mentions


def judge(scorer: Scorer, arrivals: Sequence[Arrival]) -> Verdicts:
    passages = [passage for arrival in arrivals for passage in brand_passages(arrival.post, arrival.found)]
    if not passages:
        return Verdicts(arrivals, Scores([], np.empty((0, len(LABELS)), np.float32)))
    return Verdicts(arrivals, scorer.score(passages))
