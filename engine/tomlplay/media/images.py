"""Reads image files, within the limits. Their kind goes by their first bytes, and only their pixels need Pillow."""

import io
import re
import struct
import warnings
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from tomlplay.base.arrays import Array
from tomlplay.base.faults import Fault
from tomlplay.base.limits import Limits
from tomlplay.media import gif, png
from tomlplay.media.aseprite import document
from tomlplay.media.frames import Frames, tags_of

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
_ATLAS = rb"(\xef\xbb\xbf)?\s*\{|.{0,1000}<TextureAtlas"
_PADDING = bytes(16)  # which the decoder of a JPEG with no end marker reads ahead into
_UPRIGHTING = {2: 0, 3: 3, 4: 1, 5: 5, 6: 4, 7: 6, 8: 2}  # for each EXIF orientation, Pillow's `Transpose`


class AssetBudget:
    """Counts the decoded bytes of a game's images and sounds. A file that is decoded again counts once."""

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self._sizes: dict[Path, int] = {}
        self._total = 0

    def claim(self, path: Path, size: int) -> None:
        """Raise a fault if `size` bytes for `path` would pass the limit. Its largest claim is the one that stands."""
        if (more := size - self._sizes.get(path, 0)) > 0:
            what = f"bytes of decoded images and sounds (with '{path.name}')"
            self.limits.check("asset_bytes", self._total + more, what)
            self._sizes[path], self._total = size, self._total + more

    def release(self, paths: Iterable[Path]) -> None:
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


def read_header(path: Path, budget: AssetBudget) -> Header:
    """Raises what faults can be found without decoding, such as that of a PNG that is cut short."""
    with _reading(path):
        return _open(path, budget)[0]


def image_size(path: Path, budget: AssetBudget) -> tuple[int, int]:
    return read_header(path, budget).size


def load_frames(path: Path, budget: AssetBudget, mode: str = "RGBA") -> Iterator["Image"]:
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


def load_image(path: Path, budget: AssetBudget, mode: str = "RGBA") -> "Image":
    """The same for the first frame."""
    return next(load_frames(path, budget, mode))


_Decode = Callable[[], Iterable["Image | Array"]]


def _open(path: Path, budget: AssetBudget) -> tuple[Header, _Decode]:
    name, limits = path.name, budget.limits
    limits.check("asset_bytes", path.stat().st_size, f"bytes in '{name}'")
    data = path.read_bytes()
    decode: _Decode
    if data.startswith(png.SIGNATURE):
        still = png.Png(data)
        header, decode = Header(still.size), lambda: [still.image()]
    elif data.startswith(gif.SIGNATURES):
        animated = gif.Gif(data, name, limits)
        header, decode = _animated(animated, name, limits), animated.pixels
    elif kind := _kind(data, _PLAIN_FORMATS):
        header, decode = _plain(data, kind)
    elif data[4:6] == document.MAGIC:
        from tomlplay.media.aseprite.flattening import flattened

        layered = document.Document(data, name, limits)
        header, decode = _animated(layered, name, limits), partial(flattened, layered)
    else:
        raise _unknown(data, name)
    if min(header.size) < 1:
        raise ValueError("it has no size")
    limits.check("image_side", max(header.size), f"pixels along a side of '{name}'")
    budget.claim(path, 4 * header.size[0] * header.size[1])
    return header, decode


def _animated(file: gif.Gif | document.Document, name: str, limits: Limits) -> Header:
    times = file.milliseconds
    limits.check("image_side", max(file.size), f"pixels along a side of '{name}'")
    drawn = max(file.drawn_bytes, 4 * file.size[0] * file.size[1] * len(times))
    limits.check("asset_bytes", drawn, f"bytes of decoded frames in '{name}'")
    tags = tags_of(file.tags, len(times), name, limits) if isinstance(file, document.Document) else {}
    return Header(file.size, Frames(name, [file.size] * len(times), times, tags) if len(times) > 1 or tags else None)


def _plain(data: bytes, kind: str) -> tuple[Header, _Decode]:
    import imagesize

    if kind == "BMP" and data[14] == 12:  # OS/2's header, which imagesize takes for that of Windows
        stored, orientation = struct.unpack_from("<HH", data, 18), 1
    else:
        info = imagesize.get_info(io.BytesIO(data), dpi=False, colors=False, exif_rotation=False)
        stored, orientation = (info.width, info.height), info.rotation

    def decode() -> list["Image"]:
        from PIL import Image

        image = Image.open(io.BytesIO(data + _PADDING), formats=[kind])
        if image.size != stored:
            raise ValueError("it gives two sizes")
        return [image.transpose(Image.Transpose(_UPRIGHTING[orientation])) if orientation in _UPRIGHTING else image]

    return Header((stored[1], stored[0]) if 5 <= orientation <= 8 else (stored[0], stored[1])), decode


def _kind(data: bytes, patterns: dict[str, bytes]) -> str:
    return next((kind for kind, start in patterns.items() if re.match(start, data, re.DOTALL)), "")


def _unknown(data: bytes, name: str) -> Fault:
    hint = "save it as PNG, JPEG, GIF, BMP or WebP, or from Aseprite"
    if kind := _kind(data, _OTHER_FORMATS):
        return Fault(f"'{name}' is {kind} file, which a game cannot show", hint=hint)
    if re.match(_ATLAS, data, re.DOTALL):
        hint = "an atlas goes in a sprite's `sheet`, in place of its `image`"
    return Fault(f"'{name}' is not an image, or is damaged", hint=hint)


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, SyntaxError, ValueError, EOFError, IndexError, struct.error, zlib.error) as error:
        detail = "it is cut short" if isinstance(error, EOFError | struct.error) else re.sub(r" <_io.*", "", str(error))
        reason = getattr(error, "strerror", None) or f"it is damaged ({detail})"
        raise Fault(f"cannot read the image '{path.name}': {reason}") from None
