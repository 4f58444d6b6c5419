"""Print a game with its includes and mods merged, where a key's value comes from, or a rule's compiled code."""

import io
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable

from tomlplay.base.faults import printable
from tomlplay.cli.options import add_game_options, limits_of, load


def configure(parser: ArgumentParser) -> None:
    add_game_options(parser)
    key = parser.add_argument("key", metavar="[KEY]", help="such as vars.speed; lists each value that it has had")
    key.required = False  # with nargs="?", argparse would refuse a KEY that comes after --mod
    parser.add_argument("--code", action="store_true", help="print the IR and the Python of the rule that KEY names")


def run(options: Namespace) -> int:
    lines = _code(options) if options.code else _values(options)
    if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
        sys.stdout.reconfigure(encoding="utf-8")  # as TOML must be, whatever the system prefers
    print(*map(printable, lines), sep="\n")
    return 0


def _values(options: Namespace) -> Iterable[str]:
    from tomlplay.devtools.show import merged_toml, story
    from tomlplay.loading.merging.mods import read_tree

    merged = read_tree(options.game, options.mod, options.set, limits_of(options))
    return merged_toml(merged).split("\n")[:-1] if options.key is None else story(merged.root, options.key)


def _code(options: Namespace) -> Iterable[str]:
    from tomlplay.devtools.listing import rule_listing
    from tomlplay.loading.merging.overrides import key_path

    return rule_listing(load(options).plan, key_path(options.key) if options.key else ())
