"""How every side is timed, and how it reports. This runs in the peers' environments too: standard library only."""

import json
import random
import statistics
import sys
import time

WARM_UP = 3  # ticks
LEAST_TICKS, LEAST_SECONDS = 9, 1.0
FRAME = 1 / 60  # seconds


def serve(*workloads):
    """Run the workload that the command line names, with its count, and print the report that it returns."""
    name, count = sys.argv[1:]
    random.seed(1)
    report = {workload.__name__: workload for workload in workloads}[name](int(count))
    print(json.dumps(report), flush=True)


def time_ticks(tick, *, prepare=None, tally=None, together=1):
    """The median seconds of `tick()`. `prepare()` runs before each tick, and is not timed.

    `tally()` gives running totals by name. They are reported for each tick, to show that all sides did the same work.
    Where ticks differ much, time many `together`, so that the slow ones count.
    """

    def timed():
        if prepare:
            prepare()
        start = time.perf_counter()
        for _ in range(together):
            tick()
        return (time.perf_counter() - start) / together

    for _ in range(WARM_UP):
        timed()
    before = dict(tally()) if tally else {}
    times, deadline = [], time.perf_counter() + LEAST_SECONDS
    while len(times) < LEAST_TICKS or time.perf_counter() < deadline:
        times.append(timed())
    ticks = len(times) * together
    note = ", ".join(f"{(tally()[name] - total) / ticks:,.2f} {name} a tick" for name, total in before.items())
    return {"value": statistics.median(times), "note": note}


def most_at_frame_rate(make_frame, start, ceiling=2_000_000):
    """The largest count, to within 5%, for which the function `make_frame(count)` runs 60 times a second."""
    held, missed, count = 0, ceiling + 1, start
    while missed > held * 1.05 + 1:
        if time_ticks(make_frame(count))["value"] <= FRAME:
            held = count
        else:
            missed = count
        count = min(2 * count, ceiling) if missed > ceiling else (held + missed) // 2
    return {"value": held, "note": ""}


def is_software(renderer):
    return any(name in renderer.lower() for name in ("llvmpipe", "softpipe", "software", "swiftshader", "basic render"))
