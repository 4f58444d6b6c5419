"""Make a program, or with --web a web page, that plays a game with no Python installed.

Either holds the game's plugins and any --mod and --set. A program is for this operating system, and needs PyInstaller,
which comes with tomlplay's `export` extra. A page is a folder for any web site, with a zip of it for itch.io; with no
GAME it is the launcher, with every bundled game.
"""

import sys
from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import Path

from tomlplay.base.faults import printable
from tomlplay.cli.options import add_game_options, limits_of, load_audited


def configure(parser: ArgumentParser) -> None:
    add_game_options(parser, optional=True)
    parser.add_argument("--web", action="store_true", help="make a web page")
    parser.add_argument("--no-edit", action="store_true", help="give the page no Edit button, and no mods from links")
    help_text = "the folder to make (default: dist/GAME, or dist/GAME-web)"
    parser.add_argument("-o", "--output", type=Path, metavar="FOLDER", help=help_text)


def run(options: Namespace) -> int:
    if options.game is None and (options.mod or options.set or not options.web):
        options.parser.error("--mod and --set need a GAME" if options.web else "give a GAME, or --web for the launcher")
    if options.no_edit and not options.web:
        options.parser.error("--no-edit needs --web")
    return _export_page(options) if options.web else _export_program(options)


def _export_program(options: Namespace) -> int:
    from tomlplay.devtools.packaging.export import export

    loaded = load_audited(options)
    folder = options.output or Path("dist", loaded.merged.name)
    program = export(loaded, folder, lambda: print("Exporting; this takes a minute...", file=sys.stderr))
    print(printable(f"Made {program}." + " Players need the whole of its folder." * (program.suffix != ".app")))
    return 0


def _export_page(options: Namespace) -> int:
    from tomlplay.devtools.packaging.web.site import check_replaceable, site_files, write_site, zip_beside

    loaded = None if options.game is None else load_audited(options)
    folder = options.output or Path("dist", f"{loaded.merged.name if loaded else 'tomlplay'}-web")
    check_replaceable(folder)
    files = site_files(loaded, limits_of(options), partial(print, file=sys.stderr), editable=not options.no_edit)
    write_site(files, folder)
    size = sum(map(len, files.values())) / 1e6
    print(printable(f"Made {folder} ({size:.1f} MB) for any web site, and {zip_beside(folder)} for itch.io."))
    return 0
