import pytest
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from brandpulse.inference.preparation.subword import SubwordPreparation, SubwordSettings
from brandpulse.inference.sentiment import Passage

WORDS = [
    "?",
    "open",
    "close",
    "brand",
    "rival",
    "#",
    "@",
    "Never",
    "Again",
    "soo",
    "slow",
    "is",
    "a",
    "https",
]


@pytest.fixture
def preparation(tmp_path):
    tokenizer = Tokenizer(models.WordLevel({word: number for number, word in enumerate(WORDS)}, "?"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.TemplateProcessing(
        "open $A close", None, [("open", 1), ("close", 2)]
    )
    SubwordPreparation(tokenizer, SubwordSettings("brand", "rival", 12, social=True)).save(tmp_path)
    return SubwordPreparation.load(tmp_path)


def read(preparation, *passage):
    return " ".join(WORDS[token - 1] for token in preparation.encode([Passage(*passage)]).tokens[:, 0])


def test_social_spellings_are_tidied(preparation):
    text = "@maya_k sooooo slow #NeverAgain https://example.com/slow"
    assert read(preparation, text) == "open @ soo slow # Never Again https close"


def test_brands_are_read_as_marks(preparation):
    assert read(preparation, "@Acme is a Globex", [(1, 5)], [(11, 17)]) == "open brand is a rival close"


def test_a_post_of_too_many_tokens_keeps_its_ends_and_its_brand(preparation):
    words = read(preparation, "a " * 18 + "Acme is slow" + " a" * 5, [(36, 40)]).split()
    assert (words[0], len(words), words[-1]) == ("open", 12, "close")
    assert "brand is slow" in " ".join(words)
