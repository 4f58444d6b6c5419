"""The fonts of this machine: the last resort for drawing a letter, and never a part of layout."""

import os
import re
from functools import cache, lru_cache
from pathlib import Path

from tomlplay.graphics.text.shaping import first_with
from tomlplay.graphics.text.typefaces import Typeface

_FOLDERS = (
    "~/.local/share/fonts", "~/.fonts", "/usr/local/share/fonts", "/usr/share/fonts", "$WINDIR/Fonts",
    "~/Library/Fonts", "/Library/Fonts", "/System/Library/Fonts",
)  # fmt: skip
# Those with wide ranges, best first. A machine may have thousands of others, which are not worth opening.
_NAMES = (
    "NotoSans(Arabic|Hebrew|CJK)-Regular", "DejaVuSans", "segoeui", "seguisym", "seguiemj", "msyh", "YuGothR", "malgun",
    "Nirmala", "LeelawUI", "ebrima", "Arial Unicode", "Hiragino Sans GB", "Apple Symbols", "Apple Color Emoji",
    "NotoColorEmoji", r"NotoSans\w*(-Regular|\[.*\])", "DroidSansFallbackFull", "FreeSans", "unifont",
)  # fmt: skip


@lru_cache(maxsize=4096)
def face_for(text: str) -> Typeface | None:
    """One that has all of a text."""
    return first_with(text, filter(None, map(_opened, _paths())))


@cache
def _paths() -> list[Path]:
    folders = (os.path.expanduser(os.path.expandvars(name)) for name in _FOLDERS)  # noqa: PTH111
    found = sorted((name, parent) for folder in folders for parent, _, names in os.walk(folder) for name in names)
    patterns = [re.compile(rf"(?i){name}\.(ttf|otf|ttc)") for name in _NAMES]
    return [Path(parent, name) for pattern in patterns for name, parent in found if pattern.fullmatch(name)]


@cache
def _opened(path: Path) -> Typeface | None:
    import uharfbuzz as hb

    try:
        return Typeface(hb.Face(hb.Blob.from_file_path(path)))
    except hb.HarfBuzzError:
        return None
