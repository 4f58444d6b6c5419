"""Each case is typed after the last check, as it is in an editor."""

import pytest

from support.editing import CURSOR, GAME, MOD, THINGS, Desk
from tomlplay.devtools.editing.code_completion import complete_code
from tomlplay.devtools.editing.model import BUILT_IN_STYLES
from tomlplay.runtime.load import load_game
from tomlplay.systems.ui.theme import built_in_styles
from tomlplay.systems.ui.tree import palette_of

RULE = '[scenes.play.rules.new]\non = "touch(hero, foe)"\n'


@pytest.fixture(scope="module")
def checked(tmp_path_factory):
    desk = Desk(tmp_path_factory.mktemp("completion"))
    desk.save("art/gem.png", "")
    desk.type(GAME)
    desk.type(MOD, "mods/new.toml")
    assert desk.problems() == {}
    return desk


def offered(desk, text, name="mods/new.toml"):
    return [item.label for item in desk.service.complete(*desk.type(text, name)).items]


@pytest.mark.parametrize(
    ("typed", "some", "none"),
    [
        ("[‸", "prefabs scenes vars mod", "include"),
        ("[prefabs.‸]", "hero foe", "sprite"),
        ("[prefabs.gem]\nco‸", "collider extends vars", "size"),
        ("[prefabs.gem]\nedges = 'wrap'\n‸", "collider", "edges"),
        ("[prefabs.gem]\nsprite = { size = 3, ‸\n[vars]", "color image", "size collider"),
        ("[prefabs.gem]\nsprite.‸", "color image", "collider"),
        ("[vars]\n‸", "speed gold", "hp"),
        ("[scenes.play.spawn]\n‸", "hero foe", "count"),
        ("[scenes.play.spawn]\nx = { prefab = 'bat', count = 2, ‸ }", "position vars", "count"),
        ("[scenes.play.spawn]\nbat.vars.‸", "hp wings", "gold"),
        ("[scenes.play.ui.box.items.inner]\n‸", "text anchor", "on"),
        ("[mod.multiply]\nprefabs.bat.‸", "velocity collider vars", "edges"),
        ("[mod.append]\nscenes.play.rules.cry.‸", "do when", "after"),
        ('[prefabs.gem]\nedges = "‸', "wrap bounce", "box"),
        ("[prefabs.gem]\nedges = ‸", "wrap", "true"),
        ("[prefabs.gem]\nkeep = t‸", "true false", "wrap"),
        ('[prefabs.gem]\nextends = ["foe", "‸"]', "hero", "play"),
        ('[prefabs.gem]\nsprite = { image = "ar‸" }', "art/gem.png adventure/hero.png", "ui/confirm.wav"),
        ('[prefabs.gem]\nsprite.color = "‸"', "teal", "hero"),
        ('[prefabs.gem]\ncontrol.left = "‸"', "jump", "space"),
        ('[input]\nfire = ["‸', "space pad-a", "jump"),
        ('[scenes.play.ui.go]\nhotkey = ["‸', "space", "jump"),
        ('[scenes.play]\npopup.keys = "‸', "escape", "jump"),
        ('[theme.styles.loud]\n[scenes.play.ui.go]\nstyle = "‸', "primary", "gold"),
        ('[stored]\nvars = ["‸', "gold", "hero"),
        ('[game]\nwithout = ["‸', "particles", "gold"),
        ('[data.gems]\nred = "art/‸', "art/gem.png", "things.toml"),
        ('[data.gems]\nred = "ar‸', "", "art/gem.png"),
        (RULE + 'when = "any(b.‸', "wings hp position", "gold"),
        (RULE + 'when = "bat.‸', "wings", "upper"),
        ('[game]\nstart = "‸"', "play shop", "hero"),
        (RULE + 'before = "‸"', "bite cry", "new"),
        ('[scenes.play.rules.new]\non = "to‸', "touch tick", "gold"),
        ('[scenes.play.rules.new]\non = "touch(‸', "hero foe", "gold tick"),
        ('[scenes.play.rules.new]\non = "touch(a=hero, b=‸)"', "foe", "gold"),
        ('[scenes.play.rules.new]\non = "press(‸)"', "jump", "hero"),
        ('[scenes.play.rules.new]\non = "event(‸)"', "bitten", "hero"),
        ('[scenes.play.rules.new]\non = "event(bitten)"\nwhen = "bitten.‸"', "by", "hp"),
        ('[scenes.play.rules.new]\neach = "‸"', "hero", "gold"),
        ('[scenes.play.rules.new]\ndo = "b.‸"\neach = "b=bat"', "wings", "gold"),
        (RULE + 'when = "‸', "hero gold round rich count width not", "destroy pay price while"),
        (RULE + 'do = "‸"', "destroy pay while gold", "price"),
        (RULE + 'do = "hero.‸', "hp position collider id", "wings gold velocity"),
        (RULE + 'do = "hero.collider.‸', "size shape", "hp"),
        (RULE + 'do = "hero.position.‸ += 1"', "x y", "hp"),
        (RULE + 'do = "names.‸', "append pop", "keys upper"),
        (RULE + 'when = "names.‸', "count", "append"),
        (RULE + 'do = "names[0].‸', "upper", "append"),
        (RULE + 'do = "bag.‸', "apple get", "append"),
        (RULE + "do = \"bag['‸", "apple", "get"),
        (RULE + 'do = "gold = waves[gold].‸', "count foe", "append"),
        (RULE + 'do = "gold = count(b for b in bat if b.‸', "wings", "gold"),
        (RULE + 'do = "gold = sum(b.‸ for b in bat)"', "wings", "gold"),
        (RULE + 'do = "gold = 1 if first(bat).‸', "wings", "gold"),
        (RULE + 'do = ["near = first(bat)", "near.‸', "wings", "gold"),
        (RULE + 'do = """\nfor b in bat:\n    if b.w‸\n    gold = 1\n"""', "wings", "gold"),
        (RULE + 'do = """\r\nx = [1]\r\nif gold > 1:\r\n    pass\r\nelif x.‸', "index", "gold"),
        (RULE + 'do = """\ngold = = 1\nhero.‸\n"""', "hp", "gold"),
        (RULE + 'do = "gold = nonsense + hero.‸"', "hp", "gold"),
        (RULE + 'do = "names.append(\\"\\u00e9😀\\"); hero.‸"', "hp", "gold"),
        (RULE + "do = \"print(f'{hero.‸", "hp", "gold"),
        (RULE + "do = \"sound('‸", "ui/confirm.wav", "art/gem.png gold"),
        (RULE + 'do = "goto(‸', "shop", "hero destroy"),
        (RULE + 'do = "goto(shop, ‸', "price=", "round="),
        (RULE + 'do = "spawn(bat, hp=1, ‸', "wings= count= position=", "hp="),
        (RULE + 'do = "gold = 1 # he‸"', "", "hero"),
        (RULE + 'do = "gold = 1.‸"', "", "hero x"),
        (RULE + "# he‸", "", "hero when"),
        ('[mod.append]\nscenes.play.rules.bite.do = ["foe.‸', "hp", "gold"),
        ('[mod.append]\nscenes.play.rules.bite.do = ["gold = l‸', "left", "wings"),
        ('[prefabs.bat]\nposition = ["{self.‸}", 0]', "wings", "gold"),
        ('[prefabs.bat]\nformulas.mad = "self.‸', "wings", "gold"),
        ('[scenes.shop.ui.sign]\ntext = "Only {pr‸', "price gold", "wings"),
        ('[scenes.shop.ui.sign]\ntext = "{price} pr‸"', "", "price"),
        ('[scenes.shop.ui.sign]\ntext = "{price:.‸}"', "", "price"),
        ('[scenes.play.ui.tag]\neach = "bat"\ntext = "{bat.‸:.1f}"', "wings", "gold"),
        ('[scenes.play.ui.list]\nitems.row = { each = "n in names", text = "{n.‸', "upper", "gold"),
        ('[actions.pay]\ndo = "who.‸', "hp", "wings"),
        ('[formulas]\ngap.gives = "b.‸', "hp wings", "gold"),
    ],
)
def test_what_is_offered(checked, typed, some, none):
    labels = set(offered(checked, MOD + typed))
    assert labels >= set(some.split()) and labels.isdisjoint(none.split())


