import io

import numpy as np
import pytest
import soundfile
from PIL import Image

from support.games import pointed_at, rule, said
from tomlplay.runtime.audit import audit
from tomlplay.testing import load, play


def picture(kind="PNG"):
    noise = np.random.default_rng(0).integers(0, 255, (64, 64, 3), np.uint8)
    Image.fromarray(noise).save(file := io.BytesIO(), kind)
    return file.getvalue()


def sound(kind):
    noise = np.random.default_rng(0).uniform(-0.5, 0.5, 44100)
    soundfile.write(file := io.BytesIO(), noise, 44100, format=kind)
    return file.getvalue()


FILES = {"a.png": picture(), "b.png": picture(), "f1.png": picture(), "f2.png": picture(), "a.wav": sound("WAV")}
BASE = """
vars.n = 0
prefabs.hero.sprite.image = "a.png"
scenes.play.spawn.hero = 1
scenes.play.rules.count = { on = "every(9)", do = "n = n + 1" }
"""


def found(text, **files):
    return audit(load(BASE + text, files=FILES | files))


def shows(code, **keys):
    return rule(each="hero", on="every(99)", do=f"hero.sprite.image = {code}", **keys)


ROUTES = {
    "list": 'data.pics = ["a.png", "c.png"]' + shows("pics[n]"),
    "pick": 'data.pics = ["a.png", "c.png"]' + shows("pick(pics)", when="n > 1"),
    "nested": 'data.pics = [["a.png"], ["b.png", "c.png"]]' + shows("pick(pics[n])"),
    "records": 'data.levels = [{ pic = "a.png", name = "A" }, { pic = "c.png", name = "C" }]' + shows("levels[n].pic"),
    "weighted": 'data.odds = { "a.png" = 1, "c.png" = 1, "never.png" = 0 }' + shows("weighted(odds)"),
    "keys": 'data.sets = { x = { "a.png" = 1 }, y = { "c.png" = 2 } }'
    + shows("pick([k for k in sets[choice('x', 'y')]])"),
    "choice": shows("choice('a', 'c') + '.png'"),
    "conditional": shows("('a' if n > 1 else 'c') + '.png'"),
    "var": 'vars.pic = "a.png"' + shows("pic") + rule("set", do="pic = 'c.png'"),
    "constant var": 'vars.pic = "c.png"' + shows("pic"),
    "formula": "formulas.pic = { takes = ['x'], gives = \"x + '.png'\" }" + shows("pic(choice('a', 'c'))"),
    "template": 'data.kinds = ["a", "c"]\nscenes.play.ui.face.image = "{kinds[n]}.png"',
    "local": rule(each="hero", do="x = 'a'\nif n > 1:\n  x = 'c'\nx += '.png'\nhero.sprite.image = x"),
    "event": rule("send", do="emit(dress, pic='c.png')")
    + rule(on="event(dress)", each="hero", do="hero.sprite.image = dress.pic"),
    "entity var": 'prefabs.hero.vars.pic = "a.png"'
    + shows("hero.pic")
    + rule("set", each="hero", do="hero.pic = 'c.png'"),
    "prefab var": 'prefabs.card = { vars.pic = "c", sprite.image = "{self.pic}.png" }\nscenes.play.spawn.card = 1',
    "given to spawn": 'prefabs.card = { vars.pic = "none", sprite.image = "{self.pic}.png" }'
    + rule(do="spawn(card, pic=choice('a', 'c'))"),
    "legend": 'prefabs.card = { vars.pic = "none", sprite.image = "{self.pic}" }\n'
    'scenes.play.tilemap = { rows = "C", legend.C = { spawn = "card", vars.pic = "c.png" } }',
}


@pytest.mark.parametrize("route", ROUTES)
def test_a_missing_picture_is_found_where_it_is_written(route):
    [fault] = found(ROUTES[route])
    assert (fault.severity, fault.message) == ("error", "there is no file 'c.png'")
    assert pointed_at(fault).lstrip("'\"").startswith("c") or route == "legend"
    assert not found(ROUTES[route], **{"c.png": picture()})


