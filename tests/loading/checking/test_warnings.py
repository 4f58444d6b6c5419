"""Each slip gets one warning at its place, and what may be meant gets none."""

import pytest

from support import ROOT
from tomlplay.input.keys import WINDOW_KEYS
from tomlplay.runtime.load import load_game


@pytest.fixture
def warnings(tmp_path):
    def load(game, *mods):
        paths = [tmp_path / f"{name}.toml" for name in ["game", *(f"mod{i}" for i in range(len(mods)))]]
        for path, text in zip(paths, [game, *mods], strict=True):
            path.write_text(text, "utf-8")
        return load_game(paths[0], paths[1:]).warnings

    return load


RULE = "scenes.play.rules.r = "
SLIPS = {
    "a game's var": ("vars.lives = 3 # <-\nscenes.play = {}", "'lives' is never read"),
    "a var that is only changed": (f"vars.n = 0 # <-\n{RULE}{{ on = 'tick', do = 'n += 1' }}", "'n' is never read"),
    "a scene's var": ("scenes.play.vars.n = 0 # <-", "'n' is never read"),
    "an inherited var": (
        "prefabs.foe.vars.hp = 1 # <-\nprefabs.bat = { extends = 'foe', vars.hp = 2 }\nscenes.play.spawn.bat = 1",
        "'hp' is never read",
    ),
    "an event": (
        (
            f"scenes.play.rules.a = {{ on = 'start', do = 'emit(boom)' }}\n"
            f"{RULE}{{ on = 'event(bom)', do = 'quit()' }} # <-"
        ),
        "did you mean 'boom'",
    ),
    "a scene": ("scenes.play = {}\nscenes.secret = {} # <-", "'secret' is never reached"),
    "a scene that opens only itself": (
        "scenes.play = {}\nscenes.loop.rules.r = { on = 'tick', do = 'goto(loop)' } # <-",
        "'loop' is never reached",
    ),
    "a prefab never spawned": (
        f"prefabs.ghost = {{}}\n{RULE}{{ on = 'tick', each = 'ghost', do = 'destroy(ghost)' }} # <-",
        "no 'ghost' is ever spawned",
    ),
    "a prefab of another scene": (
        f"prefabs.dot = {{}}\n{RULE}{{ on = 'spawned(dot)', do = 'goto(next)' }} # <-\nscenes.next.spawn.dot = 1",
        "no 'dot' is ever spawned",
    ),
    "a false condition": (f"{RULE}{{ on = 'tick', when = '1 > 2', do = 'quit()' }} # <-", "never true"),
    "a key of the window's": (
        f"input.zoom = ['z', '{min(WINDOW_KEYS).upper()}'] # <-\nscenes.play = {{}}",
        "window keeps",
    ),
}
MEANT = {
    "a var on the screen": ["vars.n = 1\nscenes.play.ui.n.text = '{n}'"],
    "a var in a formula": [f"vars.n = 1\nformulas.f = 'n'\n{RULE}{{ on = 'tick', when = 'f > 1', do = 'quit()' }}"],
    "a var that a system keeps": [
        "vars = { score = 0, name = '' }\nscoring = {}\nstored.vars = ['name']\nscenes.play = {}"
    ],
    "a parent scene": ["scenes.play.extends = 'base'\nscenes.base = {}"],
    "a parent's rule for one child": [
        (
            "prefabs.dot = {}\nscenes.play = { extends = 'base', spawn.dot = 1 }\n"
            "scenes.base.rules.r = { on = 'spawned(dot)', do = 'quit()' }"
        )
    ],
    "a scene whose name is worked out": [
        f"vars.n = 1\n{RULE}{{ on = 'tick', do = \"goto(f'level_{{n}}')\" }}\nscenes.level_1 = {{}}"
    ],
    "a child of the prefab": [
        (
            f"prefabs = {{ foe = {{}}, bat.extends = 'foe' }}\nscenes.play.spawn.bat = 1\n"
            f"{RULE}{{ on = 'spawned(foe)', do = 'quit()' }}"
        )
    ],
    "a prefab in a var": [
        (
            f"prefabs.bat = {{}}\nvars.next = '{{bat}}'\n{RULE}{{ on = 'start', do = 'spawn(next)' }}\n"
            "scenes.play.rules.s = { on = 'spawned(bat)', do = 'quit()' }"
        )
    ],
    "a rule switched off": [f"{RULE}{{ on = 'tick', when = 'false', do = 'quit()' }}"],
    "what a mod puts out of use": [
        (
            f"vars.n = 1\nprefabs.dot = {{}}\nscenes.play.spawn.dot = 1\n"
            f"{RULE}{{ on = 'tick', when = 'n > 1', do = ['goto(end)', 'emit(won)'] }}\n"
            "scenes.play.rules.s = { on = 'event(won)', each = 'dot', do = 'quit()' }\nscenes.end = {}"
        ),
        "scenes.play = { rules.r = false, spawn.dot = false }",
    ],
    "unused bundled screens": [
        f"include = {[path.name for path in sorted(ROOT.glob('data/*.toml'))]}\nscenes.play = {{}}"
    ],
}


@pytest.mark.parametrize(("game", "words"), SLIPS.values(), ids=SLIPS)
def test_a_slip_is_named_at_its_line(warnings, game, words):
    [warning] = warnings(game)
    assert warning.severity == "warning" and words in str(warning)
    assert game.splitlines()[warning.place.line - 1].endswith("# <-")


@pytest.mark.parametrize("files", MEANT.values(), ids=MEANT)
def test_what_may_be_meant_has_no_warning(warnings, files):
    assert list(map(str, warnings(*files))) == []


def test_a_var_misspelt_in_a_mod_is_named_with_the_one_meant(warnings):
    [warning] = warnings("vars.speed = 1\nscenes.play.ui.n.text = '{speed}'", "vars.sped = 2")
    assert "mod0.toml:1:" in str(warning) and "did you mean 'speed'" in str(warning)
