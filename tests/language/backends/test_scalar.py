"""The generated Python."""

import ast

import pytest

from support.backends import PATHS, force
from support.games import code_of, column, fault_within, pointed_at, rule
from tomlplay import Uses, World
from tomlplay.language.backends.scalar.compiler import LoopOptions
from tomlplay.language.backends.scalar.emitter import Emitter
from tomlplay.runtime.audit import audit
from tomlplay.testing import load, play

GAME = """
vars = { n = 1, big = 1e308, word = "", spot = [1, 2] }
prefabs.dot.vars = { hp = "{index}", pal = "{none(dot)}" }
scenes.play.spawn.dot = 3
"""


def test_no_game_text_becomes_a_name_and_there_are_no_builtins():
    text = """
    vars = { secret_var = 1, secret_text = "" }
    formulas.secret_formula = { takes = ["secret_x"], gives = "secret_x + secret_var" }
    prefabs.secret_prefab.vars.secret_field = 1
    """
    do = ["secret_local = secret_formula(secret_name.secret_field)", "emit(secret_event, secret_key=secret_local)"]
    do += ["secret_text = f'\"); secret_code() #{secret_local}'", "spawn(secret_prefab, secret_field=2)"]
    code = code_of(text + rule("secret_rule", each="secret_name=secret_prefab", do=do))
    for options in LoopOptions(), LoopOptions(long=True):
        generated = code.loops.generate(options)
        for node in ast.walk(generated.tree):
            assert isinstance(node, ast.Constant) or not any(
                "secret" in it for it in vars(node).values() if isinstance(it, str)
            )
        assert generated.function.__builtins__ == {}


def test_nothing_is_generated_until_it_runs(monkeypatch):
    made, finish = [], Emitter.finish
    monkeypatch.setattr(Emitter, "finish", lambda self, name, result: made.append(name) or finish(self, name, result))
    loaded = load(GAME + rule(do="word = f'{n}'") + rule("later", on="every(9)", do="n += 1"))
    audit(loaded)
    assert made == []
    play(loaded).step(3)
    assert made.count("run_matches") == 1


def nested_ifs(depth, arms):
    lines = []
    for level in range(depth):
        tests = [f"{' ' * level}{'elif' if arm else 'if'} n == {-arm}: pass" for arm in range(arms - 1)]
        lines += [*tests, f"{' ' * level}{'elif' if tests else 'if'} n > 0:"]
    return "\n".join([*lines, f"{' ' * depth}dot.hp = 7"])


HUGE = {
    "nested ifs": nested_ifs(95, 1),
    "nested elifs": nested_ifs(60, 4),
    "elifs": nested_ifs(1, 600),
    "ands": f"dot.hp = 7 * ({' and '.join(['n > 0'] * 3000)})",
    "options": f"dot.hp = 7 * (n in [{', '.join(map(str, range(3000, 0, -1)))}])",
    "choices": f"dot.hp = choice({'n * 7, ' * 2000})",
    "arguments": f"dot.hp = max({'n, ' * 5000}7)",
    "conditionals": f"dot.hp = {'0 if n < 0 else ' * 95}7",
    "sums": f"dot.hp = {'n * 0 + ' * 95}7",
    "conversions": f"dot.hp = 7 * {'(0 < 1 * ' * 47}n{')' * 47}",
    "pieces": f"dot.hp = len(f'{'{n}' * 3000}') - 2993",
    "statements": "\n".join(["dot.hp = n - 1", *["dot.hp += 7 / 1024"] * 1024]),
    "spawns": f"if dot.id == 1: {'spawn(dot, hp=7, count=1, pal=' * 30}dot{')' * 30}\ndot.hp = 7",
}


@pytest.mark.parametrize("path", ["scalar", "array", "split loop"])
@pytest.mark.parametrize("name", HUGE)
def test_code_within_the_limits_is_within_those_of_python(name, path, monkeypatch):
    force(monkeypatch, path)
    loaded = load(GAME + rule(each="dot", do=HUGE[name]))
    assert not [fault for fault in audit(loaded) if fault.severity == "error"]
    assert set(column(play(loaded).step(), "hp")) == {7}


@pytest.mark.parametrize("path", PATHS)
@pytest.mark.parametrize(
    ("do", "place", "words"),
    [
        ("dot.hp = 1 + big * 9 - big * 8", "big * 9", "overflows"),
        ("dot.hp = 1 / (big * big)", "big * big", "overflows"),
        ("dot.hp = big * 9 + 1 / (n - 1)", "big * 9", "overflows"),
        ("dot.hp = 1 / (n - 1) + big * 9", "1 / (n", "division by zero"),
        ("dot.hp = min(big * 9, 1)", "big * 9", "overflows"),
        ("if n > big * 9: pass", "big * 9", "overflows"),
        ("dot.position = [big, 0] / [0.1, n - 1]", "[big, 0] /", "overflows"),
        ("dot.hp = big\ndot.hp += big", "dot.hp += big", "overflows"),
        ("dot.hp = 1 / (dot.hp - 2)\nn = sqrt(0.5 - dot.id % 2)", "sqrt(", "square root"),
        ("dot.pal.hp = 1 / (n - 1)", "1 / (n", "division by zero"),
        ("dot.pal.hp += 1 / (n - 1)", "dot.pal.hp", "is none"),
    ],
)
def test_the_first_fault_is_reported_at_its_place(do, place, words, path, monkeypatch):
    force(monkeypatch, path)
    fault = fault_within(GAME + rule(each="dot", do=do), 1)
    assert pointed_at(fault).startswith(place) and words in fault.message


@pytest.mark.parametrize("path", PATHS)
def test_large_numbers_side_by_side_are_no_overflow(path, monkeypatch):
    force(monkeypatch, path)
    game = play(
        GAME + rule(each="dot", do=["spot = [big * n, big * n]", "v = [dot.hp, n]", "v = [v.y, v.x]", "n = v.x"])
    )
    assert (game.step()["spot"], game["n"]) == ((1e308, 1e308), 1)


def test_a_long_loop_follows_storage_as_it_grows_and_shares_vars_with_plugins(monkeypatch):
    def flood(world: World) -> None:
        world.spawn("dot", 3000)
        world.set("n", world.get("n") * 2)

    force(monkeypatch, "long loop")
    text = GAME + rule(each="dot", do=["dot.hp += 1", "n += 1", "flood()", "dot.hp += n", "dot.position.x = n"])
    game = play(text, plugins=[lambda app: app.add_action("flood", flood, uses=Uses())]).step()
    assert column(game, "hp")[:3] == [5, 12, 25]
    assert [x for x, _ in column(game, "position")[:3]] == [4, 10, 22]


def test_a_fault_in_a_long_loop_leaves_the_vars_as_they_were_then(monkeypatch):
    force(monkeypatch, "long loop")
    game = play(GAME + rule(each="dot", do=["n += 10", "n += 1 / (2 - dot.hp)"]))
    with pytest.raises(Exception, match="division by zero"):
        game.step()
    assert game["n"] == 32.5
