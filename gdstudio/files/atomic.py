"""Writing a file so that a crash or a full disk leaves the old one whole."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Write beside `path`, then swap the finished file in. Failures raise ValueError."""
    try:
        # A pipe or a device has no old contents to protect, and must stay what it is.
        is_stream = path.exists() and not path.is_file()
        with path.open("wb") if is_stream else _draft_of(path) as file:
            yield file
    except OSError as error:
        raise ValueError(f"cannot write {path}: {error.strerror}") from None


@contextmanager
def _draft_of(path: Path) -> Iterator[BinaryIO]:
    target = Path(os.path.realpath(path))  # through a link, to the file it names
    if target.exists() and not os.access(target, os.W_OK):
        raise ValueError(f"cannot write {path}: it is read-only")
    draft = target.parent / f".gdstudio-{uuid.uuid4().hex[:12]}.part"
    try:
        with draft.open("xb") as file:
            with suppress(OSError):  # a new file, or one on a USB stick, has no mode to keep
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        with suppress(OSError):
            draft.unlink()
