"""Writes an export whole or not at all."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from brandpulse.stream.errors import BrandpulseError

_STREAM_FOLDERS = (Path("/dev"), Path("/dev/fd"))


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Gives a draft, alone in a scratch folder, that takes the place of `path` if the block succeeds."""
    try:
        if path.is_dir():
            raise BrandpulseError(f"cannot write {path}: it is a folder. Give a file name")
        if path.exists() and (not path.is_file() or path.parent in _STREAM_FOLDERS):
            # A pipe or a device is added to and never replaced, even /dev/stdout that leads to a file.
            with TemporaryDirectory() as scratch:
                yield (draft := Path(scratch, "draft"))
                with draft.open("rb") as source, path.open("ab") as stream:
                    shutil.copyfileobj(source, stream)
            return
        target = path.resolve()
        with TemporaryDirectory(prefix=".brandpulse-", dir=target.parent) as scratch:
            yield (draft := Path(scratch, "draft"))
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
    except BrokenPipeError:
        # The reader has seen enough, and the command ends quietly.
        raise
    except OSError as error:
        raise BrandpulseError(f"cannot write {path}: {error.strerror}") from None
