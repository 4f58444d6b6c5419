"""Hover, signatures, definitions, references, the outline and colours."""

import pytest

from support.editing import GAME, MOD, shown


@pytest.mark.parametrize(
    ("marked", "title", "words"),
    [
        ("< sp‸eed", "speed: number", "Var of the game.\n\npixels a second"),
        ("len(na‸mes)", "names: list of texts", 'vars.names = ["Ada"]  # cave/game.toml:7'),
        ("ro‸und > 0", "round: seconds", "Timer of the scene play."),
        ('"r‸ich or', "rich: bool", 'formulas.rich = "gold > 100"'),
        ("g‸ap(hero", "gap(a, b)", "length(a.position - b.position)"),
        ("foe.h‸p", "hp: number", "prefabs.bat.vars.hp = 3  # cave/things.toml:14"),
        ("w‸ho.hp", "who: entity of hero", ""),
        ("amount=le‸ft", "left: number", ""),
        ("touch(he‸ro", "hero: prefab", "The one that you steer."),
        ("to‸uch(", "touch(a, b)", "overlap"),
        ("len‸gth(", "length(v) -> number", "length"),
        ("sprite.col‸or", "sprite.color: colour", "colour"),
        ("bitten.b‸y", "by: entity of foe", "event `bitten`"),
        ("waves[0].co‸unt", "count: number", ""),
        ("af‸ter =", "after: rule", "Runs just after"),
    ],
)
def test_hover(desk, marked, title, words):
    hover = desk.service.hover(*desk.at(marked))
    assert hover.title == title and words in hover.markdown


def test_hover_tells_each_value_that_a_var_has_had(desk):
    place = desk.type(MOD + "[mod.multiply]\nvars.speed = 2\n[vars]\nsp‸eed = 300", "mods/fast.toml")
    assert desk.service.hover(*place).origins == (
        "vars.speed = 260  # cave/game.toml:4",
        "vars.speed = 300  # mods/fast.toml:6",
        "vars.speed = 600  # mods/fast.toml:4, multiplied",
    )


def test_an_authors_words_stay_text(desk):
    place = desk.type(GAME.replace("speed = 260 # pixels a second", "sp‸eed = '```' # ![x](y) <b>"))
    markdown = desk.service.hover(*place).markdown
    assert r"!\[x\](y) \<b\>" in markdown and '````toml\nvars.speed = "```"' in markdown


def test_answers_follow_the_text_between_checks(desk):
    desk.at("speed")
    place = desk.type("# new\nhalf = \n" + GAME.replace("< speed", "< sp‸eed"))
    assert desk.service.hover(*place).title == "speed: number"
    place = desk.type("# new\nhalf = \n" + GAME.replace("{gold}", "{go‸ld}"))
    assert list(map(shown, desk.service.definitions(*place))) == ["game.toml: «gold» = 0"]


@pytest.mark.parametrize(
    ("code", "label", "active"),
    [
        ('do = "pay(hero, ‸', "pay(who, amount)", "amount"),
        ('do = "pay(first(hero), gap([1, 2], ‸))"', "gap(a, b)", "b"),
        ("do = \"sound('a, b', pitch=‸", "sound(", "pitch=1.0"),
        ('do = "names.insert(‸', "insert(index, item)", "index"),
        ('do = "spawn(bat, hp=1, wings=‸', "spawn(", "field=value"),
        ('on = "touch(hero, ‸', "touch(a, b)", "b"),
    ],
)
def test_signature(desk, code, label, active):
    signature, number = desk.service.signature(*desk.type(f"{GAME}[scenes.play.rules.new]\n{code}"))
    assert signature.label.startswith(label) and signature.label[slice(*signature.parameters[number])] == active


@pytest.mark.parametrize(
    ("marked", "found"),
    [
        ("{go‸ld}", "game.toml: «gold» = 0"),
        ("pri‸ce=5", "game.toml: vars.«price» = 1"),
        ("goto(sh‸op", "game.toml: [scenes.«shop»]"),
        ("press(ju‸mp", 'game.toml: «jump» = ["space"]'),
        ("hero.h‸p", "things.toml: vars.«hp» = 5"),
        ("{b‸at}", "things.toml: [prefabs.«bat»]"),
        ("+= amo‸unt", 'game.toml: takes = ["who", "«amount»"]'),
        ("amo‸unt=left", 'game.toml: takes = ["who", "«amount»"]'),
        ('after = "bi‸te', "game.toml: [scenes.play.rules.«bite»]"),
        ("event(bit‸ten", '"emit(«bitten», by=foe)"]'),
        ("thi‸ngs.toml", "things.toml: «»"),
    ],
)
def test_definition(desk, marked, found):
    (where,) = desk.service.definitions(*desk.at(marked))
    assert shown(where).endswith(found)


def test_a_mods_key_leads_to_the_one_that_it_replaces(desk):
    place = desk.type(MOD + "[vars]\nsp‸eed = 300", "mods/fast.toml")
    assert [shown(each) for each in desk.service.definitions(*place)] == ["game.toml: «speed» = 260 # pixels a second"]


def test_references_reach_open_mods_and_tests(desk):
    desk.save("tests/a.toml", "steps = [{ tick = 1, expect = 'price == 1' }]")
    desk.type(MOD + "[mod.multiply]\nscenes.shop.vars.price = 2", "mods/dear.toml")
    found = desk.service.references(*desk.at("vars.pr‸ice"), with_definitions=False)
    assert list(map(shown, found)) == [
        'game.toml: do = "goto(shop, «price»=5)"',
        'game.toml: ui.sign.text = "{«price»}"',
        "dear.toml: scenes.shop.vars.«price» = 2",
        "a.toml: steps = [{ tick = 1, expect = '«price» == 1' }]",
    ]


def test_outline(desk):
    def names(headings):
        return {each.name: names(each.children) for each in headings}

    found = desk.service.outline(desk.type(GAME + "[scenes.shop.rules.half")[0])
    assert list(names(found)) == ["include", "vars", "data", "formulas", "actions", "input", "scenes"]
    assert names(found)["scenes"]["shop"] == {"vars": {"price": {}}, "ui": {"sign": {}}, "rules": {"half": {}}}
    assert found[4].children[0].whole.text.endswith('gold -= amount\n"""')


def test_code_is_coloured_and_other_text_is_not(desk):
    text = GAME + 'ui.a.text = "Hi {{x}} {gold:.1f}"\nrules.b.do = """\r\nif hero.hp: # no\r\n  spawn(bat, \\"x\\")"""'
    found = [each for each in desk.service.highlights(desk.type(text)[0]) if each.range.start > len(GAME)]
    assert [f"{each.range.text} {each.style}" for each in found if each.style != "operator"] == [
        *("gold variable", ":.1f string", "if keyword", "hero variable", "hp property", "# no comment"),
        *("spawn function", "bat class", '\\" string', "x string", '\\" string'),
    ]


def test_swatches(desk):
    def found(name):
        return [(each.range.text, each.color) for each in desk.service.swatches(desk.at("[", name)[0])]

    assert found("things.toml") == [("teal", 0x008080FF), ("#ff000080", 0xFF000080)]
    assert found("game.toml") == [("red", 0xFF0000FF)]
