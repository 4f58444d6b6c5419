"""Slips in a plugin's triggers, functions and settings, and the tools that show them."""

import re
import textwrap

import pytest

from tomlplay import Fault
from tomlplay.ecs import values
from tomlplay.runtime.plugins import guards
from tomlplay.testing import check_determinism, faults, play

GAME = """
game.plugins = ["mine.py"]
vars.score = 0
input.jump = "space"
prefabs.bead = { position = [3, 4], knot = {} }
prefabs.rock = {}
scenes.play.spawn = { bead = 2, rock = 1 }
"""
PLUGIN = """
import numpy as np
from tomlplay import *
from tomlplay.arrays import Floats

class Knot(Component):
    length: Number = 20
    color: Color = "tan"

class Ropes(Settings):
    passes: int = 8
    color: Color = "khaki"

    def validate(self):
        if self.has("passes") and self.passes < 1:
            raise self.fault("too few", "passes")

class Kept:
    count = 0

def cut(world: World, knot: Entity) -> None:
    world.component(knot, Knot).length = 0

def plugin(app):
    app.add_component("knot", Knot)
    app.add_settings("ropes", Ropes)
    app.add_resource(Kept)
    app.add_action("cut", cut)
"""


def files(adding=""):
    return {"mine.py": PLUGIN + textwrap.indent(textwrap.dedent(adding), "    ")}


def system(body, more=""):
    return files(f"def work(world):\n    {body}\napp.add_system(Phase.LATE, work{more})")


TRIGGER = """
def low(call):
    family = call.entity(0)
    call.provide("depth", float)
    def find(world):
        hit = world.group(family)
        return {}
    {}
app.add_trigger("low", low)
"""
ON_LOW = GAME + 'scenes.play.rules.sink = { on = "low(bead)", do = "score += depth * bead.position.x" }'


@pytest.mark.parametrize("given", ["Matches.of(hit, depth=np.array([1.0, 2]))", "Matches(2, [hit], {'depth': [1, 2]})"])
def test_a_trigger_gives_matches(given):
    assert play(ON_LOW, files=files(TRIGGER.format(given, "return find"))).step()["score"] == 9


def test_a_trigger_that_returns_no_function_is_refused_on_loading():
    (fault,) = faults(ON_LOW, files=files(TRIGGER.format("None", "")))
    assert "return find" in fault.hint
    assert "def low(call)" in fault.place.excerpt()


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ("hit", "<Group of 2: [1 2]> in place of Matches"),
        ("Matches(hit)", "as the number of its matches"),
        ("Matches(2, hit)", "in place of a list of groups"),
        ("Matches(2, [hit.ids])", "in place of a list of groups"),
        ("Matches(2)", "fewer groups than the 1"),
        ("Matches(3, [hit])", "3 as the number of its matches, but a group of 2"),
        ("Matches.of(world.group('rock'))", "the prefab 'rock' where it binds 'bead'"),
        ("Matches.of(hit)", "no value for 'depth'"),
        ("Matches.of(hit, depth=np.ones(3))", "3 values for 'depth'"),
        ("Matches.of(hit, depth='deep')", "a value of another type"),
    ],
)
def test_a_triggers_wrong_matches_are_a_fault_at_its_function(given, said):
    with pytest.raises(Fault, match="the trigger 'low' of the plugin 'mine' gave") as caught:
        play(ON_LOW, files=files(TRIGGER.format(given, "return find"))).step()
    assert said in caught.value.message
    assert "def find(world)" in caught.value.place.excerpt()


CUTTING = GAME + 'scenes.play.rules.snip = { on = "tick", each = "rock", do = "cut(rock)" }'


def test_a_failing_action_names_its_call_its_rule_and_the_prefab():
    with pytest.raises(Fault, match=r"has no Knot \(its prefab is 'rock'\)") as caught:
        play(CUTTING, files=files()).step()
    assert re.search(r"cut\(...\) was called at \S+game.toml:8:62\n  in the rule 'snip'", str(caught.value))


AUDIT = """
def rope(prefab: PrefabName) -> None: pass
def is_bead(name):
    if name != "bead":
        raise Fault(f"{name} is no bead")
def audit(audit):
    for call in audit.calls("cut"):
        audit.check_component(call, "knot", Knot)
    for call in audit.calls("rope"):
        audit.check(call.site, call.arguments["prefab"], is_bead)
app.add_action("rope", rope)
app.add_check(lambda game, report: game.audits.append(audit))
"""


@pytest.mark.parametrize(("others", "severity"), [([], "error"), ([lambda app: None], "warning")])
def test_an_audit_finds_a_missing_component(others, severity):
    (fault,) = (it for it in faults(CUTTING, files=files(AUDIT), plugins=others) if "score" not in it.message)
    assert (fault.message, fault.severity) == ("a rock has no `knot`, which this needs", severity)


@pytest.mark.parametrize("prefab", ["rock", "'rock'", "rock if score > 0 else bead"])
def test_an_audit_is_given_a_prefabs_name(prefab):
    game = GAME + f'scenes.play.rules.hang = {{ on = "start", do = ["rope(bead)", "rope({prefab})"] }}'
    assert [it.message for it in faults(game, files=files(AUDIT)) if "bead" in it.message] == ["rock is no bead"]


@pytest.mark.parametrize(("passes", "said"), [("4.5", "must be a whole number"), ('"{8 + score}"', "varies('passes')")])
def test_a_setting_that_the_plugin_cannot_take_is_a_fault_at_its_key(passes, said):
    (fault,) = faults(f"{GAME}scenes.play.ropes.passes = {passes}", files=files())
    assert said in str(fault)
    assert passes in fault.place.excerpt()


