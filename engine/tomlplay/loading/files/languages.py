"""Finds the language files of a game and its mods."""

import re
from collections.abc import Iterator
from pathlib import Path

from tomlplay.base.paths import BUNDLED
from tomlplay.loading.files.sandbox import names_in, real_path

FOLDER = "languages"
CODE_HINT = "write two or three letters, and a region if need be: es, ja, pt-BR"
_TAG = re.compile(r"([a-z]{2,3})(?:[-_]([a-z]{4}))?(?:[-_]([a-z]{2}|[0-9]{3}))?(?:[.@].*)?", re.IGNORECASE | re.ASCII)


def language_code(text: str) -> str:
    """The usual spelling of a tag or a locale's name, such as "pt-BR" for "pt_BR.UTF-8". Empty if it is neither."""
    if not (tag := _TAG.fullmatch(text.strip())):
        return ""
    language, script, region = tag.groups("")
    return "-".join(filter(None, (language.lower(), script.title(), region.upper())))


def files_in_languages(owner: Path) -> Iterator[Path]:
    """The TOML files in the `languages` folder of a game or mod, whatever they are called."""
    for folder in (owner / name for name in names_in(owner) if name.lower() == FOLDER):
        for path in (folder / name for name in names_in(folder) if not name.startswith(".")):
            if path.suffix.lower() == ".toml" and real_path(path).is_relative_to(real_path(owner)):
                yield path


def shipped_files() -> list[Path]:
    """The translations of the shared screens and of the engine's own messages."""
    return list(files_in_languages(BUNDLED / "data"))


def is_language_file(path: Path) -> bool:
    return path.parent.name.lower() == FOLDER and path.suffix.lower() == ".toml" and bool(code_of_file(path))


def code_of_file(path: Path) -> str:
    return "" if "." in path.stem else language_code(path.stem)
