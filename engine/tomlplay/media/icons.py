"""A game's icon, for its window and its exports."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from tomlplay.base.faults import Fault
from tomlplay.base.limits import Limits
from tomlplay.base.paths import BUNDLED
from tomlplay.media.images import AssetBudget, load_image

if TYPE_CHECKING:
    from PIL.Image import Image

ICON = "icon.png"
OWN_ICON = BUNDLED / "assets" / "ui" / ICON


def find_icon(find_asset: Callable[[str], Path]) -> Path:
    """The game's, or else the engine's."""
    try:
        return find_asset(ICON)
    except Fault:
        return OWN_ICON


def square_icon(path: Path, side: int) -> "Image":
    """The picture, fitted into a clear square. Small pixel art stays sharp."""
    from PIL import Image, ImageOps

    picture = load_image(path, AssetBudget(Limits()))
    method = Image.Resampling.NEAREST if 4 * max(picture.size) <= side else Image.Resampling.LANCZOS
    scale = side / max(picture.size)
    fitted = picture.resize((max(1, round(picture.width * scale)), max(1, round(picture.height * scale))), method)
    return ImageOps.pad(fitted, (side, side), color=(0, 0, 0, 0))
