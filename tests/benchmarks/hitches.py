"""Ten minutes of Swarm, played by a hero who runs in a square and cannot die."""

import math
import statistics
import sys
import time
from collections import defaultdict

KEYS, SIDE_TICKS = ("right", "down", "left", "up"), 120
BAND = 1.25  # populations within this factor of each other count as the same
ENDLESS_WAVE = 3  # a crowd of 1,500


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
        most = max(most, population := played.game.run.scenes[0].internal.storage.living)
        bands[int(math.log(population + 1, BAND))].append(seconds)
    medians = {band: statistics.median(times) for band, times in bands.items()}
    multiples = sorted(seconds / medians[band] for band, times in bands.items() for seconds in times)
    note = f"the slowest of all took {max(map(max, bands.values())) * 1000:.1f} ms; up to {most:,} entities"
    return {"value": multiples[-(ticks // 1000)], "note": note}


def leaks(ticks):
    """The process's peak memory at the end, as a multiple of that after a third of the time, in one endless wave."""
    if sys.platform == "win32":
        return {"value": None, "note": "Windows has no getrusage"}
    import resource

    for tick, (played, _) in enumerate(play_swarm(ticks, "vars.wave_length=1e9")):
        if tick == 0:
            played.do(f"wave_number = {ENDLESS_WAVE}")
        elif tick == ticks // 3:
            early = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    growth = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / early
    return {"value": growth, "note": f"{played.game.run.next_id - 1:,} entities spawned"}
