"""Holds the names that are given to `animation.play` against the clips."""

from functools import partial
from typing import Any

from tomlplay import Audit, GamePlan, Report
from tomlplay.systems.sprites.animation import Animation, clip_named


def add_audit(game: GamePlan, report: Report) -> None:
    game.audits.append(_audit)


def _audit(audit: Audit) -> None:
    for site, flow, prefabs in audit.assignments(Animation, "play"):
        if tables := audit.tables(Animation, "clips", prefabs):
            clips = {name: clip for table in tables for name, clip in (table or {}).items()}
            audit.check(site, flow, partial(_check_clip, clips))


def _check_clip(clips: dict[str, Any], name: str) -> None:
    if name:
        clip_named(clips, name)
