"""The import contracts, tried on a skeleton of the package: each must catch what it is there for."""

import subprocess

import pytest

from support import ROOT, TOMLPLAY
from support.processes import environment

PACKAGES = [
    *(path.parent.name for path in ROOT.glob("engine/tomlplay/*/__init__.py")),
    *(path.stem for path in ROOT.glob("engine/tomlplay/[a-z]*.py")),
    *("frontends/desktop", "runtime/plugins"),
]
ALLOWED = {
    "__init__": "tomlplay.loading.part",
    "cli/part": "tomlplay.frontends.desktop.part",
    "frontends/desktop/part": "pyglet.gl",
    "loading/part": "tomlplay.ecs.part",
    "runtime/plugins/finding": "tomlplay.systems.part",
    "systems/part": "tomlplay",
    "systems/other": "tomlplay.systems.part",
    "../tomlplay_rigid/part": "tomlplay, tomlplay.spatial, pymunk",
}


def broken_contracts(folder, imports):
    for package in PACKAGES:
        (folder / "tomlplay" / package).mkdir(parents=True)
        for module in ("__init__", "part"):
            (folder / "tomlplay" / package / f"{module}.py").touch()
    (folder / "tomlplay_rigid").mkdir()
    (folder / "tomlplay_rigid" / "__init__.py").touch()
    for module, imported in (ALLOWED | imports).items():
        (folder / "tomlplay" / f"{module}.py").write_text(f"import {imported}\n")
    done = subprocess.run(
        [TOMLPLAY.with_stem("lint-imports"), "--no-cache", "--config", ROOT / "pyproject.toml"],
        cwd=folder,
        env=environment({"PYTHONIOENCODING": "utf-8", "COLUMNS": 200}),
        capture_output=True,
        encoding="utf-8",
        check=False,
    )
    broken = [line for line in done.stdout.splitlines() if "BROKEN" in line]
    assert bool(done.returncode) == bool(broken), done.stdout + done.stderr
    return "\n".join(broken)


def test_imports_that_point_down_pass(tmp_path):
    assert broken_contracts(tmp_path, {}) == ""


@pytest.mark.parametrize(
    ("module", "imported", "contract"),
    [
        ("ecs/new", "tomlplay.language.part", "down the layers"),
        ("devtools/new", "tomlplay.frontends.desktop", "down the layers"),
        ("stray", "os", "down the layers"),
        ("__init__", "tomlplay.systems.part", "nothing above it"),
        ("language/new", "tomlplay", "Nothing below"),
        ("systems/new", "tomlplay.ecs.part", "as plugins do"),
        ("player/new", "tomlplay.systems.part", "Only the loader"),
        ("../tomlplay_rigid/new", "tomlplay.systems.part", "only the public API"),
        ("systems/new", "pymunk", "nor pymunk"),
        ("cli/new", "pyglet.window", "imports pyglet"),
    ],
)
def test_each_wrong_import_is_caught(tmp_path, module, imported, contract):
    assert contract in broken_contracts(tmp_path, {module: imported})


def test_a_circle_is_caught(tmp_path):
    circle = {"ecs/new": "tomlplay.ecs.part", "ecs/part": "tomlplay.ecs.new"}
    assert "in a circle" in broken_contracts(tmp_path, circle)
