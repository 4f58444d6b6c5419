"""A map's picture from the engine's renderer, and from Tiled."""

import json
import math
import os
import subprocess
from xml.etree import ElementTree

import numpy as np
from PIL import Image

from tomlplay.drawing import Rect, View
from tomlplay.frontends.desktop.offscreen import Offscreen
from tomlplay.graphics.canvas import Canvas
from tomlplay.systems.tilemap.painting import paint_tiles
from tomlplay.systems.tilemap.state import grid_of
from tomlplay.testing import play

TICKS = 31  # for animations; 517 ms is on the edge of no likely frame
BEHIND = (32, 48, 64, 255)
MARGIN = 64  # pixels shown around the map, beyond its layers' offsets
PIECE = 2048  # pixels along the side of what is drawn at once
TILED_CHUNK = 16  # cells; Tiled's picture of an infinite map covers those that hold a tile
COPY = "for-tiled"

Image.MAX_IMAGE_PIXELS = None


class Unjudged(Exception):
    pass


def maps_in(folder):
    def is_map(path):
        if path.suffix.lower() != ".json":
            return path.suffix.lower() in (".tmx", ".tmj")
        text = path.read_text("utf-8", "replace")
        return '"orientation"' in text and '"layers"' in text

    return [path for path in sorted(folder.rglob("*")) if path.is_file() and is_map(path)]


class Drawer(Offscreen):
    def __init__(self, root):
        self._root, self._plan = root, None
        super().__init__(self._find_asset)

    def _find_asset(self, name):
        return self._plan.find_asset(name)

    def opened(self, path, corner=(0, 0)):
        """The simplest game, with this point of the map in the corner of its field."""
        name = json.dumps(path.relative_to(self._root).as_posix().replace("{", "{{").replace("}", "}}"))
        table = f"{{ file = {name}, position = [{-corner[0]}, {-corner[1]}] }}"
        (game := self._root / f"{COPY}.toml").write_text(f"game.pixelated = true\nscenes.play.tilemap = {table}")
        return play(game).step(TICKS)

    def picture(self, game, corner, size, scale=1):
        """The pixels of a box of the field, and a mask of where sprites do not lie on whole pixels."""
        if self._plan is not game.game.plan:
            self._plan = game.game.plan
            self.renderer.reload()
        pixels, inexact = np.zeros((size[1] * scale, size[0] * scale, 3), np.uint8), np.zeros(size[::-1], bool)
        source = grid_of(game.world).map
        whole = np.maximum(np.multiply(source.shape[::-1], source.cell), np.add(corner, size)).tolist()
        for top in range(0, size[1], PIECE):
            for left in range(0, size[0], PIECE):
                canvas = Canvas((min(PIECE, size[0] - left), min(PIECE, size[1] - top)))
                area = Rect(-corner[0] - left, -corner[1] - top, *whole)  # a still view of all of it
                canvas.background, canvas.view = int.from_bytes(bytes(BEHIND)), View(area, (0, 0))
                paint_tiles(game.world, canvas)
                calls = canvas.drawings[-1].in_field
                calls[:] = [call for call in calls if not call.words]
                drawn = np.asarray(self.render(canvas, scale))
                pixels[top * scale :, left * scale :][: drawn.shape[0], : drawn.shape[1]] = drawn
        for call in calls:
            self._mark_inexact(call, corner, inexact)
        return pixels, inexact

    def _mark_inexact(self, call, corner, mask):
        keys = "x", "y", "width", "height", "angle", "image", "columns", "rows", "repeat"
        x, y, width, height, angle, image, columns, rows, repeat = np.broadcast_arrays(
            *(np.atleast_1d(call.values[key]) for key in keys)
        )
        x, y = x + call.offset[0] - corner[0], y + call.offset[1] - corner[1]
        sheets = [
            getattr(name, "cells", None) or self._plan.image_size(name) if name else (0, 0) for name in call.names
        ]
        own = np.array([sheet[:2] for sheet in sheets], float)[image].T
        own /= np.where(np.array([len(sheet) == 2 for sheet in sheets])[image], (columns, rows), 1)
        across, down = np.where(angle % 180 == 0, (width, height), (height, width))
        between = ((x - across / 2) % 1 != 0) | ((y - down / 2) % 1 != 0)
        reach = np.hypot(width, height) / 2 + 2
        for row in np.flatnonzero(between | (angle % 90 != 0) | ((own != (width, height)).any(axis=0) & ~repeat)):
            spans = (slice(max(int(at - reach[row]), 0), max(int(at + reach[row]), 0)) for at in (y[row], x[row]))
            mask[tuple(spans)] = True


def run_tiled(*command, folder):
    """One of Tiled's programs, with no display, and with its settings kept in a folder."""
    variables = {"QT_QPA_PLATFORM": "offscreen", "XDG_CONFIG_HOME": str(folder), "XDG_DATA_HOME": str(folder)}
    done = subprocess.run(command, env=os.environ | variables, capture_output=True, check=False)
    if done.returncode:
        raise Unjudged(done.stderr.decode(errors="replace").strip().rpartition("\n")[2])


def rasterized(path, game):
    """Tiled's picture of a map, and the point of the map at its top left."""
    source, copy, output = grid_of(game.world).map, path.with_name(f"{COPY}.tmx"), path.with_name(f"{COPY}.png")
    # A copy is edited below, as XML. tmxrasterizer 1.8 reads no XML templates, so the editor writes them out first.
    if is_exported := path.suffix.lower() != ".tmx" or b"template=" in path.read_bytes():
        run_tiled("tiled", "--detach-templates", "--export-map", "tmx", path, copy, folder=path.parent)
    tree = ElementTree.parse(copy if is_exported else path)
    root = tree.getroot()
    for thing in root.iter("object"):
        if not thing.get("gid"):
            thing.set("visible", "0")
    for layer, keys in zip(root.iter("imagelayer"), _image_layers(path), strict=True):  # 1.8 exports no repeating
        layer.attrib |= {key: "1" for key in ("repeatx", "repeaty") if keys.get(key) in ("1", True)}
    margin = MARGIN + math.ceil(_farthest_offset(root))
    for offset in map(str, (-margin, margin)):  # these fix how far the picture reaches
        ElementTree.SubElement(root, "layer", width="1", height="1", offsetx=offset, offsety=offset)
    tree.write(copy)
    moment = str(round(TICKS * 1000 / 60))
    run_tiled("tmxrasterizer", "--no-smoothing", "--advance-animations", moment, copy, output, folder=path.parent)
    with Image.open(output) as picture:
        pixels = Image.alpha_composite(Image.new("RGBA", picture.size, BEHIND), picture.convert("RGBA")).convert("RGB")
    corner = np.full(2, -margin)
    if root.get("infinite") == "1" and len(used := np.argwhere(sum(layer.cells != 0 for layer in source.layers))):
        first = used.min(axis=0)[::-1] + np.floor_divide(source.corner, source.cell).astype(int)
        corner += first // TILED_CHUNK * TILED_CHUNK * source.cell
    return np.asarray(pixels), corner.tolist()


def _image_layers(path):
    if path.suffix.lower() == ".tmx":
        return list(ElementTree.parse(path).iter("imagelayer"))
    found = []
    json.loads(path.read_bytes(), object_hook=lambda keys: found.append(keys) or keys)
    return [keys for keys in found if keys.get("type") == "imagelayer"]


def _farthest_offset(group):
    own = max(abs(float(group.get(key, 0))) for key in ("offsetx", "offsety"))
    return own + max(map(_farthest_offset, group), default=0)
