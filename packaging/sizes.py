"""How large a download and an installation may be."""

from pathlib import Path

from shell import require

MEGABYTE = 1_000_000
DOWNLOAD_LIMIT = 50 * MEGABYTE
INSTALLED_LIMIT = 170 * MEGABYTE


def size_of(path: Path) -> int:
    """The bytes in a file, or in all the files under a folder."""
    return sum(each.lstat().st_size for each in [path, *path.rglob("*")] if not each.is_dir())


def require_at_most(limit: int, path: Path) -> None:
    size = size_of(path)
    measure = f"{path.name} is {size / MEGABYTE:.1f} MB"
    require(size <= limit, f"{measure}, over the limit of {limit / MEGABYTE:g} MB")
    print(measure)
