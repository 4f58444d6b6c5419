"""Explain why a rule fired or did not at a tick, or what last changed a var."""

from argparse import ArgumentParser, Namespace
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from tomlplay.base.faults import Fault, printable
from tomlplay.cli.options import add_game_options
from tomlplay.cli.scripts import add_script_options, at_least, load_with_script

if TYPE_CHECKING:
    from tomlplay.runtime.load import Loaded
    from tomlplay.runtime.scripts.reading import Script


def configure(parser: ArgumentParser) -> None:
    add_game_options(parser)
    parser.add_argument("name", metavar="NAME", help="a rule or var, which may be written scene.name or prefab.var")
    parser.add_argument(
        "--tick",
        type=at_least(0),
        metavar="TICK",
        help="the tick to explain (default: the script's last, or the first)",
    )
    add_script_options(parser)
    parser.add_argument("--load", type=Path, metavar="FILE", help="carry on from a save")


def run(options: Namespace) -> int:
    loaded, script = load_with_script(options)
    _explain(options, loaded, script, options.tick)
    return 0


def _explain(options: Namespace, loaded: "Loaded", script: "Script", tick: int | None) -> None:
    from tomlplay.devtools.observers.why import Watcher
    from tomlplay.persistence.replays.playback import Playback
    from tomlplay.persistence.saves.files import read_save

    save = read_save(options.load, loaded.plan.limits) if options.load else None
    watcher, fault = Watcher(loaded.plan, options.name, only_tick=tick or 0), None
    with closing(
        Playback(loaded, script, seed=options.seed, save=save, observer=watcher, checkpoints=False)
    ) as playback:
        tick = max(script.last_tick, playback.tick + 1) if tick is None else tick
        if tick < playback.tick + bool(save or "snapshot" in script.header):
            start = "save" if save else "replay"
            raise Fault(f"this {start} starts after tick {playback.tick}, so it cannot explain tick {tick}")
        playback.stops_at, watcher.only_tick, watcher.clock = tick, tick, lambda: playback.tick
        try:
            playback.finish()
        except Fault as raised:  # what led up to a fault is worth seeing too
            fault = raised
        if playback.tick >= tick:
            print(*map(printable, watcher.report(playback.game)), sep="\n")
    if playback.tick < tick:  # matches are followed in one tick alone, so the last one is played again
        print(f"The game {'had a fault' if fault else 'quit'} at tick {playback.tick}, before tick {tick}.")
        _explain(options, loaded, script, playback.tick)
    if fault:
        raise fault
