"""Start a game, a mod or a plugin in a new folder."""

import os
import shlex
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from tomlplay.base.faults import Fault, printable
from tomlplay.base.limits import Limits

if TYPE_CHECKING:
    from tomlplay.devtools.packaging.moddables import Moddables

_WIDTH = 100  # characters
_MOST_VALUES = 24


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="the folder to make")
    kind = parser.add_mutually_exclusive_group()
    kind.add_argument("--from", dest="original", metavar="GAME", help="copy this game, with its pictures and sounds")
    kind.add_argument("--mod-of", metavar="GAME", help="start a mod of this game")
    kind.add_argument("--plugin", action="store_true", help="start a Python package that adds to the engine")


def run(options: Namespace) -> int:
    from tomlplay.devtools.packaging import templates
    from tomlplay.devtools.packaging.moddables import moddables_of
    from tomlplay.loading.merging.mods import read_tree

    folder = Path(options.name)
    name = Path(os.path.abspath(folder)).name  # noqa: PTH100
    if not options.name.strip() or printable(name) != name:
        raise Fault(f"'{options.name}' cannot be a folder's name", hint="use letters, digits, spaces and dashes")
    typed = _typed(f"./{folder}" if options.name.startswith("-") else str(folder))
    listing: list[str] = []
    if options.plugin:
        contents, steps = templates.new_plugin(name), [f"cd {typed}", "pip install -e . pytest", "pytest"]
    elif options.mod_of is not None:
        found = moddables_of(game := read_tree(options.mod_of, (), (), Limits()))
        contents, listing = templates.new_mod(name, game, found), _listing(found)
        steps = [f"tomlplay play {_typed(options.mod_of)} --mod {typed}"]
    elif options.original is not None:
        contents = templates.copied_game(name, read_tree(options.original, (), (), Limits()))
        steps = [f"tomlplay play {typed}"]
    else:
        contents, steps = templates.new_game(name), [f"tomlplay play {typed}"]
    templates.create(folder, contents)
    main = next((file for file in ("game.toml", "mod.toml") if file in contents), "")
    for line in listing:
        print(printable(line))
    print(printable(f"Made {folder / main}. To try it:"), *(f"  {printable(step)}" for step in steps), sep="\n")
    return 0


def _listing(found: "Moddables") -> list[str]:
    from tomlplay.devtools.packaging.templates import assignments

    lines, values = [], assignments({path: value for path, value in (found.vars | found.values).items() if value})
    for heading, items in {
        "Pictures that it can replace, with a file of the same path:": list(found.pictures),
        "Sounds that it can replace, likewise:": found.sounds,
        "Main values that it can change:": values[:_MOST_VALUES]
        + ["and more, in its mod.toml"] * (len(values) > _MOST_VALUES),
    }.items():
        column = min(max(map(len, items), default=0) + 2, _WIDTH)
        count = _WIDTH // column
        rows = ("".join(item.ljust(column) for item in items[at : at + count]) for at in range(0, len(items), count))
        lines += [heading, *(f"  {row}".rstrip() for row in rows), ""] if items else []
    return lines


def _typed(word: str) -> str:
    """As it is typed in this system's shell."""
    if os.name == "nt":
        return f'"{word}"' if shlex.quote(word) != word else word
    return shlex.quote(word)
