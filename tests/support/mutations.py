"""Damages games at random. Whatever comes out must load and run, or end in a fault."""

import random
import re
import shutil
from functools import cache

import tomli
import tomli_w

from support.processes import ROOT
from tomlplay.base.faults import Fault
from tomlplay.base.limits import Limits
from tomlplay.devtools.show import merged_toml
from tomlplay.loading.merging.mods import read_tree
from tomlplay.runtime.audit import audit
from tomlplay.testing import load, play

FOLDERS = sorted(path.parent for path in ROOT.glob("games/*/game.toml"))
LIMITS = Limits(entities=20_000, pairs=2_000_000)  # so that a count with a few more zeros is refused, not run
VALUES = [
    *(False, True, 0, -1, 1, 0.5, 1e-300, 3e9, 1e18, 1e308, -1e308, float("nan"), float("inf"), 2**63 - 1),
    *("", " ", "x", "{", "}", "{}", "{0}", "{-1}", "{1e308}", "{time}", "{-time}", "{1 / time}", "{1e300 * time}"),
    *("{''}", "{true}", "{[0, 0]}", "{self}", "{index}", "{pointer}", "{random(-1e9, 1e9)}", "{time:>99}", "\0", "é\n"),
    *(
        [],
        [0],
        [0, 0],
        [-1, -1],
        [1e308, 1e308],
        [1, 2, 3],
        [[]],
        [[1, 2], [3]],
        ["", ""],
        [{}],
        [False],
        ["{time}", 0],
    ),
    *({}, {"x": 1}, {"": {}}, {"value": {}}, tomli.loads("d = 2000-01-01")["d"]),
]
PIECES = [
    *"()[]{},.:=+-*/%<>'\"\\#\n 0",
    *(
        "**",
        "//",
        " if ",
        " else ",
        " for s in ",
        " not ",
        " and ",
        " in ",
        "1e308",
        "-1",
        "''",
        "[0, 0]",
        "true",
        "none",
    ),
    *("self", "index", "time", "pointer", ".id", ".x", ".position", "f'{", "lambda: ", "count=", "*", "[0]", "()"),
    *("[]", "{}", "[:]", "[::-1]", ".pop()", ".copy()", " * 1e9", "key=lambda s: ", "while true: ", "for s in "),
    *("; wait(0); ", "\nwait(0)\n", "break", "continue", "return ", "del "),
]
KEYS = ["enter", "space", "1", "left", "down", "tab", "escape", "mouse-left"]
_TOKEN = re.compile(r"[A-Za-z_]\w*|[\d.]+|'[^']*'|\S")


@cache
def _flat(folder):
    mods = sorted(folder.glob("mods/*.toml"))
    return merged_toml(read_tree(folder, mods, (), Limits()))


@cache
def _vocabulary():
    """Every key and every word of code that the engine offers."""
    return sorted(set(re.findall(r"`(\w+)[`(]", (ROOT / "docs" / "reference.md").read_text("utf-8"))))


def _spots(value):
    """Each (table or list, key or index) in a tree."""
    for key in list(value) if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from _spots(value[key])


def _damaged_text(text, words, chance):
    tokens = list(_TOKEN.finditer(text))
    if not tokens:
        return chance.choice(words)
    token = chance.choice(tokens)
    new = chance.choice(chance.choice([PIECES, words, words, _vocabulary(), ["", "0", "-1", "1e308", "1e9"]]))
    return text[: token.start()] + new + text[chance.choice([token.end(), token.end(), token.start()]) :]


def mutant(seed):
    """A bundled game's folder, and its TOML with a few changes."""
    chance = random.Random(seed)
    folder = chance.choice(FOLDERS)
    tree = tomli.loads(_flat(folder))
    tree["game"]["start"] = chance.choice([*tree["scenes"], *["play"] * 5 * ("play" in tree["scenes"])])
    words = sorted(set(re.findall(r"[a-z_]+", _flat(folder))))
    for _ in range(chance.choice([1, 1, 1, 2, 5])):
        spots = list(_spots(tree))
        (owner, key), (other, other_key) = chance.choice(spots), chance.choice(spots)
        how = chance.randrange(8)
        if how < 3 and isinstance(owner[key], str):
            owner[key] = _damaged_text(owner[key], words, chance)
        elif how == 3:
            del owner[key]
        elif how == 4:
            owner[key] = tomli.loads(tomli_w.dumps({"copy": other[other_key]}))["copy"]
        elif how == 5 and isinstance(owner, dict):
            owner[chance.choice(_vocabulary())] = _fresh(chance)
        else:
            owner[key] = _fresh(chance)
    return folder, tomli_w.dumps(tree)


def _fresh(chance):
    return tomli.loads(tomli_w.dumps({"copy": chance.choice(VALUES)}))["copy"]


def try_mutant(seed, scratch):
    """Gives whether it ran to the end. Anything that it raises is a bug in the engine."""
    folder, text = mutant(seed)
    copy = scratch / folder.name
    if not copy.exists():
        shutil.copytree(folder, copy)
    (copy / "game.toml").write_text(text, "utf-8")
    try:
        loaded = load(copy, limits=LIMITS)
        assert all(fault.place for fault in audit(loaded))
        game = play(loaded, seed=seed)
        for key in random.Random(seed).sample(KEYS, 3):
            game.step(2).canvas()
            game.tap(key)
        return game.step().state["tick"] > 0
    except Fault as fault:
        faults = getattr(fault, "faults", [fault])
    assert all(fault.place for fault in faults), "a fault has no place:\n" + "\n".join(map(str, faults))
    return False
