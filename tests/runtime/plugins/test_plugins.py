import textwrap
from typing import Literal

import esper
import numpy as np
import pytest

from support import cli
from tomlplay import (
    App,
    Component,
    Entity,
    Fault,
    Group,
    Phase,
    Position,
    Settings,
    Uses,
    Vector,
    Velocity,
    World,
)
from tomlplay.runtime.load import load_game
from tomlplay.runtime.plugins.finding import NeedsConsent
from tomlplay.testing import faults, play

DOTS = """
prefabs.dot = { position = ["{index * 10}", 0], velocity = [0, 0], vars = { hp = 3 } }
scenes.play.spawn.dot = 5
"""


class Push(Component):
    """Pushes."""

    by: Vector = (60, 0)
    mood: Literal["calm", "wild"] = "calm"


def push(world: World) -> None:
    for velocity, pushed in world.query(Velocity, Push):
        velocity.x += pushed.by.x * world.dt * (1 + (pushed.mood == "wild"))


def pushing(app: App) -> None:
    app.add_component("push", Push)
    app.add_system(Phase.FORCES, push)


def with_system(system, phase=Phase.LATE, game=DOTS, extra=lambda app: None):
    def mine(app):
        app.add_component("push", Push)
        app.add_system(phase, system)
        extra(app)

    return play(game, plugins=[mine])


def once(action, **options):
    def first_tick(world):
        if world.tick == 1:
            action(world)

    return with_system(first_tick, **options).step()


def messages(game, **options):
    return "\n".join(map(str, faults(game, **options)))


def test_a_component_has_syntax_expressions_and_mods():
    text = DOTS.replace("vars =", 'push.mood = "wild", push.by = [30, 0], vars =')
    game = play(text, mods=["mod.multiply.prefabs.dot.push.by = 2"], plugins=[pushing]).step(60)
    assert game["first(dot).velocity.x"] == pytest.approx(120)
    assert game.do("first(dot).push.mood = 'calm'")["first(dot).push.mood"] == "calm"


def test_a_component_has_diagnostics():
    said = messages(DOTS.replace("vars =", 'push = { bye = [1, 1], mood = "wlid" }, vars ='), plugins=[pushing])
    assert "did you mean 'by'?" in said
    assert "did you mean 'wild'?" in said


def test_an_esper_processor_takes_one_entity_at_a_time():
    class Cull(esper.Processor):
        def process(self, world):
            for entity, (position,) in world.entities(Position):
                if position.x > 15:
                    world.destroy(entity)

    assert [dot["id"] for dot in with_system(Cull()).step().entities()] == [1, 2]


def test_a_function_can_use_esper_too():
    def speed_up(world):
        for _, (position, velocity) in esper.get_components(Position, Velocity):
            velocity.y += position.x

    assert [dot["velocity"][1] for dot in with_system(speed_up).step().entities()] == [0, 10, 20, 30, 40]


def test_spawning_and_destroying_in_bulk():
    def swap(world):
        world.destroy(world.group("dot"))
        made = world.spawn("dot", 300, position=(np.arange(300.0), 7), hp=9, push={"by": (1, 2)})
        assert made.ids.tolist() == list(range(6, 306))

    game = once(swap)
    assert game["[count(dot), sum(d.hp + d.position.y for d in dot)]"] == (300, 300 * 16)
    assert game.world.group("dot", Push).view(Push).by.y.tolist() == [2] * 300


def test_components_come_and_go_while_running():
    def reshape(world):
        world.add_component([2, 3], Push, by=(np.array([60.0, 120.0]), 0))
        world.remove_component(5, Velocity)

    game = once(reshape, extra=lambda app: app.add_system(Phase.FORCES, push)).step()
    assert [dot.get("velocity", [None])[0] for dot in game.entities()[:4]] == [0, 1, 2, 0]
    with pytest.raises(Fault, match="this dot does not have it"):
        game["sum(d.velocity.x for d in dot)"]


