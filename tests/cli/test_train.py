import json
import signal
import subprocess

import pytest

from tests.training.posts import examples, write_csv

ONE_THREAD = {"OMP_NUM_THREADS": "1"}


def test_an_interrupted_run_resumes_and_its_bundle_scores_without_torch(brandpulse):
    folder = brandpulse.folder
    write_csv(folder / "rows.csv", examples(labels=("negative", "positive")), lambda label: label[:3].upper())
    (folder / "glove.txt").write_text("awful -1 0.1 0\nwonderful 1 0 0.1\ndreadful -1 0.1 0\n")
    command = "train", "rows.csv", "--arch", "dnn-mhat", "--glove", "glove.txt", "--out", "model"

    first = brandpulse.start(*command, env=ONE_THREAD, stderr=subprocess.PIPE)
    next(line for line in first.stderr if line.startswith("Epoch 1/"))
    first.send_signal(signal.SIGTERM)
    assert "The same command resumes" in first.communicate()[1]
    assert not (folder / "model/bundle.json").exists()

    second = brandpulse(*command, env=ONE_THREAD)
    assert "Resuming at step" in second.stderr
    assert "Epoch 1/" not in second.stderr
    assert second.stderr.endswith("On the validation rows:\n")
    assert all(heading in second.stdout for heading in ("Precision", "Recall", "F1", "Confusion matrix"))
    assert not list(folder.glob("model/.*"))
    card = (folder / "model/card.md").read_text()
    assert "`rows.csv`" in card
    assert "| negative | 24 | 6 | 100.0% | 100.0% | 100.0% |" in card

    posts = '{"text": "the new phone was dreadful"}\n{"text": "the new phone was wonderful"}\n'
    (folder / "torch.py").write_text("raise SystemExit('scoring imported torch')")
    scored = brandpulse("score", "-", "--model", "model", input=posts, env={"PYTHONPATH": str(folder)})
    assert [json.loads(line)["label"] for line in scored.stdout.splitlines()] == ["negative", "positive"]


def test_without_torch_it_says_what_to_install(brandpulse):
    (brandpulse.folder / "sitecustomize.py").write_text("import sys; sys.modules['torch'] = None")
    refusal = brandpulse("train", "rows.csv", "--out", "model", status=1, env={"PYTHONPATH": "."})
    assert "needs torch. In brandpulse's checkout, run: pip install '.[train]'" in refusal.stderr


@pytest.mark.parametrize(
    ("rows", "spell", "options", "message"),
    [
        (examples(labels=["positive"]), str, [], "only one class, positive"),
        (examples()[:9] * 9, str, [], "Too few rows to train on: 3 negative, 3 neutral, 3 positive"),
        (examples(), lambda label: label.replace("neutral", "meh"), [], "rows.csv:3: the label"),
        (examples(), len, ["--labels", "8=positive,7=skip"], "only one class, positive"),
        (examples(), str, ["--from", "fast"], "not both"),
    ],
)
def test_a_fault_is_named_before_anything_is_written(brandpulse, rows, spell, options, message):
    write_csv(brandpulse.folder / "rows.csv", rows, spell)
    refusal = brandpulse("train", "rows.csv", "--arch", "acl-sa", "--out", "model", *options, status=1)
    assert message in refusal.stderr
    assert not (brandpulse.folder / "model").exists()