@pytest.mark.parametrize(
    ("typed", "label", "result"),
    [
        ("[prefabs.gem]\nedges = wr‸", "wrap", 'edges = "wrap"'),
        ('[prefabs.gem]\nsprite.image = "art/‸x.png" # gem', "art/gem.png", 'sprite.image = "art/gem.png" # gem'),
        (RULE + 'do = "sound(‸)"', "ui/confirm.wav", "do = \"sound('ui/confirm.wav')\""),
        (RULE + "do = 'sound(‸)'", "ui/confirm.wav", "do = 'sound(\"ui/confirm.wav\")'"),
        (RULE + 'do = "\\tgold = \\\\\\n sp‸d + 1"', "speed", 'do = "\\tgold = \\\\\\n speed + 1"'),
    ],
)
def test_what_an_item_writes(checked, typed, label, result):
    start, end, items = checked.service.complete(*checked.type(MOD + typed, "mods/new.toml"))
    text, (item,) = (MOD + typed).replace(CURSOR, ""), [item for item in items if item.label == label]
    assert (text[:start] + item.text + text[end:]).splitlines()[-1] == result


def test_the_built_in_styles_are_the_themes(checked):
    kinds = offered(checked, MOD + '[scenes.play.ui.go]\ntype = "‸')
    assert set(BUILT_IN_STYLES) - set(kinds) == built_in_styles(palette_of(None)).keys() - set(kinds)