def test_spatial_queries():
    def search(world):
        dots = world.group("dot")
        assert dots.within((21, 0), 11).ids.tolist() == [3, 4]
        assert dots.nearest([15, 100], [0, 0]).ids.tolist() == [2, 5]
        assert sorted(zip(*(side.tolist() for side in dots.pairs(10.5)), strict=True)) == [(n, n + 1) for n in range(4)]
        mine, theirs = dots[:1].pairs(25, dots[2:])
        assert (mine.tolist(), theirs.tolist()) == ([0], [0])
        world.group("dot").set_var("hp", 1)

    assert once(search)["sum(d.hp for d in dot)"] == 5


def test_chance_follows_the_seed_and_the_entity():
    game = play(DOTS, seed=3).step()
    dots = game.world.group("dot")
    drawn = game.world.random("wobble", dots)
    assert len(set(drawn)) == 5
    assert game.world.random("wobble", dots[3:]).tolist() == drawn[3:].tolist()
    other = play(DOTS, seed=4).step().world
    assert set(other.random("wobble", other.group("dot"))).isdisjoint(drawn)


def test_events_settings_resources_and_painters():
    class Bell(Settings):
        loudness: float = 1

    class Rings:
        count = 0

    def ring(world):
        world.resource(Rings).count += 1
        world.emit("rang", 2, by=world.group("dot")[:2], loudness=world.settings(Bell).loudness)

    def paint(world, canvas):
        canvas.text(f"rung {world.resource(Rings).count}", 0, 0)

    def extra(app):
        app.add_settings("bell", Bell)
        app.add_resource(Rings)
        app.add_event("rang", by=Entity, loudness=float)
        app.add_painter(paint)

    rules = """
        vars.heard = 0
        scenes.play.bell.loudness = "{count(dot) * 10}"
        scenes.play.rules.hear = { on = "event(rang)", do = "heard += rang.loudness + rang.by.id" }
    """
    game = with_system(ring, Phase.INPUT, DOTS + textwrap.dedent(rules), extra).step(2)
    assert (game["heard"], game.text) == (206, ["rung 2"])


@pytest.mark.parametrize("count", [3, 300])
def test_functions_and_actions_for_few_and_many_matches(count):
    def twice(x: float) -> float:
        return x * 2

    def shove(entities: Group, by: Vector) -> None:
        entities.view(Position).x += by.x

    def mine(app):
        app.add_function("twice", twice)
        app.add_action("shove", shove, vectorized=True, uses=Uses(own_writes=[Position]))

    rule = 'scenes.play.rules.r = { on = "tick", each = "dot", do = "shove(dot, [twice(dot.id), 0])" }'
    game = play(DOTS.replace("= 5", f"= {count}") + rule, plugins=[mine]).step()
    assert [dot["position"][0] for dot in game.entities()] == [n * 10 + 2 * (n + 1) for n in range(count)]


def test_phases_and_systems_run_in_the_order_asked():
    ran = []

    def mine(app):
        app.add_phase("thinking", after=Phase.RULES)
        for name, phase, options in [
            ("c", Phase.FORCES, {}),
            ("b", "thinking", {}),
            ("a", "thinking", {"before": "b"}),
        ]:
            app.add_system(phase, lambda world, name=name: ran.append(name), name=name, **options)

    play(DOTS, plugins=[mine]).step()
    assert ran == ["a", "b", "c"]


def test_a_built_in_system_can_be_replaced():
    def crawl(world):
        for position, velocity in world.query(Position, Velocity):
            position.y += 1 + velocity.y

    def mine(app):
        app.add_component("velocity", Velocity)
        app.add_system(Phase.MOVEMENT, crawl)

    assert "'movement' and 'mine' both add the component 'velocity'" in messages(DOTS, plugins=[mine])
    assert play('game.without = ["movement"]' + DOTS, plugins=[mine]).step(3)["first(dot).position.y"] == 3


