"""The peers' environments, each made from PyPI when it is first needed."""

import subprocess
import sys
import venv
from pathlib import Path

FOLDER = Path(__file__).parent / ".venv"
PACKAGES = {
    "libraries": ["esper==3.9", "pygame-ce==2.5.9", "pymunk>=7,<8", "scipy>=1.17,<2"],
    "arcade": ["arcade==3.3.3"],  # apart, since it pins an older pymunk and Pillow
}


def python_of(name):
    """The interpreter of an environment. With no name, this one, which has the engine."""
    if name is None:
        return Path(sys.executable)
    folder = FOLDER / name
    python = folder / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
    stamp, wanted = folder / "installed.txt", "\n".join([sys.version, *PACKAGES[name]])
    if not (python.exists() and stamp.exists() and stamp.read_text("utf-8") == wanted):
        print(f"Installing {', '.join(PACKAGES[name])}", file=sys.stderr)
        venv.create(folder, clear=True, with_pip=True, symlinks=sys.platform != "win32")
        install = [python, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", *PACKAGES[name]]
        subprocess.run(install, check=True)
        stamp.write_text(wanted, "utf-8")
    return python
