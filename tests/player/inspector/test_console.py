"""The console, spawning, dragging and restarting: what they do, and that replays hold it and records do not."""

import random

import pytest

from support.processes import cli_here
from support.stages import Desk, edit
from tomlplay.base.limits import Limits
from tomlplay.base.paths import user_folder
from tomlplay.persistence.replays.playback import Playback
from tomlplay.persistence.state import hash_of
from tomlplay.runtime.load import load_game
from tomlplay.runtime.scripts.reading import FORMAT, read_script

YARD = """
game.size = [640, 480]
input = { right = ["right"], menu = ["p"] }
vars = { score = 0, best = 0, luck = 0, bag = ["key"] }
stored.vars = ["best"]
scoring = {}
run = { scenes = ["yard", "cellar"], title = "title", autosave = true }
game.start = "yard"

[prefabs.hero]
keep = true
position = [100, 100]
sprite = { shape = "box", size = 40 }
control = { right = "right", speed = 60 }
vars = { hp = 3 }

[prefabs.coin]
position = "{random_point()}"
sprite = { shape = "circle", size = 10 }

[scenes.title]

[scenes.yard]
spawn = { hero = 1, coin = 2 }
rules.menu = { on = "press(menu)", do = "push(menu)" }
rules.roll = { on = "tick", do = ["luck = random(0, 1)", "best = max(best, score)"] }

[scenes.cellar]
remember = "{depth}"
vars = { depth = 1, loot = ["dust"], at = [0, 0], steps = 0 }
rules.fill = { on = "start", do = "spawn(coin, count=depth)" }
rules.walk = { on = "tick", do = "steps += 1" }

[scenes.menu]
popup.keys = ["escape"]
vars = { tab = 7 }
"""


@pytest.fixture
def main(tmp_path):
    (path := tmp_path / "yard.toml").write_text(YARD, encoding="utf-8")
    return path


@pytest.fixture
def desk(main):
    with Desk.playing(main, reload=False) as desk:
        desk.frames(3)
        desk.tap("f1")
        yield desk


def log_of(desk):
    return desk.stage.inspector.console.log


def typed(desk):
    return desk.stage.inspector.console.editor.text


def write(desk, text):
    if not desk.stage.inspector.console.focused:
        desk.stage.press("`")
        desk.stage.text("`")
        desk.stage.release("`")
    desk.stage.text(text)


def enter(desk, line):
    """Gives the last line of the log."""
    write(desk, line)
    desk.tap("enter")
    return log_of(desk)[-1].text


def drag(desk, *points):
    desk.stage.point(*points[0])
    desk.stage.press("mouse-left")
    for point in points[1:]:
        desk.stage.point(*point)
        desk.frames()
    desk.stage.release("mouse-left")


def is_practice(desk):
    return desk.stage.running.timeline.practice


def assert_replays(desk, tmp_path, *, from_the_start=True):
    desk.stage.running.timeline.write(path := tmp_path / "replay.toml")
    script = read_script(path, Limits())
    shown = Playback(load_game(desk.game.loaded.merged.main), script)
    shown.finish()
    assert not shown.failures and hash_of(shown.game) == hash_of(desk.game)
    assert ("snapshot" not in script.header) == from_the_start
    return path.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("line", "shown"),
    [
        ("count(coin) * 1.5", "3"),
        ("bag + ['map']", '["key", "map"]'),
        ("first(hero)", "hero 1"),
        ("first(c for c in coin if c.position.x < -1)", "none"),
        ("first(hero).position", "[100, 100]"),
        ("1 if score > 0 else 2", "2"),
        ("score == 0", "true"),
    ],
)
def test_an_expression_is_shown_and_the_run_still_counts(desk, line, shown):
    assert enter(desk, line) == shown and shown in desk.text and not is_practice(desk)


