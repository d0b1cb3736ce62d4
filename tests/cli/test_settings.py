import os

import pytest

from brandpulse.cli.settings import load_settings
from brandpulse.inference.errors import BrandpulseError

FILE = """
timezone = "Asia/Ho_Chi_Minh"
data_dir = "kept"
redis = "redis://:hunter2@127.0.0.1"

[brands.hoa-phat]
name = "Hòa Phát"

[brands.acme]
query = '@acme OR "acme air"'
"""


@pytest.fixture(autouse=True)
def _elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in [name for name in os.environ if name.startswith("BRANDPULSE_")]:
        monkeypatch.delenv(name)


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n")])
def test_the_file_in_the_current_folder_is_read(tmp_path, encoding, newline):
    (tmp_path / "brandpulse.toml").write_text(FILE, encoding, newline=newline)
    settings = load_settings(brands=["Acme", "Killer Burger"])
    assert settings.timezone.key == "Asia/Ho_Chi_Minh"
    assert [(brand.id, brand.name, brand.query) for brand in settings.tracked] == [
        ("hoa-phat", "Hòa Phát", '"Hòa Phát"'),
        ("acme", "acme", '@acme OR "acme air"'),
        ("killer-burger", "Killer Burger", '"Killer Burger"'),
    ]
    assert "hunter2" not in repr(settings)


def test_variables_override_the_file_and_options_override_both(tmp_path, monkeypatch):
    (file := tmp_path / "team" / "settings.toml").parent.mkdir()
    file.write_text(FILE)
    monkeypatch.setenv("BRANDPULSE_REDIS", "")
    monkeypatch.setenv("BRANDPULSE_MODEL", "accurate")
    settings = load_settings(file)
    assert (settings.redis, settings.model, settings.data_dir) == (None, "accurate", file.parent / "kept")
    assert load_settings(file, model="dnn-mhat").model == "dnn-mhat"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('timezone = "Mars/Olympus"', "timezone.*Mars/Olympus"),
        ('timezon = "UTC"', "Did you mean timezone"),
        ("text_days = 0", "text_days"),
        ("[brands.acme]\nqeury = 'a'", "brands.acme.qeury: no such setting"),
        ("[brands.acme]\nquery = '(a OR'", '"acme" is wrong'),
        ('[brands."a,b"]', "no space or comma"),
        ("timezone = UTC", "line 1"),
        ('timezone =\u00a0"UTC"', "no-break space"),
        ("[brands.acme]\nname = “Acme”", "line 2.*left double quotation mark"),
        ("a = " + "[" * 5000, "not valid TOML"),
    ],
)
def test_a_wrong_setting_is_named(tmp_path, content, cause):
    (tmp_path / "brandpulse.toml").write_text(content)
    with pytest.raises(BrandpulseError, match=cause):
        load_settings()


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(BrandpulseError, match=r"nowhere\.toml: No such file"):
        load_settings(tmp_path / "nowhere.toml")


def test_a_list_of_brands_is_not_taken_for_one_name():
    with pytest.raises(BrandpulseError, match="a --brand of its own"):
        load_settings(brands=["acme,globex"])


def test_an_empty_data_folder_is_not_the_current_one(monkeypatch):
    monkeypatch.setenv("BRANDPULSE_DATA_DIR", "")
    with pytest.raises(BrandpulseError, match="data_dir: it is empty"):
        load_settings()
