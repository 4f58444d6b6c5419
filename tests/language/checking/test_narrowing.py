import pytest

from support.games import column, only_error, rule
from tomlplay.runtime.audit import audit
from tomlplay.testing import load, play

FOES = """
vars = { total = 0, target = "{none(foe)}" }
formulas = { is_rat = { takes = ["f"], gives = "is_a(f, rat)" }, rats = "f for f in foe if is_a(f, rat)" }
prefabs.foe = { vars.is_active = true, formulas.ratty = "is_a(self, rat)" }
prefabs.rat.extends = "foe"
prefabs.rat.vars.hp = 3
prefabs.rat.formulas.bite = { takes = ["k"], gives = "self.hp * k" }
prefabs.rat.formulas.kin = "r for r in rat if r.hp == self.hp"
prefabs.bat.extends = "foe"
scenes.play.spawn = { rat = 1, bat = 1 }
scenes.play.rules.aim = { on = "start", do = "target = first(rat)" }
scenes.play.ui.tag.text = "{total} {first(foe).is_active} {first(rat).hp} {alive(target)}"
"""


@pytest.mark.parametrize(
    "keys",
    [
        {"when": "is_a(foe, rat)", "do": "total += foe.hp"},
        {"when": ["not is_a(foe, bat)", "foe.hp > 0"], "do": "total += foe.hp"},
        {"when": "foe.ratty", "do": "total += foe.bite(1)"},
        {"when": "is_rat(foe) and foe.hp > 0", "do": "total += 3 * count(foe.kin)"},
        {"do": "total += foe.hp if is_a(foe, rat) else 0"},
        {"do": "if is_a(foe, bat):\n  pass\nelif foe.hp > 0:\n  total += foe.hp"},
        {"do": "if not (is_a(foe, bat) or foe.hp < 0):\n  it = foe\n  total += it.hp"},
        {"do": "small = is_a(foe, rat)\nif small:\n  total += foe.hp"},
        {"when": "is_rat(target)", "do": "total += target.hp / 2"},
        {"do": "total += (first(rats).hp + sum(r.hp for r in rats)) / 4"},
    ],
)
def test_is_a_narrows_an_entity(keys):
    loaded = load(FOES + rule(each="foe", **keys))
    assert not audit(loaded)
    assert play(loaded).step().state["vars"]["total"] == 3


def test_a_widgets_when_narrows_its_other_keys():
    loaded = load(FOES + 'scenes.play.ui.hp = { each = "foe", text = "hp {foe.hp}", when = "is_a(foe, rat)" }')
    assert not audit(loaded) and "hp 3" in play(loaded).step().state["text"]


@pytest.mark.parametrize("when", ["foe.is_active", "true  # is_a", "'is_a(' != ''"])
def test_only_a_call_of_is_a_counts(when):
    assert "bat does not" in only_error(FOES + rule(each="foe", when=when, do="foe.hp -= 1")).message


@pytest.mark.parametrize(
    ("keys", "severity"),
    [
        ({"when": "is_a(foe, bat)", "do": "foe.hp = 1"}, "error"),
        ({"do": "if is_a(foe, rat):\n  pass\nelse:\n  foe.hp = 1"}, "error"),
        ({"when": "is_a(target, rat)", "do": "foe.hp = 1"}, "error"),
        ({"when": "is_a(foe, rat) or foe.is_active", "do": "foe.hp = 1"}, "warning"),
        ({"when": "is_a(target, rat)", "do": "target = foe\ntarget.hp = 1"}, "warning"),
    ],
)
def test_a_test_that_does_not_cover_the_field_is_reported_but_loads(keys, severity):
    [fault] = audit(load(FOES + rule(each="foe", **keys)))
    assert (fault.severity, fault.message) == (severity, "not every foe has 'hp': bat does not")


def test_the_formula_of_a_neighbor_is_its_own_prefabs():
    game = play("""
        prefabs.atom = { vars = { mass = 2, felt = 0 }, formulas.pull = { takes = ["k"], gives = "self.mass * k" } }
        prefabs.ion = { extends = "atom", formulas.pull = { takes = ["by"], gives = "-by" } }
        prefabs.wall = {}
        scenes.play.spawn = { atom = 1, ion = 1 }
        [scenes.play.rules]
        join = { on = "start", do = "link(first(atom), first(ion))" }
        feel = { on = "tick", each = "atom", do = "atom.felt = sum(n.pull(3) for n in neighbors(atom))" }
    """)
    assert column(game.step(), "felt") == [-3, 6]
