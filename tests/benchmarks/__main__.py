"""Run the engine's TOML games beside other Python libraries, and print how many times better the engine does."""

import argparse
import json
import os
import platform
import statistics
import subprocess
import sys
import tempfile
import time
from fnmatch import fnmatch
from pathlib import Path

from environments import python_of
from rows import ENGINE, ROWS, STARTING

STARTS = 21  # how often a start is timed
HEADLESS = sys.platform == "linux" and not os.environ.get("DISPLAY")
COLUMNS = "{:<17}{:<26}{:>14}{:>9}{:>7}  {}"


def run_once(side, row):
    """A side's report, and the seconds from its command to that report."""
    command = [python_of(side.environment), "-m", side.module, row.workload, str(side.count or row.count)]
    with tempfile.TemporaryDirectory() as home:
        variables = os.environ | row.variables | {"TOMLPLAY_HOME": home, "PYGAME_HIDE_SUPPORT_PROMPT": "1"}
        variables["VARIANT"] = row.variant if side is ENGINE else ""
        variables["ALSOFT_DRIVERS"] = "null"  # the same sound device on every machine
        variables.pop("PYTHONDONTWRITEBYTECODE", None)  # pip has compiled the peers
        if HEADLESS:
            variables |= {"ARCADE_HEADLESS": "1", "PYGLET_HEADLESS": "1"}
        start = time.perf_counter()
        with subprocess.Popen(command, cwd=Path(__file__).parent, env=variables, stdout=subprocess.PIPE) as process:
            line = process.stdout.readline()
            seconds = time.perf_counter() - start
            process.communicate()
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, f"{side.title} on {row.name}")
    return json.loads(line), seconds


def measure(sides, row):
    """Each side's report: its `value` is seconds or a count, or None if this machine cannot run the row."""
    if row.measure != "start":
        return (run_once(side, row)[0] for side in sides)
    if HEADLESS:
        return ({"value": None, "note": "this needs a display; on a server, use xvfb-run"} for _ in sides)
    reports = [run_once(side, row)[0] for side in sides]  # which also fills the caches
    turns = [[run_once(side, row)[1] for side in sides] for _ in range(STARTS)]  # so that a slow spell hits all alike
    return (report | {"value": statistics.median(times)} for report, *times in zip(reports, *turns, strict=True))


def shown(row, value):
    if value is None:
        return "skipped"
    if row.measure == "bytes":
        return f"{value:,.0f} B"
    if row.measure == "times":
        return f"{value:.2f}x"
    return f"{value:,}" if row.measure == "capacity" else f"{value * 1e6:,.{1 if value > 1e-6 else 3}f} us"


def run_row(row, peers_only):
    """Print a row's lines, and return whether it missed its goal."""
    values, engine = [], STARTING if row.measure == "start" else ENGINE
    reports = measure([*row.peers, *([] if peers_only else [engine])], row)
    for peer, report in zip(row.peers, reports, strict=False):
        values.append(report["value"])
        print(COLUMNS.format(row.name, peer.title, shown(row, report["value"]), "", "", report["note"]), flush=True)
    if peers_only or None in values:
        return False
    report = next(reports)
    ours = report["value"]
    if not row.peers:
        missed = ours is not None and ours > row.goal
        note = report["note"] if ours is None else f"{'MISSED' if missed else 'met'}  {report['note']}"
        print(COLUMNS.format(row.name, ENGINE.title, shown(row, ours), "", shown(row, row.goal), note), flush=True)
        return missed
    ratio = ours / max(values) if row.measure == "capacity" else min(values) / ours
    note = f"{'met' if ratio >= row.goal else 'MISSED'}  {report['note']}"
    print(
        COLUMNS.format(row.name, ENGINE.title, shown(row, ours), f"{ratio:.2f}x", f"{row.goal:.3g}x", note), flush=True
    )
    return ratio < row.goal


def main():
    names = ", ".join(row.name for row in ROWS)
    parser = argparse.ArgumentParser(prog="python tests/benchmarks", description=__doc__)
    parser.add_argument("rows", nargs="*", default=["*"], help=f"names or patterns; by default all of: {names}")
    parser.add_argument("--peers-only", action="store_true", help="leave the engine out")
    arguments = parser.parse_args()
    for pattern in arguments.rows:
        if not any(fnmatch(row.name, pattern) for row in ROWS):
            parser.error(f"no row is named '{pattern}'; choose from: {names}")
    rows = [row for row in ROWS if any(fnmatch(row.name, pattern) for pattern in arguments.rows)]
    try:
        for environment in sorted({peer.environment for row in rows for peer in row.peers} - {None}):
            python_of(environment)
        print(f"Python {platform.python_version()} on {platform.system()} {platform.machine()}, {os.cpu_count()} cores")
        print(COLUMNS.format("row", "side", "median", "ratio", "goal", ""))
        missed = [row.name for row in rows if run_row(row, arguments.peers_only)]
    except subprocess.CalledProcessError as error:
        return str(error)
    return f"Missed: {', '.join(missed)}" if missed else 0


if __name__ == "__main__":
    sys.exit(main())
