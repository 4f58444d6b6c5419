"""One slip in the code gives faults at that slip, and nowhere else."""

import random
from dataclasses import replace

import pytest

from support.games import only_error, rule
from support.mutations import FOLDERS
from tomlplay.base.faults import Faults, Place, Source
from tomlplay.loading.files.tree import Node
from tomlplay.runtime.load import check_merged
from tomlplay.testing import faults, load

SLIPS = ["{} +", "({}", "{} + nonesuch", "{} @ 1"]


def pieces_of_code(node, path=()):
    if isinstance(node.value, dict | list):
        for key, inner in node.value.items() if isinstance(node.value, dict) else enumerate(node.value):
            yield from pieces_of_code(inner, (*path, key))
    elif isinstance(node.value, str) and node.value.strip():
        keys = [key for key in path if isinstance(key, str)]
        is_formula = "formulas" in keys and "takes" not in keys
        if is_formula or keys[-1] in ("on", "each", "when", "do", "enabled", "on_close") or "{" in node.value:
            yield path, node


def with_node(tree, path, node):
    if not path:
        return node
    value = tree.value.copy()
    value[path[0]] = with_node(value[path[0]], path[1:], node)
    return replace(tree, value=value)


def stray_faults(loaded, path, node, slip):
    is_template = node.value.rstrip().endswith("}") or ("{" in node.value and "(" not in node.value.split("{")[0])
    text = node.value.replace("}", slip.format("") + "}", 1) if is_template else slip.format(node.value.rstrip())
    place = Place(Source("slip", text))
    root = with_node(loaded.merged.root, path, Node(text, place, place))
    try:
        check_merged(replace(loaded.merged, root=root), loaded.plan)
    except Faults as found:
        return [str(fault) for fault in found.faults if fault.place.source is not place.source]
    return []


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_a_slip_in_a_bundled_game_is_reported_only_there(folder):
    loaded, chance = load(folder), random.Random(1)
    for path, node in chance.sample(list(pieces_of_code(loaded.merged.root)), 8):
        assert not stray_faults(loaded, path, node, chance.choice(SLIPS)), path


HEAR = rule("hear", on="event(sold)", do="emit(paid, sum=sold.price)") + rule(
    "bank", on="event(paid)", do="print(paid.sum)"
)


@pytest.mark.parametrize(
    "text",
    [
        rule(do="x = 1 +\nemit(sold, price=1)") + HEAR,
        rule(do="emit(sold, price=nonesuch)") + HEAR,
        rule(do="emt(sold, price=1)") + HEAR,
        rule(on="tick(", do="emit(sold, price=1)") + HEAR,
        rule(each="nonesuch", do="emit(sold, price=1)") + HEAR,
        'formulas.cost = "1 +"' + rule(do="emit(sold, price=cost)") + HEAR,
        'scenes.play.ui.buy = { text = "Buy", do = "emit(sold, price=1" }' + HEAR,
        rule(do="emit(sold, prize=1)") + HEAR,
        'scenes.play.formulas.wave = "nonesuch"\nprefabs.bat.vars.hp = "{wave}"\nscenes.play.spawn.bat = 1',
        rule(do=["x = 1 +", "print(x)"]),
        rule(do=["x = 1", "print(x"]),
        rule(do=["x == 1", "print(x)"]),
        rule(do=["lfet = 1", "print(left)"]),
        rule(do="if time > 1:\n  x = nonesuch\nelse:\n  x = 2\nprint(x)"),
        'prefabs = { foe = {}, bat.extends = "foe", rat = { extends = "foe", vars.hp = 1 } }'
        + rule(each="foe", when="is_a(foe, rat", do="foe.hp = 2"),
    ],
)
def test_one_slip_is_one_fault(text):
    assert len(faults(text)) == 1


def test_two_slips_are_two_faults():
    assert len(faults(rule(do="emit(sold, prize=1)") + HEAR + rule("other", do="print(1 +)"))) == 2


@pytest.mark.parametrize("section", ["prefabs", "scenes"])
def test_an_unknown_key_is_not_reported_again_for_each_heir(section):
    game = f'scenes.play = {{}}\n{section}.a.colour = 1\n{section}.b.extends = "a"\n{section}.c.extends = "b"'
    assert only_error(game).message.endswith("'a' has no key 'colour'")


def test_a_var_that_is_refused_for_being_text_is_traced_to_its_value():
    [note] = only_error('vars = { air = 3, most = "five" }\n' + rule(do="air = most")).notes
    assert note.startswith("'most' is text because of its value at ") and note.endswith(":1:26")
