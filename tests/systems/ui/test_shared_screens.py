"""The screens in data/, included by a game that knows nothing else of them."""

import pytest

from tomlplay import Fault
from tomlplay.ecs.hooks import Preferences
from tomlplay.persistence.state import hash_of
from tomlplay.systems.ui.screen import Screen
from tomlplay.testing import faults, play

SCREENS = ("pause_menu", "settings_menu", "confirm_dialog", "name_prompt", "score_table")
GAME = f"""
include = {[f"{name.replace('_', '-')}.toml" for name in SCREENS]}
vars = {{ score = 0, heard = "" }}
input = {{ jump = ["space", "up", "pad-a"], move_left = ["left"] }}
[scenes.play]
ui.score.text = "{{score}} {{heard}}"
rules.jump = {{ on = "press(jump)", do = "score += 1" }}
rules.float = {{ on = "tick", when = "held(jump) and time > 0.5", do = "score += 100" }}
rules.yes = {{ on = "event(confirm_yes)", do = "heard = 'yes'" }}
rules.named = {{ on = "event(name_entered)", do = "heard = player_name" }}
"""


def use(game, *steps):
    """Tap keys, and click the buttons whose text starts with a capital. Gives the settings that went out."""
    for step in steps:
        game.click(step) if step[0].isupper() else game.tap(step)
        game.step()
    return [value for kind, value in game.outputs if kind == "setting"]


def opened(scene, toml=GAME, **options):
    game = play(toml, **options)
    game.do(f"push({scene})")
    game.step()
    return game


@pytest.mark.parametrize("scene", [*SCREENS, "dialogue_box"])
def test_one_line_includes_a_screen_without_a_warning(scene):
    toml = f'include = ["{scene.replace("_", "-")}.toml"]\nscenes.play = {{}}'
    assert faults(toml) == []


@pytest.mark.parametrize("size", [(160, 144), (400, 900), (1920, 1080)])
def test_every_screen_fits_any_game(size):
    game = play(GAME, sets=[f"game.size={list(size)}", *(f'input.action_{n}=["a"]' for n in range(24))])
    for scene in SCREENS:
        game.do(f"push({scene})")
        game.step()
        left, top, width, height = Screen(game.world).dialog.area
        assert left >= 0 and top >= 0 and left + width <= size[0] and top + height <= size[1]
        assert width > size[0] / 5


def test_escape_pauses_and_resumes_and_the_key_that_resumes_is_not_held():
    game = play(GAME)
    game.step(60)
    for opens, closes in (("escape", "escape"), ("pad-start", "pad-start"), ("escape", "Resume")):
        use(game, opens)
        assert game.scenes == ["play", "pause_menu"]
        use(game, closes)
        assert game.scenes == ["play"]
    use(game, "escape")
    game.press("space")
    game.step(5)
    assert game.scenes == ["play"] and game["score"] == 0


@pytest.mark.parametrize(
    ("sets", "opens"),
    [
        (['input.back=["escape"]'], False),
        (['input.back=["escape"]', 'scenes.pause_menu.popup.over=["play"]'], True),
        (['scenes.pause_menu.popup.over=["score_table"]'], False),
        (['scenes.play.ui.go={ text = "Go", do = "quit()", focus = true }'], False),
    ],
)
def test_the_pause_menu_leaves_a_games_own_keys_and_menus_alone(sets, opens):
    game = play(GAME, sets=sets)
    use(game, "escape")
    assert ("pause_menu" in game.scenes) == opens


@pytest.mark.parametrize(("answer", "heard"), [("Yes", "yes"), ("y", "yes"), ("enter", ""), ("escape", "")])
def test_the_confirm_dialog_answers(answer, heard):
    game = opened("confirm_dialog")
    use(game, answer)
    game.step()
    assert (game.scenes, game["heard"]) == (["play"], heard)


@pytest.mark.parametrize(("answer", "heard"), [("enter", "Ada"), ("OK", "Ada"), ("escape", "")])
def test_the_name_prompt_gives_a_name(answer, heard):
    game = opened("name_prompt")
    game.type("Ada")
    game.step()
    use(game, answer)
    game.step()
    assert (game.scenes, game["heard"]) == (["play"], heard)


def test_the_score_table_shows_the_columns_that_have_something():
    game = opened("score_table")
    assert "No scores yet" in game.text
    game.do("record_score(score=12, duration=65)")
    assert {"#", "Score", "12", "1:05"} <= set(game.text) and "Name" not in game.text


def keys_of(game, action="jump"):
    return game.world.input.bindings[action]


