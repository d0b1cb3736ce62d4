import numpy as np
import pytest
import torch
from transformers import AutoConfig, AutoModel, AutoModelForSequenceClassification, BertTokenizer

from brandpulse.inference.errors import BrandpulseError
from brandpulse.inference.local import LocalClassifier
from brandpulse.inference.scorer import load_scorer
from brandpulse.inference.sentiment import Passage
from brandpulse.training.fine_tuning import trainee_from
from brandpulse.training.importing import import_classifier

WORDS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "@", "user", "le", "colis", "est", "perdu", "merci"]
TOKENIZER = BertTokenizer({word: number for number, word in enumerate(WORDS)})
TEXTS = ["le colis est perdu", "merci", "merci merci le colis est là, merci"]
STARS = ["1 star", "2 stars", "3 stars", "4 stars", "5 stars"]


def save_model(folder, names, family="bert", kind=AutoModelForSequenceClassification):
    torch.manual_seed(0)
    config = AutoConfig.for_model(
        family,
        vocab_size=len(WORDS),
        hidden_size=16,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=16,
        max_position_embeddings=40,
        initializer_range=0.5,
        pad_token_id=0,
        id2label=dict(enumerate(names)),
    )
    model = kind.from_config(config).eval()
    model.save_pretrained(folder)
    TOKENIZER.save_pretrained(folder)
    return model


def own_scores(model):
    inputs = TOKENIZER(TEXTS, padding=True, return_tensors="pt", return_token_type_ids=False)
    return model(**inputs).logits.softmax(-1).detach().numpy()


@pytest.mark.parametrize("family", ["bert", "roberta"])
def test_a_classifier_scores_its_language_as_it_did_before(tmp_path, family):
    model = save_model(tmp_path / "hub", ["POSITIVE", "Negative", "neutral"], family)
    import_classifier(str(tmp_path / "hub"), tmp_path / "out", "fr")
    passages = [Passage(text, language="fr") for text in (*TEXTS, "merci " * 500, "")]
    scores = load_scorer(str(tmp_path / "out")).score(passages).probabilities
    np.testing.assert_allclose(scores[:3], own_scores(model)[:, [1, 2, 0]], atol=1e-4)
    np.testing.assert_allclose(scores.sum(axis=1), 1, atol=1e-4)


def test_stars_are_added_up_and_names_are_hidden(tmp_path):
    model = save_model(tmp_path / "hub", STARS)
    bundle = import_classifier(str(tmp_path / "hub"), tmp_path / "out", "fr")
    classify = LocalClassifier(bundle).classify
    expected = np.add.reduceat(own_scores(model), [0, 2, 3], axis=1)
    np.testing.assert_allclose(classify(list(map(Passage, TEXTS))), expected, atol=1e-4)
    assert np.array_equal(*(classify([Passage(f"{name} est là", [(0, 5)])]) for name in ("merci", "perdu")))
    with pytest.raises(BrandpulseError, match="cannot fine-tune"):
        trainee_from(bundle, 100)


def test_outputs_with_no_names_need_labels(tmp_path):
    save_model(tmp_path / "hub", ["LABEL_0", "LABEL_1"])
    arguments = str(tmp_path / "hub"), tmp_path / "out", "fr"
    for labels, complaint in [
        (None, "Say what each means"),
        (["negative"], "2 outputs .* --labels names 1"),
        (["negative", "angry"], "'angry' is not"),
        (["negative", "negative"], "two different labels"),
    ]:
        with pytest.raises(BrandpulseError, match=complaint):
            import_classifier(*arguments, labels)
    assert import_classifier(*arguments, ["positive", "negative"]).manifest.labels == ("negative", "positive")


def test_what_is_not_a_whole_classifier_is_refused(tmp_path):
    source, out = tmp_path / "hub", tmp_path / "out"
    source.mkdir()
    with pytest.raises(BrandpulseError, match="Cannot load"):
        import_classifier(str(source), out, "fr")
    save_model(source, STARS, kind=AutoModel)
    with pytest.raises(BrandpulseError, match="not a trained sequence classifier"):
        import_classifier(str(source), out, "fr")
    save_model(source, STARS)
    for file in source.glob("tokenizer*"):
        file.unlink()
    with pytest.raises(BrandpulseError, match="no tokenizer"):
        import_classifier(str(source), out, "fr")
