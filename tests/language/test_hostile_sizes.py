"""Code that asks for too much ends in a fault that has a place."""

import pytest

from support.games import fault_within, rule
from tomlplay.base.limits import Limits
from tomlplay.testing import play

GAME = """
vars = { n = 0, t = "ab", xs = [1, 2, 3], grid = [[1], [2, 3, 4]], stock = { a = 1 } }
prefabs.cat.vars.bag = [1]
scenes.play.spawn.cat = 1000
[actions]
endless = { takes = ["k"], do = "return endless(k + 1) + 1" }
forking = { takes = ["k"], do = ["if k < 1: return 1", "return forking(k - 1) + forking(k - 1)"] }
in_group = { takes = ["k"], do = "return sum(in_group(k + 1) for c in cat if c.id == 1)" }
in_key = { takes = ["k"], do = "return min(xs, key=lambda x: in_key(k + 1))" }
in_spawn = { takes = ["k"], do = ["spawn(cat, bag=[in_spawn(k + 1)])", "return 1"] }
waiting = { do = ["if n == 0: waiting()", "wait(0)"] }
hoarding = { do = ["mine = [0] * 10000", "if n == 0: hoarding()", "n += len(mine)"] }
"""
LIMITS = Limits(steps=100_000, items=100_000)
CUBE = "[[[[[0] * 1000] * 1000] * 1000] * 1000]"


@pytest.mark.parametrize(
    ("do", "limit"),
    [
        ("xs = [0] * 1e12", "items"),
        ("xs = range(1e15)", "items"),
        ("grid = [[0] * 1e4 for i in range(1e4)]", "items"),
        ("spawn(cat, count=1e4, bag=[0] * 1e4)", "items"),
        ("while true: xs += xs", "items"),
        ("while true: grid = grid + grid", "items"),
        (f"mine = {CUBE}; n = len(mine)", "items"),
        (f"n = 1 if {CUBE} == {CUBE} else 0", "items"),
        (f"n = len(sorted({CUBE} + {CUBE}))", "items"),
        (f"n = len(max({CUBE} + {CUBE}))", "items"),
        ("hoarding()", "items"),
        ("while true: t += t", "text"),
        ("while true: t = t.replace('a', 'aa')", "text"),
        ("t = t * 1e308", "text"),
        (f"t = f'{{{CUBE}}}'", "text"),
        ("while true: pass", "steps"),
        ("for i in range(1e300): n += i", "steps"),
        ("n = forking(100)", "steps"),
        ("n = endless(0)", "calls"),
        ("n = in_group(0)", "calls"),
        ("n = in_key(0)", "calls"),
        ("n = in_spawn(0)", "calls"),
        ("waiting()", "calls"),
    ],
)
def test_too_much_is_refused_by_its_limit(do, limit):
    limits = Limits() if limit == "calls" else LIMITS
    fault = fault_within(GAME + rule(do=do), 1, limits=limits)
    assert f"--limit {limit}=" in fault.hint and fault.place


@pytest.mark.parametrize(
    "work",
    [
        "n += len(max(rows))",
        "rows.sort()",
        "n += 1 if 'b' in long else 0",
        "n += len(long.strip('a'))",
        "n += len(long.split('b'))",
        "n += len(long.replace('a', ''))",
        "n += len(long + 'b')",
        "for c in cat: break",
    ],
)
def test_work_on_a_long_list_or_text_counts_as_many_steps(work):
    def loop(turns):
        start = "rows = [[0] * 1000] * 3; long = 'a' * 9000; n = len(rows) + len(long)"
        return GAME + rule(do=[start, f"for i in range({turns}):\n    {work}"])

    assert play(loop(100), limits=LIMITS).step()["n"] >= 9003
    assert "--limit steps=" in fault_within(loop(3000), 1, limits=LIMITS).hint
