import json
import subprocess
from pathlib import Path

import pytest
from PIL import Image

from support import TOMLPLAY, cli
from support.sample import SAMPLE, write_game
from tomlplay.cli import main

COUNTER = """
vars = { n = 0, order = "", best = 0 }
input = { go = ["g"], stop = ["s"], leave = ["q"] }
prefabs.dot = { position = [1.5, 2], velocity = [60, 0], timers.life = 2, vars.friend = "{none(dot)}" }
scenes.play.spawn.dot = 1
scenes.play.ui.count.text = "Count: {n}"
scenes.play.ui.add = { text = "Add ten", do = "n += 10", anchor = "center" }
scenes.play.rules.go = { on = "tick", when = "held(go)", do = "n += 1" }
scenes.play.rules.stop = { on = "press(stop)", do = 'print(f"stopped at {n}")' }
scenes.play.rules.leave = { on = "press(leave)", do = "quit()" }
"""


@pytest.fixture
def run(tmp_path, capsys):
    """Runs a game through a script in this process, and gives the status, stdout and stderr."""

    def run(script, *options, game=COUNTER):
        folder = write_game(tmp_path / "game", game, {"script.toml": script})
        status = main(["run", str(folder), "--script", str(folder / "script.toml"), *map(str, options)])
        return status, *capsys.readouterr()

    return run


def test_json_holds_the_state_and_nothing_else(run):
    status, out, err = run('steps = [{ tick = 1, hold = "g", ticks = 4 }, { tick = 30, tap = "S" }]', "--json")
    state = json.loads(out)
    assert (status, err) == (0, "stopped at 4\n")
    assert (state["tick"], state["scenes"], state["links"], state["text"][0]) == (30, ["play"], [], "Count: 4")
    assert '"vars": {"n": 4, "order": "", "best": 0}' in out
    dot = {"id": 1, "prefab": "dot", "position": [31.5, 2], "velocity": [60, 0], "vars": {"friend": None, "life": 1.5}}
    assert state["entities"] == [dot]


def test_steps_run_by_tick_and_then_as_written(run):
    script = """steps = [
        { tick = 2, do = "order += 'c'", expect = ["order == 'abc'", "n == 0"] },
        { tick = 0, expect = "order == ''" },
        { tick = 1, do = "order += 'a'" },
        { tick = 1, do = ["letter = 'b'", "order += letter"] },
        { tick = 3, every = 2, until = 8, do = "n += 1" },
        { tick = 9, click = "Add ten" },
        { tick = 12, shows = "Count: 13", scene = "play" },
    ]"""
    assert run(script)[::2] == (0, "")


@pytest.mark.parametrize(
    ("step", "words"),
    [
        ('{ tick = 1, pres = "g" }', "did you mean 'press'"),
        ('{ tick = 1, press = "spcae" }', "did you mean 'space'"),
        ("{ tick = 1, press = 1 }", 'press = "1"'),
        ('{ press = "g" }', "when it happens"),
        ('{ tick = "1", press = "g" }', "quotes"),
        ('{ tick = -1, press = "g" }', "at least 0"),
        ('{ tick = 1.5, press = "g" }', "whole number"),
        ("{ tick = 1, click = [1] }", "two numbers"),
        ("{ tick = 1, point = [nan, 1] }", "two numbers"),
        ('{ tick = 1, hold = "g" }', "number of ticks"),
        ('{ tick = 1, tap = "g", until = 3 }', "only goes with 'every'"),
        ('{ tick = 1, type = "' + "x" * 300 + '" }', "limit"),
        ('"press g"', "must be a table"),
        ('{ tick = 1, click = "Add tne" }', "Add ten"),
        ('{ tick = 1, do = "m += 1" }', "'m'"),
        ('{ tick = 1, expect = "n +" }', "error"),
        ('{ tick = 1, expect = "1 / n > 0" }', "zero"),
        ('{ tick = 9, expect = "time > n + 1" }', "time = 0.15"),
        ('{ tick = 1, scene = "plya" }', "did you mean 'play'"),
        ('{ tick = 1, shows = "Won" }', "Count: 0"),
        ('{ tick = 1, tap = "q" }, { tick = 2, expect = "true" }', "quit at tick 1"),
        ('{ tick = 1, hash = "0" }', "differs"),
    ],
)
def test_a_bad_step_is_pointed_at(run, step, words):
    status, _, err = run(f"seed = 1\nsteps = [\n  {step},\n]")
    assert status == 1 and "script.toml:3:" in err and words in err


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("step = []", "did you mean 'steps'"),
        ("steps = 3", "must be a list"),
        ("seed = true", "whole number"),
        ("format = 5", "newer version"),
        ('started = "noon"', "date"),
        ('snapshot = "AAAA"', "damaged"),
        ("stored = { values = 3 }", "stored"),
        ('bindings = { go = ["gg"] }', "no key"),
    ],
)
def test_a_bad_header_is_pointed_at(run, line, words):
    status, _, err = run(line)
    assert status == 1 and "script.toml:1:" in err and words in err


def test_every_failed_expectation_is_shown(run):
    status, out, err = run(
        'steps = [{ tick = 1, every = 1, expect = "n > 5" }, { tick = 4, expect = "n < 0" }]', "--json"
    )
    assert status == 1 and err.count("error:") == 2 and json.loads(out)["tick"] == 4


def test_the_seed_on_the_command_line_wins(run):
    def hash_with(script, *options):
        return json.loads(run(script, "--json", *options, game=SAMPLE)[1])["hash"]

    assert hash_with("seed = 1", "--seed", 2) == hash_with("seed = 2") != hash_with("seed = 1")


