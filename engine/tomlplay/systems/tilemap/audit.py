"""Reads every map that a scene can have, and holds the rules' tile names against them."""

import copy
from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import partial

from tomlplay import Audit, Fault
from tomlplay.checks import GamePlan, Place, Report
from tomlplay.playing import TextSource
from tomlplay.systems.tilemap.editors.scene_vars import scene_values, untaken
from tomlplay.systems.tilemap.legend import LegendEntry, check_keys
from tomlplay.systems.tilemap.model import Caption, Map, Spawn, unknown_tile
from tomlplay.systems.tilemap.settings import Tilemap

_CALLS = (
    "tile_at",
    "solid_at",
    "touches_tile",
    "set_tile",
    "cells",
    "cell_at",
    "path",
    "sees",
    "cells_in_sight",
    "tint_tile",
)


@dataclass
class _Maps:
    """What a scene's maps have between them."""

    names: set[str] = field(default_factory=lambda: {""})
    layable: set[str] = field(default_factory=lambda: {""})
    classes: set[str] = field(default_factory=set)
    has_cells: bool = False
    lettered: bool = False
    """Whether one is written as letters. All such have the tiles of the legend, and no others."""
    unread: int = 0
    """How many have a fault, or cannot be known before the game runs."""
    renamed: bool = False
    """Whether the name of a tile depends on the game's state."""

    @property
    def all_names(self) -> bool:
        return not self.renamed and (self.lettered or not self.unread)

    def add(self, source: Map, *, lettered: bool) -> None:
        self.names |= {tile.name for tile in source.tiles}
        self.layable |= source.by_name.keys()
        self.classes |= source.classes
        self.has_cells |= not source.blank and bool(source.near_cells)
        self.lettered |= lettered

    def add_legend(self, legend: dict[str, LegendEntry]) -> None:
        self.names |= {entry.name or key for key, entry in legend.items() if not entry.varies("name")}
        self.layable |= {*self.names, *legend}
        self.lettered = True


def add_audit(game: GamePlan, report: Report) -> None:
    game.audits.append(_audit)
    for scene in game.scenes.values():
        settings = scene.fixed(Tilemap)
        if settings and not scene.abstract and settings.is_fixed() and settings.is_from_editor():
            _pass_on_warnings(game, scene.name, settings.read(game, settings.source()), settings, report)


def _pass_on_warnings(game: GamePlan, scene: str, source: Map, settings: Tilemap, report: Report) -> None:
    for warning in *source.warnings, *untaken(game, scene, source):
        report.add(copy.copy(warning).at(settings.place_of("file")))


def _audit(audit: Audit) -> None:
    read: dict[Hashable, Map] = {}
    maps = {
        scene: _read_maps(audit, scene, settings, read)
        for scene in audit.scenes
        if (settings := audit.game.scenes[scene].fixed(Tilemap))
    }
    for function in _CALLS:
        calls = [call for call in audit.calls(function) if call.plugin == "tilemap"]
        served = _maps_by_place([(call.site.place, call.site.scene) for call in calls], maps)
        for call in calls:
            place, scene, own = call.site.place, call.site.scene, served[call.site.place]
            if not own or (scene is not None and scene not in maps and not call.site.guarded):
                lacking = f"the scene '{scene}' has none" if scene else "no scene has one"
                message = f"{function}(...) needs a `tilemap`, and {lacking}"
                audit.report.add(Fault(message, place, severity="warning" if own else "error"))
            elif function == "set_tile" and all(not (each.unread or each.has_cells) for each in own):
                hint = (
                    "give it a `size`, or `rows`, with a dot for each cell that starts empty, or in Tiled a tile layer"
                )
                audit.report.error("set_tile(...) has no cell to change, since the `tilemap` is empty", place, hint)
            elif "name" in call.arguments and all(each.all_names for each in own):
                names = {name for each in own for name in (each.layable if function == "set_tile" else each.names)}
                audit.check(call.site, call.arguments["name"], partial(_check_name, names))
    _check_comparisons(audit, maps)


def _read_maps(audit: Audit, scene: str, settings: Tilemap, read: dict[Hashable, Map]) -> _Maps:
    """Scenes that inherit one table share what is `read` for it."""
    found, key, spawns = _Maps(), "file" if settings.has("file") else "rows", list[Spawn]()

    def take(table: Tilemap) -> None:
        found.unread += 1
        if (written := (table.written(), table.source())) not in read:
            read[written] = table.read(audit.game, table.source())
        source = read[written]
        found.unread -= 1
        _pass_on_warnings(audit.game, scene, source, settings, audit.report)
        for var, value in scene_values(audit.game, scene, source, (0, 0)):
            audit.assigns(scene, var, value, settings.place_of(key))
        if source.blank and key == "file" and not table.is_from_editor():
            audit.report.warn(
                f"the map '{table.source()}' is empty", settings.place_of(key), "copy it or save it again"
            )
        captions = (each.content.text for each in source.scenery if isinstance(each.content, Caption))
        audit.game.texts.shows(TextSource.read(*captions, place=settings.place_of(key)))
        found.add(source, lettered=not table.is_from_editor())
        is_plain_grid = table.has("sheet") and not (table.margin or table.spacing)
        if table.image and is_plain_grid and not (settings.varies("image") or settings.varies("sheet")):
            audit.assets.cut(table.image, [(int(table.sheet.x), int(table.sheet.y))], table.place_of("sheet"))
        spawns.extend(spawn for spawn in source.spawns if len(spawn.x))

    varied = [each for each in (key, "level") if settings.varies(each)] or [key]
    complete = audit.check_each(scene, settings, varied[0], take) and len(varied) == 1
    found.unread += not complete
    if key == "file" and not (settings.is_fixed() or found.unread or found.lettered):
        with audit.report.catching():
            check_keys(settings.legend, found.classes, "the scene's maps")
    if key == "rows" and not found.lettered:
        found.add_legend(settings.legend)
    found.renamed = any(entry.varies("name") for entry in settings.legend.values())
    for name in ("tile_at", "tile"):
        audit.game.texts.gives(name, TextSource.read(*sorted(found.names), place=settings.place_of(key)))
    for spawn in {(spawn.prefab, repr(spawn.values)): spawn for spawn in spawns}.values():
        audit.spawns(scene, spawn.prefab, spawn.values, settings.place_of(key))
    return found


def _maps_by_place(sites: list[tuple[Place, str | None]], maps: dict[str, _Maps]) -> dict[Place, list[_Maps]]:
    """Code that scenes share may name a tile that only one of them has."""
    found: dict[Place, list[_Maps]] = {}
    for place, scene in dict.fromkeys(sites):
        found.setdefault(place, []).extend(own for name, own in maps.items() if scene in (name, None))
    return found


def _check_name(names: set[str], name: str) -> None:
    if name not in names:
        raise unknown_tile(name, names)


def _check_comparisons(audit: Audit, maps: dict[str, _Maps]) -> None:
    sides = [(site, found) for site, flow in audit.compared_with("tile_at", "tile") for found in audit.values(flow)]
    served = _maps_by_place([(found.place or site.place, site.scene) for site, found in sides], maps)
    for site, found in sides:
        own = served[place := found.place or site.place]
        names = {name for each in own for name in each.names}
        if own and all(each.all_names for each in own) and found.value not in names and not found.doubt:
            fault = unknown_tile(found.value, names)
            audit.report.warn(f"{fault.message}, so this never matches", place, fault.hint)
