"""The .gds file: a zip of project.json and, for a user's own data, their raw numbers."""

import zipfile
import zlib
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np

from gdstudio.core.arrays import CheckIn, Floats
from gdstudio.files.atomic import replacing
from gdstudio.files.description import VERSION, NewerFormat, describe, read_description
from gdstudio.files.project import Project, View

_DESCRIPTION = "project.json"
_MAX_DESCRIPTION_BYTES = 10_000_000
_DAMAGE = ValueError, OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error


def save_project(
    path: Path, project: Project, view: View, check_in: CheckIn = lambda: None, comment: bytes = b""
) -> None:
    text, tables = describe(project, view, check_in)
    if len(text) > _MAX_DESCRIPTION_BYTES:
        raise ValueError(f"cannot write {path}: its column names and other text are too long")
    with replacing(path) as file, zipfile.ZipFile(file, "w") as archive:
        archive.comment = comment
        archive.writestr(_DESCRIPTION, text)
        for number, data in tables.items():
            with archive.open(_values_name(number), "w") as values:
                for column in data.columns:
                    values.write(np.ascontiguousarray(column, "<f8").data)


def load_project(path: Path, check_in: CheckIn = lambda: None) -> tuple[Project, View]:
    """Raises ValueError, naming the cause, unless the whole file is sound."""
    try:
        with path.open("rb") as file, zipfile.ZipFile(file) as archive:
            text = _member(archive, _DESCRIPTION, _MAX_DESCRIPTION_BYTES)
            return read_description(text, partial(_values, archive), check_in)
    except (FileNotFoundError, PermissionError, IsADirectoryError) as error:
        raise ValueError(f"cannot open {path}: {error.strerror}") from None
    except NewerFormat as newer:
        raise ValueError(
            f"{path.name} was saved by a newer gdstudio (format {newer.version}; this one reads "
            f"{VERSION}). Update gdstudio to open it"
        ) from None
    except MemoryError:
        raise ValueError(f"there is too little memory to open {path.name}") from None
    except _DAMAGE as error:
        cause = " ".join(str(error).split())[:300]  # it may quote the file
        raise ValueError(f"{path.name} is damaged or not a gdstudio project ({cause})") from None


def fingerprint(path: Path) -> str | None:
    """Changes whenever the file's contents do, whatever its date. None if there is no file."""
    with suppress(*_DAMAGE):
        if not path.is_file():
            return None
        with zipfile.ZipFile(path) as archive:
            return " ".join(f"{member.CRC:x}" for member in archive.infolist())
    return "unreadable"


def read_comment(path: Path) -> bytes:
    with suppress(*_DAMAGE), zipfile.ZipFile(path) as archive:
        return archive.comment
    return b""


def _values_name(number: int) -> str:
    return f"data-{number}.f64" if number else "data.f64"


def _values(archive: zipfile.ZipFile, number: int, shape: tuple[int, int]) -> Floats:
    raw = _member(archive, _values_name(number), 8 * shape[0] * shape[1])
    return np.frombuffer(raw, "<f8").reshape(shape)


def _member(archive: zipfile.ZipFile, name: str, most_bytes: int) -> bytes:
    if name not in archive.namelist():
        raise ValueError(f"it has no {name}")
    info = archive.getinfo(name)
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError(f"its {name} is compressed in an unknown way")
    if info.file_size > most_bytes:
        raise ValueError(f"its {name} is too large")
    with archive.open(info) as member:
        return member.read(info.file_size + 1)