def test_actions_run_at_once_and_the_game_waits_until_escape(desk):
    assert enter(desk, "score += 5; print('now', score)") == "now 5" and is_practice(desk)
    tick = desk.game.run.tick
    desk.tap("right", "p")
    assert desk.game.run.tick == tick
    desk.tap("escape")
    assert (desk.game.run.tick, desk.game.world.scene.name, desk["first(hero).position.x"]) == (tick + 1, "yard", 100)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("scor = luck + lukc", "did you mean 'luck'?"),
        ("score = (", "("),
        ("wait(1)", "only a rule or a button can wait"),
        ("self.hp", "click one in the game first"),
        ("score = 9; spawn(coin); luck = 1 / (score - 9)", "zero"),
        ("while true: score += 1", "limit"),
    ],
)
def test_a_line_with_a_fault_changes_nothing(desk, tmp_path, line, words):
    write(desk, "")
    before = hash_of(desk.game)
    enter(desk, line)
    assert words in " ".join(entry.text for entry in list(log_of(desk))[1:])
    assert hash_of(desk.game) == before and not is_practice(desk) and not desk.stage.error
    desk.tap("escape", "f5")
    desk.frames(5)
    assert_replays(desk, tmp_path)
    assert list(user_folder().rglob("quick-*.save"))


def test_self_is_the_picked_entity(desk, tmp_path):
    desk.click((100, 100))
    assert not is_practice(desk)
    enter(desk, "self.hp += 4")
    assert enter(desk, "self.hp") == "7"
    assert "self = 1" in assert_replays(desk, tmp_path)
    enter(desk, "destroy(self)")
    assert enter(desk, "self.hp") == "entity 1 is gone"


def test_under_a_menu_the_code_is_for_the_game_unless_it_needs_the_menus_names(desk):
    desk.tap("p")
    assert (enter(desk, "count(coin)"), enter(desk, "tab")) == ("2", "7")


def test_the_line_is_edited_at_its_caret_and_history_outlasts_the_window(desk, main):
    write(desk, "1 + 24")
    desk.tap("left", "backspace", "home", "delete")
    write(desk, "10")
    assert enter(desk, "") == "14"
    enter(desk, "score")
    with Desk.playing(main, reload=False) as other:
        other.tap("f1")
        write(other, "2 + ")
        other.tap("up", "up", "up")
        assert typed(other) == "10 + 4"
        other.tap("down", "down")
        assert typed(other) == "2 + "


def test_ctrl_deletes_a_word_and_keeps_what_stands_before_it(desk):
    write(desk, "score + count(coin)")
    desk.stage.press("ctrl")
    desk.tap("backspace")
    assert typed(desk) == "score + count("
    desk.tap("left", "delete")
    assert typed(desk) == "score + ("


def offered(desk):
    return [each.label for each in desk.stage.inspector.console.suggestions]


@pytest.mark.parametrize(
    ("start", "whole"),
    [
        ("1 + luc", "1 + luck"),
        ("spawn(co", "spawn(coin"),
        ("goto(cellar, dep", "goto(cellar, depth="),
        ("goto('ell", "goto('cellar"),
        ("bag.app", "bag.append"),
        ("first(hero).position.", "first(hero).position.x"),
        ("sel", "self"),
        ("self.h", "self.hp"),
    ],
)
def test_tab_completes_a_half_typed_line(desk, start, whole):
    desk.click((100, 100))
    write(desk, start)
    desk.tap("tab")
    assert typed(desk) == whole


def test_names_are_chosen_by_key_or_mouse_and_leave_no_trace(desk, tmp_path):
    desk.tap("p")
    desk.click("Spawn")
    write(desk, "ta")
    assert "tab" in offered(desk) and "self" not in offered(desk)
    desk.tap("backspace", "backspace")
    write(desk, "first(hero).position.")
    desk.tap("up", "enter")
    write(desk, " + luc")
    desk.frames()
    desk.click("luck")
    assert (typed(desk), offered(desk)) == ("first(hero).position.y + luck", [])
    write(desk, "; emit(boom, size=2); shake(")
    desk.tap("tab", "escape")
    assert desk.stage.inspector.console.focused and not offered(desk) and not is_practice(desk)
    desk.tap("escape", "escape")
    desk.frames(3)
    assert "boom" not in desk.game.plan.events and "console" not in assert_replays(desk, tmp_path)


