"""Writes files out as a folder or a zip, and tells what may be replaced."""

import os
import re
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo, is_zipfile

from tomlplay.base.faults import Fault, cause_of

_VIEW_SETTINGS = re.compile(r"(?i)\.ds_store|\._.+|\.directory|thumbs\.db|desktop\.ini")


@contextmanager
def making(what: str) -> Iterator[None]:
    """The system's refusal of anything in the block becomes a fault."""
    try:
        yield
    except OSError as error:
        raise Fault(f"cannot make {what}: {cause_of(error)}" + f": {error.filename}" * bool(error.filename)) from None
    except UnicodeEncodeError:
        raise Fault(f"cannot make {what}: a file in the game's folder has a name that is not UTF-8") from None


def read(item: Path | bytes) -> bytes:
    return item.read_bytes() if isinstance(item, Path) else item


def write_folder(contents: Mapping[str, Path | bytes], folder: Path) -> None:
    for name, item in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        with (folder / name).open("xb") as file:
            file.write(read(item))


def write_zip(
    contents: Mapping[str, Path | bytes], target: Path | IO[bytes], mark: bytes = b"", *, stored: tuple[str, ...] = ()
) -> None:
    """Undated, so that the same files give the same bytes. Those with a `stored` suffix are compressed already."""
    with ZipFile(target, "w") as zipped:
        zipped.comment = mark
        for name in sorted(contents):
            (member := ZipInfo(name)).external_attr = 0o644 << 16
            zipped.writestr(member, read(contents[name]), ZIP_STORED if name.endswith(stored) else ZIP_DEFLATED)


def is_marked_zip(path: Path, mark: bytes) -> bool:
    if not path.is_file() or not is_zipfile(path):
        return False
    with ZipFile(path) as zipped:
        return zipped.comment == mark


def is_file_managers(path: Path) -> bool:
    """Whether it is what a file manager leaves in a folder that was merely looked at."""
    return bool(_VIEW_SETTINGS.fullmatch(path.name)) and path.is_file()


def put_in_place(made: Path, folder: Path) -> None:
    """An earlier export is removed only once the new one has its name."""
    earlier = folder.absolute().with_name(f"{folder.absolute().name}-earlier-{os.urandom(3).hex()}")
    try:
        if folder.exists():
            folder.rename(earlier)
        made.rename(folder)
    except BaseException:
        if earlier.exists():
            earlier.rename(folder)
        raise
    shutil.rmtree(earlier, ignore_errors=True)
