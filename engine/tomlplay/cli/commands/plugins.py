"""List the installed plugins, and the systems of a tick in the order in which they run.

With GAME, the schedule is that game's, with its own plugins and without those that it switches off.
"""

import argparse
from itertools import groupby

from tomlplay.base.faults import printable
from tomlplay.cli.options import add_game_options, load


def configure(parser: argparse.ArgumentParser) -> None:
    add_game_options(parser, optional=True)


def run(options: argparse.Namespace) -> int:
    from tomlplay.ecs.schedule import Phase, System
    from tomlplay.runtime.plugins.finding import build_app, installed_plugins

    app = load(options).plan.app if options.game else build_app()[0]
    lines = ["Installed plugins (a game names them in game.plugins):"]
    installed = sorted(installed_plugins().items())
    lines += [f"  {name:<20} {point.dist.name} {point.dist.version} ({point.value})" for name, point in installed]
    lines += [] if installed else ["  none"]
    lines += ["", "Plugins in use:"]
    for plugin, needs in app.plugins.items():
        added = [(category, name) for (category, name), owner in app.owners.items() if owner == plugin]
        names = dict.fromkeys(name for category, name in added if category not in ("class", "system", "painter"))
        origin = "built in" if plugin in app.built_in else "the game's"
        needed = f" (needs {', '.join(needs)})" if needs else ""
        lines.append(f"  {plugin:<20} {origin:<11} {', '.join(names)}{needed}".rstrip())
    lines += ["", "Schedule:"]
    rules = System("the scene's rules", "core", Phase.RULES, print)
    for phase, systems in groupby(app.schedule([rules]), lambda system: system.phase):
        lines.append(f"  {phase}")
        lines += [f"    {system.name:<28} {system.plugin}" for system in systems]
    print("\n".join(map(printable, lines)))
    return 0
