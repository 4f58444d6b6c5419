"""Sprites whose frames come from an atlas, an Aseprite file or a GIF."""

import json
import subprocess
import sys
import zipfile

import pytest
from PIL import Image

from support import aseprite as ase
from support.atlases import atlas_files, encoded
from support.drawn import sprites
from support.games import fault_within, pointed_at, rule, said
from support.processes import cli_here
from support.stages import Desk, edit
from tomlplay.persistence.snapshots.data import from_bytes, to_bytes
from tomlplay.persistence.snapshots.restoring import restore
from tomlplay.persistence.snapshots.taking import take
from tomlplay.testing import faults, play

NAMES = "walk_10.png", "walk_2.png", "walk_1.png", "ace.png", "king.png"
TIMES = [100, 200, 100, 300]
TAGS = ("walk", 0, 1, 0, 0), ("back", 1, 3, 1, 0), ("swing", 0, 2, 2, 0), ("hit", 2, 3, 0, 2)


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    hero = ase.write(tmp_path_factory.mktemp("art") / "a", (4, 4), [[ase.tags(*TAGS)], [], [], []], times=TIMES)
    first, *rest = (Image.new("RGB", (4, 4), color) for color in ("red", "green", "blue"))
    directions = "forward", "reverse", "pingpong"
    tags = [{"name": n, "from": a, "to": b, "direction": directions[d], "repeat": str(r)} for n, a, b, d, r in TAGS]
    return atlas_files(*NAMES) | {
        "hero.aseprite": hero.read_bytes(),
        "hero.json": atlas_files(*"abcd", times=TIMES, frameTags=tags)["sheet.json"],
        "coin.gif": encoded(first, "GIF", save_all=True, append_images=rest, duration=[200, 0, 100]),
        "small.png": encoded(Image.new("RGB", (2, 2))),
    }


def thing(keys, count=1):
    return f"game.tick_rate = 10\nprefabs.a = {{ {keys} }}\nscenes.play.spawn.a = {count}\n"


def frames(game):
    return [sprite["frame"] for sprite in sprites(game.canvas())]


def film(game, ticks):
    """The frame of the one sprite now and after each tick, with - for none."""
    return "".join(f"{(frames(game.step(bool(tick))) or [-1])[0]:g}".replace("-1", "-") for tick in range(ticks))


@pytest.mark.parametrize("sprite", ["image = 'hero.aseprite'", "sheet = 'hero.json'"])
@pytest.mark.parametrize(
    ("animation", "expected"),
    [
        ("", "0112333011"),
        ("fps = 5", "0011223300"),
        ("first = 1, frames = 2", "1121121121"),
        ("play = 'walk'", "0110110110"),
        ("play = 'walk', fps = 1", "0110110110"),
        ("play = 'walk', speed = 0.5", "0011110011"),
        ("play = 'walk', end = 'hold'", "0111111111"),
        ("play = 'walk', end = 'destroy'", "011-------"),
        ("play = 'back'", "3332113332"),
        ("play = 'swing'", "0112110112"),
        ("play = 'hit'", "2333233333"),
        ("play = 'hit', clips.hit = {}", "2333233323"),
        ("play = 'hit', clips.hit = { fps = 10, end = 'destroy' }", "2323------"),
        ("play = 'own', clips.own.frames = ['back', 'walk']", "3332110113"),
        ("play = 'own', clips.own = { first = 2 }", "2333233323"),
    ],
)
def test_tags_and_timings(files, sprite, animation, expected):
    assert film(play(thing(f"sprite = {{ {sprite} }}, animation = {{ {animation} }}"), files=files), 10) == expected


@pytest.mark.parametrize(
    ("animation", "expected"),
    [
        ("", "342103"),
        ("play = 'walk'", "210210"),
        ("play = 'walk', fps = 5", "221100"),
        ("play = 'king'", "444444"),
        ("frames = ['king', 'walk_2'], fps = 5", "441144"),
        ("frames = 'walk*', end = 'destroy'", "210---"),
        ("first = 'walk_1', frames = 2", "212121"),
        ("frames = ['king'], play = 'walk'", "210210"),
        ("play = 'b', clips.b.frames = ['king.png', 'ace', 'king']", "434434"),
        ("play = 'b', clips.b.frames = 'walk_1*'", "202020"),
        ("play = 'b', clips.b = { first = 'walk_1.png', frames = 2 }", "212121"),
    ],
)
def test_a_packer_s_frames_play_in_the_order_of_their_names(files, animation, expected):
    assert film(play(thing(f"sprite.sheet = 'sheet.json', animation = {{ {animation} }}"), files=files), 6) == expected


