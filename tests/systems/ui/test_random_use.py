"""Seeded random widgets and random input: whatever is written or pressed, there is a result or a fault."""

import contextlib
import random

import pytest
import tomli_w

from tomlplay import Fault
from tomlplay.persistence.snapshots.restoring import restore
from tomlplay.persistence.snapshots.taking import take
from tomlplay.persistence.state import hash_of
from tomlplay.playing import InputEvent
from tomlplay.testing import load, play

NUMBERS = [0, 1, 30, "{n}", "{-n}", "{n * 1e12}"]
COMMON = {
    **dict.fromkeys(("width", "height", "size", "padding", "gap", "font_size", "radius", "opacity", "border"), NUMBERS),
    "when": ["flag", "not flag", "n > 1", "gone"],
    "style": ["panel", "{'title' if flag else 'small'}", "{words}"],
    "color": ["red", "{'red' if flag else 'blue'}"],
    "grow": [True, "{flag}"],
    "offset": [[1, "{n}"]],
}
CONTROL = {
    "do": ["flag = not flag", "n -= 1", "push(pause_menu)"],
    "enabled": ["flag"],
    "focus": [True],
    "hotkey": ["a"],
}
OWN = {
    "label": {"text": ["", "{words}\n{n}"], "reveal": NUMBERS},
    "image": {"image": ["", "ui/spark.png"], "count": NUMBERS},
    "bar": {"value": NUMBERS, "max": NUMBERS, "text": ["{n}"]},
    "button": {"text": ["Go"], "image": ["ui/spark.png"], "selected": ["flag"], **CONTROL},
    "toggle": {"var": ["flag"], **CONTROL},
    "slider": {"var": ["n"], "min": NUMBERS, "max": [99, "{n}"], "step": NUMBERS, **CONTROL},
    "field": {"var": ["words"], "max_length": [3, "{n}"], **CONTROL},
    "table": {"rows": [[], [[]], [["a", "{n}"], ["b"]]], "columns": [{"a": "A"}]},
    "keys": {"without": [["jump"]]},
}
KEYS = ["tab", "enter", "space", "escape", "left", "right", "up", "down", "backspace", "a", "shift", "pad-a", "pad-rb"]
KEYS += ["wheel-down", "page-up"]


def widget(rng, depth=0):
    kind = rng.choice(
        [*OWN, *(["row", "column", "grid"] if depth < 2 else []), *(["dialog"] * 3 if depth == 0 else [])]
    )
    own = OWN.get(kind) or {"items": [{f"w{n}": widget(rng, depth + 1) for n in range(rng.randrange(5))}]}
    keys = [next(iter(own)), *(key for key in own if rng.random() < 0.5), *rng.sample(list(COMMON), 1)]
    table = {"type": kind} | {key: rng.choice((COMMON | own)[key]) for key in keys}
    if depth == 0 and kind in ("label", "image", "bar") and rng.random() < 0.5:
        table |= {"each": "dot", rng.choice(["width", "scale", "font_size", "border", "layer"]): "{dot.id}"}
    if depth and rng.random() < 0.4:
        table["each"] = f"item{depth} in " + rng.choice(["range(floor(min(n, 6)))", "words", "dot", "[flag, flag]"])
    if kind == "grid" and rng.random() < 0.5:
        table["columns"] = rng.choice([1, 3, *NUMBERS[3:]])
    return table


def random_game(rng):
    scene = {"spawn": {"dot": rng.choice([0, 1, 3])}, "ui": {f"w{n}": widget(rng) for n in range(2)}}
    return {
        "include": ["pause-menu.toml"],
        "vars": {"n": 5, "flag": True, "words": "panel"},
        "input": {"jump": ["space"]},
        "prefabs": {"dot": {}},
        "scenes": {"play": scene},
    }


def random_event(rng):
    point = rng.choice([(rng.uniform(0, 200), rng.uniform(0, 100)), (400.0, rng.uniform(100, 500))])
    kind = rng.choice(["press", "release"])
    keyed, clicked = InputEvent(kind, rng.choice(KEYS)), InputEvent(kind, "mouse-left", point, on_screen=True)
    return rng.choice([keyed, keyed, keyed, clicked, InputEvent("text", "é")])


@pytest.mark.parametrize("seed", range(2))
def test_a_snapshot_carries_on_as_the_game_does(seed):
    rng, compared = random.Random(seed), 0
    for _ in range(12):
        with contextlib.suppress(Fault):
            loaded = load(tomli_w.dumps(random_game(rng)))
            watched, restored = play(loaded), play(loaded)
            for tick in range(60):
                if tick % 20 == 0:
                    restore(restored.game, take(watched.game))
                event = random_event(rng)
                watched.send(event).step().canvas()
                restored.send(event).step()
                if tick % 20 == 19:
                    assert hash_of(watched.game) == hash_of(restored.game)
                    compared += 1
    assert compared >= 12
