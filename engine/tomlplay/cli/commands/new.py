"""Start a game, a mod or a plugin in a new folder."""

import os
import shlex
from argparse import ArgumentParser, Namespace
from pathlib import Path

from tomlplay.base.faults import Fault, printable
from tomlplay.base.limits import Limits


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="the folder to make")
    kind = parser.add_mutually_exclusive_group()
    kind.add_argument("--from", dest="original", metavar="GAME", help="copy this game, with its pictures and sounds")
    kind.add_argument("--mod-of", metavar="GAME", help="start a mod of this game")
    kind.add_argument("--plugin", action="store_true", help="start a Python package that adds to the engine")


def run(options: Namespace) -> int:
    from tomlplay.devtools.packaging import templates
    from tomlplay.loading.merging.mods import read_tree

    folder = Path(options.name)
    name = Path(os.path.abspath(folder)).name  # noqa: PTH100
    if not options.name.strip() or printable(name) != name:
        raise Fault(f"'{options.name}' cannot be a folder's name", hint="use letters, digits, spaces and dashes")
    typed = _typed(f"./{folder}" if options.name.startswith("-") else str(folder))
    if options.plugin:
        contents, steps = templates.new_plugin(name), [f"cd {typed}", "pip install -e . pytest", "pytest"]
    elif options.mod_of is not None:
        contents = templates.new_mod(name, read_tree(options.mod_of, (), (), Limits()))
        steps = [f"tomlplay play {_typed(options.mod_of)} --mod {typed}"]
    elif options.original is not None:
        contents = templates.copied_game(name, read_tree(options.original, (), (), Limits()))
        steps = [f"tomlplay play {typed}"]
    else:
        contents, steps = templates.new_game(name), [f"tomlplay play {typed}"]
    templates.create(folder, contents)
    main = next((file for file in ("game.toml", "mod.toml") if file in contents), "")
    print(printable(f"Made {folder / main}. To try it:"), *(f"  {printable(step)}" for step in steps), sep="\n")
    return 0


def _typed(word: str) -> str:
    """As it is typed in this system's shell."""
    if os.name == "nt":
        return f'"{word}"' if shlex.quote(word) != word else word
    return shlex.quote(word)
