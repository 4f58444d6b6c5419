import pytest

from support.games import rule
from support.processes import cli_here

GAME = "vars.gold = 9\nprefabs.foe = { collider.size = 5, vars.hp = 1 }\n"


@pytest.fixture
def show(tmp_path):
    def run(text, *key):
        (tmp_path / "game.toml").write_text(GAME + text)
        return cli_here("show", tmp_path / "game.toml", *key, "--code")

    return run


@pytest.mark.parametrize(
    ("keys", "lines"),
    [
        ({"do": "gold += 2"}, ["    $gold += 2.0", "vars_1['gold'] = vars_1['gold'] + 2.0"]),
        ({"each": "foe", "do": "foe.hp = gold"}, ["# cells_1 is .hp", "# More run as arrays.\n"]),
        ({"on": "touch(a=foe, b=foe)", "do": "a.hp = b.hp"}, ["# More run as arrays, in waves."]),
        (
            {"each": "foe", "when": ["foe.id > 0", "gold > 0"], "do": ["gold -= 1", "destroy(foe)"]},
            ["reads and changes 'gold'", "as arrays:\nwhen (id(%foe) > 0.0)", "# Last, as arrays:\nif %reached:"],
        ),
    ],
)
def test_a_rule_is_shown_as_ir_and_as_python(show, keys, lines):
    done = show(rule(**keys), "scenes.play.rules.rule")
    assert done.returncode == 0 and [line for line in lines if line not in done.stdout] == []


@pytest.mark.parametrize(
    ("key", "words"),
    [
        ([], "name a rule"),
        (["vars.gold"], "name a rule"),
        (["scenes.paly.rules.rule"], "did you mean 'play'?"),
        (["scenes.play.rules.rlue"], "did you mean 'rule'?"),
    ],
)
def test_anything_else_is_refused(show, key, words):
    done = show(rule(do="gold = 1"), *key)
    assert done.returncode != 0 and words in done.stderr
