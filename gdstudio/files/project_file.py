"""The .gds file: a zip of project.json and, for a user's own data, their raw numbers."""

import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec
import numpy as np

from gdstudio.core.dataset import Dataset, check_size
from gdstudio.core.plan import PICKABLE, Plan
from gdstudio.core.planning import make_plan, parameter_names
from gdstudio.core.problem import Problem
from gdstudio.files.atomic import replacing
from gdstudio.files.project import Entry, Project, View

FORMAT = "gdstudio project"
VERSION = 1
_DESCRIPTION, _NUMBERS = "project.json", "data.f64"
_MAX_DESCRIPTION_BYTES = 1_000_000


@dataclass
class _Header:
    format: str
    version: int


@dataclass
class _DataDescription:
    rows: int
    x_names: tuple[str, ...]
    y_name: str
    source: str
    notes: tuple[str, ...]
    labels: tuple[str, str] | None = None


@dataclass
class _Description(_Header):
    data: _DataDescription | None
    runs: tuple[Entry, ...]  # with every setting definite
    picked: tuple[tuple[str, ...], ...]  # for each run, which settings gdstudio picked
    selected: int
    shared: bool
    view: View


def save_project(path: Path, project: Project, view: View) -> None:
    data = project.data
    if not _suits(view, project):  # the view lags behind an edit until its runs are computed
        view = replace(view, pair=View().pair)
    description = _Description(
        FORMAT,
        VERSION,
        _DataDescription(data.rows, data.x_names, data.y_name, data.source, data.notes, data.labels)
        if data
        else None,
        tuple(replace(entry, settings=plan.definite) for entry, plan in _planned(project)),
        tuple(
            tuple(name for name in PICKABLE if getattr(entry.settings, name) is None)
            for entry in project.runs
        ),
        project.selected,
        project.shared,
        view,
    )
    text = msgspec.json.format(msgspec.json.encode(description, order="deterministic"))
    if len(text) > _MAX_DESCRIPTION_BYTES:
        raise ValueError(f"cannot write {path}: the data's column names are too long")
    with replacing(path) as file, zipfile.ZipFile(file, "w") as archive:
        archive.writestr(_DESCRIPTION, text)
        if data:
            with archive.open(_NUMBERS, "w") as numbers:
                for column in data.columns:
                    numbers.write(np.ascontiguousarray(column, "<f8").data)


def load_project(path: Path) -> tuple[Project, View]:
    """Raises ValueError, naming the cause, unless the whole file is sound."""
    try:
        with path.open("rb") as file, zipfile.ZipFile(file) as archive:
            text = _member(archive, _DESCRIPTION, _MAX_DESCRIPTION_BYTES)
            header = msgspec.json.decode(text, type=_Header)
            if header.format != FORMAT or header.version < 1:
                raise ValueError("it names another format")
            if header.version == VERSION:
                return _read(archive, msgspec.json.decode(text, type=_Description))
    except (FileNotFoundError, PermissionError, IsADirectoryError) as error:
        raise ValueError(f"cannot open {path}: {error.strerror}") from None
    except (ValueError, OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        raise ValueError(f"{path.name} is damaged or not a gdstudio project ({error})") from None
    raise ValueError(
        f"{path.name} was saved by a newer gdstudio (format {header.version}; this one reads "
        f"{VERSION}). Update gdstudio to open it"
    )


def _read(archive: zipfile.ZipFile, description: _Description) -> tuple[Project, View]:
    data = None
    if about := description.data:
        check_size(about.rows, len(about.x_names))
        shape = (len(about.x_names) + 1, about.rows)
        raw = _member(archive, _NUMBERS, 8 * shape[0] * shape[1])
        columns = np.frombuffer(raw, "<f8").reshape(shape)
        data = Dataset(
            columns[:-1].T,
            columns[-1],
            about.x_names,
            about.y_name,
            about.source,
            about.notes,
            about.labels,
        )
    saved = Project(data, description.runs, description.selected, description.shared)
    if not _suits(description.view, saved):
        raise ValueError("the contour shows a parameter that does not exist")
    return _with_picks_left_open(saved, description.picked), description.view


def _suits(view: View, project: Project) -> bool:
    return max(view.pair) < max(len(parameter_names(project.settings, project.data)), 2)


def _with_picks_left_open(saved: Project, picked: tuple[tuple[str, ...], ...]) -> Project:
    """Hand settings back to gdstudio to pick, but only where it still picks the saved values."""
    opened = [
        replace(entry, settings=entry.settings.changed(**{n: None for n in PICKABLE if n in names}))
        for entry, names in zip(saved.runs, picked, strict=True)
    ]
    replanned = _planned(replace(saved, runs=tuple(opened)))
    runs = [
        entry if plan.definite == definite.settings else definite
        for definite, (entry, plan) in zip(saved.runs, replanned, strict=True)
    ]
    return replace(saved, runs=tuple(runs))


def _planned(project: Project) -> Iterator[tuple[Entry, Plan]]:
    known: list[Problem] = []
    for entry in project.runs:
        plan = make_plan(entry.settings, project.data, entry.origin, known)
        known = [plan.problem]
        yield entry, plan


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