def test_rebinding_changes_one_key_and_can_be_undone():
    game = opened("settings_menu", sets=['input.give_up=["pad-back"]'])
    assert "Reset keys" not in game.text and game["key_for(jump)"] == "Space"
    assert use(game, "Space", "pad-x", "j") == [("keys", ("jump", ("j", "up", "pad-a")))]
    use(game, "A", "escape", "A", "pad-start")
    assert "Start is kept for opening a menu." in game.text
    assert (game.scenes[-1], keys_of(game), game["key_for(jump)"]) == ("settings_menu", ("j", "up", "pad-a"), "J")
    use(game, "Back", "space", "j")
    assert game["score"] == 1 and game.world.game.bindings["jump"] == ("space", "up", "pad-a")
    assert use(game, "escape", "Settings", "Reset keys")[-1] == ("keys", ("jump", None))


@pytest.mark.parametrize(
    ("steps", "keys"),
    [
        (("Up", "space"), ("up", "space", "pad-a")),
        (("Space", "escape", "right", "enter", "w"), ("space", "w", "pad-a")),
        (("Space", "pad-b", "pad-right", "pad-right", "pad-a", "pad-b"), ("space", "up", "pad-b")),
        (("Space", "escape", "delete", "right", "enter", "k"), ("up", "k", "pad-a")),
        (("Space", "escape", "pad-x", "pad-x", "A", "escape", "delete"), ("up", "pad-a")),
        (("Space", "Volume", "A", "Volume"), ("space", "up", "pad-a")),
        (("Space", "mouse-left", "Up", "escape", "mouse-right"), ("mouse-left", "pad-a")),
    ],
)
def test_keys_are_swapped_added_and_removed_by_any_device_but_never_the_last(steps, keys):
    game = opened("settings_menu")
    use(game, *steps)
    assert (keys_of(game), game.scenes[-1], "Press…" in game.text) == (keys, "settings_menu", False)


def test_a_clash_shows_on_both_keys_for_as_long_as_it_lasts():
    def marked():
        return [box.binding[:1] for box in Screen(game.world).controls if box.binding and box.look.border]

    game = opened("settings_menu", sets=['input.start=["space"]'])
    assert marked() == []
    use(game, "Up", "left", "Back")
    game.do("push(settings_menu)")
    assert marked() == [("jump",), ("move_left",)] and "Left is used for both Jump and Move left." in game.text
    use(game, "Left", "j")
    assert marked() == []


def test_volumes_and_fullscreen_go_out_and_are_no_part_of_the_state():
    loud, quiet = opened("settings_menu"), opened("settings_menu")
    quiet.world.resource(Preferences).music = 0.5
    steps = "down", "left", "Fullscreen"
    assert use(loud, *steps) == [("music", 0.95), ("fullscreen", True)]
    assert use(quiet, *steps) == [("music", 0.45), ("fullscreen", True)]
    assert hash_of(loud.game) == hash_of(quiet.game)


TALK = """
include = ["dialogue-box.toml"]
vars = { heard = "", s = 0, passage = 0 }
data.dialogue.gate = ["Guard: Halt!", "Guard: Say: who?", "> A friend -> friend", "> Nobody"]
data.dialogue.friend = [": A sign: Welcome"]
data.dialogue.lost = ["> Go -> nowhere"]
[scenes.road.rules.end]
on = "event(dialogue_ended)"
do = "heard = dialogue_ended.passage + '/' + dialogue_ended.choice"
"""


def talking(passage):
    return play(TALK).do(f"talk('{passage}')").step(2)


@pytest.mark.parametrize("accept", ["enter", "pad-a"])
def test_a_dialogue_types_its_pages_and_follows_a_choice(accept):
    game = talking("gate")
    assert "Halt!" not in game.text
    for shown in (["Guard", "Halt!", "Next"], ["Guard", "Next"], ["A friend", "Nobody", "Guard", "Say: who?"]):
        use(game, accept)
        assert game.text == shown
    use(game, accept, accept)
    assert game.text == ["A sign: Welcome", "Next"]
    use(game, accept)
    assert (game.scenes, game.step()["heard"]) == (["road"], "friend/A friend")


def test_a_choice_that_leads_nowhere_ends_the_talk():
    game = talking("gate")
    use(game, "Next", "Next", "Next", "down", "space")
    assert game.step()["heard"] == "gate/Nobody"


def test_a_choice_of_a_missing_passage_names_it():
    with pytest.raises(Fault, match="nowhere"):
        use(talking("lost"), "Go")


def test_a_page_that_repeats_the_last_is_typed_again():
    game = play(TALK.replace('"Guard: Say: who?"', '"Guard: Halt!"')).do("talk('gate')").step(30)
    use(game, "Next")
    assert "Halt!" not in game.text and "Halt!" in game.step(30).text
