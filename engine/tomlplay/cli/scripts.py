"""What the commands that play scripts share."""

from __future__ import annotations

import math
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from tomlplay.core.faults import Fault

if TYPE_CHECKING:
    from tomlplay.runtime.load import Loaded
    from tomlplay.runtime.script import Script
    from tomlplay.tools.replays import Playback


def at_least(low: float, convert: Callable[[str], float] = int) -> Callable[[str], float]:
    """An argument's type."""

    def parse(text: str) -> float:
        try:
            if low <= (number := convert(text)) < math.inf:
                return number
        except ValueError:
            pass
        raise ArgumentTypeError(f"{text!r} is not a {'whole ' * (convert is int)}number of {low} or more")

    return parse


def add_script_options(
    parser: ArgumentParser, seed_help: str = "the seed of chance (default: the script's, or 0)"
) -> None:
    parser.add_argument("--seed", type=int, metavar="S", help=seed_help)
    parser.add_argument("--script", type=Path, metavar="FILE", help="a script or replay to play")


def script_of(options: Namespace, loaded: Loaded) -> Script:
    from tomlplay.runtime.script import Script, read_script

    return read_script(options.script, loaded.plan.limits) if options.script else Script()


def show_failures(show: Playback) -> None:
    for message in dict.fromkeys(fault.message for fault in show.notices):
        print(Fault(message, severity="warning"), file=sys.stderr)
    for fault in show.failures:
        print(fault, file=sys.stderr)
