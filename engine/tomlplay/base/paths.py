"""Where the bundled files and the user's own files are."""

import os
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent.parent
BUNDLED = _PACKAGE / "_bundled" if (_PACKAGE / "_bundled").is_dir() else _PACKAGE.parent.parent
"""The folder that holds games/, data/ and assets/: inside an installed package, or the checkout."""

HOME_VARIABLE = "TOMLPLAY_HOME"


def user_folder() -> Path:
    """The folder for scores, saves, settings and the user's games and mods. It may not exist yet."""
    if chosen := os.environ.get(HOME_VARIABLE):
        return Path(chosen).expanduser()
    import platformdirs

    return platformdirs.user_data_path("tomlplay", appauthor=False)
