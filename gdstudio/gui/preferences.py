"""What gdstudio remembers about its user, apart from any project."""

from pathlib import Path

from PySide6.QtCore import QByteArray, QSettings, QStandardPaths

_MOST_RECENT = 8


def own_folder() -> Path:
    """Where the preferences, the log and recovery files are kept."""
    base = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.GenericDataLocation)
    return Path(base) / "gdstudio"


def theme_choice() -> str:
    choice = _saved("theme")
    return str(choice) if choice in ("light", "dark") else "system"


def set_theme_choice(choice: str) -> None:
    _store().setValue("theme", choice)


def geometry() -> QByteArray:
    saved = _saved("geometry")
    return saved if isinstance(saved, QByteArray) else QByteArray()


def set_geometry(saved: QByteArray) -> None:
    _store().setValue("geometry", saved)


def recent_files() -> list[Path]:
    return [path for path in map(Path, str(_saved("recent")).split("\n")) if path.is_absolute()]


def add_recent_file(path: Path) -> None:
    paths = list(dict.fromkeys([path.absolute(), *recent_files()]))[:_MOST_RECENT]
    _store().setValue("recent", "\n".join(map(str, paths)))


def _saved(key: str) -> object:
    try:
        return _store().value(key)
    except RuntimeError:  # a damaged file can name a type that Python lacks
        return None


def _store() -> QSettings:
    return QSettings(str(own_folder() / "preferences.ini"), QSettings.Format.IniFormat)
