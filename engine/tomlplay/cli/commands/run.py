"""Run a game with no window, for a number of ticks or through a script.

It needs no display, and uses the player's own scores and saves only when TOMLPLAY_HOME is set.
"""

from __future__ import annotations

import io
import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from contextlib import ExitStack, closing, redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING

from tomlplay.base.faults import Fault, printable
from tomlplay.base.paths import HOME_VARIABLE
from tomlplay.cli.options import add_game_options, add_language_option, show_notices, warn_of_missing_language
from tomlplay.cli.scripts import add_script_options, at_least, load_with_script, show_failures

if TYPE_CHECKING:
    from PIL.Image import Image

    from tomlplay.devtools.gif import GifRecorder
    from tomlplay.persistence.replays.playback import Playback
    from tomlplay.runtime.game import Game

_PROFILED_FRAMES = 5
_MOST_DIFFERENCES = 8
_OWN_RECORDS = f"this run began with your own scores and saves, since {HOME_VARIABLE} is set; `test` begins with none"


def configure(parser: ArgumentParser) -> None:
    add_game_options(parser)
    add = parser.add_argument
    add("--ticks", type=at_least(0), metavar="N", help="how many ticks to run (default: up to the script's last)")
    add_script_options(parser)
    add_language_option(parser, "the game's own")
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
    add("--profile", action="store_true", help="show the time that each system, rule and painter takes")


def run(options: Namespace) -> int:
    from tomlplay.cli.stalls import warning_of_stalls
    from tomlplay.persistence.state import state_as_json

    stdout = sys.stdout
    with redirect_stdout(sys.stderr if options.json else stdout), ExitStack() as stack:  # plugins may print, too
        _check_outputs(options)
        stack.enter_context(warning_of_stalls())
        playback = _start(options, stack)
        try:
            _play(options, playback, stack)
        finally:
            show_failures(playback)
        for piece in state_as_json(playback.game) if options.json else [_summary(playback.game)]:
            print(piece, end="", file=stdout)
        print(file=stdout)
    return int(bool(playback.failures))


def _check_outputs(options: Namespace) -> None:
    from tomlplay.persistence.outputs import GIF, SAVE, SCREENSHOT, check_output

    for path, kind in (options.save, SAVE), (options.screenshot, SCREENSHOT), (options.gif, GIF):
        if path:
            check_output(path, kind)


def _start(options: Namespace, stack: ExitStack) -> Playback:
    from tomlplay.devtools.observers.profile import Profiler
    from tomlplay.persistence.records import has_records, key_of, records_folder
    from tomlplay.persistence.replays.playback import Playback
    from tomlplay.persistence.saves.files import read_save
    from tomlplay.persistence.saves.slots import Slots
    from tomlplay.userdata import PlayerSettings, Store

    loaded, script = load_with_script(options)
    store = slots = None
    save = read_save(options.load, loaded.plan.limits) if options.load else None
    if os.environ.get(HOME_VARIABLE) and "stored" not in script.header:
        folder = records_folder(loaded.merged, key_of(loaded.merged, settings := PlayerSettings()))
        show_notices(settings.notices)
        store, slots = Store(folder), Slots(folder)
        if options.script and has_records(folder):
            stack.push(lambda failure, *_: show_notices([_OWN_RECORDS] * bool(failure)))
        stack.callback(show_notices, store.notices)
        stack.enter_context(store)
    observer = Profiler() if options.profile else None
    playback = Playback(
        loaded, script, seed=options.seed, ticks=options.ticks, save=save, store=store, slots=slots, observer=observer
    )
    warn_of_missing_language(loaded, options.language)
    for fault in playback.show_in(options.language or ""):
        print(fault, file=sys.stderr)
    if playback.differences:
        _tell_of_update(options, playback.differences)
    return stack.enter_context(closing(playback))


def _tell_of_update(options: Namespace, differences: list[str]) -> None:
    from tomlplay.persistence.saves.earlier import keep_for_good

    warning = Fault(f"the game has changed since {options.load} was saved", severity="warning")
    warning.notes = differences[:_MOST_DIFFERENCES]
    if options.save and options.save.exists() and options.save.samefile(options.load):
        warning.notes.append(f"the old file is kept as {keep_for_good(options.load, options.load.parent)}")
    print(warning, file=sys.stderr)