def test_an_item_has_a_type_and_the_authors_comment(checked):
    items = checked.service.complete(*checked.type(MOD + RULE + 'when = "‸"', "mods/new.toml")).items
    assert [item[2:4] for item in items if item.label == "speed"] == [("number", "pixels a second")]


def test_a_file_that_is_opened_half_typed(desk):
    assert "hp" in offered(desk, GAME + RULE + 'do = "hero.‸', "game.toml")


def test_new_lines_count_while_another_is_half_typed(desk):
    desk.at("gold")
    desk.type(text := GAME + "[prefabs.gem]\nvars.worth = 3\n" + RULE + 'do = "first(gem).‸')
    assert len(desk.problems()["game.toml"]) == 1 and "worth" in offered(desk, text, "game.toml")


def test_a_line_keeps_its_names_while_it_is_half_typed(desk):
    desk.at("wings", "things.toml")
    desk.type(text := THINGS.replace("wings = 2 }", 'wings = 2, span = "{self.‸'), "things.toml")
    assert len(desk.problems()["things.toml"]) == 1 and "wings" in offered(desk, text, "things.toml")


def test_parameters_keep_their_types_while_their_code_is_broken(desk):
    desk.at("gap")
    desk.type(text := GAME.replace("length(a.position - b.position)", "a.‸"))
    assert len(desk.problems()["game.toml"]) == 1
    assert "wings" not in (labels := offered(desk, text, "game.toml")) and "hp" in labels


def test_a_script(desk):
    assert "hp" in offered(desk, 'steps = [{ tick = 1, expect = "first(hero).‸', "tests/a.toml")
    assert "expect" in offered(desk, "[[steps]]\ntick = 1\n‸", "tests/a.toml")


def test_an_empty_file_gets_keys_and_another_programs_nothing(desk):
    assert "scenes" in offered(desk, "[‸", "../new.toml")
    assert offered(desk, "[package]\n‸", "Cargo.toml") == []


def test_a_line_in_a_running_game_leaves_it_as_it_was(desk):
    loaded = load_game(desk.folder)
    line = "emit(bitten, hard=1); first(bat).wi"
    start, end, items = complete_code(loaded, "play", line, len(line))
    assert line[start:end] == "wi" and "wings" in [item.label for item in items]
    assert list(loaded.plan.events["bitten"]) == ["by"]