@pytest.mark.parametrize(
    "text",
    [
        'vars.pics = ["a.png", "c.png"]' + shows("pick(pics)"),
        'vars.cast = [{ pic = "a.png", name = "A" }, { pic = "c.png", name = "C" }]' + shows("cast[n].pic"),
        'vars.pics = { calm = "c.png", name = "Ash" }' + shows("pics.get('calm', 'a.png')"),
        "vars.pics = []" + shows("pics[n]") + rule("add", do="pics.append('c.png')"),
        "vars.pics = { all = [] }" + shows("pics.all[n]") + rule("add", do="pics.all += ['a.png', 'c.png']"),
        'data.pics = ["a", "c"]' + rule(each="hero", do="for p in sorted(pics):\n hero.sprite.image = p + '.png'"),
        'data.pics = ["a", "c"]' + shows("[p + '.png' for p in pics][n]"),
        "actions.wear = { takes = ['who', 'pics'], do = 'who.sprite.image = pick(pics)' }"
        + rule(each="hero", do="wear(hero, ['a.png', 'c.png'])"),
    ],
)
def test_a_missing_picture_is_followed_through_lists_loops_and_actions(text):
    assert [fault.message for fault in found(text)] == ["there is no file 'c.png'"]
    assert not found(text, **{"c.png": picture()})


def test_items_that_are_picked_out_by_number_may_have_other_uses():
    assert not found('vars.card = ["Ace", "a.png"]' + shows("card[1]"))


@pytest.mark.parametrize(
    ("call", "needed"),
    [
        ("tween(ghost, scale=2)", "sprite"),
        ("turn(ghost, 'up')", "grid"),
        ("grow(ghost)", "trail"),
        ("award(ghost)", "worth"),
    ],
)
def test_a_call_on_an_entity_that_lacks_what_it_needs(call, needed):
    text = "vars.score = 0\nscenes.play.ui.a.text = '{score}'\nprefabs.ghost = {}\nscenes.play.spawn.ghost = 1" + rule(
        each="ghost", do=call
    )
    assert [fault.message for fault in found(text)] == [f"a ghost has no `{needed}`, which this needs"]


def test_a_component_that_a_spawn_adds_counts():
    spawning = rule("make", do="spawn(ghost, sprite={size: 4})")
    assert not found("prefabs.ghost = {}" + spawning + rule(each="ghost", do="tween(ghost, scale=2)"))


def test_what_is_found_counts_among_the_assets_and_the_game_still_plays():
    loaded = load(BASE + 'data.pics = ["b.png", "c.png"]' + shows("pics[n]"), files=FILES)
    assert audit(loaded) and ("image", "b.png") in loaded.plan.assets
    assert play(loaded).step(10).state["tick"] == 10


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (shows("f'f{random_int(1, 3)}.png'"), "'f3.png'"),
        ('data.tints = ["red", "gren"]\nprefabs.hero.sprite.color = "{pick(tints)}"', "'green'"),
        ('data.next = ["play", "paly"]' + rule(do="goto(next[n])"), "'play'"),
        ('data.foes = ["hero", "hreo"]' + rule(do="spawn(pick(foes))"), "'hero'"),
        ('data.ways = ["wrap", "clmp"]\nprefabs.hero.edges = "{pick(ways)}"', "'clamp'"),
        ("data.price = { gem = 1, key = 2 }" + rule(do="n += price[choice('gem', 'kye')]"), "'key'"),
        ('data.tunes = ["a.wav", "b.wav"]\nmusic.track = "{tunes[n]}"', "'b.wav'"),
        ('data.sizes = [1, 2, 3]\nscenes.play.ui.tag = { each = "hero", text = "{sizes[3]}" }', "past the end"),
    ],
)
def test_other_names_are_followed_alike(text, words):
    [fault] = found(text)
    assert fault.severity == "error" and words in said(fault)