def test_an_assigned_var_goes_in_the_mod(desk):
    enter(desk, "score += 12")
    desk.click("Save 1 change as a mod")
    assert "score = 12" in (user_folder() / "mods" / "yard" / "tweaks-1.toml").read_text()


def test_spawning_dragging_and_scenes_by_mouse_are_replayed_from_the_start(desk, tmp_path):
    drag(desk, (110, 105), (113, 106))
    assert not is_practice(desk)
    drag(desk, (110, 105), (150, 150), (200, 180), (310, 205))
    assert desk["first(hero).position"] == (300, 200) and is_practice(desk)
    desk.click("Spawn")
    desk.click("coin")
    desk.click((50, 60))
    desk.tap("escape")
    desk.click((70, 60))
    assert desk["count(c for c in coin if c.position == [50, 60])"] == 1 and desk["count(coin)"] == 3
    desk.click("Scenes")
    desk.click("Go to")
    assert [world.scene.name for world in desk.game.run.scenes] == ["menu"]
    assert assert_replays(desk, tmp_path).count("move = ") == 1


def test_chance_differs_from_line_to_line_whatever_is_looked_at_between(desk, tmp_path):
    values = set()
    for _ in range(3):
        values.add(enter(desk, "random(0, 1)"))
        values.add(enter(desk, "luck = random(0, 1); print(luck)"))
        enter(desk, "spawn(coin)")
    assert len(values) == 6 and len(set(desk["[c.position.x for c in coin]"])) == 5
    assert_replays(desk, tmp_path)


def test_a_rewind_takes_a_line_back(desk, tmp_path):
    enter(desk, "spawn(coin, count=3)")
    desk.tap("escape")
    desk.frames(5)
    timeline = desk.stage.running.timeline
    assert timeline.rewind(6) == 6 and desk["count(coin)"] == 5
    assert timeline.rewind(1) == 1 and desk["count(coin)"] == 2 and is_practice(desk)
    enter(desk, "spawn(coin)")
    assert_replays(desk, tmp_path, from_the_start=False)


def test_nothing_reaches_the_records_through_a_save_a_load_or_a_reload(desk, main):
    def records():
        files = (
            path for path in (user_folder() / "stored").rglob("*") if path.suffix == ".save" or "scores" in path.name
        )
        return {path: path.read_bytes() for path in files}

    desk.tap("f5")
    desk.stage.running.game.run.open_store().flush()
    before = records()
    enter(desk, "score = 900; save(); goto(cellar)")
    desk.tap("escape", "f5", "f9")
    assert desk["score"] == 900
    desk.stage.reload()
    desk.stage.running.timeline.load(next(path for path in before if path.name.startswith("quick")))
    enter(desk, "score = 800; goto(title)")
    desk.tap("escape", "f4", "f4")
    assert desk.stage is None and records() == before
    with Desk.playing(main, reload=False) as later:
        later.tap("f9")
        assert (later["score"], later["best"], later["best_score()"], is_practice(later)) == (0, 0, 0, False)


def test_a_replay_can_be_asked_but_not_changed(desk, main, tmp_path):
    enter(desk, "score = 4")
    desk.tap("escape")
    assert_replays(desk, tmp_path)
    with Desk.playing(main, reload=False, replay=tmp_path / "replay.toml") as watcher:
        watcher.frames(9)
        watcher.tap("f1")
        assert enter(watcher, "score") == "4" and "not changed" in enter(watcher, "score = 1")


