"""Run the scripts in a game's tests/ folder, and in those of its mods."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from tomlplay.base.faults import Fault, printable, suggest
from tomlplay.cli.options import add_game_options, load
from tomlplay.cli.scripts import as_script_wants

if TYPE_CHECKING:
    from tomlplay.runtime.load import Loaded


def configure(parser: ArgumentParser) -> None:
    add_game_options(parser)
    parser.add_argument("names", nargs="*", metavar="TEST", help="the tests to run, by name (default: all)")


def run(options: Namespace) -> int:
    loaded, failed = load(options), 0
    tests = _chosen(_tests_of(loaded), options.names)
    for name, path in tests.items():
        faults = _faults_of(path, loaded, options)
        print(printable(f"{'FAILED' if faults else 'ok':6} {name}"), flush=True)
        for fault in faults:
            print(fault, file=sys.stderr)
        failed += bool(faults)
    print(f"{len(tests) - failed} passed, {failed} failed")
    return int(failed > 0)


def _tests_of(loaded: Loaded) -> dict[str, Path]:
    from tomlplay.loading.files.archives import shown_path
    from tomlplay.runtime.scripts.suite import EXAMPLE, find_tests

    merged = loaded.merged
    tests = find_tests(merged)
    if not tests:
        hint = f"a test is a TOML file there, such as: {EXAMPLE}"
        raise Fault(f"there are no tests in {shown_path(merged.main.parent / 'tests')}", hint=hint)
    return tests


def _chosen(tests: dict[str, Path], names: list[str]) -> dict[str, Path]:
    chosen = {}
    for given in names:
        name = given if given in tests else Path(given).stem
        if name not in tests:
            raise Fault(f"there is no test called '{given}'", hint=suggest(name, tests))
        chosen[name] = tests[name]
    return chosen or tests


def _faults_of(path: Path, loaded: Loaded, options: Namespace) -> list[Fault]:
    from tomlplay.persistence.replays.playback import Playback
    from tomlplay.runtime.scripts.suite import read_test

    failures: list[Fault] = []
    try:
        script = read_test(path, loaded.plan.limits)
        with closing(Playback(as_script_wants(script, loaded, options), script)) as playback:
            failures = playback.failures
            playback.finish(paint_each_tick=True)
    except Fault as fault:
        return [*failures, fault]
    return failures