def test_resuming_a_save_is_like_never_stopping(run, tmp_path):
    script, save = 'steps = [{ tick = 20, press = "left" }, { tick = 40, tap = ["p", "p"] }]', tmp_path / "a.save"
    run(script, "--ticks", 40, "--save", save, game=SAMPLE)
    resumed = run(script, "--ticks", 50, "--load", save, "--json", game=SAMPLE)
    assert resumed == run(script, "--ticks", 90, "--json", game=SAMPLE) and resumed[0] == 0


def test_the_profile_says_why_a_rule_runs_one_match_at_a_time(run):
    game = """
    vars.n = 0
    prefabs.dot.velocity = [1, 0]
    scenes.play.spawn.dot = 50
    scenes.play.rules.double = { on = "tick", each = "dot", do = "n = (n * 2 + 1) % 7" }
    """
    out = run("ticks = 10", "--profile", game=game)[1]
    assert "system move" in out and "play.double (at most 50 in a tick): it both reads and changes" in out


def test_the_profile_has_painters_and_says_whose_a_system_is(tmp_path):
    game = write_game(tmp_path / "game", 'game.plugins = ["sand.py"]\n[scenes.play]')
    (tmp_path / "game" / "sand.py").write_text(
        "def fall(world): sum(range(10000))\ndef paint(world, canvas): pass\n"
        "def plugin(app): app.add_system('late', fall); app.add_painter(paint)"
    )
    ticks, _, frames = cli("run", game, "--allow-plugins", "--ticks", 2, "--profile").stdout.partition("Painters")
    assert "system sand.fall" in ticks and "sand.paint" not in ticks and "sand.paint: " in frames


def test_the_profile_has_all_that_opens_and_closes_a_scene(run):
    game = """
    prefabs.dot.velocity = [1, 0]
    scenes.play.spawn.dot = 50000
    scenes.play.rules.hear = { on = "event(bye)", do = "print('bye')" }
    scenes.play.rules.begin = { on = "start", each = "dot", do = "dot.velocity.y = 1" }
    scenes.play.rules.end = { on = "tick", do = ["emit(bye)", "quit()"] }
    """
    out = run("ticks = 1", "--profile", game=game)[1]
    matches = {words[1]: words[-1] for words in map(str.split, out.splitlines()) if words[:1] == ["rule"]}
    assert matches == {"play.begin": "50,000", "play.end": "1", "play.hear": "1"} and "system spawn" in out


def test_only_a_chosen_home_is_touched(tmp_path, home):
    game = write_game(tmp_path / "game", 'scenes.play.rules.keep = { on = "start", do = "save()" }')
    elsewhere = dict.fromkeys(("HOME", "XDG_DATA_HOME", "LOCALAPPDATA"), tmp_path / "user")
    assert cli("run", game, env={"TOMLPLAY_HOME": None, **elsewhere}).returncode == 0
    assert not (tmp_path / "user").exists()
    assert cli("run", game).returncode == 0
    assert list(home.rglob("*.save"))


@pytest.mark.parametrize("options", [["--ticks", "-1"], ["--ticks", "x"], ["--scale", "nan"]])
def test_a_wrong_call_exits_with_2(options):
    assert cli("run", "any", *options).returncode == 2


def test_pictures(tmp_path, headless_gl):
    game = """
    game.size = [200, 100]
    prefabs.dot = { position = [20, 50], velocity = [150, 0], sprite = { shape = "box", size = 20, color = "#ff0000" } }
    scenes.play.spawn.dot = 1
    """
    png, gif = tmp_path / "new" / "a.png", tmp_path / "a.gif"
    done = cli("run", write_game(tmp_path, game), "--ticks", 60, "--screenshot", png, "--gif", gif, "--json")
    assert json.loads(done.stdout)["tick"] == 60
    with Image.open(png) as picture, Image.open(gif) as film:
        assert picture.getpixel((170, 50)) == (255, 0, 0) != picture.getpixel((20, 50))
        assert (film.n_frames, film.info["duration"]) == (26, 40)
        film.seek(10)
        assert film.convert("RGB").getpixel((80, 50)) == (255, 0, 0)
    assert "--gif-from" in cli("run", tmp_path, "--ticks", 10**7, "--gif", gif).stderr


def test_a_best_score_from_an_earlier_run_does_not_change_the_hash(run):
    game = 'vars.score = 0\nscoring = {}\nscenes.play.rules.earn = { on = "tick", do = "score += 1" }'
    assert run("ticks = 5", game=game) == run("ticks = 5", game=game)


@pytest.mark.parametrize(("option", "name"), [("--save", "game.toml"), ("--gif", "../game/script.toml")])
def test_no_output_takes_the_place_of_an_input(run, tmp_path, option, name):
    status, _, said = run("seed = 1", option, tmp_path / "game" / name)
    assert status == 1 and "is already there" in said
    assert (tmp_path / "game" / name).read_text(encoding="utf-8") in (COUNTER, "seed = 1")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.parametrize(
    ("where", "status", "said"), [(">/dev/full", 1, "tomlplay: error: [Errno 28]"), (">&-", 0, "")]
)
def test_a_full_or_closed_stdout_gives_no_traceback(tmp_path, where, status, said):
    command = ["sh", "-c", f'"$0" run "$1" {where}', TOMLPLAY, write_game(tmp_path, COUNTER)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == status and done.stderr.startswith(said) and done.stderr.count("\n") == status
