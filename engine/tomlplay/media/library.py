"""What a game knows of its pictures and atlases. Each file is read once."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from tomlplay.base.faults import Fault
from tomlplay.base.limits import Limits
from tomlplay.media.frames import Frames
from tomlplay.media.images import AssetBudget, Header, read_header

if TYPE_CHECKING:
    from tomlplay.media.atlases import PackedSheet


class PictureLibrary:
    def __init__(self, find_asset: Callable[[str], Path], limits: Limits) -> None:
        self.framed: set[str] = set()
        """The atlases, and the pictures with several frames, that have been read."""
        self._find_asset, self._limits = find_asset, limits
        self._headers: dict[str, Header] = {}
        self._atlases: dict[str, PackedSheet] = {}
        self._fitted: set[tuple[str, str]] = set()

    def header(self, name: str, budget: AssetBudget | None = None) -> Header:
        if name not in self._headers:
            size, frames = read_header(self._find_asset(name), budget or AssetBudget(self._limits))
            self._headers[name] = Header(size, frames and replace(frames, file=name))
            self.framed.update([name] if frames else [])
        return self._headers[name]

    def atlas(self, name: str) -> "PackedSheet":
        if name not in self._atlases:
            from tomlplay.media.atlases import read_atlas

            self._atlases[name] = read_atlas(name, self._find_asset, self._limits)
            self.framed.add(name)
        return self._atlases[name]

    def fit(self, image: str, atlas: str, use_picture: Callable[[str], object]) -> Frames:
        """An atlas's frames, once they are known to lie in its pictures, or in `image`."""
        sheet = self.atlas(atlas)
        if (image, atlas) not in self._fitted:
            for number, name in enumerate(sheet.picture_names(image, self._find_asset)):
                use_picture(name)
                if self.header(name).frames:
                    raise Fault(f"'{name}' has frames of its own", hint="take out either the `image` or the `sheet`")
                sheet.check_fit(number, name, self.header(name).size)
            self._fitted.add((image, atlas))
        return sheet.frames
