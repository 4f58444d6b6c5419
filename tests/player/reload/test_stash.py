"""What a reload drops comes back with its definition."""

import random
import shutil
from contextlib import suppress

import pytest

from support.stages import Desk, edit
from tomlplay import Fault
from tomlplay.loading.files.folders import bundled_games
from tomlplay.persistence.state import hash_of
from tomlplay.player.reload.reloading import continue_in
from tomlplay.runtime.game import Game
from tomlplay.testing import Played, load, play

WHOLE = """
input.pause = ["p"]

[scenes.title]
[prefabs.hero]
position = [100, 100]
vars.hp = 300
timers.shield = 20
velocity = [12.5, 0]
collider = { size = 16 }
vars.armor = "{self.hp / 10}"
vars.goal = "{hero}"

[scenes.play.spawn]
hero = 2
ghost = { prefab = "hero", collider = false, vars.hp = 77 }

[vars]
score = 1000
bonus = "{score * 2}"

[prefabs.rat]
vars.bites = 10
sprite = { shape = "box", color = "red" }

[prefabs.bat]
extends = "rat"

[scenes.pause]
vars.waited = 15
"""
HISTORY = """
score += 234; bonus = 5
link(spawn(rat, position=[5, 6], bites=3), first(hero)); link(spawn(bat), first(rat))
tween(first(rat), 9, scale=2, end='yoyo')
first(hero).hp -= 50; first(hero).armor = 1; first(hero).velocity = [1, 2]; first(hero).goal = rat
first(hero).collider.size = 3; first(bat).sprite.color = 'blue'
"""


def under_way(*more):
    played = play(WHOLE).do("goto(play)").step(3).do(HISTORY).step(5)
    for code in more:
        played.do(code)
    return played


def reloaded(played, *versions, **options):
    for version in versions:
        loaded = load(version, **options)
        played.release("x")  # any input, or the reloads would be taken for one slow save
        played = Played(continue_in(played.game, lambda loaded=loaded: Game(loaded, enter=False)))
    return played


def without(*parts):
    text = WHOLE
    for part in parts:
        assert part in text
        text = text.replace(part, "")
    return text


ANIMALS = WHOLE[WHOLE.index("[prefabs.rat]") : WHOLE.index("[scenes.pause]")]


def same_future(one, other):
    return hash_of(one.step(20).game) == hash_of(other.step(20).game)


@pytest.mark.parametrize("paused", [False, True])
def test_a_file_that_is_written_a_character_at_a_time_changes_nothing(paused):
    history = ["push(pause)", "waited = 4"] * paused
    played, applied = under_way(*history), 0
    for length in range(40, len(WHOLE) + 1):
        with suppress(Fault):
            played, applied = reloaded(played, WHOLE[:length]), applied + 1
    assert applied > 40
    undisturbed = under_way(*history)
    if paused:
        assert played["waited"] == 4
        played, undisturbed = played.do("pop()"), undisturbed.do("pop()")
    assert same_future(played, undisturbed)


def test_lines_that_are_cut_in_any_order_come_back():
    chance, lines = random.Random(1), WHOLE.splitlines(keepends=True)
    played, applied = under_way(), 0
    for _ in range(80):
        start = chance.randrange(len(lines))
        with suppress(Fault):
            played, applied = (
                reloaded(played, "".join(lines[:start] + lines[start + chance.randint(1, 6) :])),
                applied + 1,
            )
    assert applied > 20 and same_future(reloaded(played, WHOLE), under_way())


@pytest.mark.parametrize("name", ["breakout", "snake", "platformer"])
def test_a_bundled_game_survives_the_slow_writing_of_its_files(name, tmp_path):
    folder = shutil.copytree(bundled_games()[name].parent, tmp_path / name)
    played, undisturbed = (play(folder).tap("enter").step(40).tap("enter").step(40) for _ in range(2))
    for path in sorted(folder.glob("*.toml")):
        text = path.read_text(encoding="utf-8")
        for share in (0.7, 0.9, 0.97, 1):
            path.write_text(text[: text.rfind("\n", 0, round(len(text) * share)) + 1], encoding="utf-8")
            with suppress(Fault):
                played = reloaded(played, folder)
    assert same_future(played, undisturbed)


def test_what_was_played_meanwhile_stays():
    played = reloaded(under_way(), without(ANIMALS))
    assert played["links(first(hero))"] == 0
    played = reloaded(played.do("score += 1; destroy(first(hero)); spawn(hero)").step(10), WHOLE)
    assert [played[code] for code in ("score", "count(hero)", "count(rat)", "links(first(rat))")] == [1235, 3, 2, 1]
    assert played["first(rat).position"] == (5, 6)


