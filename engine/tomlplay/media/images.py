"""Reads image files, within the limits."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from tomlplay.base.faults import Fault
from tomlplay.base.limits import Limits

if TYPE_CHECKING:
    from PIL.Image import Image

# Pillow knows many more, some through outside programs, which a stranger's file must not reach.
_FORMATS = ("PNG", "JPEG", "GIF", "BMP", "WEBP")
_PHOTOS = ("JPEG", "MPO")  # Pillow's name for a JPEG that holds a second picture, as many from phones do
_ORIENTATION = 0x0112  # the EXIF tag; values from 5 to 8 turn a photo on its side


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


def image_size(path: Path, budget: AssetBudget) -> tuple[int, int]:
    """An image's width and height, from its header alone."""
    with _opened(path, budget) as image:
        on_its_side = image.format in _PHOTOS and image.getexif().get(_ORIENTATION) in (5, 6, 7, 8)
        return (image.height, image.width) if on_its_side else image.size


def check_image(path: Path, budget: AssetBudget) -> None:
    """Raise what faults can be found without decoding: those of the header, and a PNG that is cut short."""
    with _opened(path, budget) as image:
        image.verify()


def load_image(path: Path, budget: AssetBudget, mode: str = "RGBA") -> "Image":
    """An image's pixels, as "RGBA", or with premultiplied alpha as "RGBa"."""
    from PIL import ImageOps

    with _opened(path, budget) as image:
        if image.format in _PHOTOS:
            image.getexif()
            image.info.pop("exif", None)  # or Pillow would write the tags out again, and fail on a camera's odd ones
            ImageOps.exif_transpose(image, in_place=True)
        if image.mode == "I;16":  # Pillow clips 16-bit greys to 8 bits in place of scaling them
            image = image.point(lambda grey: grey / 256)
        if image.mode not in ("RGB", "RGBA") or "transparency" in image.info:
            image = image.convert("RGBA")
        return image.convert(mode)


@contextmanager
def _opened(path: Path, budget: AssetBudget) -> Iterator["Image"]:
    from PIL import Image, UnidentifiedImageError

    Image.MAX_IMAGE_PIXELS = None  # our own limits stand in for Pillow's
    warnings.filterwarnings("ignore", module=r"PIL\.")  # they are about odd files that it reads all the same
    try:
        with Image.open(path, formats=_FORMATS) as image:
            budget.limits.check("image_side", max(image.size), f"pixels along a side of '{path.name}'")
            budget.claim(path, image.width * image.height * 4)
            yield image
    except UnidentifiedImageError:
        hint = "save it as PNG, JPEG, GIF, BMP or WebP"
        raise Fault(f"'{path.name}' is not an image, or is damaged", hint=hint) from None
    except (OSError, SyntaxError, ValueError, EOFError, IndexError) as error:
        reason = getattr(error, "strerror", None) or f"it is damaged ({error})"
        raise Fault(f"cannot read the image '{path.name}': {reason}") from None
