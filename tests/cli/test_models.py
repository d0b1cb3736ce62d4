import json
import shutil

from brandpulse.inference.catalogue import BUNDLED_FOLDER


def test_the_list_shows_which_bundle_scores_each_language(brandpulse):
    shutil.copytree(BUNDLED_FOLDER / "fast" / "en", brandpulse.folder / "mine")
    entries = json.loads(brandpulse("models", "list", "--model", "mine", "--json").stdout)
    in_use = {(entry["model"], entry["language"]) for entry in entries if entry["in_use"]}
    assert in_use == {("mine", "en"), ("fast", "vi")}
    assert "dnn-mhat" in brandpulse("models", "list").stdout


def test_an_exported_model_scores_the_same_on_triton(brandpulse, start_triton):
    assert "--grpc-address=127.0.0.1" in brandpulse("models", "export", "repository").stdout
    (brandpulse.folder / "posts.csv").write_text("text\nI love it\nGiao hàng quá chậm\n", encoding="utf-8")
    address = start_triton(brandpulse.folder / "repository")
    served = brandpulse("score", "posts.csv", env={"BRANDPULSE_TRITON": address})
    assert served.stdout == brandpulse("score", "posts.csv").stdout
    other = brandpulse(
        "score", "posts.csv", "--model", "dnn-mhat", env={"BRANDPULSE_TRITON": address}, status=1
    )
    assert "serves a different model" in other.stderr


def test_import_refuses_what_is_no_language_code(brandpulse):
    result = brandpulse("models", "import", "folder", "--out", "out", "--language", "French", status=1)
    assert "such as en or fr" in result.stderr
