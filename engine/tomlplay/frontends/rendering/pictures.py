"""Finds, decodes and remembers a game's images."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from pathlib import Path

import numpy as np

from tomlplay.base.faults import Fault
from tomlplay.frontends.rendering.atlas import NO_PICTURE, Atlas, Block
from tomlplay.frontends.rendering.framing import Placed, add_frames, by_size
from tomlplay.graphics.canvas import Bitmap, Cells, Cut, PerItem, simplified
from tomlplay.media.atlases import read_atlas
from tomlplay.media.frames import frame_bytes
from tomlplay.media.images import AssetBudget, Embedded, ImageFile, image_size, read_header, sheet_bytes
from tomlplay.media.texels import Texels, channels, load_texels, texels_from
from tomlplay.media.unpacking import unpacked

_SHEET_SIDE = 1 << 14  # more frames than any side of a sheet has
_KEPT_BYTES = 128 << 20  # of pictures, up to which decoded images are kept for another cut or a reload
_Key = tuple[str | Cut, int, int, Cells | None]  # an image's name, and how it is cut into frames


class Pictures:
    def __init__(
        self, atlas: Atlas, find_asset: Callable[[str], Path], budget: AssetBudget, report: Callable[[Fault], None]
    ) -> None:
        self._atlas = atlas
        self._find_asset = find_asset
        self._budget = budget
        self._report = report
        self._numbers: dict[_Key, int | Placed] = {}
        self._files: dict[tuple[str, bytes], tuple[ImageFile, tuple[int, int]]] = {}
        self._claimed_bytes = 0
        self._claimed: Counter[ImageFile] = Counter()  # bytes, for all the ways in which an image is cut
        self._decoded: dict[ImageFile, Texels] = {}
        self._for_bitmaps: list[int] = []  # pictures that each frame fills afresh
        self._bitmaps_drawn = 0

    def begin_frame(self) -> None:
        self._bitmaps_drawn = 0

    def forget(self, changed: Collection[Path] = ()) -> None:
        """Forget where pictures lie in the atlas, and the pixels of the files that have changed."""
        self._budget.release([*self._claimed, *(path for path, _ in self._files.values())])
        self._claimed.clear()
        self._claimed_bytes = 0
        self._numbers.clear()
        self._files.clear()
        self._for_bitmaps.clear()
        stale = {path.resolve() for path in changed}
        self._decoded = {
            path: image for path, image in self._decoded.items() if isinstance(path, Path) and path not in stale
        }

    def numbers(
        self,
        names: Sequence[str | Cut | Bitmap],
        image: PerItem,
        columns: PerItem,
        rows: PerItem,
        frame: PerItem,
        cells: Cells | None,
    ) -> tuple[PerItem, PerItem]:
        """The atlas's number for each sprite, and its frame of that picture."""
        if not any(isinstance(value, np.ndarray) for value in (image, columns, rows)):
            found = self._find(names[int(image)], int(columns), int(rows), cells)
            return found.look_up(frame) if isinstance(found, Placed) else (found, frame)
        image, columns, rows = np.broadcast_arrays(np.asarray(image, np.intp), columns, rows)
        # An image is nearly always cut in one way, so any one of its sprites can stand for the rest, with no sorting.
        example = np.full(len(names), -1)
        example[image] = np.arange(len(image))
        variants = image
        if any(cut.strides[0] and (cut[example].take(image) != cut).any() for cut in (columns, rows)):
            across, down = (cut.clip(1, _SHEET_SIDE - 1).astype(np.int64) for cut in (columns, rows))
            cuts = (image * _SHEET_SIDE + across) * _SHEET_SIDE + down
            _, example, variants = np.unique(cuts, return_index=True, return_inverse=True)
        numbers, scattered = np.zeros(len(example), np.int32), {}
        for variant in np.flatnonzero(example >= 0):
            row = example[variant]
            if isinstance(found := self._find(names[image[row]], int(columns[row]), int(rows[row]), cells), Placed):
                scattered[variant] = found
            else:
                numbers[variant] = found
        pictures = numbers.take(variants)
        if scattered:
            frame = np.full(len(pictures), frame, float)
            for variant, placed in scattered.items():
                chosen = np.flatnonzero(variants == variant)
                pictures[chosen], frame[chosen] = placed.look_up(frame[chosen])
        return simplified(pictures), frame

    def _find(self, name: str | Cut | Bitmap, columns: int, rows: int, cells: Cells | None) -> int | Placed:
        if not name:
            return NO_PICTURE
        if isinstance(name, Bitmap):
            return self._upload(name)
        key = name, columns, rows, cells
        if key not in self._numbers:
            try:
                self._numbers[key] = self._add(name, max(columns, 1), max(rows, 1), cells)
            except Fault as fault:
                self._numbers[key] = self._atlas.add(self._stand_in(fault))
        return self._numbers[key]

    def _upload(self, bitmap: Bitmap) -> int:
        if self._bitmaps_drawn == len(self._for_bitmaps):
            self._for_bitmaps.append(self._atlas.add_blank())
        picture, self._bitmaps_drawn = self._for_bitmaps[self._bitmaps_drawn], self._bitmaps_drawn + 1
        try:
            self._atlas.replace(picture, texels_from(bitmap.pixels))
        except Fault as fault:
            self._report(fault)
            return NO_PICTURE
        return picture

    def _add(self, name: str | Cut, columns: int, rows: int, cells: Cells | None) -> int | Placed:
        """The limits are checked first, before any time goes on decoding."""
        if isinstance(name, Cut) and not name.cells:
            placed = self._add_packed(name) if name.atlas else self._add_animated(name.image)
            in_order = np.ptp(placed.pictures) == 0 and (placed.cells == np.arange(len(placed.cells))).all()
            return placed.pictures.item(0) if in_order else placed
        name, cells, _, data = name if isinstance(name, Cut) else Cut(name, cells)
        path, (width, height) = self._measured(name, data)
        if cells:
            width, height = min(width, columns * cells.width), min(height, rows * cells.height)
        self._claim(path, sheet_bytes((width, height), columns, rows))
        image = self._image(path)
        image = _cut_out(image, columns, rows, cells) if cells else image
        return self._atlas.add(self._atlas.block(image, columns, rows))

    def _add_animated(self, name: str) -> Placed:
        path = self._find_asset(name).resolve()
        size, frames = read_header(path, self._budget)
        sizes = frames.sizes if frames else [size]
        self._claim(path, frame_bytes(sizes))
        return add_frames(self._atlas, sizes, load_texels(path, self._budget))

    def _add_packed(self, cut: Cut) -> Placed:
        path = self._find_asset(cut.atlas).resolve()
        sheet = read_atlas(cut.atlas, self._find_asset, self._budget.limits)
        self._claim(path, sheet.decoded_bytes)
        images = [self._image(self._measured(name)[0]) for name in sheet.picture_names(cut.image, self._find_asset)]
        numbers = {region: number for number, region in enumerate(dict.fromkeys(sheet.regions))}
        regions, sizes = list(numbers), [region.size for region in numbers]
        in_turn = (regions[number] for alike in by_size(sizes) for number in alike)
        placed = add_frames(self._atlas, sizes, (unpacked(images[region.picture], region) for region in in_turn))
        return Placed(*(column[[numbers[region] for region in sheet.regions]] for column in placed))

    def _measured(self, name: str, data: bytes = b"") -> tuple[ImageFile, tuple[int, int]]:
        if (name, data) not in self._files:
            path = Embedded(name, data) if data else self._find_asset(name).resolve()
            self._files[name, data] = path, image_size(path, self._budget)
        return self._files[name, data]

    def _claim(self, path: ImageFile, size: int) -> None:
        self._budget.claim(path, self._claimed[path] + size)
        self._claimed[path] += size
        self._claimed_bytes += size

    def _image(self, path: ImageFile) -> Texels:
        image = self._decoded[path] if path in self._decoded else next(load_texels(path, self._budget))
        if self._claimed_bytes <= _KEPT_BYTES:
            self._decoded[path] = image
        return image

    def _stand_in(self, fault: Fault) -> Block:
        """A chequered square, for an image that cannot be read."""
        self._report(fault)
        pink, black = b"\xff\x00\xff\xff", b"\x00\x00\x00\xff"
        squares = np.frombuffer(pink + black + black + pink, np.uint32).reshape(2, 2)
        return self._atlas.block(squares.repeat(16, 0).repeat(16, 1))


def _cut_out(image: Texels, columns: int, rows: int, cells: Cells) -> Texels:
    height, width = image.shape
    left, top = min(cells.left, width - 1), min(cells.top, height - 1)
    right, bottom = left + columns * (cells.width + cells.spacing), top + rows * (cells.height + cells.spacing)
    texels = channels(image[top:bottom, left:right])
    for axis, count, side, most in ((0, rows, cells.height, height), (1, columns, cells.width, width)):
        kept = np.arange(min(count * side, most))
        texels = texels.take(kept + kept // side * cells.spacing, axis, mode="clip")
    if cells.clear:
        texels[(texels == (*cells.clear, 255)).all(axis=2)] = 0
    if cells.whitened:
        alpha = texels[..., 3:].astype(np.uint16)
        texels[..., :3] = ((texels[..., :3] + (255 - alpha)) * alpha + 127) // 255
    return texels.view(np.uint32)[..., 0]
