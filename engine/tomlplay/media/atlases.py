"""Reads where frames lie in a packed picture, from the JSON of Aseprite and TexturePacker or from Starling XML."""

import json
import posixpath
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree

from tomlplay.base.faults import Fault
from tomlplay.base.limits import Limits
from tomlplay.media.frames import DIRECTIONS, Frames, Tag, TagRange, frame_bytes, tags_of

_KINDS = "a sheet is [columns, rows], or an atlas: JSON from Aseprite or TexturePacker, or Starling XML"
_ENDING = re.compile(r"(?i)\.(png|jpe?g|gif|bmp|webp|tga|tiff?|psd|svg|ase|aseprite)$")
_OVERHANG = 2  # pixels by which a frame may pass its picture's edge, as those of some packers do
_LONGEST = 1 << 30  # of any number in a file


class Region(NamedTuple):
    """Where one frame lies, in pixels."""

    picture: int
    left: int
    top: int
    width: int
    height: int
    rotated: bool
    """It lies a quarter turn clockwise. The width and height are as it lies."""
    offset: tuple[int, int]
    """Of the upright region, within the untrimmed frame."""
    size: tuple[int, int]
    """Of the untrimmed frame."""
    mesh: tuple[tuple[tuple[int, int], ...], ...] = ()
    """Triangles in the picture, if other frames may reach into the rectangle."""


@dataclass(eq=False, frozen=True)
class PackedSheet:
    frames: Frames
    regions: Sequence[Region]
    pictures: Sequence[str]
    """As the file writes them."""
    related: Sequence[str] = ()
    """The other files that the frames come from."""

    @property
    def decoded_bytes(self) -> int:
        return frame_bytes(region.size for region in set(self.regions))

    def picture_names(self, image: str, find_asset: Callable[[str], Path]) -> list[str]:
        """As the game would name them. An `image` stands in for the first."""
        return [
            image if image and not number else self._find(written, find_asset)
            for number, written in enumerate(self.pictures)
        ]

    def _find(self, written: str, find_asset: Callable[[str], Path]) -> str:
        """Files are often moved or renamed after packing, so one beside the atlas will do."""
        written, atlas = written.replace("\\", "/"), self.frames.file.replace("\\", "/")
        stem = posixpath.splitext(posixpath.basename(atlas))[0]
        endings = (posixpath.splitext(written)[1], ".png") if len(self.pictures) == 1 else ()
        for candidate in written, posixpath.basename(written), *(stem + each for each in endings):
            with suppress(Fault):
                find_asset(name := _beside(atlas, candidate))
                return name
        lacking = f"names the picture {written!r:.200}, which is not there" if written else "names no picture"
        raise Fault(
            f"'{self.frames.file}' {lacking}", hint="put it beside the atlas, or name it in the sprite's `image`"
        )

    def check_fit(self, picture: int, name: str, size: tuple[int, int]) -> None:
        """Raise a fault if a frame lies outside its picture."""
        for number, each in enumerate(self.regions):
            past = max(-each.left, -each.top, each.left + each.width - size[0], each.top + each.height - size[1])
            if each.picture == picture and past > _OVERHANG:
                frame = next((f"{key!r:.60}" for key, at in self.frames.names.items() if at == number), number)
                message = f"the frame {frame} of '{self.frames.file}' lies outside '{name}'"
                raise Fault(f"{message}, which is {size[0]} by {size[1]} pixels", hint="export the two again, together")


class _Entry(NamedTuple):
    name: str
    region: Region
    milliseconds: int = 0
    pivot: Sequence[float] = ()
    """In pixels from the frame's corner, if it has one."""


class _Object(dict[str, Any]):
    """Aseprite can write one name for several frames, and a dict would keep only one of them."""

    def __init__(self, pairs: list[tuple[str, Any]]) -> None:
        super().__init__(pairs)
        self.pairs = pairs


