"""What the commands that play scripts share."""

from __future__ import annotations

import math
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from tomlplay.cli.options import load, show_notices

if TYPE_CHECKING:
    from tomlplay.persistence.replays.playback import Playback
    from tomlplay.runtime.load import Loaded
    from tomlplay.runtime.scripts.reading import Script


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
    parser.add_argument("--seed", type=int, metavar="N", help=seed_help)
    parser.add_argument("--script", type=Path, metavar="FILE", help="a script or replay to play")


def load_with_script(options: Namespace) -> tuple[Loaded, Script]:
    from tomlplay.runtime.scripts.reading import Script, read_script

    loaded = load(options)
    script = read_script(options.script, loaded.plan.limits) if options.script else Script()
    return as_script_wants(script, loaded, options), script


def as_script_wants(script: Script, loaded: Loaded, options: Namespace) -> Loaded:
    from tomlplay.runtime.scripts.suite import with_changes_of

    def load_changed(mods: list[Path], sets: list[str]) -> Loaded:
        return load(Namespace(**vars(options) | {"mod": mods, "set": [*sets, *options.set]}))

    return with_changes_of(script, loaded, load_changed)


def show_failures(playback: Playback) -> None:
    show_notices(fault.message for fault in playback.notices)
    for fault in playback.failures:
        print(fault, file=sys.stderr)
