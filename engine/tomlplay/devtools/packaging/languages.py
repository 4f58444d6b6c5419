"""The language files of a copy of a game."""

from pathlib import Path

import tomli_w

from tomlplay.base.limits import Limits
from tomlplay.loading.files.languages import FOLDER, code_of_file
from tomlplay.loading.merging.mods import Merged
from tomlplay.translation.entries import canonical
from tomlplay.translation.files import LanguageFile


def language_contents(merged: Merged) -> dict[str, Path | bytes]:
    """One for each language, with what the mods have translated built in."""
    layers: dict[str, list[Path]] = {}
    for path in merged.language_files:
        layers.setdefault(f"{FOLDER}/{code_of_file(path)}.toml", []).append(path)
    return {name: _merged(paths) if paths[1:] else paths[0] for name, paths in layers.items()}


def _merged(paths: list[Path]) -> bytes:
    pairs = (pair for path in paths for pair in LanguageFile(path, Limits()).document.data.items())
    return tomli_w.dumps(dict({canonical(key): (key, text) for key, text in pairs if text}.values())).encode()
