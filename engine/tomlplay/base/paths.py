"""Where the bundled files and the user's own files are."""

import os
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent.parent
BUNDLED = _PACKAGE / "_bundled" if (_PACKAGE / "_bundled").is_dir() else _PACKAGE.parent.parent
"""The folder that holds games/, data/ and assets/: inside an installed package, or the checkout."""

HOME_VARIABLE = "TOMLPLAY_HOME"
_BUNDLED_FOLDERS = tuple(f"{BUNDLED / name}{os.sep}" for name in ("games", "data", "assets"))


def short_name(file: str) -> str:
    """A file's name as people are shown it. Where a bundled one is installed would tell them nothing."""
    return f"<bundled>/{Path(file).relative_to(BUNDLED).as_posix()}" if file.startswith(_BUNDLED_FOLDERS) else file


def is_shared_file(file: str) -> bool:
    """Whether it is among the bundled files that games include."""
    return Path(file).is_relative_to(BUNDLED / "data")


def user_folder() -> Path:
    """The folder for scores, saves, settings and the user's games and mods. It may not exist yet."""
    if chosen := os.environ.get(HOME_VARIABLE):
        return Path(chosen).expanduser()
    import platformdirs

    return platformdirs.user_data_path("tomlplay", appauthor=False)
