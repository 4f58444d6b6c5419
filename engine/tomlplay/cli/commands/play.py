"""Play a game in a window or a browser, or choose one in the launcher.

Save one of its files while it runs, and the change shows at once.

keys:
  F1 inspector    F2 start again    F3 restart the scene    F4 leave
  F5 save    F9 load    Shift+F9 earlier saves    F10 mute    F11 fullscreen
"""

import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from tomlplay.cli.options import add_game_options, add_language_option, limits_of, load, warn_of_missing_language

if TYPE_CHECKING:
    from tomlplay.frontends.stage import Stage


def configure(parser: ArgumentParser) -> None:
    add_game_options(parser, optional=True)
    parser.add_argument("--seed", type=int, metavar="N", help="the seed of chance (default: a new one)")
    replays = parser.add_mutually_exclusive_group()
    replays.add_argument("--record", type=Path, metavar="FILE", help="write the run to a file, as a replay")
    replays.add_argument("--replay", type=Path, metavar="FILE", help="watch a replay or a script")
    add_language_option(parser, "the one chosen in Settings, or the system's")
    parser.add_argument("--no-reload", action="store_true", help="pay no heed to changes in the game's files")
    parser.add_argument("--web", action="store_true", help="play in a browser; only this computer sees the page")
    parser.add_argument("--port", type=_port, metavar="N", help="the page's port (default: the first free from 8642)")
    parser.add_argument("--no-edit", action="store_true", help="give the page no Edit button, and no mods from links")


def _port(text: str) -> int:
    if not (text.isdecimal() and int(text) < 1 << 16):
        raise ArgumentTypeError(f"{text!r} is not a whole number from 0 to 65535")
    return int(text)


def run(options: Namespace) -> int:
    if options.game is None and (options.mod or options.set or options.record or options.replay):
        options.parser.error("--mod, --set, --record and --replay need a GAME")
    if options.replay and options.seed is not None:
        options.parser.error("a replay has its own seed, so leave out --seed")
    if options.web and (options.record or options.replay):
        options.parser.error("--record and --replay need a window, so leave out --web")
    if options.web:
        return _serve(options)
    if options.port is not None or options.no_edit:
        options.parser.error(f"{'--no-edit' if options.no_edit else '--port'} needs --web")
    if options.record:
        from tomlplay.persistence.outputs import REPLAY, check_output

        check_output(options.record, REPLAY)

    from tomlplay.cli.stalls import warning_of_stalls
    from tomlplay.frontends.desktop.opening import play

    with warning_of_stalls():
        play(stage := _first_stage(options))
    return int(stage.failed)


def _serve(options: Namespace) -> int:
    import threading
    import webbrowser
    from urllib.parse import urlencode

    from tomlplay.devtools.packaging.web.serving import HOST, server_of
    from tomlplay.devtools.packaging.web.site import site_files

    loaded = None if options.game is None else load(options)
    files = site_files(loaded, limits_of(options), partial(print, file=sys.stderr), editable=not options.no_edit)
    query = urlencode({name: value for name in ("seed", "language") if (value := getattr(options, name)) is not None})
    with server_of(files, options.port) as server:
        address = f"http://{HOST}:{server.server_port}/" + f"?{query}" * bool(query)
        print(f"Playing at {address} until you press Ctrl+C here.", flush=True)
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()  # some browsers do not return
        server.serve_forever()
    return 0


def _first_stage(options: Namespace) -> "Stage":
    from tomlplay.base.paths import user_folder
    from tomlplay.frontends.desktop.layouts import keyboard_layout
    from tomlplay.player.game_stage import GameStage
    from tomlplay.player.session.sources import PlayOptions
    from tomlplay.userdata import PlayerSettings

    if options.replay:
        _add_replays_mods(options)
    play_options = PlayOptions(
        options.game or "",
        options.mod,
        options.set,
        limits_of(options),
        allow_plugins=options.allow_plugins,
        seed=options.seed,
        record=options.record,
        replay=options.replay,
        reload=not options.no_reload,
    )
    settings = PlayerSettings(user_folder())
    settings.language_for_now, settings.layout = options.language or "", keyboard_layout()
    if options.game is not None:
        stage = GameStage(play_options, settings)
        if stage.running:
            warn_of_missing_language(stage.running.loaded, options.language)
        return stage
    from tomlplay.player.launcher.screen import Launcher

    return Launcher(play_options, settings)


def _add_replays_mods(options: Namespace) -> None:
    from tomlplay.cli.scripts import as_script_wants
    from tomlplay.runtime.scripts.reading import read_script

    script = read_script(options.replay, limits_of(options))
    if "mods" in script.header or "set" in script.header:
        options.mod = [mod.path for mod in as_script_wants(script, load(options), options).merged.mods]
        options.set = [*script.header.get("set", []), *options.set]
