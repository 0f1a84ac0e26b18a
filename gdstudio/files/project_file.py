"""The .gds file: a zip of project.json and, for a user's own data, their raw numbers."""

import zipfile
import zlib
from functools import partial
from pathlib import Path

import numpy as np

from gdstudio.core.arrays import Floats
from gdstudio.files.atomic import replacing
from gdstudio.files.description import VERSION, NewerFormat, describe, read_description
from gdstudio.files.project import Project, View

_DESCRIPTION = "project.json"
_MAX_DESCRIPTION_BYTES = 10_000_000


def save_project(path: Path, project: Project, view: View) -> None:
    text, tables = describe(project, view)
    if len(text) > _MAX_DESCRIPTION_BYTES:
        raise ValueError(f"cannot write {path}: its column names and other text are too long")
    with replacing(path) as file, zipfile.ZipFile(file, "w") as archive:
        archive.writestr(_DESCRIPTION, text)
        for number, data in tables.items():
            with archive.open(_values_name(number), "w") as values:
                for column in data.columns:
                    values.write(np.ascontiguousarray(column, "<f8").data)


def load_project(path: Path) -> tuple[Project, View]:
    """Raises ValueError, naming the cause, unless the whole file is sound."""
    try:
        with path.open("rb") as file, zipfile.ZipFile(file) as archive:
            text = _member(archive, _DESCRIPTION, _MAX_DESCRIPTION_BYTES)
            return read_description(text, partial(_values, archive))
    except (FileNotFoundError, PermissionError, IsADirectoryError) as error:
        raise ValueError(f"cannot open {path}: {error.strerror}") from None
    except NewerFormat as newer:
        raise ValueError(
            f"{path.name} was saved by a newer gdstudio (format {newer.version}; this one reads "
            f"{VERSION}). Update gdstudio to open it"
        ) from None
    except (ValueError, OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        raise ValueError(f"{path.name} is damaged or not a gdstudio project ({error})") from None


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
