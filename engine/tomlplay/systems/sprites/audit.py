"""Holds the names of clips and frames against the sprites that get them, and pictures against their sheets."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from functools import partial
from typing import cast

from tomlplay import Audit, Fault, Names
from tomlplay.checks import Family, GamePlan, Known, Place, Report, suggest
from tomlplay.drawing import Frames
from tomlplay.systems.sprites.animation import Animation, check_clip
from tomlplay.systems.sprites.sprite import NamedFrame, SheetGaps, Sprite, frame_number
from tomlplay.systems.sprites.words import SPRITE_TEXTS

_Sheet = tuple[int, int] | str
"""Columns and rows, or an atlas; "" for no sheet."""


def add_audit(game: GamePlan, report: Report) -> None:
    game.audits.append(_audit)
    game.texts.shows(SPRITE_TEXTS)


def _audit(audit: Audit) -> None:
    files = _Files(audit)
    for site, flow, prefabs in audit.assignments(Animation, "play"):
        if (tables := audit.tables(Animation, "clips", prefabs)) and (found := files.of(prefabs)) is not None:
            clips = dict.fromkeys(name for table in (*tables, *(each.tags for each in found)) for name in table or ())
            audit.check(site, flow, partial(check_clip, clips))
    for site, flow, prefabs in audit.assignments(NamedFrame, "frame_name"):
        if (found := files.of(prefabs)) is not None:
            audit.check(site, flow, partial(_check_frame, found))
    for site, flow in audit.compared_with("NamedFrame.frame_name"):
        if (found := files.of(None)) is not None:
            audit.check(site, flow, partial(_check_frame, found))


def _check_frame(files: list[Frames], given: int | str) -> None:
    """`given` is a name, or its code."""
    name = given if isinstance(given, str) else Names.table[given]
    if not name or any(file.has(name) for file in files):
        return
    if len(files) > 1:
        hint = suggest(name, (each for file in files for each in (*file.names, *file.tags)))
        raise Fault(f"no file of these sprites has a frame called {name!r:.60}", hint=hint)
    frame_number(files[0] if files else None, name)


def _warn_of_pivots(audit: Audit, atlas: str, place: Place) -> None:
    offsets = cast(Frames, audit.game.frames_of(None, atlas)).offsets
    if any(abs(side) > 0.5 for offset in offsets for side in offset):
        [(x, y), *others] = offsets
        wanted = "give the sprite an `offset`" if others else f"write offset = [{x:g}, {y:g}]"
        hint = f"to stand it on its pivot, {wanted}; to keep it centred, write offset = [0, 0]"
        audit.report.warn(f"'{atlas}' has pivots, but a sprite is drawn about its centre", place, hint)


class _Files:
    """The atlases and animated pictures that each prefab can show. Finding them checks every sheet."""

    def __init__(self, audit: Audit) -> None:
        self._audit, self._unknown = audit, set[str]()
        self._frames: defaultdict[str, dict[Frames, None]] = defaultdict(dict)
        self._first: set[str] = set()  # pictures that entities start with, whose atlases loading has checked
        self._gapped = {prefab for prefab, _ in audit.starting_values(SheetGaps)}  # loading has checked their grids
        sheets_of: defaultdict[str, set[_Sheet]] = defaultdict(set)
        for prefab, (image, flow, offset) in audit.starting_values(Sprite, "image", "sheet", "offset"):
            written = json.loads(Names.table[audit.values(flow)[0].value] or '""')
            sheet: _Sheet = written if isinstance(written, str) else (int(written[0]), int(written[1]))
            sheets_of[prefab].add(sheet)
            if sheet and isinstance(sheet, str) and not audit.values(offset)[0].value:
                _warn_of_pivots(audit, sheet, audit.values(flow)[0].place or audit.game.prefabs[prefab].place)
            self._use(audit.values(image), {prefab: [sheet]}, audit.game.prefabs[prefab].place, is_first=True)
        for site, image, prefabs in audit.assignments(Sprite, "image"):
            sheets = {prefab: sheets_of[prefab] for prefab in (prefabs.names if prefabs else list(sheets_of))}
            self._use(audit.values(image), sheets, site.place, is_first=False)

    def of(self, prefabs: Family | None) -> list[Frames] | None:
        """None if a picture is worked out from what cannot be known."""
        names = sorted(prefabs.names if prefabs else self._audit.game.prefabs)
        found = {frames: None for name in names for frames in self._frames[name]}
        return list(found) if self._unknown.isdisjoint(names) else None

    def _use(
        self, images: list[Known], sheets_of: Mapping[str, Collection[_Sheet]], place: Place, *, is_first: bool
    ) -> None:
        """One of the sheets has to fit each picture. A prefab with none is likely a mere parent of those with one."""
        holders = defaultdict[_Sheet, list[str]](list)
        for prefab, sheets in sheets_of.items():
            for sheet in sheets:
                if isinstance(sheet, str) or prefab not in self._gapped:
                    holders[sheet].append(prefab)
        grids = {sheet for sheet in holders if isinstance(sheet, tuple) and (is_first or sheet != (1, 1))}
        atlases = sorted(sheet for sheet in holders if isinstance(sheet, str) and sheet)
        if not images:
            self._unknown.update(holders.get("", ()))
        for atlas in atlases:
            self._add(self._audit.game.frames_of(None, atlas), holders[atlas])
        for found in images:
            name, faults = Names.table[found.value], []
            for atlas in atlases:
                try:
                    self._audit.assets.unpack(name, atlas)
                except Fault as fault:
                    faults.append(fault)
            if is_first:
                self._first.add(name)
            elif faults and len(faults) == len(atlases) and not grids and name not in self._first:
                self._audit.report.add(faults[0].at(found.place or place))
            if name and "" in holders:
                self._audit.assets.unpack(name, "")
                self._add(self._audit.game.frames_of(name), holders[""])
            if name and (cuts := grids or [(1, 1)] * (is_first and "" in holders)) and len(faults) == len(atlases):
                self._audit.assets.cut(name, cuts, found.place or place)

    def _add(self, frames: Frames | None, prefabs: Iterable[str]) -> None:
        if frames:
            for prefab in prefabs:
                self._frames[prefab][frames] = None