@pytest.mark.parametrize(
    ("keys", "more", "expected"),
    [
        ("image = 'coin.gif'", "", "001200"),
        ("image = 'coin.gif', frame = 0", "", "000000"),
        ("image = 'coin.gif', sheet = [2, 1]", "", "000000"),
        ("image = 'coin.gif'", rule(each="a", do="a.sprite.frame = 0"), "000000"),
        ("image = 'hero.aseprite'", "", "000000"),
        ("image = 'hero.aseprite', frame = 'hit'", "", "222222"),
    ],
)
def test_a_file_with_no_tags_plays_by_itself_unless_the_game_chooses_frames(files, keys, more, expected):
    assert film(play(thing(f"sprite = {{ {keys} }}") + more, files=files), 6) == expected


def test_rules_change_the_clip_the_speed_and_the_file(files):
    game = play(thing("sprite.image = 'hero.aseprite', animation.clips.own = { end = 'hold' }"), files=files)
    assert film(game.do("first(a).animation.play = 'own'").step(), 9) == "011233333"
    assert film(game.do("first(a).animation.play = 'walk'").step(), 5) == "01101"
    assert film(game.do("first(a).sprite.image = 'coin.gif'"), 4) == "0012"


def test_speed_pauses_a_tag_and_it_carries_on(files):
    text = thing("sprite.image = 'hero.aseprite', animation.play = 'back'")
    game = play(text + rule(each="a", do="a.animation.speed = 0 if 0.25 < time < 0.65 else 1"), files=files)
    assert film(game, 11) == "33333332113"


