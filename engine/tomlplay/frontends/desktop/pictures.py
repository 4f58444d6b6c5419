"""Finds, decodes and remembers a game's images."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from pathlib import Path

import numpy as np
from PIL import Image

from tomlplay.base.faults import Fault
from tomlplay.frontends.desktop.atlas import NO_PICTURE, Atlas, Block
from tomlplay.graphics.canvas import Cells, PerItem, simplified
from tomlplay.media.images import AssetBudget, image_size, load_image, sheet_bytes

_SHEET_SIDE = 1 << 14  # more frames than any side of a sheet has
_KEPT_BYTES = 128 << 20  # of pictures, up to which decoded images are kept for another cut or a reload
_Key = tuple[str, int, int, Cells | None]  # an image's name, and how it is cut into frames


class Pictures:
    def __init__(
        self, atlas: Atlas, find_asset: Callable[[str], Path], budget: AssetBudget, report: Callable[[Fault], None]
    ) -> None:
        self._atlas = atlas
        self._find_asset = find_asset
        self._budget = budget
        self._report = report
        self._numbers: dict[_Key, int] = {}
        self._claimed_bytes = 0
        self._claimed: Counter[Path] = Counter()  # bytes, for all the ways in which an image is cut
        self._decoded: dict[Path, Image.Image] = {}

    def forget(self, changed: Collection[Path] = ()) -> None:
        """Forget where pictures lie in the atlas, and the pixels of the files that have changed."""
        self._budget.release(self._claimed)
        self._claimed.clear()
        self._claimed_bytes = 0
        self._numbers.clear()
        for path in changed:
            self._decoded.pop(path.resolve(), None)

    def numbers(
        self, names: Sequence[str], image: PerItem, columns: PerItem, rows: PerItem, cells: Cells | None
    ) -> PerItem:
        """The atlas's number for each sprite."""
        if not any(isinstance(value, np.ndarray) for value in (image, columns, rows)):
            return self._number(names[int(image)], int(columns), int(rows), cells)
        image, columns, rows = np.broadcast_arrays(np.asarray(image, np.intp), columns, rows)
        # An image is nearly always cut in one way, so any one of its sprites can stand for the rest, with no sorting.
        example = np.full(len(names), -1)
        example[image] = np.arange(len(image))
        variants = image
        if any(cut.strides[0] and (cut[example].take(image) != cut).any() for cut in (columns, rows)):
            across, down = (cut.clip(1, _SHEET_SIDE - 1).astype(np.int64) for cut in (columns, rows))
            cuts = (image * _SHEET_SIDE + across) * _SHEET_SIDE + down
            _, example, variants = np.unique(cuts, return_index=True, return_inverse=True)
        numbers = np.zeros(len(example), np.int32)
        for variant in np.flatnonzero(example >= 0):
            row = example[variant]
            numbers[variant] = self._number(names[image[row]], int(columns[row]), int(rows[row]), cells)
        return simplified(numbers.take(variants))

    def _number(self, name: str, columns: int, rows: int, cells: Cells | None) -> int:
        if not name:
            return NO_PICTURE
        key = name, columns, rows, cells
        if key not in self._numbers:
            try:
                block = self._block(name, max(columns, 1), max(rows, 1), cells)
                self._numbers[key] = self._atlas.add(block)
            except Fault as fault:
                self._numbers[key] = self._atlas.add(self._stand_in(fault))
        return self._numbers[key]

    def _block(self, name: str, columns: int, rows: int, cells: Cells | None) -> Block:
        """The limits are checked first, before any time goes on decoding."""
        path = self._find_asset(name).resolve()
        size = sheet_bytes(image_size(path, self._budget), columns, rows)
        self._budget.claim(path, self._claimed[path] + size)
        self._claimed[path] += size
        self._claimed_bytes += size
        image = self._decoded.get(path) or load_image(path, self._budget, "RGBa")
        if self._claimed_bytes <= _KEPT_BYTES:
            self._decoded[path] = image
        image = _cut_out(image, columns, rows, cells) if cells else image
        return self._atlas.block(image, columns, rows)

    def _stand_in(self, fault: Fault) -> Block:
        """A chequered square, for an image that cannot be read."""
        self._report(fault)
        pink, black = b"\xff\x00\xff\xff", b"\x00\x00\x00\xff"
        squares = Image.frombytes("RGBa", (2, 2), pink + black + black + pink)
        return self._atlas.block(squares.resize((32, 32), Image.Resampling.NEAREST))


def _cut_out(image: Image.Image, columns: int, rows: int, cells: Cells) -> Image.Image:
    left, top = min(cells.left, image.width - 1), min(cells.top, image.height - 1)
    right, bottom = left + columns * (cells.width + cells.spacing), top + rows * (cells.height + cells.spacing)
    texels = np.asarray(image.crop((left, top, min(right, image.width), min(bottom, image.height))))
    for axis, count, side, most in ((0, rows, cells.height, image.height), (1, columns, cells.width, image.width)):
        kept = np.arange(min(count * side, most))
        texels = texels.take(kept + kept // side * cells.spacing, axis, mode="clip")
    if cells.clear:
        texels[(texels == (*cells.clear, 255)).all(axis=2)] = 0
    return Image.frombytes(image.mode, texels.shape[1::-1], texels.tobytes())
