"""Times rules that nobody has tuned, at one size and at ten times that: python tests/benchmarks/ordinary.py [ROW...]"""

import math
import statistics
import sys
import time
import tracemalloc
from pathlib import Path

import first_release
from peers import by_hand

from tomlplay.testing import load, play

HERE = Path(__file__).parent
GROWTH, TICKS, WARM_UP = 10, 9, 3
ROWS = {
    "neighbours": (2828, "Python", 3),
    "towers-in-range": (4000, "Python", 3),
    "towers-that-kill": (4000, "Python", 1),
    "owners": (800, "Python", 1),
    "many-prefabs": (4000, "Python", 1),
    "flee-own-kind": (4472, "Python", 3),
    "linked-pairs": (800, "", 0),
    "free-cells": (6400, "", 0),
    "capped-spawns": (800, "0.1.0", 5),
    "trails": (800, "0.1.0", 5),
}
"""The field's side, the peer, and how many times as fast the engine should be."""


def many_prefabs(count):
    base = "position = '{random_point()}', velocity = '{polar(60, random(0, 360))}', edges = 'bounce'"
    lines = ["vars = { scale = 1, score = 0 }", f"prefabs.base = {{ {base}, collider.size = 12, timers.rest = 1 }}"]
    lines += [f"prefabs.p{n} = {{ extends = 'base', vars = {{ hp = 9, own{n} = 0 }} }}" for n in range(count)]
    lines += ["[scenes.many-prefabs]", "rules.renew = { on = 'tick', do = ['destroy(first(p0))', 'spawn(p0)'] }"]
    for n in range(count):
        lines += [
            f"spawn.p{n} = 4",
            f"rules.hit{n} = {{ on = 'touch(a=p{n}, b=p{(n * 7 + 1) % count})', do = ['a.hp -= 1', 'score += 1'] }}",
            f"rules.ail{n} = {{ on = 'tick', each = 'p{n}', when = 'p{n}.hp < 5', do = 'p{n}.own{n} += 1' }}",
        ]
    return "\n".join(lines)


def loaded(row, scale):
    text = many_prefabs(500 * scale) if row == "many-prefabs" else (HERE / "games" / "ordinary.toml").read_text("utf-8")
    side = round(ROWS[row][0] * math.sqrt(scale))
    return load(text, sets=[f"vars.scale={scale}", f"game.start='{row}'", f"scenes.{row}.size=[{side}, {side}]"])


def seconds(*ticks):
    """For each, the median of the processor's time. They take turns."""
    taken = [[] for _ in ticks]
    for _ in range(WARM_UP + TICKS):
        for tick, times in zip(ticks, taken, strict=True):
            start = time.process_time()
            tick()
            times.append(time.process_time() - start)
    return [statistics.median(times[WARM_UP:]) for times in taken]


def peak_bytes(game):
    tracemalloc.start()
    play(game).step(2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def in_release(row):
    """Runs this file with the engine of the first release."""
    with first_release.unpacked() as release:
        return first_release.output_of(release, __file__, "--alone", row)


def report(row):
    (side, peer, goal), small, large = ROWS[row], loaded(row, 1), loaded(row, GROWTH)
    beside = [getattr(by_hand, row.replace("-", "_"))(side)] if peer == "Python" else []
    ours, grown, *theirs = seconds(play(small).game.step, play(large).game.step, *beside)
    line = f"{row:18}{ours * 1000:8.2f} ms{grown / ours:8.1f}x{peak_bytes(large) / peak_bytes(small):8.1f}x"
    if peer:
        other = theirs[0] if theirs else in_release(row)
        verdict = "met" if other / ours >= goal else "MISSED"
        line += f"{peer:>9}{other * 1000:8.2f} ms{other / ours:7.1f}x{goal:5}x  {verdict}"
    print(line, flush=True)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--alone"]:
        print(seconds(play(loaded(sys.argv[2], 1)).game.step)[0])
    else:
        print(f"{'':18}{'a tick':>11}{'at ten times':>18}{'peer':>9}{'ratio':>19}{'goal':>6}")
        print(f"{'':29}{'time':>9}{'memory':>9}")
        for name in sys.argv[1:] or ROWS:
            report(name)
