"""Each guard of the build passes a good bundle and stops a bad one."""

import json
from importlib import metadata

import dlls
import notices
import pytest
import qt_parts
import sizes
from checks.program import DEFAULT_THETA, require_fit
from shell import Failure


def add(folder, name, text=""):
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).write_text(text)


@pytest.fixture
def bundle(tmp_path, monkeypatch):
    """A Windows bundle whose binaries are text files that list their imports."""
    monkeypatch.setattr(dlls, "imports_of", lambda path: set(path.read_text().split()))
    for name in dlls.REQUIRED:
        add(tmp_path, f"_internal/{name}", "kernel32.dll api-ms-win-crt-heap.dll msvcp140.dll")
    add(tmp_path, "_internal/PySide6/MSVCP140.dll")
    return tmp_path


def test_a_good_bundle_passes(bundle):
    dlls.require_complete(bundle)
    qt_parts.refuse_gpl_only(bundle)


@pytest.mark.parametrize("name", ["Qt6Core.dll", "qwindows.dll", "qsvg.dll", "MSVCP140.dll"])
def test_a_missing_dll_is_named(bundle, name):
    next(bundle.rglob(name)).unlink()
    with pytest.raises(Failure, match=f"(?i){name}"):
        dlls.require_complete(bundle)


def test_a_dll_where_windows_does_not_look_is_missing(bundle):
    add(bundle, "_internal/_bz2.pyd", "libbz2.dll")
    add(bundle, "_internal/elsewhere/libbz2.dll")
    with pytest.raises(Failure, match="libbz2"):
        dlls.require_complete(bundle)


@pytest.mark.parametrize(
    "name",
    [
        "libQt6Lottie.so.6",
        "Qt6QuickTimeline.dll",
        "QtCharts.framework",
        "libqtvirtualkeyboardplugin.so",
        "libqt-wayland-compositor-wayland-egl.so",
    ],
)
def test_gpl_only_qt_is_refused(bundle, name):
    add(bundle, f"_internal/PySide6/{name}")
    with pytest.raises(Failure, match=name):
        qt_parts.refuse_gpl_only(bundle)


@pytest.mark.parametrize(("name", "size"), [("", 30), ("folder/file", 20)])
def test_one_byte_too_many_fails(tmp_path, name, size):
    add(tmp_path, "file", "x" * 10)
    add(tmp_path, "folder/file", "x" * 20)
    sizes.require_at_most(size, tmp_path / name)
    with pytest.raises(Failure, match="over the limit"):
        sizes.require_at_most(size - 1, tmp_path / name)


def test_a_package_without_a_licence_is_refused(tmp_path):
    add(tmp_path, "bare-1.dist-info/METADATA", "Name: bare\nVersion: 1\n")
    add(tmp_path, "bare-1.dist-info/RECORD", "bare-1.dist-info/METADATA,,\n")
    with pytest.raises(Failure, match="no licence"):
        notices.distribution_texts(metadata.Distribution.at(tmp_path / "bare-1.dist-info"))


def test_every_licence_of_a_package_is_kept():
    numpy = metadata.distribution("numpy")
    texts = [file for file in numpy.files if "/licenses/" in file.as_posix()]
    assert len(notices.distribution_texts(numpy)) == len(texts) > 1


@pytest.mark.parametrize(
    ("theta", "status"), [((4.2151, 2.7701), "converged"), (DEFAULT_THETA, "diverged")]
)
def test_a_wrong_answer_fails(theta, status):
    with pytest.raises(Failure):
        require_fit(json.dumps({"exact": {"theta": theta}, "status": status}), DEFAULT_THETA)