def read_atlas(name: str, find_asset: Callable[[str], Path], limits: Limits) -> PackedSheet:
    def contents(file: str) -> bytes:
        limits.check("total_bytes", (path := find_asset(file)).stat().st_size, f"bytes in '{file}'")
        return path.read_bytes()

    try:
        start = (data := contents(name))[:1000].lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n")[:1]
        if _ENDING.search(name):
            raise Fault(f"'{name}' is not an atlas", hint="a picture goes in `image`")
        if start not in (b"{", b"<"):
            raise _other_kind(name)
        sheet = _from_json(data, name, limits, contents) if start == b"{" else _from_xml(data, name, limits)
    except OSError as error:
        raise Fault(f"cannot read '{name}': {error.strerror}") from None
    except KeyError as error:
        raise Fault(f"cannot read the atlas '{name}': something in it has no {error}", hint=_KINDS) from None
    except (TypeError, AttributeError, RecursionError):
        raise Fault(f"cannot read the atlas '{name}': it is not laid out as one", hint=_KINDS) from None
    except (ValueError, OverflowError, LookupError, ElementTree.ParseError) as error:
        raise Fault(f"cannot read the atlas '{name}': {error!s:.200}") from None
    limits.check("image_side", max(map(max, sheet.frames.sizes)), f"pixels along a side of a frame of '{name}'")
    limits.check("asset_bytes", sheet.decoded_bytes, f"bytes of decoded frames in '{name}'")
    return sheet


def _other_kind(name: str) -> Fault:
    return Fault(f"'{name}' is not an atlas of a kind that a game can read, or has no frames", hint=_KINDS)


def _from_json(data: bytes, name: str, limits: Limits, contents: Callable[[str], bytes]) -> PackedSheet:
    """TexturePacker lists several pictures in one file for Phaser, and for PixiJS in files that name each other."""
    root = json.loads(data, object_pairs_hook=_Object)
    meta, entries, pictures = root.get("meta") or {}, list[_Entry](), list[str]()
    related = [_beside(name, each) for each in meta.get("related_multi_packs") or ()]
    related = [each for each in dict.fromkeys(related) if each != _beside(name, posixpath.basename(name))]
    animations = {}
    for pack in chain([root], (json.loads(contents(each), object_pairs_hook=_Object) for each in related)):
        animations.update(listed if isinstance(listed := pack.get("animations"), dict) else {})
        for page in pack.get("textures") or [pack]:
            limits.check("frames", len(entries) + len(page.get("frames") or ()), f"frames in '{name}'")
            entries += _json_entries(page.get("frames") or [], len(pictures))
            pictures.append(str(page.get("image") or (pack.get("meta") or {}).get("image") or ""))
    tags = tags_of(map(_tag_range, meta.get("frameTags") or ()), len(entries), name, limits)
    return replace(_sheet(name, entries, pictures, tags, animations), related=related)


def _beside(atlas: str, written: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(atlas.replace("\\", "/")), written))


def _json_entries(frames: _Object | list[_Object], picture: int) -> Iterator[_Entry]:
    named = frames.pairs if isinstance(frames, _Object) else [(each.get("filename", ""), each) for each in frames]
    for name, frame in named:
        region, shares = _json_region(frame, picture), frame.get("pivot") or frame.get("anchor")
        sides = zip("xy", region.size, strict=True)
        pivot = [float(shares.get(key, 0.5)) * side for key, side in sides] if isinstance(shares, dict) else []
        yield _Entry(str(name), region, max(_whole(frame.get("duration", 0)), 0), pivot)


def _json_region(frame: _Object, picture: int) -> Region:
    left, top, width, height = (_whole(frame["frame"][key]) for key in "xywh")
    offset = tuple(_whole((frame.get("spriteSourceSize") or {}).get(key, 0)) for key in "xy")
    size = tuple(_whole((frame.get("sourceSize") or {}).get(key, 0)) for key in "wh")
    if rotated := bool(frame.get("rotated")):
        width, height = height, width
    corners = [(_whole(x), _whole(y)) for x, y in frame.get("verticesUV") or ()]
    mesh = tuple((corners[a], corners[b], corners[c]) for a, b, c in frame.get("triangles") or () if corners)
    return _region(picture, (left, top, width, height), rotated, offset, size)._replace(mesh=mesh)


def _tag_range(tag: _Object) -> TagRange:
    direction = tag.get("direction") if tag.get("direction") in DIRECTIONS else DIRECTIONS[0]
    repeat = max(_whole(tag.get("repeat") or 0), 0)
    return TagRange(str(tag["name"]), _whole(tag["from"]), _whole(tag["to"]), str(direction), repeat)


