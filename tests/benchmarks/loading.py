"""Times large games from their text to the screen: python tests/benchmarks/loading.py"""

import gc
import os
import tempfile
import time
import tracemalloc
from pathlib import Path

from ordinary import GROWTH, many_prefabs

from tomlplay import Canvas
from tomlplay.base.paths import HOME_VARIABLE
from tomlplay.player.game_stage import GameStage
from tomlplay.player.session.sources import PlayOptions
from tomlplay.testing import load
from tomlplay.userdata import PlayerSettings

ROUNDS, FRAMES_BETWEEN = 3, 120


def many_rules(count):
    body = "position = '{random_point()}', velocity = [30, 10], edges = 'bounce', collider.size = 12, vars.hp = 9"
    lines = ["vars.score = 0", *(f"prefabs.p{n} = {{ {body} }}" for n in range(10)), "[scenes.play]"]
    lines += [f"spawn.p{n} = 4" for n in range(10)]
    for n in range(count):
        own, other = f"p{n % 10}", f"p{(n * 7 + 1) % 10}"
        lines += [
            f"rules.hit{n} = {{ on = 'touch(a={own}, b={other})', do = ['a.hp -= 1', 'score += 1'] }}",
            f"rules.heal{n} = {{ on = 'tick', each = '{own}', when = '{own}.hp < {n}', do = '{own}.hp += 1' }}",
        ]
    return "\n".join(lines)


def many_levels(count):
    lines = ["vars.score = 0", "prefabs.rat.vars.hp = 3", "[scenes.base]", "spawn.rat = 2"]
    lines += [
        f"rules.r{n} = {{ on = 'every({n + 1})', each = 'rat', when = 'rat.hp > {n}', do = 'score += 1' }}"
        for n in range(300)
    ]
    return "\n".join(lines + [f"[scenes.level{n}]\nextends = 'base'\nspawn.rat = {n + 3}" for n in range(count)])


GAMES = {"1,000 rules": (many_rules, 500), "and 500 prefabs": (many_prefabs, 500), "100 levels": (many_levels, 100)}


def seconds(work):
    """The least of the processor's time."""
    taken = []
    for _ in range(ROUNDS):
        gc.collect()
        start = time.process_time()
        work()
        taken.append(time.process_time() - start)
    return min(taken)


def megabytes(text):
    tracemalloc.start()
    load(text)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def reload_seconds(text, path):
    """By the clock, from saving an edit to the end of the frame that has it, with its tick. The least of three."""

    def show_frame():
        stage.begin_frame()
        stage.tick()
        stage.paint(Canvas(stage.size))
        return stage.take_changed_files()

    path.write_text(text, "utf-8")
    stage, taken = GameStage(PlayOptions(path, seed=1), PlayerSettings()), []
    for number in range(ROUNDS):
        for _ in range(FRAMES_BETWEEN):
            show_frame()
        start = time.perf_counter()
        path.write_text(text.replace("score += 1", f"score += {number + 2}", 1), "utf-8")
        while not show_frame():
            assert not (stage.error or stage.warning)
        taken.append(time.perf_counter() - start)
    stage.close()
    return min(taken)


if __name__ == "__main__":
    print(f"{'':18}{'load':>8}{'memory':>9}{'at ten times':>18}{'reload':>9}")
    with tempfile.TemporaryDirectory() as folder:
        os.environ[HOME_VARIABLE] = folder
        for name, (write, count) in GAMES.items():
            small, large = write(count), write(count * GROWTH)
            taken, held = seconds(lambda text=small: load(text)), megabytes(small)
            grown = f"{seconds(lambda text=large: load(text)) / taken:8.1f}x{megabytes(large) / held:8.1f}x"
            reload = reload_seconds(small, Path(folder, "game.toml"))
            print(f"{name:18}{taken:6.2f} s{held:6.0f} MB{grown}{reload:7.2f} s", flush=True)
