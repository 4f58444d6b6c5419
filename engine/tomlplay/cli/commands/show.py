"""Print a game with its includes and mods merged, or tell where one key's value comes from."""

import io
import sys
from argparse import ArgumentParser, Namespace

from tomlplay.base.faults import printable
from tomlplay.cli.options import add_game_options, limits_of


def configure(parser: ArgumentParser) -> None:
    add_game_options(parser)
    key = parser.add_argument("key", metavar="[KEY]", help="such as vars.speed; lists each value that it has had")
    key.required = False  # with nargs="?", argparse would refuse a KEY that comes after --mod


def run(options: Namespace) -> int:
    from tomlplay.devtools.show import merged_toml, story
    from tomlplay.loading.merging.mods import read_tree

    merged = read_tree(options.game, options.mod, options.set, limits_of(options))
    lines = merged_toml(merged).split("\n")[:-1] if options.key is None else story(merged.root, options.key)
    if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
        sys.stdout.reconfigure(encoding="utf-8")  # as TOML must be, whatever the system prefers
    print(*map(printable, lines), sep="\n")
    return 0