def test_cycles_and_missing_plugins_are_named():
    def hen(app):
        app.require("egg")

    def egg(app):
        app.require("hen")

    def circular(app):
        app.add_system(Phase.LATE, print, name="one", after=["two"])
        app.add_system(Phase.LATE, print, name="two", after=["one"])

    assert "hen -> egg -> hen" in messages(DOTS, plugins=[hen, egg])
    assert "'hen' needs the plugin 'egg', which is not installed" in messages(DOTS, plugins=[hen])
    assert "one -> two -> one" in messages(DOTS, plugins=[circular])
    assert "game.toml:1:17: error: the plugin 'ghost' is not installed" in messages('game.plugins = ["ghost"]' + DOTS)


KEPT = []


def branches_on_a_column(world):
    for (position,) in world.query(Position):
        if position.x > 5:
            position.x = 0


def keeps_a_view(world):
    KEPT.extend(world.query(Position))
    KEPT[0][0].x += 1


def misspells_a_field(world):
    world.query(Position)[0][0].z = 1


def divides_by_zero(world):
    world.query(Position)[0][0].x /= 0


@pytest.mark.parametrize(
    ("system", "advice"),
    [
        (branches_on_a_column, "world.entities(...)"),
        (keeps_a_view, "call world.query or world.entities again"),
        (misspells_a_field, "has no field 'z'"),
        (divides_by_zero, "NaN or infinity"),
    ],
)
def test_a_mistake_names_plugin_system_and_tick_and_says_what_to_write(system, advice):
    KEPT.clear()
    with pytest.raises(Fault) as caught:
        with_system(system).step(2)
    said = str(caught.value)
    assert f"the plugin 'mine' failed in its system '{system.__name__}' while running tick" in said
    assert advice in said
    assert "engine" not in said


LOCAL = """
from tomlplay import App

def broken(x: float) -> float:
    return [][int(x)]

def plugin(app: App) -> None:
    open(__file__ + ".ran", "w").close()
    app.add_function("broken", broken)
"""


@pytest.fixture
def local_game(tmp_path):
    (tmp_path / "mine.py").write_text(LOCAL)
    rule = 'scenes.play.rules.r = { on = "tick", when = "broken(time) > 0", do = "quit()" }'
    (tmp_path / "game.toml").write_text(f'game.plugins = ["mine.py"]\n{rule}')
    return tmp_path


def test_a_games_python_does_not_run_without_consent(local_game):
    done = cli("check", local_game)
    assert (done.returncode, "--allow-plugins" in done.stderr) == (1, True)
    assert not (local_game / "mine.py.ran").exists()
    assert cli("check", local_game, "--allow-plugins").returncode == 0
    assert (local_game / "mine.py.ran").exists()


def test_consent_is_remembered_until_the_file_changes(local_game, home):
    from tomlplay.userdata import PlayerSettings

    with pytest.raises(Fault) as caught:
        load_game(local_game)
    (asked,) = caught.value.faults
    assert isinstance(asked, NeedsConsent)
    PlayerSettings(home).set_consent(asked.path, asked.digest)
    assert load_game(local_game).plugin_files == [asked.path]
    (local_game / "mine.py").write_text(LOCAL + "# changed\n")
    with pytest.raises(Fault, match="needs your consent"):
        load_game(local_game)


def test_an_exception_shows_only_the_authors_frames(local_game):
    done = cli("run", local_game, "--ticks=3", "--allow-plugins")
    assert done.returncode == 1
    assert "mine.py:5:12: error: the plugin 'mine' failed in broken while running tick 1: IndexError" in done.stderr
    assert done.stderr.count('File "') == 1


@pytest.mark.parametrize(
    ("source", "said"),
    [
        ("def plugin(app:\n", "SyntaxError"),
        ("x = 1", "has no function plugin(app)"),
        ("import nothing_here", "nothing_here"),
    ],
)
def test_a_plugin_that_cannot_load(source, said):
    assert said in messages('game.plugins = ["mine.py"]' + DOTS, files={"mine.py": source})


def test_the_plugins_command_lists_the_schedule_in_order(local_game):
    shown = cli("plugins", local_game, "--allow-plugins").stdout
    assert "broken" in shown
    places = [shown.index(f"    {name} ") for name in ("count_down", "find_contacts", "the scene's rules", "move")]
    assert places == sorted(places)
