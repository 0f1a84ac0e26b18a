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
    target = path.resolve()  # through a link, to the file it names
    draft = target.parent / f".gdstudio-{uuid.uuid4().hex[:12]}.part"
    try:
        if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
            raise ValueError(f"cannot write {path}: it is read-only or not a regular file")
        with draft.open("xb") as file:
            if target.exists():
                with suppress(OSError):  # USB sticks have no permissions to keep
                    shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise ValueError(f"cannot write {path}: {error.strerror}") from None
    finally:
        with suppress(OSError):
            draft.unlink()
