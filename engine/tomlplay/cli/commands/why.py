"""Explain why a rule fired or did not at a tick, or what last changed a var."""

from argparse import ArgumentParser, Namespace
from contextlib import closing

from tomlplay.cli.options import add_game_options
from tomlplay.cli.scripts import add_script_options, at_least, load_with_script
from tomlplay.core.faults import Fault, printable


def configure(parser: ArgumentParser) -> None:
    add_game_options(parser)
    parser.add_argument("name", metavar="NAME", help="a rule or var, which may be written scene.name or prefab.var")
    parser.add_argument(
        "--tick", type=at_least(0), metavar="TICK", help="the tick to explain (default: the script's last, or 1)"
    )
    add_script_options(parser)


def run(options: Namespace) -> int:
    from tomlplay.tools.observers.why import Watcher
    from tomlplay.tools.replays.playback import Playback

    loaded, script = load_with_script(options)
    tick = (script.last_tick or 1) if options.tick is None else options.tick
    watcher = Watcher(loaded.plan, options.name, only_tick=tick)
    with closing(Playback(loaded, script, seed=options.seed, observer=watcher, checkpoints=False)) as show:
        if tick < show.tick + ("snapshot" in script.header):
            raise Fault(f"this replay starts after tick {show.tick}, so it cannot explain tick {tick}")
        show.last_tick = tick
        try:
            show.finish()
            if show.tick < tick:
                print(f"The game quit at tick {show.tick}, before tick {tick}.")
        finally:  # what led up to a fault is worth seeing too
            print(*map(printable, watcher.report(show.game)), sep="\n")
    return 0