def test_what_is_declared_as_int_arrives_as_one():
    adding = """
        def steps(world: World, more: int) -> float:
            return len(range(world.needed_settings(Ropes).passes + more))
        app.add_function("steps", steps)
    """
    assert play(GAME + "scenes.play.ropes.passes = 3", files=files(adding))["steps(2)"] == 5
    with pytest.raises(Fault, match=r"write ropes = \{\}"):
        play(GAME, files=files(adding))["steps(2)"]


def test_vectors_have_the_arithmetic_of_toml():
    adding = "def half(v: Vector, w: Vector) -> Vector: return -(2 * v + w - (1, 1)) / 2\n"
    adding += "app.add_function('half', half)"
    game = play(GAME, files=files(adding))
    assert game["half([1, 2], [10, 20])"] == game["-(2 * [1, 2] + [10, 20] - [1, 1]) / 2"] == (-5.5, -11.5)


def test_a_vectorized_function_must_give_a_value_for_each_call():
    adding = "def swell(x: Floats) -> Floats: return np.ones(5)\napp.add_function('swell', swell, vectorized=True)"
    with pytest.raises(Fault, match=r"swell\(...\) of the plugin 'mine' was given arrays of ., but returned one of 5"):
        play(GAME, files=files(adding))["sum(swell(it.knot.length) for it in bead)"]


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("world.spawn('bead', 3, position=np.zeros((3, 2)))", "for many (xs, ys)"),
        ("world.spawn('bead', position=(np.zeros(3), 0))", "their number as the second argument"),
        ("world.component(0, Knot)", "0 stands for no entity"),
        ("np.int32([0])[0] = 2**32 - 1", "32 bits on the web"),
    ],
)
def test_slips_in_a_system_get_a_hint_that_fits(body, said):
    with pytest.raises(Fault) as caught:
        play(GAME, files=system(body)).step()
    assert said in str(caught.value)


def test_an_action_that_the_game_lacks_is_warned_of_once_at_the_plugins_line():
    with pytest.warns(UserWarning, match="no action called 'jmup'; did you mean 'jump'") as caught:
        play(GAME, files=system("world.input.held('jump'), world.input.held('jmup')")).step(3)
    assert [each.filename[-7:] for each in caught] == ["mine.py"]


@pytest.mark.parametrize(
    ("more", "runs"),
    [("", 0), ("scenes.play.ropes = {}", 1), ("scenes.play.ropes = {}\nscenes.play.spawn.bead = 0", 0)],
)
def test_a_system_can_need_several_things(more, runs):
    game = play(GAME, mods=[more] * bool(more), files=system("world.set('score', 1)", ", needs=[Knot, Ropes]"))
    assert game.step()["score"] == runs


def test_components_and_settings_can_be_printed(capsys):
    body = "print(world.component(1, Knot), world.query(Position, Knot)[0], "
    body += "world.settings(Ropes), world.group(Knot).prefabs)"
    game = play(GAME + "scenes.play.ropes.color = \"{'red' if score > 0 else 'tan'}\"", files=system(body)).step()
    printed = capsys.readouterr().out
    assert printed.startswith("Knot(length=20.0, color=3535047935) (Position(value=[[3. 3.], [4. 4.]]")
    assert printed.endswith("Ropes(passes=8, color={...}) Names(['bead', 'bead'])\n")
    assert game.fields(1) == {"position": [3, 4], "knot.length": 20, "knot.color": "#d2b48c"}


def test_one_colour_keeps_its_own_width_where_numpys_integers_have_32_bits(monkeypatch):
    monkeypatch.setattr(values, "PackedColor", values._WideInt)
    body = "world.set('score', (np.int32([1]) * world.settings(Ropes).color + world.component(1, Knot).color)[0])"
    assert play(GAME + "scenes.play.ropes = {}", files=system(body)).step()["score"] == 0xF0E68CFF + 0xD2B48CFF


def test_an_exported_games_plugin_has_its_line_though_it_lies_in_the_engines_package(monkeypatch, tmp_path):
    (folder := tmp_path / "games" / "mine").mkdir(parents=True)
    (folder / "game.toml").write_text(GAME)
    (folder / "mine.py").write_text(system("1 / 0")["mine.py"])
    monkeypatch.setattr(guards, "BUNDLED", tmp_path)
    monkeypatch.setattr(guards, "_LIBRARIES", (*guards._LIBRARIES, str(tmp_path)))
    with pytest.raises(Fault) as caught:
        play(folder).step()
    assert "1 / 0" in caught.value.place.excerpt()


def test_a_file_that_is_named_without_its_suffix_is_pointed_to():
    (fault,) = faults(GAME.replace("mine.py", "mine"), files=files())
    assert 'write "mine.py"' in fault.hint


HIDDEN_STATE = "it = world.resource(Kept); it._seen = vars(it).get('_seen', 0) + 1; world.set('score', it._seen)"


@pytest.mark.parametrize(
    ("plugin", "said"),
    [
        (system("world.resource(Kept).count = np.random.random()"), "(?s)tick 1 when it is played again.*Kept: count"),
        (files("app.add_painter(lambda world, canvas: world.set('score', 1))"), "(?s)is painted.*score was 0"),
        (system(HIDDEN_STATE), "tick 2 when it is saved and loaded"),
    ],
)
def test_what_breaks_determinism_is_named(plugin, said):
    with pytest.raises(Fault, match=said):
        check_determinism(GAME, 5, files=plugin)


def test_a_sound_plugin_is_deterministic():
    played = []
    sound = system("world.resource(Kept).count += world.random('r') + world.input.held('jump')")
    check_determinism(GAME, 9, lambda game: played.append(game.tap("space")), files=sound)
    assert played[-1].tick == 9
