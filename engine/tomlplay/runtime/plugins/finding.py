"""Finds a game's plugins and has them register: built-in ones, installed ones, and Python files in its folder."""

import graphlib
import hashlib
import importlib
import linecache
import pkgutil
import re
import sys
import types
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from tomlplay import systems
from tomlplay.base.faults import Fault, Report, suggest
from tomlplay.base.paths import user_folder
from tomlplay.ecs.app import App
from tomlplay.ecs.installing import core_registry, install
from tomlplay.ecs.registry import Registry
from tomlplay.ecs.schedule import in_order
from tomlplay.language.checking.calls import RESERVED_NAMES
from tomlplay.loading.checking import shapes
from tomlplay.loading.files.archives import shown_path
from tomlplay.loading.files.sandbox import real_path
from tomlplay.loading.files.tree import Node
from tomlplay.loading.merging.merge import items
from tomlplay.loading.merging.mods import Merged
from tomlplay.runtime.plugins.guards import guarding
from tomlplay.runtime.plugins.monitoring import watch_plugins
from tomlplay.userdata import PlayerSettings

ENTRY_POINTS = "tomlplay.plugins"
Plugin = Callable[[App], None]
Consent = Callable[[Path, str], bool]
"""Given a Python file of a game and the digest of its content, says whether it may run."""


class NeedsConsent(Fault):
    def __init__(self, path: Path, digest: str) -> None:
        super().__init__(
            f"the plugin '{path.name}' is Python code, which can do anything that you can, so it needs your consent",
            hint="read it, then pass --allow-plugins",
        )
        self.path, self.digest = path, digest


def remembered_consent(path: Path, digest: str) -> bool:
    return PlayerSettings(user_folder()).has_consent(shown_path(path), digest)


@cache
def built_in_plugins() -> dict[str, Plugin]:
    names = sorted(module.name for module in pkgutil.iter_modules(systems.__path__))
    modules = {name: importlib.import_module(f"{systems.__name__}.{name}") for name in names}
    return {name: module.plugin for name, module in modules.items() if hasattr(module, "plugin")}


def installed_plugins() -> dict[str, Any]:
    """The entry point of each installed plugin. None of them is imported."""
    from importlib import metadata

    return {point.name: point for point in metadata.entry_points(group=ENTRY_POINTS)}


def needs_of_extras(point: Any) -> dict[str, Any]:
    """Each package, with its versions, of the extras that an entry point names, as `module:plugin [extra]` does."""
    from packaging.requirements import Requirement

    needs = map(Requirement, point.dist.requires or ()) if point.extras else ()
    return {
        need.name: need.specifier
        for need in needs
        if need.marker
        and not need.marker.evaluate({"extra": ""})
        and any(need.marker.evaluate({"extra": extra}) for extra in point.extras)
    }


def build_app(
    merged: Merged | None = None, extra: Sequence[Plugin] = (), consent: Consent | None = None
) -> tuple[Registry, list[Path]]:
    """The registry for a game (with none, the built-in one), and the game's Python files that were run."""
    app, report, files = core_registry(), Report(), []
    without = _listed(merged, "without")
    for name, node in without.items():
        if name not in built_in_plugins():
            report.error(
                f"there is no built-in plugin called {name!r:.80}", node.place, suggest(name, built_in_plugins())
            )
    for name, plugin in built_in_plugins().items():
        if name not in without:
            install(app, name, plugin)
    app.built_in = frozenset([*app.plugins, "core"])
    app.reserve("function", RESERVED_NAMES)
    app.reserve("component", {*shapes.PREFAB_KEYS, *shapes.SPAWN_KEYS} - shapes.YIELDED_KEYS)
    app.reserve("scene key", shapes.SCENE_KEYS.keys() - shapes.YIELDED_KEYS)
    app.reserve("game key", {*shapes.TOP_KEYS, "include", "mod"} - shapes.YIELDED_KEYS)
    for plugin in extra:
        module = plugin.__module__.removesuffix(".plugin").rpartition(".")[2]
        _install(app, module.replace("_", "-") if plugin.__name__ == "plugin" else plugin.__name__, lambda: plugin)  # noqa: B023
    named = _listed(merged, "plugins")
    for name, node in named.items():
        with report.catching(node.place):
            if merged is not None and name.lower().endswith(".py"):
                files.append(_local_file(merged, name))
                source = _consented_source(files[-1], consent or remembered_consent)
                _install(app, files[-1].stem, lambda: _run_file(files[-1], source))  # noqa: B023
            elif name not in app.plugins:
                if merged is not None and name not in installed_plugins() and _is_beside(merged, name):
                    hint = f'for the file in the game\'s folder, write "{name}.py"'
                    raise Fault(f"the plugin '{name}' is not installed", hint=hint)
                _install_entry_point(app, name, "")
    report.raise_if_failed()
    first = next(iter((named | without).values()), None)
    with report.catching(first.place if first else None):
        _resolve_needs(app, without)
        app.schedule()
        in_order(app.painters, "painter", app.optional_names(app.painters))
        watch_plugins(app)
    report.raise_if_failed()
    return app, files


