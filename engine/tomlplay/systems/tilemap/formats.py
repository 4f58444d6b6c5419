"""Reads a map that an editor saved, whichever that was."""

from collections.abc import Hashable
from weakref import WeakKeyDictionary

from tomlplay import Fault
from tomlplay.checks import GamePlan
from tomlplay.systems.tilemap.editors.building import MapBuilder, MapOptions
from tomlplay.systems.tilemap.editors.files import MapFiles, reading
from tomlplay.systems.tilemap.ldtk.levels import read_ldtk
from tomlplay.systems.tilemap.model import Map, UnknownLevel
from tomlplay.systems.tilemap.tiled.maps import read_tiled

__all__ = ["MapOptions", "read_saved_map"]

_kept: WeakKeyDictionary[GamePlan, dict[Hashable, Map]] = WeakKeyDictionary()
"""Maps that a game has read, oldest first, so that checking, entering and rewinding share one reading."""


def read_saved_map(game: GamePlan, name: str, options: MapOptions, key: Hashable) -> Map:
    """`key` stands for the name and the options. With None, the map is read afresh."""
    kept = _kept.setdefault(game, {})
    found = kept.get(key) or _read(game, name, options)
    if key is not None:
        kept[key] = found
        while sum(layer.cells.size for each in kept.values() for layer in each.layers) > game.limits.items:
            del kept[next(iter(kept))]
    return found


def _read(game: GamePlan, name: str, options: MapOptions) -> Map:
    files = MapFiles(game, name)
    root, builder = files.open(files.name), MapBuilder(game, files.name, options)
    with reading(name):
        if isinstance(root, dict) and "layerInstances" in root:
            raise Fault(f"'{name}' is one level of an LDtk project", hint="name the .ldtk file, and give a `level`")
        if isinstance(root, dict) and "defs" in root:
            read_ldtk(root, files, builder)
        elif options.level:
            raise UnknownLevel(f"`level` chooses among the levels of an LDtk project, and '{name}' is none")
        else:
            read_tiled(files, builder)
    return builder.finished()
