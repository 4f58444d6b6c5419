import json
import subprocess
import sys
from importlib import metadata

import pytest

from support import ROOT
from support.games import fault_within, only_error, pointed_at, said
from support.processes import cli_here
from support.rigid import YARD
from tomlplay.testing import faults
from tomlplay_rigid.polygons import area, convex_pieces


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("polygon = [[0, 0], [1, 1]]", "from 3 to 64 corners, but this has 2"),
        ("polygon = []", "from 3 to 64 corners, but this has 0"),
        ("polygon = [[0, 0], [1, 1], [1, 0], [0, 1]]", "crosses itself, where [0, 0] to [1, 1] meets [1, 0] to [0, 1]"),
        ("polygon = [[0, 0], [0.5, 0.5], [1, 1]]", "has no inside"),
        ("polygon = [[-20, 20], [0, -20], [20, 20]]", "shares of collider.size"),
        ("polygons = [[[0, 0], [1, 0], [1, 1]], [[0, 0]]]", "from 3 to 64 corners"),
        ("boxes = [[0, 0, 1]]", "[left, top, width, height]"),
        ("boxes = [[0.5, 0, 1, 1]]", "lies outside the collider"),
        ("circles = [[0.5, 0.5, 0]]", "a diameter of at least"),
        (f"circles = {[[0.5, 0.5, 1]] * 33}", "at most 32"),
        ("mass = 0", "0.001"),
        ("friction = -1", "100"),
    ],
)
def test_a_bad_key_is_refused_at_its_line(line, message):
    fault = only_error(f"{YARD}[prefabs.odd]\ncollider.size = 9\n[prefabs.odd.rigid]\nbounce = 0\n{line}")
    assert message in said(fault) and pointed_at(fault) == line.partition(" = ")[2]


@pytest.mark.parametrize(
    ("do", "prefab", "message"),
    [
        ("spawn(ball).rigid.mass = 0", "ball", "rigid.mass must be from 0.001 to 1,000,000, but is 0"),
        ("spawn(crate, collider={size: [0, 5]})", "crate", "collider.size must be from 0.1"),
        ("spawn(ball, position=[1e300, 0])", "ball", "position must be"),
        ("spawn(ball, count=2000)", "ball", "2,000 rigid bodies lie on top of each other"),
        ("b = spawn(ball); spawn(tie, joint={a: b, b: b})", "tie", "two ends are the same"),
        ("spawn(tie, joint={a: spawn(ball)}).joint.length = -1", "tie", "joint.length must be from 0"),
    ],
)
def test_a_bad_value_from_a_rule_is_a_fault_at_the_prefab(do, prefab, message):
    fault = fault_within(f"{YARD}[scenes.play.rules.odd]\non = 'tick'\ndo = {json.dumps(do.split('; '))}", 2)
    assert message in fault.message and f"[prefabs.{prefab}]" in fault.place.excerpt()


@pytest.mark.parametrize("size", ["0", "[30, 0.01]", "2e6"])
def test_a_size_that_only_a_rigid_body_cannot_have_is_refused_at_its_line(size):
    game = f"{YARD}[prefabs.odd]\ncollider.size = {size}\n"
    assert not [fault for fault in faults(game) if fault.severity == "error"]
    fault = only_error(f"{game}rigid = {{}}")
    assert "a rigid body's collider.size must be from 0.1 to 1,000,000" in fault.message and pointed_at(fault) == size


def test_a_plain_body_cannot_be_rigid_too():
    assert "both `rigid` and `body`" in only_error(YARD.replace("sprite = {}", "body = {}")).message


def test_without_the_extra_the_fault_says_what_to_install(monkeypatch):
    installed = metadata.distributions
    monkeypatch.setattr(metadata, "distributions", lambda **which: () if which.get("name") else installed(**which))
    fault = only_error(YARD)
    assert fault.message == "the plugin 'rigid' needs pymunk, which comes with tomlplay's `physics` extra"
    assert "pip install" in fault.hint and '"pymunk<7.6,>=7.5"' in fault.hint and pointed_at(fault) == '"rigid"]'


def test_with_another_version_of_pymunk_the_fault_says_so(monkeypatch, tmp_path):
    (tmp_path / "pymunk-6.9.0.dist-info").mkdir()
    (tmp_path / "pymunk-6.9.0.dist-info/METADATA").write_text("Name: pymunk\nVersion: 6.9.0\n", "utf-8")
    monkeypatch.syspath_prepend(tmp_path)
    assert "needs another version of pymunk than 6.9.0" in only_error(YARD).message


def test_a_web_export_is_refused_by_name(tmp_path):
    done = cli_here("export", ROOT / "docs/examples/slingshot", "--web", "-o", tmp_path / "site")
    assert done.returncode == 1 and "the plugin 'rigid' needs the package 'pymunk'" in done.stderr
    assert not (tmp_path / "site").exists()


def test_a_concave_polygon_is_cut_into_few_pieces_of_the_same_area():
    comb = [
        (0, 1),
        (0, 0),
        (0.2, 0),
        (0.2, 0.8),
        (0.4, 0.8),
        (0.4, 0),
        (0.6, 0),
        (0.6, 0.8),
        (1, 0.8),
        (1, 1),
        (0.5, 1),
    ]
    for corners in comb, comb[::-1], [*comb, comb[0]]:
        pieces = convex_pieces(corners)
        assert len(pieces) <= 4 and sum(map(area, pieces)) == pytest.approx(0.52)


def test_wild_shapes_and_numbers_never_crash_the_process():
    command = [sys.executable, "-m", "support.rigid_fuzzing", "0", "25"]
    done = subprocess.run(command, cwd=ROOT / "tests", capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr) == (0, ""), done.stdout
    assert "ran" in done.stdout and "faulted" in done.stdout
