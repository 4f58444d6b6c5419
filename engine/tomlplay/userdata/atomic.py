"""Replacing a file so that a kill or a power cut leaves all of the old content or all of the new."""

import os
import shutil
import sys
import time
import zlib
from contextlib import suppress
from pathlib import Path

# Windows refuses to replace a file while another program, such as a virus scanner, has it open.
_RETRY_SECONDS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5) if sys.platform == "win32" else ()


def write_atomically(path: Path, data: bytes) -> None:
    """Make `data` the content of `path`, creating its folder. On `OSError` the old content is still there.

    A kill can leave one hidden temporary file, which the next write to the same path removes.
    """
    if path.exists() and not path.is_file():
        path.write_bytes(data)  # a pipe or a device must not be replaced, and a folder raises
        return
    path = Path(os.path.realpath(path))  # write through a symbolic link
    path.parent.mkdir(parents=True, exist_ok=True)
    prefix = f".tomlplay-{zlib.crc32(os.fsencode(path.name)):08x}-"
    while not _write_via(path.with_name(f"{prefix}{os.urandom(6).hex()}.tmp"), path, data):
        pass
    for leftover in path.parent.glob(f"{prefix}*.tmp"):
        with suppress(OSError):
            leftover.unlink()
    _sync_folder(path.parent)


def _write_via(temporary: Path, path: Path, data: bytes) -> bool:
    """False if another writer of `path` finished first, and took `temporary` for a leftover."""
    try:
        with temporary.open("xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        with suppress(OSError):  # there may be no old file, and not every disk has permissions
            shutil.copymode(path, temporary)
        try:
            _replace(temporary, path)
        except FileNotFoundError:
            if temporary.exists():
                raise
            return False
    finally:
        with suppress(OSError):
            temporary.unlink()
    return True


def _replace(temporary: Path, path: Path) -> None:
    for seconds in _RETRY_SECONDS:
        with suppress(PermissionError):
            temporary.replace(path)
            return
        time.sleep(seconds)
    temporary.replace(path)


def _sync_folder(folder: Path) -> None:
    """Make a rename outlast a power cut, on the systems that let a folder be opened."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
