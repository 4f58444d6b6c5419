"""Real processes that write scores, settings and a save, and what must hold after they are killed."""

import itertools
import random
import subprocess
import sys
import time
from pathlib import Path

from tomlplay.userdata import PlayerSettings, Ranking, Store, write_atomically

EVERY_ROW = Ranking("scores", by="score", keep=1_000_000)
SAVE_BYTES = 200_000


def start_writer(folder, name, rounds=None):
    """A process that prints each round's number once that round's writes have all succeeded."""
    command = [sys.executable, "-P", __file__, str(folder), name, *([] if rounds is None else [str(rounds)])]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True)


def write(folder, name, rounds):
    store, settings = Store(folder), PlayerSettings(folder)
    for number in itertools.islice(itertools.count(), rounds):
        store.add_row(EVERY_ROW, {"name": name, "score": number})
        store.keep_highest("best", number)
        assert store.flush(), store.notices
        settings.set_mods(name, [str(number)])
        assert not settings.dirty, settings.notices
        write_atomically(folder / "quick.save", bytes([number % 256]) * SAVE_BYTES)
        print(number, flush=True)


def kill_writers(folder, kills, seed=0):
    """Kill writers at random moments, checking after each that nothing was lost. Gives the rows confirmed."""
    chance = random.Random(seed)
    confirmed = set()
    for name in map(str, range(kills)):
        with start_writer(folder, name) as writer:
            first = writer.stdout.readline()
            began = time.monotonic()
            second = writer.stdout.readline()
            time.sleep(chance.uniform(0, time.monotonic() - began))  # anywhere in the next round
            writer.kill()
            numbers = [int(line) for line in [first, second, *writer.stdout] if line.endswith("\n")]
        confirmed |= {(name, number) for number in numbers}
        store, settings = Store(folder), PlayerSettings(folder)
        rows = [(row["name"], row["score"]) for row in store.rows(EVERY_ROW)]
        assert store.notices == settings.notices == []
        assert confirmed <= set(rows)
        assert len(rows) == len(set(rows))
        assert store.get("best", 0) >= max(number for _, number in confirmed)
        assert all(int(settings.mods(writer)[0]) >= number for writer, number in confirmed)
        save = (folder / "quick.save").read_bytes()
        assert save == save[:1] * SAVE_BYTES
    with start_writer(folder, "last", rounds=1) as writer:
        writer.communicate()
    assert writer.returncode == 0
    assert list(folder.glob(".*")) == []
    return len(confirmed)


if __name__ == "__main__":
    write(Path(sys.argv[1]), sys.argv[2], int(sys.argv[3]) if len(sys.argv) > 3 else None)
