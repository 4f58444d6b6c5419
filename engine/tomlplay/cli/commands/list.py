"""List the bundled games and your own, with their mods and best scores."""

import json
import textwrap
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from tomlplay.base.faults import printable

if TYPE_CHECKING:
    from tomlplay.player.launcher.catalog import CatalogEntry

_WIDTH = 100  # characters


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print the list as JSON, and nothing else")


def run(options: Namespace) -> int:
    from tomlplay.base.limits import Limits
    from tomlplay.base.paths import user_folder
    from tomlplay.player.launcher.catalog import read_catalog, score_text
    from tomlplay.userdata import PlayerSettings

    games = list(read_catalog(PlayerSettings(), Limits()))  # no mod is on, as in `tomlplay play NAME`
    if options.json:
        print(json.dumps(list(map(_record, games)), indent=2))
        return 0
    column = max(len(printable(game.name)) for game in games) + 2
    for game in games:
        table = f", {printable(game.best_table)}" if game.best_table else ""
        best = "" if game.best is None else f" (best score {score_text(game.best)}{table})"
        print(f"{printable(game.name):{column}}{printable(game.title)}{best}")
        fault = f"It has a fault: see tomlplay check {game.name}" if game.fault else ""
        mods = f"Mods: {', '.join(_mod_text(game, name) for name in game.mods)}" if game.mods else ""
        for text in filter(None, (game.description, fault, mods)):
            lines = textwrap.wrap(text, max(_WIDTH - column, 40), break_on_hyphens=False, max_lines=4)
            print(*(" " * column + printable(line) for line in lines), sep="\n")
    print("\nPlay one with: tomlplay play NAME")
    print(printable(f"Your own games go in {user_folder() / 'games'}"))
    return 0


def _mod_text(game: "CatalogEntry", name: str) -> str:
    mod = game.available[name]
    credit = " ".join(filter(None, (mod.version, mod.author and f"by {mod.author}")))
    return f"{name} ({credit})" if credit else name


def _record(game: "CatalogEntry") -> dict[str, object]:
    about = {"name": game.name, "title": game.title, "description": game.description, "path": str(game.path)}
    mods = {
        name: {key: getattr(mod, key) for key in ("title", "version", "author")} for name, mod in game.available.items()
    }
    return {
        **about,
        "best": game.best,
        "mods": game.mods,
        "about_mods": mods,
        "fault": game.fault and game.fault.message,
    }