def test_one_key_restarts_a_scene_whose_beginning_was_edited(desk, main, tmp_path):
    desk.tap("f1")
    edit(main, "coin = 2", "coin = 4")
    desk.stage.reload()
    desk.frames(200)
    assert "F3 restarts it" in desk.text and desk["count(coin)"] == 2
    edit(main, "coin = 4", "coin = 2")
    desk.stage.reload()
    desk.frames()
    assert "F3" not in desk.text
    edit(main, "coin = 2", "coin = 5")
    desk.stage.reload()
    desk.tap("p", "f3")
    assert (desk["count(coin)"], desk["count(hero)"], len(desk.game.run.scenes)) == (5, 1, 1)
    assert "F3" not in desk.text and is_practice(desk)
    assert_replays(desk, tmp_path, from_the_start=False)


def test_a_restart_keeps_what_the_scene_was_entered_with_even_after_a_load(desk, main):
    enter(desk, "first(hero).hp = 9; goto(cellar, depth=3, loot=['gem'], at=[4, 5])")
    enter(desk, "loot.append('rat'); at = [0, 1]; destroy(first(coin))")
    desk.tap("escape", "f5", "f9")
    edit(main, "count=depth", "count=2 * depth")
    desk.stage.reload()
    desk.tap("f7", "f3")
    assert [desk[each] for each in ("count(coin)", "loot", "at", "steps")] == [6, ["gem"], (4, 5), 0]
    assert desk["[h.hp for h in hero]"] == [9] and "F3 restarts" not in desk.text


def test_a_player_has_to_press_twice_and_a_game_keeps_its_own_key(main):
    with Desk.playing(main, reload=False) as desk:
        desk.tap("f3")
        assert not is_practice(desk) and "Press F3 again" in desk.text
        desk.tap("f3")
        assert is_practice(desk)
        edit(main, 'menu = ["p"] }', 'menu = ["f3"] }')
        edit(main, "coin = 2", "coin = 3")
        desk.stage.reload()
        desk.frames()
        assert "Ctrl+F3 restarts it" in desk.text


def test_a_restart_that_ends_in_a_fault_leaves_the_scene_as_it_was(desk, main):
    edit(main, "spawn = { hero = 1, coin = 2 }", 'spawn = { hero = 1, coin = "{1 / score}" }')
    desk.stage.reload()
    desk.tap("f3")
    assert desk["count(coin)"] == 2 and "zero" in desk.text and not is_practice(desk)


@pytest.mark.parametrize("game", ["breakout", "adventure"])
def test_random_meddling_with_a_bundled_game_replays_exactly(game, tmp_path):
    chance = random.Random(3)
    with Desk.playing(game, reload=False) as desk:
        desk.tap("enter", "f1")
        plan = desk.game.plan
        lines = ["shake(4)", "hovered", "random(0, 1)", "1 +", *(f"spawn({name})" for name in sorted(plan.prefabs))]
        for _ in range(12):
            enter(desk, chance.choice(lines))
            desk.tap("escape", chance.choice(["left", "f3", "space"]))
            drag(desk, *((chance.randrange(600), chance.randrange(400)) for _ in range(2)))
        assert "restart = " in assert_replays(desk, tmp_path)


def test_a_script_takes_the_same_steps_and_one_of_format_3_still_plays(main, tmp_path):
    script = tmp_path / "script.toml"
    script.write_text('format = 3\nsteps = [{ tick = 2, do = "score = 3" }, { tick = 3, expect = "score == 3" }]')
    assert FORMAT > 3 and cli_here("run", main, "--script", script).returncode == 0
    for step, words in {
        "move = 77, to = [1, 2]": "script.toml:1:29: error: entity 77 is gone",
        "move = 1": "'move' needs a point",
        'restart = "cellar"': "the scene 'cellar' is not open",
        'console = "scor += 1"': "in the step at",
    }.items():
        script.write_text(f"steps = [{{ tick = 2, {step} }}]")
        assert words in cli_here("run", main, "--script", script).stderr
