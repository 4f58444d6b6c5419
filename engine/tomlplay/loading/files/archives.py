"""Unpacks a zipped game or mod into a temporary folder that lasts as long as the process."""

import os
import re
import shutil
import stat
import sys
import tempfile
import zlib
from contextlib import suppress
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from tomlplay.base.faults import Fault, Place, Source
from tomlplay.base.limits import Limits

MAX_MEMBERS = 20_000
_MAX_FOLDER_DEPTH = 32
CLUTTER = {"__MACOSX", ".DS_Store", "Thumbs.db", "desktop.ini"}
_WINDOWS_DEVICE = re.compile(r"(?i)(con|conin\$|conout\$|prn|aux|nul|(com|lpt)[\d¹²³]) *(\..*)?")

_unpacked: dict[tuple[Path, int, int], Path] = {}
_origins: dict[Path, tuple[Path, tempfile.TemporaryDirectory[str]]] = {}


def unpack(archive: Path, limits: Limits) -> Path:
    """The zip's one top folder, or else a folder with the zip's name. An unchanged zip is unpacked once."""
    try:
        status = archive.stat()
        key = (archive.resolve(), status.st_mtime_ns, status.st_size)
        if key not in _unpacked:
            with ZipFile(archive) as zipped:
                _unpacked[key] = _extract(zipped, archive, limits)
        return _unpacked[key]
    except Fault as fault:
        raise fault.at(Place(Source(str(archive), ""))) from None
    except (BadZipFile, zlib.error, EOFError, OSError, ValueError, OverflowError, NotImplementedError) as error:
        cause = error.strerror if isinstance(error, OSError) and error.strerror else "it is damaged, or not a zip"
        raise Fault(f"this zip cannot be unpacked: {cause}", Place(Source(str(archive), ""))) from None


def shown_path(path: Path) -> Path:
    """The path as its user knows it: one in an unpacked zip becomes `x.zip/inner.toml`."""
    for folder, (archive, _) in _origins.items():
        if path.is_relative_to(folder):
            return archive / path.relative_to(folder)
    return path


def outer_file(path: Path) -> Path:
    """The file itself, or the zip that it came out of."""
    shown = shown_path(path)
    return next(filter(os.path.isfile, shown.parents), shown)


def _extract(zipped: ZipFile, archive: Path, limits: Limits) -> Path:
    if len(zipped.infolist()) > MAX_MEMBERS:
        raise Fault(f"this zip holds more files than the limit of {MAX_MEMBERS:,}")
    listed = ((_safe_parts(member), member) for member in zipped.infolist())
    files = {parts: member for parts, member in listed if parts and CLUTTER.isdisjoint(parts)}
    toml_bytes = sum(member.file_size for parts, member in files.items() if parts[-1].lower().endswith(".toml"))
    limits.check("total_bytes", toml_bytes, "bytes of TOML in this zip")
    limits.check("asset_bytes", sum(member.file_size for member in files.values()), "bytes unpacked from this zip")

    temporary = tempfile.TemporaryDirectory(prefix="tomlplay-", ignore_cleanup_errors=True)
    folder = Path(temporary.name).resolve() / (archive.stem.strip(". ") or "zip")
    folder.mkdir()
    try:
        for parts, member in files.items():
            target = folder.joinpath(*parts)
            target.parent.mkdir(parents=True, exist_ok=True)
            with zipped.open(member) as packed, target.open("wb") as file:
                shutil.copyfileobj(packed, file)  # stops at the declared size, which was checked above
    except BaseException:
        temporary.cleanup()
        raise
    _origins[folder] = (archive, temporary)
    tops = list(folder.iterdir())
    return tops[0] if len(tops) == 1 and tops[0].is_dir() else folder


def _safe_parts(member: ZipInfo) -> tuple[str, ...]:
    """The folders and name to unpack a file to; nothing for a folder."""
    name = member.filename.replace("\\", "/")
    if not member.flag_bits & 0x800:  # macOS writes UTF-8 names without setting this flag
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    parts = tuple(part for part in name.split("/") if part not in ("", "."))
    if name.startswith("/") or ":" in name or any(not part.strip(". ") for part in parts):
        raise Fault(f"'{name}' in this zip would be unpacked outside its folder")
    if sys.platform == "win32" and any(map(_WINDOWS_DEVICE.fullmatch, parts)):
        raise Fault(f"'{name}' in this zip has the name of a device on Windows", hint="rename the file")
    if len(parts) > _MAX_FOLDER_DEPTH:
        raise Fault(f"'{name[:80]}' in this zip is deeper than the limit of {_MAX_FOLDER_DEPTH} folders")
    if stat.S_ISLNK(member.external_attr >> 16):
        raise Fault(f"'{name}' in this zip is a link, which could lead outside its folder", hint="zip the file itself")
    if member.flag_bits & 1:
        raise Fault(f"'{name}' in this zip needs a password", hint="zip it again without one")
    if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):  # other methods unpack without a bound on memory
        raise Fault(f"'{name}' in this zip is packed in an unusual way", hint="zip it again with the Deflate method")
    return () if name.endswith("/") else parts