@pytest.mark.parametrize(
    "text",
    [
        'vars.pic = "a.png"' + shows("pic", when="n > 2") + rule("set", do="pic = 'c.png'"),
        'vars.pic = "c.png"' + shows("pic") + rule("set", do="pic = 'a.png'"),
        'data.levels = [{ on = true, pic = "a.png" }, { on = false, pic = "c.png" }]'
        + shows("levels[n].pic", when="levels[n].on"),
    ],
)
def test_what_only_may_fail_is_a_warning(text):
    assert [(fault.severity, fault.message) for fault in found(text)] == [("warning", "there is no file 'c.png'")]


@pytest.mark.parametrize(
    "text",
    [
        'data.pics = ["a.png", "none"]' + shows("pics[n]", when="pics[n] != 'none'"),
        'vars.kind = ""' + shows("kind + '.png'") + rule("set", on="start", do="kind = 'a'"),
        'data.rows = [{ a = "a", b = ".png" }, { a = "f", b = "1.png" }]' + shows("rows[n].a + rows[n].b"),
        'data.ann = { name = "Ann", pic = "a.png" }\nvars.key = "pic"' + shows("ann[key]"),
        'prefabs.hero.vars.kind = "a"\nprefabs.gem.vars.kind = "ruby"\nscenes.play.spawn.gem = 1'
        + shows("hero.kind + '.png'"),
        'prefabs.foe = { vars.kind = "a", sprite.image = "{self.kind}.png" }\nscenes.play.spawn.foe = 1'
        + rule(each="foe", do="foe.kind = 'dead'"),
        'scenes.b = { vars.p = "later", ui.i.image = "{p}" }\nscenes.play.extends = "b"\nscenes.play.vars.p = "a.png"',
        'vars.word = "a"' + rule("grow", do="word = word + word") + rule(do="n += 1 / 0 if n < 0 else len(word)"),
    ],
)
def test_a_game_that_is_right_gets_no_word(text):
    assert not found(text)


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "GIF", "BMP", "WEBP"])
def test_a_picture_that_is_cut_short(kind):
    whole = picture(kind)
    assert not found(ROUTES["list"], **{"c.png": whole})
    [fault] = found(ROUTES["list"], **{"c.png": whole[: len(whole) // 2]})
    assert fault.severity == "error" and "damaged" in fault.message and pointed_at(fault)[1:6] == "c.png"


@pytest.mark.parametrize("kind", ["WAV", "OGG", "FLAC", "MP3"])
def test_a_sound_that_is_cut_short(kind):
    name, whole = f"s.{kind.lower()}", sound(kind)
    text = rule(do=f"sound('{name}')")
    assert not found(text, **{name: whole})
    for length in 0, 20, len(whole) * 2 // 3:
        [fault] = found(text, **{name: whole[:length]})
        assert fault.severity == "error" and pointed_at(fault).startswith(f"'{name}")


def test_values_that_multiply_are_given_up_on():
    doubled = "".join(rule(f"r{n}", do=f"v{n + 1} = v{n} + choice('a', 'b', 'c')") for n in range(80))
    text = "".join(f'vars.v{n} = ""\n' for n in range(81)) + 'scenes.play.ui.face.image = "{v80}"' + doubled
    assert not [fault for fault in found(text) if fault.severity == "error"]


def test_a_mod_whose_file_is_empty(tmp_path):
    (mod := tmp_path / "lost.toml").touch()
    [fault] = load(BASE, mods=[mod], files=FILES).warnings
    assert (fault.message, fault.place.source.name) == ("this mod's file is empty", str(mod))


@pytest.mark.parametrize(
    ("sought", "hints"), [("foe", ["did you mean 'foes'?"]), ("foes", []), ("paused", []), ("wave3", [])]
)
def test_a_misspelt_state_is_warned_of(sought, hints):
    game = 'vars.phase = "wave1"\n' + rule("a", on="every(1)", do="phase = 'foes'")
    game += rule("b", when=f"phase == '{sought}'", do="phase = 'wave2'")
    assert [fault.hint for fault in audit(load(game))] == hints
