"""Where each game's stored files go."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path

from tomlplay.base.paths import user_folder


def safe_name(name: str) -> str:
    """A short file name that every system accepts, and that differs for different names, even in case alone."""
    decomposed = unicodedata.normalize("NFD", name)  # macOS spells accents in file names this way
    words = re.findall("[a-z0-9]+", decomposed.encode("ascii", "ignore").decode().lower())
    digest = hashlib.sha256(decomposed.encode("utf-8", "surrogatepass")).hexdigest()[:10]
    return f"{'-'.join(words)[:32] or 'game'}-{digest}"


def stored_folder() -> Path:
    return user_folder() / "stored"


def game_folder(key: str, mods: Iterable[str] = ()) -> Path:
    """Where the game with this key in the `GameIndex` has its scores and saves, under a set of mods in any order."""
    folder = stored_folder() / safe_name(key)
    names = sorted(set(mods))
    return folder / "with-mods" / safe_name(" \0".join(names)) if names else folder
