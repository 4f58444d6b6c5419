import base64
import json
import random
import shlex
import zlib

import pytest

from support.stages import BOX, Desk, edit
from support.trees import write_files
from tomlplay.loading.files.folders import bundled_games
from tomlplay.persistence.state import hash_of
from tomlplay.player.modding.links import LARGEST_MOD, LONGEST_LINK, SharedMod

REFUSED = "The mod in this link is not on: "


def link_to(mod, game="box", **others):
    return SharedMod(game, {"mod.toml": mod, **others}).as_link()


def packed(content):
    return "1." + base64.urlsafe_b64encode(zlib.compress(content)).decode()


def downloaded(answer, folder):
    (path := folder / answer["file"]["name"]).write_bytes(base64.b64decode(answer["file"]["base64"]))
    return path


def played(desk, *keys):
    desk.tap(*keys)
    desk.frames(20)
    return hash_of(desk.game)


def test_the_link_and_the_file_give_the_edited_game(visit, game, tmp_path):
    visitor = visit()
    visitor.replace("count =", 'double = { on = "press(point)", do = "score = score * 2 + 5" }\ncount =')
    answer = visitor.share("Ünder: ../here")
    assert answer["file"]["name"] == "box-ünder-here.toml"
    friend = visit(answer["link"])
    assert friend.status["banner"] == "A mod from a link is on, with scores of its own: “Ünder: ../here”"
    with Desk.playing(game, mods=[downloaded(answer, tmp_path)]) as desktop:
        assert played(friend, "space") == played(desktop, "space")
        assert friend["score"] == 6


def test_the_command_for_the_file_keeps_a_name_of_two_words_whole(visit, tmp_path):
    visitor = visit(game=write_files(tmp_path / "Ada's box", {"game.toml": BOX}))
    visitor.replace("speed = 60", "speed = 70")
    command = visitor.share("Fast")["file"]["command"]
    assert shlex.split(command) == ["tomlplay", "play", "Ada's box", "--mod", "Ada's box-fast.toml"]


def test_a_changed_map_comes_along(visit, tmp_path):
    visitor = visit(game=bundled_games()["platformer"].parent)
    visitor.replace("<objectgroup", "<!-- mine --><objectgroup", "highlands.tmx")
    answer = visitor.share()
    friend = visit(answer["link"], bundled_games()["platformer"].parent)
    assert "mine" in friend.stage.find_asset("highlands.tmx").read_text()
    with Desk.playing("platformer", mods=[downloaded(answer, tmp_path)]) as desktop:
        assert "mine" in desktop.stage.find_asset("highlands.tmx").read_text()


def test_each_link_has_scores_of_its_own(visit):
    one, other = link_to("vars.speed = 1"), link_to("vars.speed = 2")
    for link, points in (one, 1), (other, 2), ("", 3):
        (visitor := visit(link)).tap(*["space"] * points)
        visitor.leave()
    assert [visit(link)["total"] for link in (one, other, "")] == [1, 2, 3]


def test_a_mod_is_built_on_and_shared_again(visit):
    visitor = visit(link_to('mod = { title = "Fast", multiply.vars.speed = 2 }\nvars.score = 4'))
    visitor.replace("speed = 60", "speed = 70")
    visitor.replace("score = 0", "score = 9")
    assert [each["message"] for each in visitor.problems] == [
        "this has no effect, since mod.toml sets it too, on line 2"
    ]
    friend = visit(visitor.share()["link"])
    assert (friend["speed"], friend["score"], friend.status["banner"][-6:]) == (140, 4, "“Fast”")
    assert visit()["speed"] == 60
    friend.turn_off()
    assert (friend["speed"], friend.status["banner"]) == (60, "")


def test_a_link_opens_its_game_in_the_launcher_with_the_mods_that_it_needs(visit):
    visitor = visit(link_to('mod.needs = ["portals"]\nvars.blue_cell = [1, 2]', "snake"), game="")
    assert visitor["blue_cell.x + orange_cell.x"] == 26
    visitor.replace("[1, 2]", "[2, 2]", "mod.toml")
    assert visit(visitor.share()["link"], game="")["blue_cell.x + orange_cell.x"] == 27
    visitor.tap("f4", "f4")
    assert (visitor.stage.title, visitor.status["visit"]) == ("tomlplay", 0)


