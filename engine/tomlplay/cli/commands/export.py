"""Make a program that plays a game on a computer with no Python.

It is for this operating system, and holds the game's plugins and any --mod and --set. It needs PyInstaller, which
comes with tomlplay's `export` extra.
"""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from tomlplay.base.faults import printable
from tomlplay.cli.options import add_game_options, load_audited


def configure(parser: ArgumentParser) -> None:
    add_game_options(parser)
    parser.add_argument("-o", "--output", type=Path, metavar="FOLDER", help="the folder to make (default: dist/GAME)")


def run(options: Namespace) -> int:
    from tomlplay.devtools.packaging.export import export

    loaded = load_audited(options)
    folder = options.output or Path("dist", loaded.merged.name)
    program = export(loaded, folder, lambda: print("Exporting; this takes a minute...", file=sys.stderr))
    print(printable(f"Made {program}. Players need the whole of its folder."))
    return 0
