"""Explain why a rule fired or did not at a tick, or what last changed a var."""

from argparse import ArgumentParser, Namespace
from contextlib import closing
from typing import TYPE_CHECKING

from tomlplay.cli.options import add_game_options
from tomlplay.cli.scripts import add_script_options, at_least, load_with_script
from tomlplay.core.faults import Fault, printable

if TYPE_CHECKING:
    from tomlplay.runtime.load import Loaded
    from tomlplay.runtime.scripts.reading import Script


def configure(parser: ArgumentParser) -> None:
    add_game_options(parser)
    parser.add_argument("name", metavar="NAME", help="a rule or var, which may be written scene.name or prefab.var")
    parser.add_argument(
        "--tick", type=at_least(0), metavar="TICK", help="the tick to explain (default: the script's last, or 1)"
    )
    add_script_options(parser)


def run(options: Namespace) -> int:
    loaded, script = load_with_script(options)
    _explain(options, loaded, script, (script.last_tick or 1) if options.tick is None else options.tick)
    return 0


def _explain(options: Namespace, loaded: "Loaded", script: "Script", tick: int) -> None:
    from tomlplay.tools.observers.why import Watcher
    from tomlplay.tools.replays.playback import Playback

    watcher, fault = Watcher(loaded.plan, options.name, only_tick=tick), None
    with closing(Playback(loaded, script, seed=options.seed, observer=watcher, checkpoints=False)) as show:
        if tick < show.tick + ("snapshot" in script.header):
            raise Fault(f"this replay starts after tick {show.tick}, so it cannot explain tick {tick}")
        show.last_tick = tick
        try:
            show.finish()
        except Fault as raised:  # what led up to a fault is worth seeing too
            fault = raised
        if show.tick >= tick:
            print(*map(printable, watcher.report(show.game)), sep="\n")
    if show.tick < tick:  # matches are followed in one tick alone, so the last one is played again
        print(f"The game {'had a fault' if fault else 'quit'} at tick {show.tick}, before tick {tick}.")
        _explain(options, loaded, script, show.tick)
    if fault:
        raise fault
