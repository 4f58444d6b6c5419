"""Fills a registry: first with what the core has, and then plugin by plugin."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from tomlplay.ecs.app import App
from tomlplay.ecs.components import Position
from tomlplay.ecs.objects import collecting_handlers
from tomlplay.ecs.registry import Registry
from tomlplay.ecs.resources import EntryValues, StashName
from tomlplay.ecs.schedule import Phase, System


def core_registry() -> Registry:
    registry = Registry()
    registry.reserve("phase", Phase)
    registry.reserve("system", ["rules", "script"])
    app = App(registry, "core")
    app.add_component("position", Position)
    app.add_resource(StashName, name="shelf_name", scope="game", cosmetic=True)  # as saves have it
    app.add_resource(EntryValues, name="entry_values", cosmetic=True)
    return registry


def install(registry: Registry, name: str, plugin: Callable[[App], None]) -> None:
    """Run a plugin's registration under its name."""
    registry.plugins[name] = []
    if registry.built_in:
        registry.modules[name] = plugin.__module__
    with collecting_handlers(registry.esper_handlers):
        plugin(App(registry, name))
    if name in registry.modules:
        registry.systems = [_preferring_own(registry, entry, "system") for entry in registry.systems]
        registry.painters = [_preferring_own(registry, entry, "painter") for entry in registry.painters]


def _preferring_own(registry: Registry, entry: System, category: str) -> System:
    """Where a name in `before` or `after` is also that of one of the plugin's own, that one is meant."""

    def resolved(names: Sequence[str]) -> tuple[str, ...]:
        return tuple(own if (category, own := f"{entry.plugin}.{name}") in registry.owners else name for name in names)

    return entry if entry.built_in else replace(entry, before=resolved(entry.before), after=resolved(entry.after))
