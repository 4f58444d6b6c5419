"""Make one zip of a game, with all that it needs, for `play` to open.

Any --mod and --set are built in.
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from tomlplay.base.faults import printable
from tomlplay.cli.options import add_game_options, load_audited


def configure(parser: ArgumentParser) -> None:
    add_game_options(parser)
    parser.add_argument("-o", "--output", type=Path, metavar="FILE", help="the zip to write (default: GAME.zip)")


def run(options: Namespace) -> int:
    from tomlplay.devtools.packaging.pack import pack

    loaded = load_audited(options)
    target = options.output or Path(f"{loaded.merged.name}.zip")
    if target.is_dir():
        target /= f"{loaded.merged.name}.zip"
    if target.suffix.lower() != ".zip":
        options.parser.error("the name after --output must end in .zip")
    pack(loaded, target)
    print(printable(f"Made {target} ({target.stat().st_size / 1000:,.0f} kB)"))
    if installed := sorted(loaded.plan.app.modules.keys() - {path.stem for path in loaded.plugin_files}):
        print(printable(f"Players must install these plugins, which a zip cannot hold: {', '.join(installed)}"))
    return 0
