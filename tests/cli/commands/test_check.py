import json

import pytest

from support import ROOT, cli
from support.pages import call
from tomlplay.testing import faults

BROKEN = """\
vars.score = 0
prefabs.dot.velocty = [1, 2]
[scenes.play.rules.earn]
on = "tick"
do = '''
score += 1
if score > 3:
    scroe += 1
'''
"""


def test_every_fault_goes_to_stderr_and_as_json_to_stdout(tmp_path):
    (tmp_path / "game.toml").write_text(BROKEN)
    done = cli("check", "game.toml", "--json", cwd=tmp_path)
    answer = json.loads(done.stdout)
    assert (done.returncode, answer["ok"]) == (1, False)
    assert [(fault["path"], fault["line"], fault["column"], fault["hint"]) for fault in answer["faults"]] == [
        ("game.toml", 2, 13, "did you mean 'velocity'?"),
        ("game.toml", 8, 5, "did you mean 'score'?"),
    ]
    assert "game.toml:2:13: error: " in done.stderr and "game.toml:8:5: error: " in done.stderr


@pytest.mark.parametrize(
    ("text", "hint"),
    [
        ("vars.n = '2,5'\nscenes.play.rules.r = { on = 'tick', do = 'n += 1' }", "game.toml:1:10: write n = 2.5"),
        ("vars.on = 'True'\nscenes.play.rules.r = { on = 'tick', when = 'on', do = 'quit()' }", "write on = true"),
        (
            (
                "prefabs = { thing.collider.size = 9, a.extends = 'Thing' }\n"
                "scenes.play.rules.r = { on = 'touch(x=a, y=a)', do = 'quit()' }"
            ),
            "did you mean 'thing'?",
        ),
    ],
)
def test_one_slip_gives_one_error_that_names_its_cause(text, hint):
    [fault] = faults(text)
    assert fault.hint.endswith(hint)


def test_a_missing_game_is_a_fault_with_no_place():
    done = cli("check", "no-such-game", "--json")
    [fault] = json.loads(done.stdout)["faults"]
    assert (done.returncode, fault["path"], fault["line"]) == (1, None, None)


def test_warnings_fail_only_when_strict(tmp_path):
    (tmp_path / "game.toml").write_text("vars.idle = 1\nscenes.play = {}")
    status, printed = call("check", tmp_path)
    assert status == 0 and printed.count(": warning: ") == 1 and printed.endswith(": 1 warning\n")
    assert call("check", tmp_path, "--strict")[0] == 1


@pytest.mark.parametrize("game", sorted(path.name for path in (ROOT / "games").iterdir()))
def test_bundled_games_have_no_warnings(game):
    assert call("check", game, "--strict") == (0, f"{game}: no faults\n")


def test_a_picture_that_is_cut_short_is_found_where_it_is_named(tmp_path):
    (tmp_path / "a.png").write_bytes((ROOT / "assets" / "ui" / "icon.png").read_bytes()[:-100])
    (tmp_path / "game.toml").write_text('scenes.play.spawn.a = 1\nprefabs.a.sprite.image = "a.png"', encoding="utf-8")
    done = cli("check", tmp_path)
    assert done.returncode == 1 and "game.toml:2:" in done.stderr and "damaged" in done.stderr