@pytest.mark.parametrize("count", [4, 2000])
def test_many_sprites_each_show_their_own(files, count):
    text = thing("""sprite.sheet = 'hero.json', animation.play = "{['walk', 'back', 'hit', ''][index % 4]}" """, count)
    text += "prefabs.b = { sprite = { image = 'sheet.png', sheet = [1, 1], frame = 7 }, animation = {} }\n"
    shown = sprites(play(text + "scenes.play.spawn.b = 1", files=files).step(3).canvas())
    assert [(each["frame"], each["width"]) for each in shown[:-1]] == [(0, 1), (2, 3), (3, 4), (2, 3)] * (count // 4)
    assert (shown[-1]["image"], shown[-1]["frame"]) == ("sheet.png", 7)


def test_prefabs_with_one_atlas_keep_their_own_runs(files):
    text = thing("sprite.sheet = 'sheet.json', animation = {}")
    for name, keys in {"b": "frames = 'king'", "c": "first = 'walk_2'", "d": "play = 'x', clips.x.first = 4"}.items():
        text += f"prefabs.{name} = {{ extends = 'a', animation = {{ {keys} }} }}\nscenes.play.spawn.{name} = 1\n"
    assert frames(play(text, files=files)) == [3, 4, 1, 0]


def test_with_directions_each_tag_is_a_row(files):
    keys = "sprite.image = 'hero.aseprite', velocity = ['{1 - 2 * index}', 0], animation.directions = ['right', 'left']"
    assert frames(play(thing(keys, 2), files=files)) == [0, 3]


CARD = thing("sprite = { sheet = 'sheet.json', frame = 'ace.png' }")


@pytest.mark.parametrize("count", [1, 20])
@pytest.mark.parametrize(
    ("do", "frame"),
    [
        ("a.sprite.frame = 'king'", 4),
        ("a.sprite.frame = f'walk_{2 * (a.id > 0)}.png'", 1),
        ("a.sprite.frame += 1", 4),
        ("a.sprite.frame = 'king'\na.sprite.frame = 2", 2),
        ("a.sprite.frame = 2\na.sprite.frame = 'ace'", 3),
        ("a.sprite.frame = 0 if a.sprite.frame == 'ace.png' else 1", 0),
        ("a.sprite.frame = 0 if a.sprite.frame in ['king', 'ace.png'] else 1", 0),
        ("a.sprite.frame = 'walk_2'\na.sprite.frame += 1", 2),
        ("a.sprite.frame = 'king'\na.sprite.frame = a.sprite.frame / 2", 2),
        ("b = spawn(a, sprite={frame: 'king'})\na.sprite.frame = b.sprite.frame - 3\ndestroy(b)", 1),
        ("a.sprite.frame = 0 if a.sprite.frame == 'ace' else 1", 0),
        ("a.sprite.frame = 0 if 'king' != a.sprite.frame else 1", 0),
        ("a.sprite.frame = 'king'\na.sprite.frame = 0 if a.sprite.frame == 'king.png' else 1", 0),
        ("a.sprite.frame = 9\na.sprite.frame = 0 if a.sprite.frame == 'king' else 1", 0),
        ("a.sprite.frame = 0 if a.sprite.frame in [f'walk_{a.id}', 'ace'] else 1", 0),
        ("a.sprite.frame = 0 if a.sprite.frame in [2, 3] else 1", 0),
        ("spawn(a, sprite={frame: 'king.png'})\ndestroy(a)", 4),
    ],
)
def test_frames_by_name_in_rules(files, do, frame, count):
    text = CARD.replace("spawn.a = 1", f"spawn.a = {count}") + rule(each="a", do=do)
    game = play(text, files=files).step()
    assert frames(game) == [frame] * count and game["first(a).sprite.frame"] == frame
    assert not faults(text, files=files)


@pytest.mark.parametrize("count", [1, 20])
def test_each_sprite_s_own_file_tells_what_a_name_means(files, count):
    text = thing("sprite = { sheet = 'sheet.json' }, vars = { read = 0, is_hit = false }", count)
    text += "prefabs.b = { extends = 'a', sprite.sheet = 'hero.json' }\nscenes.play.spawn.b = 20\n"
    do = "a.sprite.frame = 'hit' if is_a(a, b) else 'king'\na.read = a.sprite.frame\na.is_hit = a.sprite.frame == 'hit'"
    game = play(text + rule(each="a", do=do), files=files).step()
    assert game["[each.read for each in a]"] == [4] * count + [2] * 20
    assert game["[each.is_hit for each in a]"] == [False] * count + [True] * 20


def test_a_prefab_that_names_no_frame_can_be_given_one_and_compared_with_one(files):
    text = thing("sprite = { sheet = 'sheet.json', frame = 4 }") + "vars.kings = 0\n"
    text += """scenes.play.spawn.b = { prefab = 'a', count = 2, sprite.frame = "{['ace', 'king.png'][index]}" }"""
    game = play(text + rule(each="a", when="a.sprite.frame == 'king.png'", do="kings += 1"), files=files).step()
    assert frames(game) == [4, 3, 4] and game["kings"] == 2


def test_a_click_goes_by_the_size_of_the_frame(files):
    text = CARD + "prefabs.b = { extends = 'a', sprite.frame = 0 }\nscenes.play.spawn.b = 1\n"
    game = play(text + rule(on="click(a)", do="destroy(a)"), files=files).click((1.5, 0)).step()
    assert [each["prefab"] for each in game.entities()] == ["b"]


@pytest.mark.parametrize(
    ("text", "word", "message"),
    [
        (CARD.replace("ace.png", "ase.png"), "ase.png", "no frame called 'ase.png' did you mean 'ace.png'?"),
        (CARD + rule(each="a", do="a.sprite.frame = 'kign'"), "kign", "did you mean 'king'?"),
        (CARD + rule(do="spawn(a, sprite={frame: 'kign'})"), "kign", "did you mean 'king'?"),
        (thing("sprite.image = 'hero.aseprite', animation.play = 'wlak'"), "wlak", "did you mean 'walk'?"),
        (
            thing("sprite.sheet = 'hero.json', animation = {}") + rule(each="a", do="a.animation.play = 'wlak'"),
            "wlak",
            "did you mean 'walk'?",
        ),
        (thing("sprite.sheet = 'sheet.json', animation.clips = { b.frames = ['aec'] }"), "aec", "did you mean 'ace'?"),
        (thing("sprite.image = 'small.png', animation.clips = { b.first = 'x' }"), "b.first", "have no names"),
        (thing("sprite = { image = 'small.png', frame = '3' }"), "'3'", "give a number, without quotes"),
        (thing("sprite = { image = 'small.png', sheet = 'sheet.json' }"), "sheet.json", "lies outside 'small.png'"),
        (CARD + rule(each="a", do="a.sprite.image = 'small.png'"), "small.png", "lies outside 'small.png'"),
        (thing("sprite.image = 'coin.gif', animation.clips = { b.row = 1 }"), "b.row", "are in none"),
        (CARD + rule(each="a", when="a.sprite.frame == 'kign'", do="destroy(a)"), "kign", "did you mean 'king'?"),
        (thing("sprite.sheet = 'sheet.json', animation.frames = ['aec']"), "aec", "did you mean 'ace'?"),
        (thing("sprite.image = 'small.png', animation.first = 'x'"), "'x'", "have no names"),
        (thing("sprite = { image = 'hero.aseprite', sheet = 'hero.json' }"), "hero.json", "frames of its own"),
        (thing("sprite.image = 'sheet.json'"), "sheet.json", "an atlas goes in a sprite's `sheet`"),
        (thing("sprite.sheet = 'hero.aseprite'"), "hero.aseprite", "a picture goes in `image`"),
        (thing("sprite = { sheet = 'sheet.json', margin = 1 }"), "1", "takes no margin"),
        (thing("sprite = { image = 'small.png', sheet = [2, 1], spacing = 1 }"), "1", "does not divide"),
    ],
)
def test_check_says_what_is_wrong_and_where(files, text, word, message):
    [fault] = faults(text, files=files)
    assert fault.severity == "error" and message in said(fault) and word in pointed_at(fault)[:22]


@pytest.mark.parametrize(
    ("name", "atlas", "hint"),
    [
        ("a.json", {"pivot": {"x": 0.5, "y": 1}}, "write offset = [0, -2]"),
        ("a.json", {"anchor": {"x": 0, "y": 0}}, "write offset = [2, 2]"),
        ("a.json", {"pivot": {"x": 0.5, "y": 0.5}}, None),
        ("a.xml", 'pivotX="4" pivotY="2"', "write offset = [-2, 0]"),
    ],
)
def test_check_turns_an_atlas_s_pivots_into_an_offset(files, name, atlas, hint):
    if name == "a.xml":
        atlas = f'<TextureAtlas><SubTexture x="0" y="0" width="4" height="4" {atlas}/></TextureAtlas>'
    else:
        atlas = json.dumps({"frames": [{"frame": dict.fromkeys("xywh", 4)} | atlas]})
    given = {name: atlas, "a.png": files["sheet.png"]}
    found = faults(thing(f"sprite.sheet = '{name}'"), files=given)
    assert [(each.severity, hint in each.hint) for each in found] == [("warning", True)] * bool(hint)
    assert not faults(thing(f"sprite = {{ sheet = '{name}', offset = [0, 0] }}"), files=given)


@pytest.mark.parametrize(
    ("text", "hint"),
    [
        (thing("sprite.atlas = 'sheet.json'"), "write sheet"),
        (thing("sprite.image = 'coin.gif', animation.play = 'spin'"), "take `play` out"),
        ("game.font = 'a.ttf'\n[scenes.play]", "theme.font"),
    ],
)
def test_hints_for_first_guesses(files, text, hint):
    assert hint in faults(text, files=files)[0].hint


def test_a_spawn_may_have_an_atlas_that_its_prefab_s_picture_would_not_fit(files):
    text = "scenes.play.spawn.b = { prefab = 'a', sprite = { image = 'sheet.png', sheet = 'sheet.json' } }"
    assert not faults(thing("sprite.image = 'small.png'") + text, files=files)


def test_a_wrong_name_that_check_cannot_know_stops_the_game(files):
    fault = fault_within(CARD + rule(each="a", do="a.sprite.frame = f'walk_{round(10 * time)}'"), 5, files=files)
    assert "'sheet.json' has no frame called 'walk_" in fault.message and fault.place


BUSY = (
    thing("sprite.image = 'hero.aseprite', animation.play = 'walk'", 15)
    + "prefabs.b = { sprite = { sheet = 'sheet.json', frame = 'ace', color = 'tomato' }, position = [9, 9] }\n"
    + "prefabs.c = { sprite.image = 'coin.gif', animation.end = 'destroy' }\n"
    + "prefabs.d.sprite.image = 'photo.jpg'\n"
    + rule("tags", each="a", do="a.animation.play = pick(['walk', 'hit'])")
    + rule("names", each="b", do="b.sprite.frame = pick(['king', 'ace'])")
    + rule("more", do="spawn(b)\nspawn(c)\ntween(spawn(d), size=9)")
)


@pytest.fixture
def folder(tmp_path, files):
    (tmp_path / "art").mkdir()
    for name, content in (files | {"photo.jpg": encoded(Image.new("RGB", (7, 3)), "JPEG")}).items():
        (tmp_path / "art" / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return tmp_path / "art"


def test_a_restored_game_goes_on_alike(folder):
    (folder / "game.toml").write_text(BUSY)
    first, second = play(folder).step(5), play(folder)
    restore(second.game, from_bytes(to_bytes(take(first.game))))
    assert second.step(9).state == first.step(9).state and frames(second) == frames(first)


def test_a_game_runs_to_the_same_hash_without_pillow(folder):
    (folder / "game.toml").write_text(BUSY)
    code = (
        "import sys; sys.modules['PIL'] = None\nfrom tomlplay.testing import play\n"
        "print(play(sys.argv[1]).step(9).state['hash'])"
    )
    without = subprocess.run([sys.executable, "-c", code, folder], capture_output=True, text=True, check=True)
    assert without.stdout.strip() == play(folder).step(9).state["hash"]


def test_live_reload_follows_the_atlas_its_picture_and_the_name(folder):
    (main := folder / "game.toml").write_text(CARD)
    with Desk.playing(main) as desk:
        repacked = atlas_files("ace.png", "king.png")
        (folder / "sheet.json").write_text(repacked["sheet.json"])
        desk.until(lambda: desk["first(a).sprite.frame"] == 0)
        (folder / "sheet.png").write_bytes(repacked["sheet.png"])
        desk.until(lambda: (folder / "sheet.png").resolve() in desk.changed_files)
        for old, new, frame in ("'ace.png'", "'king'", 1), ("'king'", "2", 2), ("frame = 2", "frame = 'ace'", 0):
            edit(main, old, new)
            desk.until(lambda frame=frame: desk["first(a).sprite.frame"] == frame)


def test_live_reload_follows_a_tag(folder):
    (main := folder / "game.toml").write_text(thing("sprite.image = 'hero.aseprite', animation.play = 'walk'"))
    with Desk.playing(main) as desk:
        ase.write(folder / "hero.aseprite", (9, 9), [[ase.tags(("walk", 2, 2, 0, 0))], [], []])
        desk.until(lambda: [(each["frame"], each["width"]) for each in sprites(desk.game.paint())] == [(2, 9)])


def test_copies_of_a_lone_file_take_the_atlas_and_its_picture(folder, tmp_path, monkeypatch):
    (folder / "cards.toml").write_text(CARD + "prefabs.b.sprite.image = 'hero.aseprite'\nscenes.play.spawn.b = 1")
    monkeypatch.chdir(tmp_path)
    cli_here("new", "copy", "--from", folder / "cards.toml")
    cli_here("pack", folder / "cards.toml", "--output", "cards.zip")
    wanted = {"game.toml", "hero.aseprite", "sheet.json", "sheet.png"}
    assert {path.name for path in (tmp_path / "copy").glob("[!.]*")} == wanted
    with zipfile.ZipFile("cards.zip") as zipped:
        assert {name.rpartition("/")[2] for name in zipped.namelist()} == wanted


def test_the_packs_of_a_pixijs_atlas_are_one_sheet_that_reloads_and_is_copied_whole(folder, tmp_path, monkeypatch):
    for own, other, names in (0, 1, ["run_1", "ace"]), (1, 0, ["king", "queen", "run_2"]):
        made = atlas_files(*names, picture=f"p{own}.png", related_multi_packs=[f"p{other}.json"])
        (folder / f"p{own}.json").write_text(made["sheet.json"])
        (folder / f"p{own}.png").write_bytes(made["sheet.png"])
    (main := folder / "packs.toml").write_text(thing("sprite.sheet = 'p0.json', animation.play = 'run'"))
    assert film(play(main), 4) == "0404"
    monkeypatch.chdir(tmp_path)
    cli_here("new", "copy", "--from", main)
    assert film(play(tmp_path / "copy"), 4) == "0404"
    edit(main, ", animation.play = 'run'", ", sprite.frame = 'queen'")
    with Desk.playing(main) as desk:
        (folder / "p1.json").write_text(atlas_files("queen", picture="p1.png")["sheet.json"])
        desk.until(lambda: desk["first(a).sprite.frame"] == 2)


def test_a_mod_replaces_an_atlas_or_only_its_picture(folder, tmp_path, files):
    (folder / "game.toml").write_text(CARD)
    (mod := tmp_path / "mod").mkdir()
    (mod / "mod.toml").write_text("mod.title = 'Skin'")
    (mod / "sheet.png").write_bytes(files["sheet.png"])
    assert play(folder, mods=[mod]).game.plan.assets["image", "sheet.png"].parent.name == "mod"
    (mod / "sheet.json").write_text(json.dumps({"frames": {"ace.png": {"frame": dict.fromkeys("xywh", 2)}}}))
    assert [(each["frame"], each["width"]) for each in sprites(play(folder, mods=[mod]).canvas())] == [(0, 2)]
