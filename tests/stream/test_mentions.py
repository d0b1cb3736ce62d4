from brandpulse.stream.mentions import brand_passages, whole_passage
from tests.support import post


def test_overlapping_names_never_overlap_in_a_passage():
    text = post(1, "Acme Air beats Globex")
    found = {"acme": [(0, 4)], "acme-air": [(0, 8)], "globex": [(15, 21)], "claimed": []}
    assert [(passage.target, passage.others) for passage in brand_passages(text, found)] == [
        ([(0, 4)], [(15, 21)]),
        ([(0, 8)], [(15, 21)]),
        ([(15, 21)], [(0, 8)]),
        ([], [(0, 8), (15, 21)]),
    ]
    assert whole_passage(text, found).others == [(0, 8), (15, 21)]
