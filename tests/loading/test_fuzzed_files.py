"""Any input gives a tree or a fault."""

import os
import random

import pytest
import tomli
import tomli_w

from support.trees import load, merge_texts, write_zip
from tomlplay.base.faults import Fault, Source
from tomlplay.loading.files.toml import parse_toml

ROUNDS = int(os.environ.get("TOMLPLAY_FUZZ_ROUNDS", "1"))
TEXT = """a = 1 # note
"b\\n".'c' = [1.5, "x\\ty", { d = 1979-05-27 07:32:00, e.f = [] }]
[g.h]
i = \"\"\"
j \\
  "k"\\u00e9\"\"\"
[[l]]
m = '''n
'o''''
[[l]]
[l.p]
"""
PIECES = [*"[]{}=,.#'\"\\ \t\n\r\0a1-“\u00a0", "\r\n", '"""', "'''", "[[", "]]", "x = 2\n", "\\u", "true"]
KEYS = ["prefabs", "scenes", "vars", "rules", "extends", "a", "b", "do", "when", "size", "formulas", "x"]
VALUES = [False, True, 0, 2, 1e308, float("nan"), "a", "b", "{a}", "", [], [1, 2], ["a", "b"], [[1], "{a}"], [{"a": 1}]]
SHAPES = [
    ["prefabs", "?", "extends"],
    ["scenes", "?", "extends"],
    ["prefabs", "?", "size"],
    ["prefabs", "?", "vars", "?"],
    ["scenes", "?", "rules", "?", "do"],
    ["scenes", "?", "rules", "?", "when"],
    ["vars", "?"],
    ["include"],
    ["mod", "needs"],
    ["mod", "game"],
]


def mutated(text, chance):
    for _ in range(chance.randint(1, 3)):
        at = chance.randrange(len(text) + 1)
        text = text[:at] + chance.choice(["", *PIECES]) + text[at + chance.choice([0, 0, 1, 4, 200]) :]
    return text


def check_places(node, text):
    if isinstance(node.value, dict):
        for key, entry in node.value.items():
            written = text[entry.key_place.offset :]
            assert written[0] in "'\"" or written.startswith(key)
            check_places(entry, text)
    elif isinstance(node.value, list):
        for item in node.value:
            check_places(item, text)
    elif isinstance(node.value, str):
        for index, char in enumerate(node.value):
            assert text[node.locate(index).offset] in (char, "\\", "\r")


def test_damaged_text():
    chance, parsed = random.Random(1), 0
    for _ in range(4000 * ROUNDS):
        text = mutated(TEXT, chance)
        try:
            root = parse_toml(Source("f.toml", text))
        except Fault as fault:
            said = str(fault)
            with pytest.raises(tomli.TOMLDecodeError):
                tomli.loads(text)
        else:
            assert root.plain() == tomli.loads(text)
            check_places(root, text)
            parsed += 1
            continue
        assert said.startswith("f.toml:")
    assert parsed > 200


def random_path(chance):
    path = [chance.choice("ab") if key == "?" else key for key in chance.choice(SHAPES)]
    if chance.random() < 0.15:
        path = [*path[: chance.randint(1, len(path))], *chance.sample(KEYS, chance.randint(0, 1))]
    return path


def random_file(chance, prefixes):
    root = {}
    for _ in range(chance.randint(0, 14)):
        *path, last = [*chance.choice(prefixes), *random_path(chance)]
        table = root
        for key in path:
            if not isinstance(table.get(key), dict):
                table[key] = {}
            table = table[key]
        table[last] = chance.choice(VALUES)
    return root


def test_any_shape_of_game_and_mods(tmp_path):
    chance, trees = random.Random(2), 0
    for _ in range(300 * ROUNDS):
        game = random_file(chance, [[]])
        game.pop("mod", None)
        mods = [random_file(chance, [[], ["mod", "multiply"], ["mod", "append"]]) for _ in range(2)]
        line = f"{'.'.join(random_path(chance))}={chance.choice(['1', 'a', 'false', '[1]', '{}', '{a=1}'])}"
        result = merge_texts(tmp_path, *map(tomli_w.dumps, [game, *mods]), sets=[line, mutated(line, chance)])
        assert all(fault.place and str(fault) for fault in result.report.faults)
        if result.merged:
            trees += 1
            assert not {"mod", "include"} & set(result.merged.root.plain())
            for kind in ("prefabs", "scenes"):
                members = result.merged.root.entries(kind)
                for name, member in members.items():
                    parents = member.find("extends").plain() if member.find("extends") else []
                    assert set(parents) <= set(members) - {name}
    assert trees > 200


def test_damaged_zips(tmp_path):
    chance, refused = random.Random(3), 0
    whole = write_zip(tmp_path / "whole.zip", {"g/game.toml": TEXT, "g/é.png": "x" * 99}).read_bytes()
    for number in range(300 * ROUNDS):
        damaged = bytearray(whole)
        for _ in range(chance.randint(1, 3)):
            damaged[chance.randrange(len(damaged))] = chance.randrange(256)
        (tmp_path / f"{number}.zip").write_bytes(damaged)
        refused += load(tmp_path / f"{number}.zip").merged is None
    assert refused > 100
