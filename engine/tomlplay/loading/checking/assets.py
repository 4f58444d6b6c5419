"""Whether pictures fit the sheets that cut them, and all assets the limit."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from pathlib import Path

from tomlplay.base.faults import Fault, Place, Report
from tomlplay.ecs.plan import GamePlan
from tomlplay.media.frames import frame_bytes
from tomlplay.media.images import AssetBudget, sheet_bytes

Sheet = tuple[int, int]
"""Columns and rows."""


class AssetUses:
    """`Audit.assets`."""

    _internal = ("check_total",)

    def __init__(self, game: GamePlan, report: Report) -> None:
        self._game, self._report = game, report
        self._sheets: defaultdict[str, set[Sheet]] = defaultdict(set)
        self._unpacked: defaultdict[str, dict[str, int]] = defaultdict(dict)
        self._effects: set[str] = set()

    def cut(self, image: str, sheets: Collection[Sheet], place: Place) -> None:
        """Take in that an image is cut by one of these sheets."""
        width, height = self._game.image_size(image)
        if len(sheets) == 1:
            self._sheets[image].update(sheets)
        if all(width % columns or height % rows for columns, rows in sheets):
            columns, rows = min(sheets)
            message = f"'{image}' is {width} by {height} pixels, which sheet = [{columns}, {rows}] does not divide"
            hint = (
                f"its frames would be {width / columns:.4g} by {height / rows:.4g}, so they are cut in the wrong places"
            )
            self._report.error(message, place, hint)

    def unpack(self, image: str, atlas: str) -> None:
        """Take in that sprites show the frames of an atlas, or of an animated picture. Raises a fault if none can."""
        if frames := self._game.frames_of(image, atlas):
            size = self._game.pictures.atlas(atlas).decoded_bytes if atlas else frame_bytes(frames.sizes)
            self._unpacked[atlas or image][image] = size

    def play(self, sound: str) -> None:
        """Take in that a sound is played as an effect, and so is held decoded."""
        self._effects.add(sound)

    def check_total(self, sound_sizes: Mapping[Path, int], places: Mapping[str, Place]) -> None:
        """`sound_sizes` has the decoded bytes of each sound file."""
        budget = AssetBudget(self._game.limits)
        for (category, name), path in sorted(self._game.assets.items()):
            try:
                budget.claim(path, sum(self._unpacked.get(name, {}).values()))
                if category == "image":
                    sheets = self._sheets.get(name, [(1, 1)])
                    budget.claim(path, sum(sheet_bytes(self._game.image_size(name), *sheet) for sheet in sheets))
                elif category == "sound" and name in self._effects:
                    budget.claim(path, sound_sizes.get(path, 0))
            except Fault as fault:
                fault.severity = "warning"
                self._report.add(fault.at(places.get(name)))
                return
