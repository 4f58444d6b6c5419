"""The engine's own tests under Pyodide, where numpy's indices and default whole numbers have only 32 bits."""

import importlib.util
import re
import shutil
import subprocess
from pathlib import Path
from zipfile import ZipFile

import pytest

from support import ROOT
from tomlplay.devtools.packaging.web.fetching import node, npm_files, pinned_wheels
from tomlplay.devtools.packaging.web.pins import PYODIDE, WHEELS

HERE = Path(__file__).parent
BORROWED = "pytest", "_pytest", "py", "pluggy", "iniconfig", "packaging", "pygments", "_pydecimal"
PARTS = (
    "ecs", "spatial", "systems/grid", "systems/links", "systems/solids", "systems/test_collision.py",
    "systems/test_edges.py", "systems/ui/test_layout.py", "language/test_searches.py", "language/backends",
    "persistence/snapshots",
)  # fmt: skip
OPTIONS = "-q", "--tb=short", "--capture=sys", "--assert=plain", "-pno:cacheprovider", "-pno:faulthandler"


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pyodide")
    for name, content in npm_files(PYODIDE).items():
        (folder / name).write_bytes(content)
    for wheel in pinned_wheels(WHEELS):
        with ZipFile(wheel) as files:
            files.extractall(folder / "packages")
    for path in (*(Path(importlib.util.find_spec(name).origin) for name in BORROWED), HERE / "without_desktop.py"):
        if path.name == "__init__.py":
            shutil.copytree(path.parent, folder / "packages" / path.parent.name)
        else:
            shutil.copy(path, folder / "packages")
    return folder


@pytest.mark.parametrize("part", PARTS)
def test_a_part_of_the_engine_passes_its_tests(work, part):
    runner = node(), HERE / "pytest_in_pyodide.mjs", work, ROOT
    command = [*runner, *OPTIONS, "-pwithout_desktop", f"tests/{part}"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0 and re.search(r"\d+ passed", done.stdout), done.stdout[-8000:] + done.stderr[-2000:]
