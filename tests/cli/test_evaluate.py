import json

import pytest

RIVALS = "Globex lost my order again, so glad I moved to Acme"


def test_targets_are_judged_and_unscored_rows_are_wrong(brandpulse):
    rows = [
        {"text": RIVALS, "target": "Globex", "label": "negative"},
        {"text": RIVALS, "target": "Acme", "label": "positive"},
        {"text": "Tôi rất hài lòng, sản phẩm tuyệt vời", "label": "positive"},
        {"text": "El paquete llegó tarde y estaba roto", "label": "negative"},
    ]
    (brandpulse.folder / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
    result = json.loads(
        brandpulse("evaluate", "rows.jsonl", "--json", "--brand", "Acme", "--brand", "Globex").stdout
    )
    assert (result["rows"], result["unscored"], result["two_class"]) == (4, 1, True)
    assert (result["accuracy"], result["macro_recall"]) == (0.75, 0.75)
    assert result["macro_f1"] == pytest.approx((2 / 3 + 1) / 2)


def test_without_json_it_prints_tables(brandpulse):
    (brandpulse.folder / "rows.csv").write_text("text,label\nI love it,positive\nThis is terrible,negative\n")
    printed = brandpulse("evaluate", "rows.csv").stdout
    assert "100.0%" in printed
    assert "positive against negative" in printed
    assert "Confusion matrix" in printed
