"""Shows the player's folder in the system's file manager."""

import os
import subprocess
import sys
import threading
from collections.abc import Callable
from subprocess import DEVNULL

from tomlplay.base.faults import cause_of
from tomlplay.base.paths import user_folder

HAS_FILE_MANAGER = sys.platform != "emscripten"
"""In a browser there is none to show the folder, or to drop files from."""


def open_user_folder(notify: Callable[[str], None]) -> None:
    """`notify` may be called later, from another thread: some file managers return only when they are closed."""
    folder = user_folder().absolute()

    def work() -> None:
        try:
            for name in "games", "mods":
                (folder / name).mkdir(parents=True, exist_ok=True)
            if sys.platform == "win32":
                os.startfile(folder)
            else:
                command = ["open" if sys.platform == "darwin" else "xdg-open", str(folder)]
                subprocess.run(
                    command, stdin=DEVNULL, stdout=DEVNULL, stderr=DEVNULL, check=True, start_new_session=True
                )
        except (FileNotFoundError, subprocess.CalledProcessError):
            notify(f"{folder} could not be opened: no file manager was found")
        except OSError as error:
            notify(f"{folder} could not be opened: {cause_of(error)}")

    threading.Thread(target=work, daemon=True).start()