def test_a_slow_save_that_is_also_an_edit_gives_what_a_quick_one_would():
    edited = WHOLE.replace("hp = 300", "hp = 400").replace("bites = 10", "bites = 11").replace("1000", "2000")
    half = edited[: edited.index("vars.hp")] + "[scenes.play]"
    slow = reloaded(under_way(), half, edited)
    assert [each["vars"].get("hp") or each["vars"]["bites"] for each in slow.entities()] == [400, 400, 77, 3, 11]
    assert same_future(slow, reloaded(under_way(), edited))


def test_a_scene_that_the_player_has_left_stays_closed():
    played = reloaded(under_way("push(pause)"), WHOLE[: WHOLE.index("[scenes.pause]")])
    assert reloaded(played, WHOLE).scenes == ["play", "pause"]
    assert reloaded(played.do("goto(title)"), WHOLE).scenes == ["title"]


PLUGIN = """
from tomlplay import Component, Entity, World
class Bag(Component):
    items: list[str] = []
class Log:
    lines = []
def stow(world: World, entity: Entity) -> None:
    world.add_component(entity, Bag, items=["gem"])
    world.resource(Log).lines.append("stowed")
def plugin(app):
    app.add_action("stow", stow)
    app.add_component("bag", Bag)
    app.add_resource(Log)
"""


def test_what_half_a_plugin_drops_comes_back():
    text = "game.plugins = ['bag.py']\nprefabs.mule = {}\nscenes.play.spawn.mule = 2"
    played = play(text, files={"bag.py": PLUGIN}).do("stow(first(mule))")
    before = hash_of(played.game)
    half = reloaded(played, text, files={"bag.py": PLUGIN[: PLUGIN.index("    app.add_component")]})
    assert hash_of(half.game) != before == hash_of(reloaded(half, text, files={"bag.py": PLUGIN}).game)


def test_a_players_choice_of_keys_comes_back_with_its_action():
    played = under_way()
    played.game.run.input.bindings["pause"] = ("q",)
    assert reloaded(played, without('input.pause = ["p"]'), WHOLE).game.run.input.bindings == {"pause": ("q",)}


def test_a_stored_var_is_never_set_back():
    text = "stored.vars = ['best']\nvars.best = {}\nscenes.play = {{}}"
    played = play(text.format(10)).do("best = 500")
    for start, best in ((20, 500), (10, 900)):
        loaded, store = load(text.format(start)), played.game.run.open_store
        played = Played(continue_in(played.game, lambda: Game(loaded, open_store=store, enter=False)))  # noqa: B023
        assert played["best"] == best
        played.do("best = 900")


@pytest.fixture
def cut(tmp_path):
    """A game in a window whose rats have been cut out of its file, and a function that pastes them back."""
    main = tmp_path / "game.toml"
    text = "game.start = 'play'\n" + WHOLE
    main.write_text(text.replace("hero = 2", "hero = 2\nrat = 4"))
    with Desk.playing(main, reload=False) as desk:
        desk.frames(70)
        main.write_text(text.replace(ANIMALS, ""))
        desk.stage.reload()
        desk.frames(69)
        desk.tap("x")
        assert "rat" not in desk.game.plan.prefabs

        def paste():
            main.write_text(text)
            desk.stage.reload()

        yield desk, paste


@pytest.mark.parametrize(("before", "after"), [(0, 0), (30, 0), (0, 30), (100, 0), (0, 100)])
def test_rewinding_neither_loses_nor_doubles_what_was_cut(cut, before, after):
    desk, paste = cut
    desk.stage.running.timeline.rewind(before)
    paste()
    desk.stage.running.timeline.rewind(after)
    assert desk["count(rat)"] == 4


def test_a_new_start_has_nothing_from_the_run_before(cut):
    desk, paste = cut
    desk.tap("f2", "f2")
    paste()
    assert desk["count(rat)"] == 0


def test_the_watcher_applies_a_slow_save_without_loss(tmp_path):
    main = tmp_path / "game.toml"
    main.write_text("game.start = 'play'\n" + WHOLE)
    with Desk.playing(main) as desk:
        Played(desk.game).do(HISTORY)
        edit(main, WHOLE[WHOLE.index("00\nbonus") :], "")
        desk.until(lambda: desk["score"] == 10)
        with main.open("a") as file:
            file.write(WHOLE[WHOLE.index("00\nbonus") :])
        desk.until(lambda: desk["score"] == 1234)
        assert (desk["count(rat)"], desk["links(first(rat))"]) == (2, 2)