@pytest.mark.parametrize(
    ("old", "new", "error"),
    [
        ("[vars]", "[vars] # mine", "nothing has been changed yet"),
        ("speed = 60", "speed = ", "game.toml, line 9: "),
        ("stored.vars", "mod.multiply.vars.speed = 2\nstored.vars", "line 1: no mod can make this change"),
        ("[game]", '[game]\nplugins = ["x.py"]', "a mod is data, and cannot turn on a plugin"),
    ],
)
def test_what_cannot_be_shared_says_why(visit, old, new, error):
    (visitor := visit()).replace(old, new)
    answer = visitor.share()
    assert error in answer["error"]
    assert "file" not in answer


def test_a_mod_too_long_for_a_link_can_still_be_downloaded(visit):
    words = json.dumps([random.Random(seed).randbytes(1000).hex() for seed in range(30)])
    (visitor := visit()).replace("[game]", f"data.words = {words}\n[game]")
    answer = visitor.share()
    assert "a link holds 32,000 (download the mod" in answer["error"]
    assert ("link" in answer, "file" in answer) == (False, True)


PLUGIN = "import pathlib\npathlib.Path({!r}).touch()\ndef plugin(app): pass"


def test_a_link_runs_only_the_python_that_the_game_does(visit, game, tmp_path):
    write_files(game, {name: PLUGIN.format(str(tmp_path / name)) for name in ("own.py", "other.py")})
    edit(game / "game.toml", "[game]", '[game]\nplugins = ["own.py"]')
    links = [
        link_to('game.plugins = ["other.py"]'),
        link_to('mod.append.game.plugins = "./other.py"'),
        link_to("", **{"own.py": PLUGIN.format(str(tmp_path / "other.py"))}),
    ]
    assert all(visit(link).status["banner"].startswith(REFUSED) for link in links)
    assert not (tmp_path / "other.py").exists()
    (tmp_path / "own.py").unlink()
    assert visit(link_to("vars.speed = 5"))["speed"] == 5
    assert (tmp_path / "own.py").exists()


@pytest.mark.parametrize(
    ("link", "cause"),
    [
        (link_to("vars.speed = 5")[:-6], "damaged or cut short"),
        ("%%%", "damaged or cut short"),
        (packed(b'["box", {"mod.toml": 3}]'), "damaged or cut short"),
        (packed(b'["box", {"mod.toml": "\\ud800"}]'), "damaged or cut short"),
        (packed(b"[" * 100_000), "damaged or cut short"),
        (packed(b" " * (LARGEST_MOD + 1)), "larger than the limit of 1,000,000 bytes"),
        ("1." + "A" * LONGEST_LINK, "longer than the limit of 32,000 characters"),
        ("2.AAAA", "newer version"),
        (link_to("", "snake"), "for another game, 'snake'"),
        (link_to("", **{"../x.txt": ""}), "no map or translation of this game"),
        (link_to("", **{"game.toml": ""}), "no map or translation of this game"),
        (link_to('include = "../../x.toml"'), "outside the game's folder"),
        (link_to("vars.speed = "), "value"),
        (link_to('mod.unset = "vars.gone"'), "no such key"),
    ],
    ids=lambda value: value[:24],
)
def test_a_bad_link_says_why_and_the_game_plays_without_it(visit, link, cause):
    visitor = visit(link)
    assert visitor.status["banner"].startswith(REFUSED)
    assert cause in visitor.status["banner"]
    visitor.replace("speed = 60", "speed = 61")
    visitor.turn_off()  # which only closes the message
    assert (visitor["speed"], visitor.status["banner"][:12]) == (61, "Your changes")


def test_a_link_may_end_a_sentence(visit):
    assert visit(link_to("vars.speed = 5") + ").")["speed"] == 5


def test_the_banner_is_in_the_players_language_and_no_mod_rewords_it(visit, monkeypatch):
    monkeypatch.setenv("LANGUAGE", "es")
    reworded = {"languages/es.toml": '"Turn off" = "Gana un premio"'}
    status = visit(link_to(f'mod.title = "\\u202e{"x" * 99}"', "snake", **reworded), game="").status
    assert status["button"] == "Desactivar"
    assert status["banner"].endswith(f"«\\u202e{'x' * 58}…»")
