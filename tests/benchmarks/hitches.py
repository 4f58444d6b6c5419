"""Ten minutes of Swarm, played by a hero who runs in a square and cannot die."""

import math
import statistics
import time
from collections import defaultdict

KEYS, SIDE_TICKS = ("right", "down", "left", "up"), 120
BAND = 1.25  # populations within this factor of each other count as the same
SAMPLE_TICKS = 600


def play_swarm(ticks, *sets):
    """Step the game, and after each tick of its main scene yield the game and that tick's seconds of CPU time."""
    from tomlplay.testing import play

    played = play("swarm", sets=["vars.start_life=1e9", *sets], seed=1).step().click("Play").step(2)
    for tick in range(ticks):
        while played.scenes[-1] == "upgrade":
            played.tap(str(tick % 3 + 1)).step()
        if tick % SIDE_TICKS == 0:
            side = tick // SIDE_TICKS
            played.release(KEYS[(side - 1) % 4]).press(KEYS[side % 4])
        played.outputs.clear()
        start = time.thread_time()
        played.game.step()
        yield played, time.thread_time() - start


def hitches(ticks):
    """The slowest tick in a thousand, as a multiple of the median at the same population."""
    bands, most = defaultdict(list), 0
    for played, seconds in play_swarm(ticks):
        most = max(most, population := played.game.run.scenes[0].rows.living)
        bands[int(math.log(population + 1, BAND))].append(seconds)
    medians = {band: statistics.median(times) for band, times in bands.items()}
    multiples = sorted(seconds / medians[band] for band, times in bands.items() for seconds in times)
    note = f"the slowest of all took {max(map(max, bands.values())) * 1000:.1f} ms; up to {most:,} entities"
    return {"value": multiples[-(ticks // 1000)], "note": note}


def leaks(ticks):
    """The most memory held in the last third of a night, as a multiple of the most in the middle third.

    The waves come quickly here, so that the crowd is at full strength before the first third has ended.
    """
    import tracemalloc

    held = []
    tracemalloc.start()
    sets = "vars.wave_length=10", "formulas.dawn='1e9'"
    for tick, _ in enumerate(play_swarm(ticks, *sets)):
        if tick % SAMPLE_TICKS == 0:
            held.append(tracemalloc.get_traced_memory()[0])
    third = len(held) // 3
    middle, last = max(held[third:-third]), max(held[-third:])
    return {"value": last / middle, "note": f"{middle / 1e6:.1f} MB, then {last / 1e6:.1f} MB"}
