"""Run a game with no window, for a number of ticks or through a script.

It needs no display, and uses the player's own scores and saves only when TOMLPLAY_HOME is set.
"""

from __future__ import annotations

import io
import json
import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from contextlib import ExitStack, closing, redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tomlplay.cli.options import add_game_options, keep_sources
from tomlplay.cli.scripts import add_script_options, at_least, load_with_script, show_failures
from tomlplay.core.faults import Fault, printable
from tomlplay.core.paths import HOME_VARIABLE

if TYPE_CHECKING:
    from tomlplay.runtime.game import Game
    from tomlplay.tools.gif import Film
    from tomlplay.tools.replays.playback import Playback


def configure(parser: ArgumentParser) -> None:
    add_game_options(parser)
    add = parser.add_argument
    add("--ticks", type=at_least(0), metavar="N", help="how many ticks to run (default: up to the script's last)")
    add_script_options(parser)
    add("--json", action="store_true", help="print the final state as JSON, and nothing else")
    add("--screenshot", type=Path, metavar="FILE", help="save a picture of the last tick, as PNG")
    add("--gif", type=Path, metavar="FILE", help="save the run as an animation")
    add("--gif-from", type=at_least(0), default=0, metavar="TICK", help="where the animation starts (default: 0)")
    add(
        "--scale",
        type=at_least(0.01, float),
        default=1.0,
        metavar="X",
        help="multiplies the size of pictures (default: 1)",
    )
    add("--save", type=Path, metavar="FILE", help="save the final state")
    add("--load", type=Path, metavar="FILE", help="carry on from a save; --ticks then counts further ticks")
    add("--profile", action="store_true", help="show the time that each system and rule takes")


def run(options: Namespace) -> int:
    stdout = sys.stdout
    with redirect_stdout(sys.stderr if options.json else stdout), ExitStack() as stack:  # plugins may print, too
        show = _start(options, stack)
        try:
            _play(options, show, stack)
        finally:
            show_failures(show)
        print(_as_json(show.game) if options.json else _summary(show.game), file=stdout)
    return int(bool(show.failures))


def _start(options: Namespace, stack: ExitStack) -> Playback:
    from tomlplay.core.storage import Store, game_folder
    from tomlplay.tools.replays.playback import Playback
    from tomlplay.tools.saves.files import read_save
    from tomlplay.tools.saves.slots import Slots

    loaded, script = load_with_script(options)
    keep_sources(options, ["save", "screenshot", "gif"], *loaded.merged.files, *loaded.plugin_files, options.script)
    store = slots = None
    save = read_save(options.load, loaded.plan.limits) if options.load else None
    if os.environ.get(HOME_VARIABLE) and "stored" not in script.header:
        folder = game_folder(loaded.merged.name, [mod.name for mod in loaded.merged.mods])
        store, slots = Store(folder), Slots(folder)
        stack.callback(_show_notices, store.notices)
        stack.enter_context(store)
    show = Playback(loaded, script, seed=options.seed, ticks=options.ticks, save=save, store=store, slots=slots)
    return stack.enter_context(closing(show))


def _play(options: Namespace, show: Playback, stack: ExitStack) -> None:
    from tomlplay.tools.observers.profile import Profiler
    from tomlplay.tools.saves.files import save_bytes
    from tomlplay.tools.writing import write_file

    game, first_tick = show.game, show.tick
    film = _film(options, show, stack) if options.gif else None
    draw = _camera(game, options.scale, stack) if film or options.screenshot else None
    profiler = game.run.observer = Profiler() if options.profile else None
    _print_outputs(game)
    while True:
        if film and draw:
            film.offer(show.tick, draw)
        if show.done:
            break
        try:
            show.step()
        finally:
            _print_outputs(game)
    if options.save:
        write_file(options.save, save_bytes(game), "save")
    if options.screenshot and draw:
        draw(1).save(picture := io.BytesIO(), _picture_format(options.screenshot))
        write_file(options.screenshot, picture.getvalue(), "picture")
    if film:
        write_file(options.gif, film.finish(), "GIF")
    if profiler:
        print(*map(printable, profiler.report(show.tick - first_tick)), "", sep="\n")


def _print_outputs(game: Game) -> None:
    outputs, game.run.outputs = game.run.outputs, []
    for kind, value in outputs:
        if kind == "print":
            print(*map(printable, value.split("\n")), sep="\n")


def _film(options: Namespace, show: Playback, stack: ExitStack) -> Film:
    import tempfile

    from tomlplay.tools.gif import Film

    spool = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
    return Film(show.game.plan, max(options.gif_from, show.tick), show.last_tick, options.scale, spool)


def _camera(game: Game, scale: float, stack: ExitStack) -> Callable[[float], Any]:
    from tomlplay.frontend.offscreen import Offscreen

    screen = stack.enter_context(Offscreen(game.plan.find_asset, game.plan.limits))
    return lambda blend: screen.render(game.paint(blend), scale)


def _picture_format(path: Path) -> str:
    return {".jpg": "JPEG", ".jpeg": "JPEG", ".webp": "WEBP"}.get(path.suffix.lower(), "PNG")


def _show_notices(notices: list[str]) -> None:
    for notice in notices:
        print(Fault(notice, severity="warning"), file=sys.stderr)


def _as_json(game: Game) -> str:
    from tomlplay.runtime.state import state_of

    return json.dumps(state_of(game), check_circular=False)


def _summary(game: Game) -> str:
    from tomlplay.runtime.state import hash_of, vars_of

    run = game.run
    game.paint()  # for its faults
    count = run.living
    where = f"{'quit ' * run.finished}in {' > '.join(world.scene.name for world in run.scenes)}"
    lines = [f"tick {run.tick}: {where}, {count:,} {'entity' if count == 1 else 'entities'}, hash {hash_of(game)}"]
    lines += [f"  {name} = {json.dumps(value, ensure_ascii=False)}" for name, value in vars_of(game).items()]
    return "\n".join(map(printable, lines))
