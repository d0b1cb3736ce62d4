import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from brandpulse.inference.scorer import load_scorer
from brandpulse.stream.brands import Brand
from brandpulse.stream.pipeline import Pipeline
from brandpulse.stream.post import Post
from brandpulse.stream.store import rows
from brandpulse.stream.store.connection import Connection
from brandpulse.stream.store.store import Store
from brandpulse.stream.store.writer import Receipt

ROOT = Path(__file__).parent.parent
MARCH_2026 = 1_772_323_200_000
ACME, GLOBEX = Brand.from_name("Acme"), Brand.from_name("Globex")


def missing(reason):
    """CI installs every system program, so there a skip would hide a broken install."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def require(program, advice):
    return shutil.which(program) or missing(f"{program} is not on PATH: install {advice}")


def post(id, text, **fields):
    return Post(**{"source": "x", "id": str(id), "text": text, "created_at": MARCH_2026} | fields)


@contextmanager
def open_pipeline(redis_url, model):
    """For another process, which cannot import a test module."""
    yield Pipeline([ACME, GLOBEX], load_scorer(model), Store(Connection(redis_url)))


def process(pipeline, *items):
    return pipeline.process(items, Receipt("test"))


def stored_mentions(store):
    """Every mention's row and its post, by post id and brand id. The text must not have expired."""
    table = store.mirror().mentions
    columns = [table[field].tolist() for field in rows.Mention.__struct_fields__]
    mentions = [mention for mention in map(rows.Mention, *columns) if mention.flags & rows.PRESENT]
    posts = store.posts((m.text_block, m.text_start, m.text_length) for m in mentions)
    brands = {rows.name_code(brand.id): brand.id for brand in store.brands()}
    found = {(post.id, brands[m.brand]): (m, post) for m, post in zip(mentions, posts, strict=True)}
    assert len(found) == len(mentions)
    return found


class Command:
    """Runs `brandpulse` as a user would, in a folder and with a data folder of its own."""

    def __init__(self, folder):
        self.folder = folder
        self.env = {name: value for name, value in os.environ.items() if not name.startswith("BRANDPULSE_")}
        self.env["BRANDPULSE_DATA_DIR"] = str(folder / "data")
        self.started = []

    def __call__(self, *arguments, status=0, input=None, env=None):
        result = subprocess.run(**self._call(arguments, env), input=input or "", capture_output=True)
        assert result.returncode == status, result.stderr
        assert "Traceback" not in result.stderr
        return result

    def start(self, *arguments, env=None, **options):
        """In the background. Whatever still runs when the test ends is killed."""
        self.started.append(subprocess.Popen(**self._call(arguments, env), **options))
        return self.started[-1]

    def close(self):
        for process in self.started:
            process.kill()
            process.wait()

    def _call(self, arguments, env):
        command = [Path(sys.executable).with_name("brandpulse"), *map(str, arguments)]
        return {"args": command, "cwd": self.folder, "env": self.env | (env or {}), "text": True}
