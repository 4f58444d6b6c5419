"""Copies of saves that are about to be replaced."""

import os
import zlib
from contextlib import suppress
from pathlib import Path

from tomlplay.base.faults import Fault, cause_of
from tomlplay.base.limits import Limits
from tomlplay.persistence.outputs import write_file
from tomlplay.persistence.saves.files import Save
from tomlplay.userdata import safe_name

MOST_EARLIER = 10  # for each slot


def keep_for_good(path: Path, folder: Path) -> Path:
    """Copy a save that holds more than this game or engine can use. The same bytes are kept once."""
    data = _read(path)
    return _copy(path, data, folder / f"{path.stem}.kept-{zlib.crc32(data):08x}{path.suffix}")


def keep_for_now(path: Path, folder: Path, limits: Limits) -> None:
    """Add a slot's save to its earlier ones, which are called SLOT.NUMBER.SCENE.save.

    The last one of each scene outlasts the others, so that saves made on a menu never push out the one made in play.
    """
    data = _read(path)
    try:
        scene = Save(data, str(path), limits).header.scene
    except Fault:
        keep_for_good(path, folder)
        return
    found = ((each.name.split(".")[1], each) for each in folder.glob(f"{path.stem}.*.*.save"))
    numbered = sorted((int(number), each) for number, each in found if number.isdecimal())
    name = f"{path.stem}.{numbered[-1][0] + 1 if numbered else 1}.{safe_name(scene)}.save"
    earlier = [*(each for _, each in numbered), _copy(path, data, folder / name)]
    if len(earlier) > MOST_EARLIER:
        scenes = [each.name.split(".")[2] for each in earlier]
        spare = (each for number, each in enumerate(earlier) if scenes[number] in scenes[number + 1 :])
        with suppress(OSError):
            next(spare, earlier[0]).unlink()


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise Fault(f"the earlier save {path} could not be kept: {cause_of(error)}") from None


def _copy(path: Path, data: bytes, copy: Path) -> Path:
    """The copy has the time of the original."""
    write_file(copy, data, "copy of the earlier save")
    with suppress(OSError):
        os.utime(copy, ns=(made := path.stat().st_mtime_ns, made))
    return copy
