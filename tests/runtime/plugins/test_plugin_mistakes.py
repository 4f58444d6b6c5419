"""What plugin authors get wrong, and what they are told."""

import textwrap

import pytest

from tomlplay import Fault
from tomlplay.persistence.snapshots.restoring import restore
from tomlplay.persistence.snapshots.taking import take
from tomlplay.testing import faults, play

GAME = """
game.plugins = ["mine.py"]
vars.score = 0
prefabs.leaf = { velocity = [0, 0], wind = {} }
scenes.play.spawn.leaf = 3
"""
PLUGIN = """
import sys
from dataclasses import dataclass
import esper
from tomlplay import *

class Wind(Component):
    push: Vector = (60, 0)

class Other(Component):
    size: float = 1

class Cull(esper.Processor):
    def process(self, world, dt): pass

class Loose:
    size: float = 1

kept = []

def blow(world):
{system}

def plugin(app):
    app.add_component("wind", Wind)
    app.add_system(Phase.FORCES, blow)
{adding}
"""


def source(system="pass", adding="pass"):
    return PLUGIN.format(system=textwrap.indent(system, "    "), adding=textwrap.indent(adding, "    "))


def line_of(fault):
    return fault.place.source.text.splitlines()[fault.place.line - 1].strip()


@pytest.mark.parametrize(
    ("system", "advice"),
    [
        ("kept.append(world.query(Velocity)[0][0].x); kept[0] += 1", "or keep a .copy()"),
        ("kept.append(world.group('leaf')); world.destroy(kept[0] if kept[1:] else [])", "kept past the system"),
        ("esper.component_for_entity(99, Wind)", "KeyError: 99"),
        ("for wind in world.query(Wind): wind.push", "for (a,) in world.query(A)"),
        ("for velocity, wind in world.query(Velocity, Wind): velocity += wind.push", "one part at a time"),
        ("world.query(Wind)[0][0].psh", "did you mean 'push'?"),
        ("world.query('wind')", "given as its class"),
        ("world.query(Other)", 'app.add_component("name", Other)'),
        ("world.add_component(1, Other)", 'app.add_component("name", Other)'),
        ("world.add_component(1, Wind(push=(1, 2)))", "field=value"),
        ("world.get('scor')", "did you mean 'score'?"),
        ("world.emit('boom')", "app.add_event('boom', ...)"),
        ("sys.exit()", "SceneRequest('quit')"),
    ],
)
def test_a_mistake_in_a_system_is_shown_at_its_line(system, advice):
    with pytest.raises(Fault) as caught:
        play(GAME, files={"mine.py": source(system)}).step(2)
    assert "the plugin 'mine' failed in its system 'blow' while running tick" in caught.value.message
    assert advice in str(caught.value)
    assert line_of(caught.value) == system
    assert play(GAME, files={"mine.py": source()}).step(2)["count(leaf)"] == 3


@pytest.mark.parametrize(
    ("adding", "advice"),
    [
        ("app.add_system(blow, Phase.LATE)", "takes the phase first"),
        ("app.add_system(Phase.LATE, Cull)", "pass an instance: Cull()"),
        ("app.add_system(Phase.LATE, Cull())", "def process(self, world)"),
        ("app.add_painter(blow)", "the world and the canvas"),
        ("app.add_component('vars', Other)", "the engine has already"),
        ("app.add_component('wind', Other)", "adds the component 'wind' twice"),
        ("app.add_component('gust', Wind)", "is a component already"),
        ("app.add_component('my thing', Other)", "letters, digits and _"),
        ("app.add_component('other', Loose)", "write class Loose(Component)"),
        ("app.add_component('other', dataclass(Other))", "take out @dataclass"),
        ("app.add_component('other', type('Bare', (Component,), {'mass': 1.5}))", "write mass: float = 1.5"),
        ("app.add_resource(Cull())", "takes a class"),
        ("app.add_function('abs', abs)", "the engine has already"),
        ("app.add_function('same', lambda x: x)", "needs a type annotation for 'x'"),
        ("app.add_phase('movement', after='late')", "the engine has already"),
        ("app.add_event('boom', parts=tuple)", "not a type that games can use"),
    ],
)
def test_a_mistake_in_adding_is_shown_at_its_line(adding, advice):
    (fault,) = faults(GAME, files={"mine.py": source(adding=adding)})
    assert advice in str(fault)
    assert line_of(fault) == adding


def test_nan_that_is_written_straight_into_a_column_is_caught():
    game = play(GAME, files={"mine.py": source("world.query(Velocity)[0][0].y[1] = float('nan')")})
    with pytest.raises(Fault, match=r"its system 'blow' while running tick 1: it left NaN or infinity in Velocity\.y"):
        game.step()


def test_an_order_that_the_phases_forbid_is_refused():
    (fault,) = faults(GAME, files={"mine.py": source(adding="app.add_system(Phase.INPUT, print, after=blow)")})
    assert "is in the phase 'input', so it cannot run after 'blow'" in fault.message


@pytest.mark.parametrize(("returns", "body"), [("float", "pass"), ("float", "return 'a'"), ("Vector", "return 1")])
def test_a_function_must_return_what_it_promises(returns, body):
    mine = source(adding=f"def gust() -> {returns}: {body}\napp.add_function('gust', gust)")
    game = play(GAME, files={"mine.py": mine})
    with pytest.raises(Fault, match=r"gust\(...\) of the plugin 'mine' must return a"):
        game["gust()"]


def test_a_plugin_that_is_not_turned_on_is_pointed_to():
    (fault,) = faults(GAME.replace('"mine.py"', ""), files={"wind.py": source()})
    assert 'game.plugins = ["wind.py"]' in fault.hint


SAME_NAMES = """
from tomlplay import *

class Drag(Component):
    value: float = 0

def move(world):
    for (drag,) in world.query(Drag):
        drag.value *= 2

def count(world):
    world.group(Drag).view(Drag).value += 1

def plugin(app):
    app.add_component("NAME", Drag)
    app.add_system(Phase.INPUT, count, after=move)
    app.add_system(Phase.INPUT, move)
"""


def test_the_names_of_classes_and_functions_never_clash():
    text = """
        game.plugins = ["one.py", "two.py"]
        prefabs.dot = { velocity = [0, 0], drag = 7, one = 1, two = 10 }
        scenes.play.spawn.dot = 1
    """
    game = play(text, files={f"{name}.py": SAME_NAMES.replace("NAME", name) for name in ("one", "two")}).step()
    restore(game.game, take(game.game))
    assert [game.step()[f"first(dot).{name}"] for name in ("one", "two", "drag.x")] == [7, 87, 7]


def test_a_group_is_indexed_as_an_array_is():
    system = "import numpy; world.destroy(world.group('leaf')[numpy.array([-1])])"
    game = play(GAME, files={"mine.py": source(system)}).step()
    assert [each["id"] for each in game.entities()] == [1, 2]


@pytest.mark.parametrize("chosen", ["[3]", "[True] * 4"])
def test_an_index_past_the_end_of_a_group_reaches_no_other_rows(chosen):
    system = f"import numpy; world.group('leaf')[numpy.array({chosen})].view(Position).x = 5"
    with pytest.raises(Fault, match="IndexError"):
        play(GAME, files={"mine.py": source(system)}).step()
