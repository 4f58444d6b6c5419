"""Runs a benchmark on the engine of the first release."""

import json
import os
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

COMMIT = "3a8fabc"
DROPPED_PACKAGES = ["pytiled-parser>=2.2.9"]


@contextmanager
def unpacked():
    """A folder with the release's files, and the packages that it alone needs."""
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["git", "archive", "-o", f"{folder}/old.tar", COMMIT], cwd=Path(__file__).parents[2], check=True)
        subprocess.run(["tar", "-xf", "old.tar"], cwd=folder, check=True)
        install = [sys.executable, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
        subprocess.run([*install, "--target", f"{folder}/engine", *DROPPED_PACKAGES], check=True)
        yield Path(folder)


def output_of(root, *command):
    """The JSON that a Python script prints, with the engine of the project in `root`."""
    variables = os.environ | {"PYTHONPATH": str(root / "engine")}
    return json.loads(subprocess.check_output([sys.executable, *command], env=variables))