def _from_xml(data: bytes, name: str, limits: Limits) -> PackedSheet:
    root = ElementTree.fromstring(data.lstrip())
    parts = [each.attrib for each in root.findall(".//{*}SubTexture")]
    limits.check("frames", len(parts), f"frames in '{name}'")
    entries = []
    for part in parts:
        x, y, width, height = (_whole(part.get(f"frame{key}") or 0) for key in ("X", "Y", "Width", "Height"))
        rectangle = tuple(_whole(part[key]) for key in ("x", "y", "width", "height"))
        rotated = part.get("rotated", "").lower() in ("true", "1")
        region = _region(0, rectangle, rotated, (-x, -y), (width, height))
        pivot = [float(part.get(key) or 0) for key in ("pivotX", "pivotY")] if part.get("pivotX") else []
        entries.append(_Entry(part.get("name", ""), region, pivot=pivot))
    return _sheet(name, entries, [root.get("imagePath", "")], {}, {})


def _whole(number: Any) -> int:
    with suppress(ValueError, OverflowError, TypeError):
        if abs(float(number)) <= _LONGEST:
            return round(float(number))
    raise ValueError(f"{number!r:.40} is not a number that it can hold")


def _region(
    picture: int, rectangle: Sequence[int], rotated: bool, offset: Sequence[int], size: Sequence[int]
) -> Region:
    """A frame that is too small for its region, as Adobe Animate makes them, grows about its centre."""
    left, top, width, height = rectangle
    if min(width, height, *size) < 0:
        raise ValueError("a frame has a negative size")
    axes = []
    for side, start, whole in zip((height, width) if rotated else (width, height), offset, size, strict=True):
        start, whole = (start, whole) if whole and side else (0, whole or side or 1)
        grown = max(-start, start + side - whole, 0)
        axes.append((start + grown, whole + 2 * grown))
    (x, across), (y, down) = axes
    return Region(picture, left, top, width, height, rotated, (x, y), (across, down))


def _sheet(
    name: str, entries: list[_Entry], pictures: list[str], tags: dict[str, Tag], animations: dict[str, Any]
) -> PackedSheet:
    """`animations` is the table of frames' names that TexturePacker writes for PixiJS."""
    if not entries:
        raise _other_kind(name)
    names: dict[str, int] = {}
    stems = [_ENDING.sub("", entry.name) for entry in entries]
    for number, key in (*enumerate(entry.name for entry in entries), *enumerate(stems)):
        names.setdefault(key, number)
    names.pop("", None)
    for key, listed in animations.items():
        if frames := [names[each] for each in listed if each in names]:
            tags.setdefault(key, Tag(frames))
    times = [entry.milliseconds or 100 for entry in entries] if any(entry.milliseconds for entry in entries) else []
    # Aseprite writes its frames in their order, and packers in any.
    order = range(len(entries)) if times else sorted(range(len(entries)), key=lambda at: _natural(stems[at]))
    sizes = [entry.region.size for entry in entries]
    offsets = frozenset(
        (round(width / 2 - entry.pivot[0], 1), round(height / 2 - entry.pivot[1], 1))
        for entry, (width, height) in zip(entries, sizes, strict=True)
        if entry.pivot
    )
    described = Frames(name, sizes, times, tags or dict(_numbered_runs(stems, order)), names, order, offsets)
    return PackedSheet(described, [entry.region for entry in entries], pictures)


def _natural(name: str) -> list[str | tuple[int, str]]:
    """A key by which "walk_2" comes before "walk_10"."""
    parts = re.split(r"([0-9]+)", name)
    return [(len(part.lstrip("0")), part.lstrip("0")) if at % 2 else part for at, part in enumerate(parts)]


def _numbered_runs(stems: list[str], order: Sequence[int]) -> Iterator[tuple[str, Tag]]:
    """For an atlas with no tags: "walk_01" and "walk_02", or "walk (1)" and "walk (2)", make the clip "walk"."""
    runs: dict[str, list[int]] = {}
    for number in order:
        stem = stems[number].removesuffix(")")
        unnumbered = stem.rstrip("0123456789")
        runs.setdefault(stems[number] if unnumbered == stem else unnumbered.rstrip(" _-./:("), []).append(number)
    return ((name, Tag(frames)) for name, frames in runs.items() if name)