def blame_unnamed_plugins(merged: Merged, app: Registry, report: Report) -> None:
    """Where an unknown key has the name of a plugin that the game has not turned on, say so."""
    unknown = [(fault, hit[1]) for fault in report.faults if (hit := re.search(r"has no key '(\w+)'$", fault.message))]
    if unknown:
        offered = {name: name for name in installed_plugins()}
        offered |= {path.stem: path.name for path in merged.main.parent.glob("*.py")}
        for fault, key in unknown:
            if key in offered and key not in app.plugins:
                fault.hint = f'to turn on the plugin of that name, write game.plugins = ["{offered[key]}"]'


def _listed(merged: Merged | None, key: str) -> dict[str, Node]:
    """The checker reports whatever here is not text."""
    node = merged.root.find("game", key) if merged else None
    return {item.value: item for item in (items(node) if node else ()) if isinstance(item.value, str)}


def _install(app: Registry, name: str, find: Callable[[], Any]) -> None:
    if name in app.plugins:
        hint = f'to replace the built-in one, add game.without = ["{name}"]' if name in app.built_in else "rename one"
        raise Fault(f"two plugins are called '{name}'", hint=hint)
    with guarding(app, "loading", name):
        found = find()
        plugin = getattr(found, "plugin", None) if isinstance(found, types.ModuleType) else found
        if not callable(plugin):
            hint = "add `def plugin(app):`, and in it calls such as app.add_system(...)"
            raise Fault(f"the plugin '{name}' has no function plugin(app)", hint=hint)
        install(app, name, plugin)
    for hook, function in app.hooks.items():
        if app.owners["hook", hook] == name:
            app.hooks[hook] = guarding(app, f"answering the hook '{hook}'", name)(function)


def _install_entry_point(app: Registry, name: str, needed_by: str) -> None:
    from importlib import metadata

    points = installed_plugins()
    if name not in points:
        subject = (
            f"the plugin '{needed_by}' needs the plugin '{name}', which" if needed_by else f"the plugin {name!r:.80}"
        )
        hint = (
            suggest(name, points) or f'install its package, or for a file in the game\'s folder write "{name:.80}.py"'
        )
        raise Fault(f"{subject} is not installed", hint=hint)
    point = points[name]
    for need, versions in needs_of_extras(point).items():
        found = next((each.version for each in metadata.distributions(name=need)), None)
        if found is None or not versions.contains(found, prereleases=True):
            extra = f"{point.dist.name}'s `{', '.join(point.extras)}` extra"
            hint = f'install it with: "{sys.executable}" -m pip install "{need}{versions}"'
            wanted = f"another version of {need} than {found}" if found else need
            raise Fault(f"the plugin '{name}' needs {wanted}, which comes with {extra}", hint=hint)
    _install(app, name, point.load)


def _resolve_needs(app: Registry, without: dict[str, Node]) -> None:
    # Built-in plugins carry on without one that is switched off, since another may have taken its place.
    while missing := [(name, need) for name in app.modules for need in app.plugins[name] if need not in app.plugins]:
        name, need = missing[0]
        if need in without:
            raise Fault(f"the plugin '{name}' needs '{need}', which is switched off", without[need].place)
        _install_entry_point(app, need, name)
    try:
        graphlib.TopologicalSorter(app.plugins).prepare()
    except graphlib.CycleError as error:
        raise Fault(f"these plugins need each other, in a cycle: {' -> '.join(error.args[1])}") from None


def _is_beside(merged: Merged, name: str) -> bool:
    return any(path.stem == name for path in merged.main.parent.glob("*.py"))


def _local_file(merged: Merged, name: str) -> Path:
    path = merged.folders.find_asset(name)
    if not real_path(path).is_relative_to(real_path(merged.main.parent)):
        raise Fault(f"the plugin '{name}' must be in the game's own folder")
    return path


def _consented_source(path: Path, consent: Consent) -> bytes:
    """The bytes that were consented to are the ones that run, whatever happens to the file meanwhile."""
    try:
        source = path.read_bytes()
    except OSError as error:
        raise Fault(f"{shown_path(path)} cannot be read: {error.strerror}") from None
    digest = hashlib.sha256(source).hexdigest()
    if not consent(path, digest):
        raise NeedsConsent(path, digest)
    return source


def _run_file(path: Path, source: bytes) -> types.ModuleType:
    module = types.ModuleType(f"tomlplay_game_plugin_{path.stem}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    linecache.checkcache(str(path))
    exec(compile(source, path, "exec", dont_inherit=True), module.__dict__)
    return module
