"""Finds a level in a project, and turns it into a map."""

import math
from collections.abc import Iterable
from dataclasses import replace

from tomlplay import Fault
from tomlplay.checks import suggest
from tomlplay.drawing import parse_color
from tomlplay.systems.tilemap.editors.building import MapBuilder
from tomlplay.systems.tilemap.editors.files import (
    RESAVE,
    Json,
    MapFiles,
    beside,
    finite,
    flag,
    named_in,
    number,
    pair,
    whole,
)
from tomlplay.systems.tilemap.ldtk.entities import Entities, fields_of
from tomlplay.systems.tilemap.ldtk.fitting import pieces
from tomlplay.systems.tilemap.ldtk.layers import Layers, label_of
from tomlplay.systems.tilemap.ldtk.tilesets import Tileset, part_of, picture_size
from tomlplay.systems.tilemap.model import Look, Style, Tile, UnknownLevel


def read_ldtk(project: Json, files: MapFiles, builder: MapBuilder) -> None:
    level, defs = _chosen(project, builder), project["defs"]
    if level.get("layerInstances") is None and level.get("externalRelPath"):
        with named_in(files.name):
            saved = files.open(name := beside(files.name, level["externalRelPath"]))
        if not isinstance(saved, dict) or "layerInstances" not in saved:
            raise Fault(f"'{name}' is not a level from LDtk", hint=RESAVE)
        level = saved
    definitions = {each["uid"]: each for each in defs["layers"]}
    instances = [(each, definitions[each["layerDefUid"]]) for each in reversed(level["layerInstances"])]
    size = pair(level, "pxWid", "pxHei", None)
    side = _cell_side(instances) or whole(project, "defaultGridSize", 16)
    builder.set_grid((side, side), (math.ceil(size[1] / side), math.ceil(size[0] / side)))
    tilesets = _tilesets(defs.get("tilesets") or [], builder)
    layers, entities = Layers(builder), Entities(builder, defs.get("entities") or [], tilesets)
    _add_background(level, size, builder)
    builder.map.properties = fields_of(level, whole(project, "defaultGridSize", side), (0, 0))
    for layer, definition in instances:
        style, scale = _style(layer, definition, size, builder)
        tileset = tilesets.get(_tileset_id(layer, definition))
        if definition["__type"] == "IntGrid":
            layers.add_values(layer, definition, style, scale, colored=not tileset)
        if definition["__type"] == "Entities":
            entities.add_layer(layer, style)
        elif tileset and tileset.image:
            layers.add_tiles(layer, definition, tileset, style, scale)
        elif layer.get("gridTiles") or layer.get("autoLayerTiles"):
            hint = "the icons that LDtk has built in are not part of a project: use a picture of your own"
            builder.warn("its tileset has no picture, so it is not drawn", hint, label_of(layer))
    for tileset in tilesets.values():
        layers.add_tags(tileset)
    builder.map.classes.update(each["identifier"] for each in definitions.values())
    layers.blocking.finish()
    entities.spawner.connect()


def _chosen(project: Json, builder: MapBuilder) -> Json:
    """By its name, with its world's if need be, by its iid, or by its number from 0."""
    worlds, wanted = [project, *(project.get("worlds") or ())], builder.options.level
    levels = [(world.get("identifier"), level) for world in worlds for level in world.get("levels") or ()]
    if not levels:
        raise Fault(f"'{builder.name}' has no level")
    names = {f"{world}/{level['identifier']}" if world else level["identifier"]: level for world, level in levels}
    found = [name for name, level in names.items() if wanted in (name, level["identifier"], level.get("iid"))]
    if len(found) > 1:
        raise UnknownLevel(f"several worlds have a level called {wanted!r:.60}", hint=f"write {found[0]!r:.80}")
    if found:
        return dict(names[found[0]])
    if (wanted or "0") in map(str, range(len(levels))):
        return dict(levels[int(wanted or 0)][1])
    hint = suggest(wanted, [level["identifier"] for _, level in levels]) or f"the first is {next(iter(names))!r:.80}"
    raise UnknownLevel(f"'{builder.name}' has no level called {wanted!r:.60}", hint=hint)


def _cell_side(instances: list[tuple[Json, Json]]) -> int:
    """The largest that fits every IntGrid, or failing those every layer of tiles."""
    near = [each for each, keys in instances if pair(keys, "parallaxFactorX", "parallaxFactorY") == (0, 0)]
    grids = [each for each in near if each["__type"] == "IntGrid"]
    tiled = [each for each in near if each["__type"] != "Entities"]
    return math.gcd(*(whole(each, "__gridSize", None) for each in grids or tiled))


def _tilesets(definitions: list[Json], builder: MapBuilder) -> dict[int, Tileset]:
    first = next((each for each in definitions if each.get("relPath")), None)
    return {each["uid"]: Tileset(builder, each, builder.options.image if each is first else "") for each in definitions}


def _tileset_id(layer: Json, definition: Json) -> int:
    written = layer.get("__tilesetDefUid"), definition.get("tilesetDefUid"), definition.get("autoTilesetDefUid")
    return next((each for each in written if each is not None), -1)


def _style(layer: Json, definition: Json, size: tuple[float, float], builder: MapBuilder) -> tuple[Style, float]:
    """With how much the layer is scaled, which LDtk does to those that are far away."""
    across, down = pair(definition, "parallaxFactorX", "parallaxFactorY")
    scales = flag(definition, "parallaxScaling", True)
    scale = max(1 - across, 0.01) if scales else 1
    x, y = pair(layer, "__pxTotalOffsetX", "__pxTotalOffsetY")
    opacity = number(layer, "__opacity", 1) * flag(layer, "visible", True)
    style = Style(builder.options.layer, opacity, offset=(x, y))
    if definition["__type"] == "Entities":  # they are in the field
        return style, 1
    origin = (0, 0) if scales else (size[0] / 2, size[1] / 2)
    return replace(style, offset=(x * scale, y * scale), parallax=(1 - across, 1 - down), parallax_origin=origin), scale


def _add_background(level: Json, size: tuple[float, float], builder: MapBuilder) -> None:
    style = Style(builder.options.layer)
    if color := level.get("__bgColor"):
        tile = builder.add_tile(Tile(look=Look(size, color=parse_color(color))))
        builder.add_stamps([(tile, size[0] / 2, size[1] / 2, *size, 0, 1)], style)
        builder.map.background = builder.map.scenery.pop()
    if not level.get("bgRelPath"):
        return
    image, placing = beside(builder.name, level["bgRelPath"]), level.get("__bgPos")
    if not builder.has_backdrop(image, "the background"):
        return
    parts: Iterable[tuple[tuple[int, ...], tuple[float, ...]]]
    if level.get("bgPos") == "Repeat":
        mode, pivot = {"tileRenderMode": "Repeat"}, (0, 0)
        parts = pieces(mode, picture_size(builder, image), size, pivot)
    elif placing:
        crop, (across, down) = [finite(each) for each in placing["cropRect"]], map(finite, placing["scale"])
        left, top = map(finite, placing["topLeftPx"])
        parts = [(tuple(map(round, crop)), (left, top, crop[2] * across, crop[3] * down))]
    else:
        return
    tiles: dict[tuple[int, ...], int] = {}
    stamps = []
    for part, (left, top, width, height) in parts:
        builder.claim(100)
        if part not in tiles:
            tiles[part] = builder.add_tile(Tile(look=part_of(builder, image, *part)))
        stamps.append((tiles[part], left + width / 2, top + height / 2, width, height, 0, 1))
    builder.add_stamps(stamps, style)
