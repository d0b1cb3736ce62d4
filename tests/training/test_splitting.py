from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from brandpulse.inference.sentiment import LABELS, Example, Passage
from brandpulse.training.splitting import deal, distinct, split, text_key, without_texts
from tests.training.posts import examples

EXAMPLES = st.lists(
    st.builds(Example, st.builds(Passage, st.text("aAb é", max_size=4)), st.sampled_from(LABELS))
)


@given(EXAMPLES, st.integers(2, 5), st.integers(0, 9))
def test_every_example_is_dealt_once_and_no_text_to_two_parts(rows, parts, seed):
    hands = deal(rows, parts, seed)
    assert sorted(id(row) for hand in hands for row in hand) == sorted(map(id, rows))
    keys = [{text_key(row.passage.text) for row in hand} for hand in hands]
    assert sum(map(len, keys)) == len(set().union(*keys))


def test_a_split_keeps_the_mix_of_labels_and_follows_its_seed():
    chosen = split(examples(), 5, seed=0)[1]
    assert Counter(row.label for row in chosen) == dict.fromkeys(LABELS, 6)
    assert chosen == split(examples(), 5, seed=0)[1] != split(examples(), 5, seed=1)[1]


def test_repeats_merge_into_their_commonest_label_but_targets_stay_apart():
    rows = [
        Example(Passage("Acme beats Globex"), "neutral"),
        Example(Passage("RT @ann: acme  beats globex https://example.org/1"), "positive"),
        Example(Passage("ACME BEATS GLOBEX"), "positive"),
        Example(Passage("Acme beats Globex", [(11, 17)]), "negative"),
    ]
    assert distinct(rows) == [Example(rows[0].passage, "positive"), rows[3]]
    assert without_texts(rows, ["acme beats globex"]) == []
