"""What a plugin's author sees in strict mypy. One run checks the manual, the examples and the lines below."""

import re
import shutil
import subprocess
import sys

import pytest

from support import ROOT
from support.pages import blocks

PLUGIN = """
from typing import Annotated, Literal, assert_type

import numpy as np
from numpy.typing import NDArray

from tomlplay import Color, Component, Entity, Flag, Image, Names, Number, Point, Position, Settings, Size, Text
from tomlplay import Timer, Vector, Velocity, World
from tomlplay.fields import Between, Choice, Reference

class Magnet(Component):
    to: Vector = (400, 300)
    strength: Annotated[Number, Between(0)] = 2
    plain: float = 2
    on: Flag = True
    label: Text = ""
    reach: Size = 8
    tint: Color = "red"
    rest: Timer = 0.5
    picture: Image = "dot.png"
    pole: Choice[Literal["north", "south"]] = "north"
    holds: Reference = None
    owner: Entity

class Wind(Settings):
    push: Vector = (1, 0)
    gust: Number = 2
    picture: Image | None = None

class Wrong(Component):
    strength: Number = "strong"  # assignment
    to: Vector = 3  # assignment

def halfway(start: Vector, share: Number = 0.5) -> Vector:
    return Point(start.x * share, start.y * share)

def system(world: World, wind: Wind) -> None:
    assert_type(wind.gust, float)
    assert_type(wind.push.x, float)
    assert_type(wind.picture, str | None)
    for position, velocity, magnet in world.query(Position, Velocity, Magnet):
        assert_type(position.x, NDArray[np.float64])
        assert_type(magnet.to.x, NDArray[np.float64])
        assert_type(magnet.reach.y, NDArray[np.float64])
        assert_type(magnet.strength, NDArray[np.float64])
        assert_type(magnet.rest, NDArray[np.float64])
        assert_type(magnet.on, NDArray[np.bool_])
        assert_type(magnet.pole == "north", NDArray[np.bool_])
        assert_type(magnet.tint, NDArray[np.uint32])
        assert_type(magnet.holds, NDArray[np.int64])
        assert_type(magnet.owner, NDArray[np.int64])
        assert_type(magnet.picture, Names[str])
        velocity.x += (magnet.to.x - position.x) * magnet.plain * world.dt
        magnet.strength, magnet.on, magnet.to, magnet.pole = 1, position.x > 0, position.value, "south"
        print(position.xx)  # attr-defined
        print(magnet.to.z)  # attr-defined
        print(wind.gusts)  # attr-defined
        magnet.strenght = 1  # attr-defined
        position.xx = 1  # attr-defined
        magnet.strength = "strong"  # assignment
        position.x = "left"  # assignment
        magnet.pole = "east"  # assignment
        magnet.to = 3  # assignment
"""


@pytest.fixture(scope="module")
def errors(tmp_path_factory, pytestconfig):
    """Each error's file, line and code, and its whole text."""
    folder = tmp_path_factory.mktemp("typing")
    (folder / "columns.py").write_text(PLUGIN)
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for block in blocks(page):
            if block.language == "python":
                (folder / f"{page.stem.replace('-', '_')}_{block.line}.py").write_text(block.text, "utf-8")
    template = ROOT / "data/templates/plugin"
    shutil.copytree(template / "src", folder, dirs_exist_ok=True)
    for path in [*ROOT.glob("docs/examples/*/*.py"), *template.glob("tests/*.py")]:
        shutil.copy(path, folder)
    command = [sys.executable, "-m", "mypy", "--strict", "--cache-dir", pytestconfig.cache.mkdir("mypy"), "."]
    done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", check=False)
    assert done.returncode == 1, done.stdout + done.stderr
    found = re.finditer(r"(?m)^(.+?):(\d+): error: .*\[([\w-]+)\]$", done.stdout)
    return {(error[1], int(error[2]), error[3]): error[0] for error in found}


def test_the_manual_the_examples_and_the_template_pass(errors):
    assert [text for (file, _, _), text in errors.items() if file != "columns.py"] == []


def test_columns_are_arrays_and_each_mistake_is_an_error(errors):
    lines = enumerate(PLUGIN.splitlines(), 1)
    marked = {("columns.py", number, line.partition("  # ")[2]) for number, line in lines if "  # " in line}
    assert {error for error in errors if error[0] == "columns.py"} == marked, "\n".join(errors.values())
