"""Random maps that cross Tiled's features. Tiled itself exports every other one as JSON."""

import base64
import gzip
import random
import zlib

import numpy as np
from drawing import run_tiled
from PIL import Image

CLEAR = (255, 0, 255)
ALIGNMENTS = "unspecified topleft top topright left center right bottomleft bottom bottomright".split()  # noqa: SIM905


def write_maps(folder, count):
    (folder / "art").mkdir(parents=True, exist_ok=True)
    for seed in range(count):
        path = folder / f"{seed:04}.tmx"
        path.write_text(_Maker(folder, seed).map())
        if seed % 2:
            run_tiled("tiled", "--export-map", "json", path, path.with_suffix(".tmj"), folder=folder)
            path.unlink()


def tag(element, inner="", **keys):
    written = "".join(f' {key}="{value}"' for key, value in keys.items() if value is not None)
    return f"<{element}{written}>{inner}</{element}>\n"


class _Maker(random.Random):
    def __init__(self, folder, seed):
        super().__init__(seed)
        self.folder, self.number, self.files, self.gids, self.templates = folder, seed, 0, [], []
        self.cell = self.choice([(8, 8), (16, 16), (16, 12), (9, 15)])
        self.size = self.choice([(7, 5), (12, 9), (70, 4), (5, 70)])
        self.embeds = seed % 6 == 0  # Tiled 1.8 loses such pictures in exporting, so these maps have no templates
        self.infinite = self.random() < 0.25

    def maybe(self, chance, *values):
        return self.choice(values) if self.random() < chance else None

    def file(self, suffix):
        self.files += 1
        return f"{self.number}-{self.files}.{suffix}"

    def image(self, width, height, trans=False, sheet=False):
        """Blocks of colour, some of them clear or half so."""
        chance = np.random.default_rng(self.getrandbits(32))
        blocks = chance.integers(0, 256, (height // 3 + 1, width // 3 + 1, 4), np.uint8)
        blocks[..., 3] = chance.choice([255, 255, 255, 0, 128], blocks.shape[:2])
        if trans:
            blocks[..., 3] = 255
            blocks[chance.random(blocks.shape[:2]) < 0.3, :3] = CLEAR
        Image.fromarray(blocks.repeat(3, 0).repeat(3, 1)[:height, :width]).save(
            self.folder / (name := f"art/{self.file('png')}")
        )
        sizes = {"width": width, "height": height} if self.random() < 0.8 else {}
        if self.embeds and not sheet and self.random() < 0.5:  # Tiled 1.8 cannot draw such a sheet
            data = tag("data", base64.b64encode((self.folder / name).read_bytes()).decode(), encoding="base64")
            return tag("image", data, format="png", trans=bytes(CLEAR).hex() if trans else None, **sizes)
        return tag("image", source=name, trans=bytes(CLEAR).hex() if trans else None, **sizes)

    def animation(self, ids):
        frames = (tag("frame", tileid=self.choice(ids), duration=self.choice([0, 90, 150, 400])) for _ in range(3))
        return tag("animation", "".join(frames)) if self.random() < 0.3 else ""

    def tileset(self, first):
        width, height = self.cell if self.random() < 0.5 else (self.randint(5, 30), self.randint(5, 40))
        keys = {"name": "set", "tilewidth": width, "tileheight": height}
        keys["objectalignment"] = self.maybe(0.5, *ALIGNMENTS)
        inner = tag("tileoffset", x=self.randint(-9, 9), y=self.randint(-9, 9)) if self.random() < 0.25 else ""
        if self.random() < 0.35:
            ids = sorted(self.sample(range(12), 4))
            for tile in ids:
                picture = self.image(*self.choice([(width, height), (self.randint(5, 40), self.randint(5, 40))]))
                inner += tag("tile", picture + self.animation(ids), id=tile)
        else:
            margin, spacing, ids = self.choice([0, 0, 1, 3]), self.choice([0, 0, 2]), list(range(6))
            spare = margin + self.choice([0, 0, margin, 3])
            size = 3 * (width + spacing) - spacing + spare, 2 * (height + spacing) - spacing + spare
            inner += self.image(*size, trans=self.random() < 0.3, sheet=True)
            inner += "".join(tag("tile", self.animation(ids), id=tile) for tile in ids[:2])
            keys |= {"margin": margin, "spacing": spacing} | self.choice([{}, {"tilecount": 6, "columns": 3}])
        self.gids += [first + tile for tile in ids]
        if self.random() < 0.5:
            return tag("tileset", inner, firstgid=first, **keys)
        (self.folder / (name := self.file("tsx"))).write_text(tag("tileset", inner, **keys))
        thing = tag("object", gid=3 + self.choice(ids), width=20, height=14, rotation=self.maybe(0.3, 90, 30))
        self.templates.append(self.file("tx"))
        (self.folder / self.templates[-1]).write_text(tag("template", tag("tileset", firstgid=3, source=name) + thing))
        return tag("tileset", firstgid=first, source=name)

    def data(self, encoding, compression, count):
        gids = [self.choice(self.gids) | self.getrandbits(3) << 29 if self.random() < 0.4 else 0 for _ in range(count)]
        if encoding != "base64":
            return ",".join(map(str, gids)) if encoding else "".join(tag("tile", gid=gid or None) for gid in gids)
        packed = {"zlib": zlib.compress, "gzip": gzip.compress}.get(compression, bytes)(np.array(gids, "<u4").tobytes())
        return base64.b64encode(packed).decode()

    def tiles(self):
        way = self.choice([("csv", None), (None, None), ("base64", None), ("base64", "zlib"), ("base64", "gzip")])
        if self.infinite:
            places = self.sample([(-32, -16), (-16, 0), (0, 0), (16, 0), (32, 0)], 2)
            inner = "".join(tag("chunk", self.data(*way, 256), x=x, y=y, width=16, height=16) for x, y in places)
        else:
            inner = self.data(*way, self.size[0] * self.size[1])
        return tag("data", inner, encoding=way[0], compression=way[1])

    def thing(self):
        x, y = (self.randint(0, cells * side) for cells, side in zip(self.size, self.cell, strict=True))
        keys = {"x": x + (self.maybe(0.2, 0.25, 0.7) or 0), "y": y, "visible": self.maybe(0.1, 0)}
        keys |= {"rotation": self.maybe(0.4, 90, 180, -90, 45, 17.5), "type": self.maybe(0.2, "tree")}
        keys |= {"width": self.randint(20, 60), "height": self.randint(20, 60)} if self.random() < 0.5 else {}
        if self.templates and not self.embeds and self.random() < 0.3:
            return tag("object", template=self.choice(self.templates), **keys)
        if self.random() < 0.15:
            return tag("object", self.choice(["", tag("ellipse"), tag("text", "Hi"), tag("point")]), **keys)
        return tag("object", gid=self.choice(self.gids) | self.getrandbits(2) << 30, **keys)

    def layer(self, depth):
        keys = {"name": "layer", "opacity": self.maybe(0.25, 0.5, 0.8), "visible": self.maybe(0.1, 0)}
        keys |= {"tintcolor": self.maybe(0.25, "#ff8040", "#40c0ff"), "parallaxx": self.maybe(0.2, 0.5, 2)}
        keys |= (
            {"offsetx": self.randint(-20, 20) + (self.maybe(0.3, 0.3, 0.7) or 0), "offsety": self.randint(-20, 20)}
            if self.random() < 0.3
            else {}
        )
        match self.choice(["layer", "layer", "objectgroup", "imagelayer", "group" if depth < 2 else "layer"]):
            case "layer":
                return tag("layer", self.tiles(), width=self.size[0], height=self.size[1], **keys)
            case "objectgroup":
                things = "".join(self.thing() for _ in range(6))
                return tag("objectgroup", things, draworder=self.maybe(0.5, "index", "topdown"), **keys)
            case "imagelayer":
                picture = self.image(self.randint(20, 90), self.randint(20, 90), trans=self.random() < 0.3)
                return tag("imagelayer", picture, repeatx=self.maybe(0.3, 1), repeaty=self.maybe(0.3, 1), **keys)
        return tag("group", self.layer(depth + 1) + self.layer(depth + 1), **keys)

    def map(self):
        inner = "".join(self.tileset(1 + 20 * index) for index in range(self.randint(1, 3)))
        inner += "".join(self.layer(0) for _ in range(self.randint(1, 3)))
        keys = dict(zip(("width", "height", "tilewidth", "tileheight"), (*self.size, *self.cell), strict=True))
        keys["renderorder"] = self.maybe(0.9, "right-down", "right-up", "left-down", "left-up")
        keys["parallaxoriginx"] = self.maybe(0.3, 40)
        return tag("map", inner, version="1.8", orientation="orthogonal", infinite=int(self.infinite), **keys)