def _play(options: Namespace, playback: Playback, stack: ExitStack) -> None:
    from tomlplay.devtools.observers.profile import Profiler
    from tomlplay.persistence.outputs import GIF, SAVE, SCREENSHOT, write_output
    from tomlplay.persistence.saves.files import save_bytes

    game, first_tick = playback.game, playback.tick
    gif = _gif_recorder(options, playback, stack) if options.gif else None
    drawing = stack.enter_context(ExitStack())
    draw = _renderer(game, options.scale, drawing) if gif or options.screenshot else None
    _print_outputs(game)
    while True:
        if gif and draw:
            gif.offer(playback.tick, draw)
        if playback.done:
            break
        try:
            playback.step()
        finally:
            _print_outputs(game)
    if options.save:
        write_output(options.save, save_bytes(game), SAVE)
    if options.screenshot and draw:
        write_output(options.screenshot, _encoded(draw(1), options.screenshot), SCREENSHOT)
    if gif:
        drawing.close()  # the game's pictures make room for the GIF
        write_output(options.gif, gif.finish(), GIF)
    if isinstance(profiler := game.run.observer, Profiler):
        _time_painters(game)
        print(*map(printable, profiler.report(playback.tick - first_tick)), "", sep="\n")


def _time_painters(game: Game) -> None:
    """On the last state. The first frame fills caches, so it is left out."""
    profiler, game.run.observer = game.run.observer, None
    game.paint()
    game.run.observer = profiler
    for _ in range(_PROFILED_FRAMES):
        game.paint()


def _print_outputs(game: Game) -> None:
    outputs, game.run.outputs = game.run.outputs, []
    for kind, value in outputs:
        if kind == "print":
            print(*map(printable, value.split("\n")), sep="\n")


def _gif_recorder(options: Namespace, playback: Playback, stack: ExitStack) -> GifRecorder:
    import tempfile

    from tomlplay.devtools.gif import GifRecorder

    spool = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
    return GifRecorder(
        playback.game.plan, max(options.gif_from, playback.tick), playback.last_tick, options.scale, spool
    )


def _renderer(game: Game, scale: float, stack: ExitStack) -> Callable[[float], Image]:
    from tomlplay.frontends.desktop.offscreen import Offscreen

    side = round(max(game.plan.size) * scale, 0)
    game.plan.limits.check("image_side", side, "pixels along a side of the picture")  # before the run, not after it
    screen = stack.enter_context(Offscreen(game.plan.find_asset, game.plan.limits))
    return lambda blend: screen.render(game.paint(blend), scale)


def _encoded(picture: Image, path: Path) -> bytes:
    from PIL.ExifTags import Base

    from tomlplay.persistence.outputs import PICTURE_MARK

    encoding = {".jpg": "JPEG", ".jpeg": "JPEG", ".webp": "WEBP"}.get(path.suffix.lower(), "PNG")
    (exif := picture.getexif())[Base.Software] = PICTURE_MARK
    picture.save(file := io.BytesIO(), encoding, exif=exif)
    return file.getvalue()


def _summary(game: Game) -> str:
    from tomlplay.persistence.excerpts import LONGEST_VALUE, excerpt
    from tomlplay.persistence.state import hash_of

    run = game.run
    game.paint()  # for its faults
    count = run.living
    where = f"{'quit ' * run.finished}in {' > '.join(world.scene.name for world in run.scenes)}"
    lines = [f"tick {run.tick}: {where}, {count:,} {'entity' if count == 1 else 'entities'}, hash {hash_of(game)}"]
    owners = [(game.plan.vars, run.vars), *((world.scene.vars, world.vars) for world in run.scenes)]
    held = {name: (var, values[name]) for own, values in owners for name, var in own.items() if name in values}
    lines += [f"  {name} = {excerpt(game.plan, var.type, value, LONGEST_VALUE)}" for name, (var, value) in held.items()]
    return "\n".join(map(printable, lines))
