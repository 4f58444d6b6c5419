import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import numpy as np

from support import ROOT, cli
from tomlplay import Velocity
from tomlplay.testing import play

EXAMPLES = ROOT / "docs" / "examples"


def test_birds_come_to_fly_like_their_neighbours():
    def agreement(game):
        birds = game.world.group("bird")
        one, other = birds.pairs(20)
        x, y = birds.view(Velocity).value
        return np.mean(x[one] * x[other] + y[one] * y[other]) / 120**2

    game = play(EXAMPLES / "flocking")
    assert game["count(bird)"] == 5000
    assert abs(agreement(game)) < 0.05
    assert agreement(game.step(120)) > 0.5


def test_a_net_hangs_whole_until_it_is_pulled():
    game = play(EXAMPLES / "springs").step(300)
    woven = len(game.state["links"])
    assert woven == 14 * 11 + 15 * 10
    assert 380 < game["max(k.position.y for k in knot)"] < 480
    game.point([400, 1200]).press("mouse-left").step(60)
    assert len(game.state["links"]) < woven


def test_mice_find_their_way_round_walls_but_not_through_them():
    game = play(EXAMPLES / "pathfinding").step(900)
    fed = game["fed"]
    assert fed > 0
    game.do("spawn(wall, count=15, position=[60, index * cell + 20])").step(900)
    fed = game["fed"]
    assert game.step(300)["fed"] == fed


def test_every_level_of_the_puzzle_can_be_solved():
    game = play(EXAMPLES / "sokoban")
    for route in "dd", "dwddd", "aawawddddsddwdsaaasawdwddaaaaa":
        for key in route:
            assert game.scenes == ["play"]
            game.tap(key).step()
        assert game.scenes == ["play", "solved"]
        game.tap("enter").step(2)
    assert game["[level, moves]"] == (0, 0)
    assert cli("test", EXAMPLES / "sokoban").returncode == 0


def test_an_example_built_as_a_wheel_plays_in_a_clean_environment(tmp_path):
    assert cli("new", "flocking", "--plugin", cwd=tmp_path).returncode == 0
    package, environment = tmp_path / "flocking", tmp_path / "environment"
    subprocess.run([sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider"], cwd=package, check=True)
    shutil.copy(EXAMPLES / "flocking" / "flocking.py", package / "src" / "flocking" / "__init__.py")
    game = (EXAMPLES / "flocking" / "game.toml").read_text("utf-8").replace("flocking.py", "flocking")
    (tmp_path / "birds.toml").write_text(game, "utf-8")
    assert "'flocking' is not installed" in cli("check", tmp_path / "birds.toml").stderr

    for project in package, ROOT:
        build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, project]
        subprocess.run(build, check=True, capture_output=True)
    venv.create(environment, with_pip=True)
    scripts = Path(sysconfig.get_path("scripts", "venv", {"base": environment}))
    variables = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}

    def run(*command):
        return subprocess.run(command, cwd=tmp_path, env=variables, check=True, capture_output=True, text=True).stdout

    run(scripts / "python", "-m", "pip", "install", "--quiet", "--no-compile", *tmp_path.glob("*.whl"))
    assert "flocking 0.1.0" in run(scripts / "tomlplay", "plugins")
    assert '"prefab": "bird"' in run(scripts / "tomlplay", "run", "birds.toml", "--ticks=5", "--json").replace(
        '":"', '": "'
    )
