import json
import subprocess

import pytest


def lines(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_one_line_for_each_post_in_order_and_nothing_stored(brandpulse):
    posts = [
        {"id": 1700000000000000001, "text": "Globex lost my order again, so glad I moved to Acme"},
        {"id": "es", "text": "El paquete de Acme llegó tarde y estaba roto"},
        {"id": "vi", "text": "giao hang cham, that vong qua"},
        {"id": "vi", "text": "giao hang cham, that vong qua"},
    ]
    written = "\n".join([json.dumps(posts[0]), "{broken", *map(json.dumps, posts[1:])])
    result = brandpulse("score", "-", "--brand", "Acme", "--brand", "Globex", input=written)
    rivals, spanish, vietnamese, repeated = lines(result)
    assert list(rivals) == ["id", "text", "language", "label", "scores", "brands"]
    assert (rivals["id"], rivals["text"], rivals["language"]) == (
        "1700000000000000001",
        posts[0]["text"],
        "en",
    )
    assert sum(rivals["scores"].values()) == pytest.approx(1, abs=1e-4)
    labels = {brand: verdict["label"] for brand, verdict in rivals["brands"].items()}
    assert labels == {"globex": "negative", "acme": "positive"}
    unscored = {"label": None, "scores": None}
    assert spanish == posts[1] | {"language": "es", **unscored, "brands": {"acme": unscored}}
    assert (vietnamese["language"], vietnamese["label"], vietnamese["brands"]) == ("vi", "negative", {})
    assert repeated == vietnamese
    assert "standard input:2" in result.stderr
    assert list(brandpulse.folder.iterdir()) == []


def test_a_name_sways_neither_its_brand_s_score_nor_the_post_s(brandpulse):
    (brandpulse.folder / "posts.csv").write_text("text\nKiller Burger opens at nine\nBliss opens at nine\n")
    killer, bliss = lines(brandpulse("score", "posts.csv", "--brand", "Killer Burger", "--brand", "Bliss"))
    assert killer["scores"] == pytest.approx(bliss["scores"], abs=1e-5)
    assert killer["brands"]["killer-burger"]["scores"] == pytest.approx(
        bliss["brands"]["bliss"]["scores"], abs=1e-5
    )


def test_a_pipe_gets_each_answer_before_its_next_line(brandpulse):
    process = brandpulse.start("score", "-", stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    for text, label in ("I love it", "positive"), ("This is terrible", "negative"):
        print(json.dumps({"text": text}), file=process.stdin, flush=True)
        assert json.loads(process.stdout.readline())["label"] == label
    process.stdin.close()
    assert process.wait() == 0


def test_input_with_no_post_in_it_is_an_error(brandpulse):
    assert "No record could be read" in brandpulse("score", "-", input='{"text": \n', status=1).stderr
