"""Reads image files, within the limits. Their kind goes by their first bytes, and only their pixels need Pillow."""

import io
import re
import struct
import warnings
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from tomlplay.base.arrays import Array
from tomlplay.base.faults import Fault
from tomlplay.base.limits import Limits
from tomlplay.media import gif, png, webp
from tomlplay.media.aseprite import document
from tomlplay.media.frames import Frames, TagRange, tags_of

if TYPE_CHECKING:
    from PIL.Image import Image

# Pillow knows many more, some through outside programs, which a stranger's file must not reach.
_PLAIN_FORMATS = {"JPEG": rb"\xff\xd8\xff", "BMP": rb"BM", "WEBP": rb"RIFF....WEBP"}
_OTHER_FORMATS = {
    "a TIFF": rb"II\*\0|MM\0\*",
    "a Photoshop": rb"8BPS",
    "a GIMP": rb"gimp xcf",
    "an AVIF or HEIC": rb"....ftyp(avi|hei|mif)",
    "an SVG": rb".{0,1000}<svg",
    "a Git LFS pointer in place of the": rb"version https://git-lfs",
}
SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".bmp", ".webp", ".ase", ".aseprite")
_ATLAS = rb"(\xef\xbb\xbf)?\s*\{|.{0,1000}<TextureAtlas"
_PADDING = bytes(16)  # which the decoder of a JPEG with no end marker reads ahead into
_UPRIGHTING = {2: 0, 3: 3, 4: 1, 5: 5, 6: 4, 7: 6, 8: 2}  # for each EXIF orientation, Pillow's `Transpose`


class Embedded(NamedTuple):
    """An image's file that is stored inside another file."""

    name: str
    """For messages."""
    data: bytes


ImageFile = Path | Embedded


class AssetBudget:
    """Counts the decoded bytes of a game's images and sounds. A file that is decoded again counts once."""

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self._sizes: dict[ImageFile, int] = {}
        self._total = 0

    def claim(self, path: ImageFile, size: int) -> None:
        """Raise a fault if `size` bytes for `path` would pass the limit. Its largest claim is the one that stands."""
        if (more := size - self._sizes.get(path, 0)) > 0:
            what = f"bytes of decoded images and sounds (with '{path.name}')"
            self.limits.check("asset_bytes", self._total + more, what)
            self._sizes[path], self._total = size, self._total + more

    def release(self, paths: Iterable[ImageFile]) -> None:
        self._total -= sum(self._sizes.pop(path, 0) for path in paths)


def sheet_bytes(size: tuple[int, int], columns: int, rows: int) -> int:
    """What an image takes when it is cut into frames, which are held with two pixels between them."""
    width, height = (side + 2 * (min(cuts, side) - 1) for side, cuts in zip(size, (columns, rows), strict=True))
    return 4 * width * height


class Header(NamedTuple):
    """What is known of an image without decoding it."""

    size: tuple[int, int]
    frames: Frames | None = None
    """If it has several, or tags."""


def read_header(path: ImageFile, budget: AssetBudget) -> Header:
    """Raises what faults can be found without decoding, such as that of a PNG that is cut short."""
    with _reading(path):
        return _open(path, budget)[0]


def image_size(path: ImageFile, budget: AssetBudget) -> tuple[int, int]:
    return read_header(path, budget).size


def load_frames(path: ImageFile, budget: AssetBudget, mode: str = "RGBA") -> Iterator["Image"]:
    """The pixels of each frame, as "RGBA", or with premultiplied alpha as "RGBa"."""
    from PIL import Image

    Image.MAX_IMAGE_PIXELS = None  # our own limits stand in for Pillow's
    warnings.filterwarnings("ignore", module=r"PIL\.")  # they are about odd files that it reads all the same
    with _reading(path):
        for pixels in _open(path, budget)[1]():
            image = pixels if isinstance(pixels, Image.Image) else Image.fromarray(pixels)
            if image.mode not in ("RGB", "RGBA") or "transparency" in image.info:
                image = image.convert("RGBA")
            yield image.convert(mode)


def load_image(path: ImageFile, budget: AssetBudget, mode: str = "RGBA") -> "Image":
    """The same for the first frame."""
    return next(load_frames(path, budget, mode))


_Decode = Callable[[], Iterable["Image | Array"]]


