"""Holds the names that are given to `animation.play` against the clips, and pictures against their sheets."""

import json
from collections import defaultdict
from functools import partial

from tomlplay import Audit, Names
from tomlplay.checks import GamePlan, Report
from tomlplay.systems.sprites.animation import Animation, check_clip
from tomlplay.systems.sprites.sprite import Sprite


def add_audit(game: GamePlan, report: Report) -> None:
    game.audits += [_audit_clips, _audit_sheets]


def _audit_clips(audit: Audit) -> None:
    for site, flow, prefabs in audit.assignments(Animation, "play"):
        if tables := audit.tables(Animation, "clips", prefabs):
            clips = dict.fromkeys(name for table in tables for name in table or ())
            audit.check(site, flow, partial(check_clip, clips))


def _audit_sheets(audit: Audit) -> None:
    sheets_of: defaultdict[str, set[tuple[int, int]]] = defaultdict(set)
    uses = []
    for prefab, (image, sheet) in audit.starting_values(Sprite, "image", "sheet"):
        columns, rows = map(int, json.loads(Names.table[audit.values(sheet)[0].value] or "[1, 1]"))
        sheets_of[prefab].add((columns, rows))
        uses.append((image, {(columns, rows)}, audit.game.prefabs[prefab].place))
    for site, image, prefabs in audit.assignments(Sprite, "image"):
        sheets = {sheet for prefab in (prefabs.names if prefabs else sheets_of) for sheet in sheets_of[prefab]}
        uses.append((image, sheets - {(1, 1)}, site.place))  # one with no sheet is likely a mere parent
    for image, sheets, place in uses:
        for found in audit.values(image) if sheets else ():
            if name := Names.table[found.value]:
                audit.assets.cut(name, sheets, found.place or place)
