"""Opening a file of text or a workbook, whatever it is called."""

import io
import os
from pathlib import Path

from gdstudio.files.tables.limits import check_bytes

_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def name_of(path: Path) -> str:
    """As text that can be shown and saved, even if the name's bytes are not valid."""
    return os.fsencode(path.name or path).decode(errors="replace")


def open_file(path: Path, most_bytes: int) -> io.BufferedReader:
    if not path.is_file():
        raise ValueError("this is a folder, not a file" if path.is_dir() else "no such file")
    check_bytes(path.stat().st_size, most_bytes)
    return path.open("rb")


def is_workbook(file: io.BufferedReader) -> bool:
    """Files are often misnamed, so their first bytes say what they are."""
    return file.peek(4).startswith(_WORKBOOK_SIGNATURES)