class _Contents(NamedTuple):
    size: tuple[int, int]
    decode: _Decode
    milliseconds: Sequence[int]
    drawn_bytes: int = 0
    """Of what is decoded on the way to the frames."""
    tags: Sequence[TagRange] = ()


def _open(path: ImageFile, budget: AssetBudget) -> tuple[Header, _Decode]:
    name, limits = path.name, budget.limits
    if isinstance(path, Embedded):
        data = path.data
    else:
        limits.check("asset_bytes", path.stat().st_size, f"bytes in '{name}'")
        data = path.read_bytes()
    if data.startswith(png.SIGNATURE):
        chunks = png.Png(data)
        found = _Contents(chunks.size, chunks.frames, chunks.milliseconds)
    elif data.startswith(gif.SIGNATURES):
        patches = gif.Gif(data, name, limits)
        found = _Contents(patches.size, patches.pixels, patches.milliseconds, patches.drawn_bytes)
    elif kind := _kind(data, _PLAIN_FORMATS):
        found = _plain(data, kind)
    elif data[4:6] == document.MAGIC:
        from tomlplay.media.aseprite.flattening import flattened

        layers = document.Document(data, name, limits)
        found = _Contents(layers.size, partial(flattened, layers), layers.milliseconds, layers.drawn_bytes, layers.tags)
    else:
        raise _unknown(data, name)
    if min(size := found.size) < 1:
        raise ValueError("it has no size")
    count, each = len(found.milliseconds), 4 * size[0] * size[1]
    limits.check("image_side", max(size), f"pixels along a side of '{name}'")
    limits.check("frames", count, f"frames in '{name}'")
    limits.check("asset_bytes", max(found.drawn_bytes, each * count), f"bytes of decoded frames in '{name}'")
    budget.claim(path, each)
    tags = tags_of(found.tags, count, name, limits)
    frames = Frames(name, [size] * count, found.milliseconds, tags) if count > 1 or tags else None
    return Header(size, frames), found.decode


def _plain(data: bytes, kind: str) -> _Contents:
    import imagesize

    if kind == "BMP" and data[14] == 12:  # OS/2's header, which imagesize takes for that of Windows
        stored, orientation = struct.unpack_from("<HH", data, 18), 1
    else:
        info = imagesize.get_info(io.BytesIO(data), dpi=False, colors=False, exif_rotation=False)
        stored, orientation = (info.width, info.height), info.rotation
    times = webp.milliseconds(data) if kind == "WEBP" else []

    def decode() -> Iterator["Image"]:
        from PIL import Image

        image = Image.open(io.BytesIO(data + _PADDING), formats=[kind])
        if image.size != stored:
            raise ValueError("it gives two sizes")
        for number in range(len(times) or 1):
            image.seek(number)
            yield image.transpose(Image.Transpose(_UPRIGHTING[orientation])) if orientation in _UPRIGHTING else image

    return _Contents((stored[1], stored[0]) if 5 <= orientation <= 8 else (stored[0], stored[1]), decode, times)


def _kind(data: bytes, patterns: dict[str, bytes]) -> str:
    return next((kind for kind, start in patterns.items() if re.match(start, data, re.DOTALL)), "")


def _unknown(data: bytes, name: str) -> Fault:
    hint = "save it as PNG, JPEG, GIF, BMP or WebP, or from Aseprite"
    if kind := _kind(data, _OTHER_FORMATS):
        return Fault(f"'{name}' is {kind} file, which a game cannot show", hint=hint)
    if re.match(_ATLAS, data, re.DOTALL):
        hint = "an atlas goes in a sprite's `sheet`, in place of its `image`"
    if name.lower().endswith(SUFFIXES):
        return Fault(f"'{name}' is not an image, or is damaged", hint=hint)
    return Fault(f"'{name}' is not an image of a kind that a game can show", hint=hint)


@contextmanager
def _reading(path: ImageFile) -> Iterator[None]:
    try:
        yield
    except (OSError, SyntaxError, ValueError, EOFError, IndexError, struct.error, zlib.error) as error:
        if isinstance(error, EOFError | struct.error):
            reason = "it is damaged (it is cut short)"
        else:
            detail = "its pixels cannot be unpacked" if isinstance(error, zlib.error) else str(error)
            reason = getattr(error, "strerror", None) or f"it is damaged ({detail.partition(' <_io')[0]})"
        raise Fault(f"cannot read the image '{path.name}': {reason}") from None
