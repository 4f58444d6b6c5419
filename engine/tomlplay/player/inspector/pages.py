"""The inspector's pages. Each gives its rows, as functions that draw one, and a hint for its foot."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial

from tomlplay.base import symbols
from tomlplay.base.faults import printable
from tomlplay.devtools.observers.profile import Timing
from tomlplay.ecs.plan import RulePlan
from tomlplay.ecs.world import World
from tomlplay.graphics import fonts
from tomlplay.graphics.canvas import Rect
from tomlplay.graphics.colors import parse_color
from tomlplay.persistence.state import NO_PREFAB, prefab_of
from tomlplay.player.immediate_ui import ACCENT, DIM, EDGE, FAINT, GOOD, GROUND, RAISED, TEXT, Pane, wrapped
from tomlplay.player.inspector.state import InspectorState
from tomlplay.player.inspector.values import Inspected, as_text, entity_values, find_entity, game_values
from tomlplay.schema import types

ROW = 26
WHY_HEIGHT = 190

RowPainter = Callable[[Rect], None]
Page = tuple[list[RowPainter], str]

_LIT_SECONDS = 0.3  # for which a rule's lamp stays on
_FOLDERS = re.compile(r"(?:^|(?<=\())[^(]*[/\\](?=[^/\\]+:\d+:\d+)")


def _middle(row: Rect) -> float:
    return row.top + row.height / 2


def _heading(pane: Pane, text: str, row: Rect, aside: str = "") -> None:
    taken = pane.label(aside, row.left + row.width, _middle(row) + 2, size=14, color=DIM, align="right")
    pane.label(text, row.left, _middle(row) + 2, row.width - taken - 8, size=15, font="bold", color=ACCENT)


def _nothing(pane: Pane, text: str, row: Rect) -> None:
    pane.label(text, row.left + 8, _middle(row), row.width, size=15, color=FAINT)


def _choice(pane: Pane, row: Rect, action: Callable[[], None], chosen: bool = False) -> None:
    if pane.spot(row, action) or chosen:
        pane.box(row, RAISED, 6, ACCENT if chosen else 0, 1)


def _value(inspector: InspectorState, value: Inspected, subject: str, row: Rect) -> None:
    """`subject` is the name by which `why` knows it, if it does."""
    pane, plain = inspector.pane, value.read(inspector.game)
    name = Rect(row.left, row.top + 1, row.width * 0.48, row.height - 2)
    box = Rect(name.left + name.width + 4, name.top, row.width - name.width - 4, name.height)
    if subject:
        _choice(pane, name, partial(inspector.explain, subject), subject == inspector.observation.subject)
    pane.label(value.label, name.left + 8, _middle(row), name.width - 10, size=15, color=DIM)
    if value == inspector.editing:
        _typing(inspector, box)
        return
    if value.editable:
        pane.box(box, RAISED if pane.spot(box, partial(inspector.edit, value)) else GROUND, 5)
    elif (
        isinstance(value.value_type, types.EntityType)
        and isinstance(plain, int)
        and (found := find_entity(inspector.game, plain))
    ):
        _choice(pane, box, partial(inspector.select, plain))
        plain = f"{prefab_of(*found)} {plain}"
    if value.value_type is types.COLOR:
        pane.box(Rect(box.left + box.width - 22, box.top + 4, 16, 16), parse_color(plain), 4, EDGE, 1)
    color = ACCENT if inspector.tweaks.has(value) else TEXT if value.editable else DIM
    pane.label(printable(as_text(plain)), box.left + 8, _middle(row), box.width - 14, size=15, color=color)


def _typing(inspector: InspectorState, box: Rect) -> None:
    pane, text = inspector.pane, inspector.typed
    while (width := fonts.text_width(text, size=15)) > box.width - 18:
        text = text[1:]
    pane.box(box, GROUND, 5, ACCENT, 1.5)
    if inspector.untouched:
        pane.box(Rect(box.left + 7, box.top + 4, width + 2, box.height - 8), 0x3F5BB5FF, 2)
    pane.label(text, box.left + 8, _middle(box), size=15)
    pane.box(Rect(box.left + 9 + width, box.top + 4, 1.5, box.height - 8), ACCENT, 0)


def _vars_page(inspector: InspectorState) -> Page:
    rows: list[RowPainter] = []
    for heading, values in game_values(inspector.game).items():
        rows.append(partial(_heading, inspector.pane, heading))
        for value in values:
            owner = value.scene or "game"
            rows.append(partial(_value, inspector, value, f"{owner}.{value.label}"))
    if not rows:
        return [partial(_nothing, inspector.pane, "This game has no vars.")], ""
    return rows, "Click a value to change it, or a name to see what changes it."


def _entities_page(inspector: InspectorState) -> Page:
    pane, rows = inspector.pane, list[RowPainter]()
    if found := find_entity(inspector.game, inspector.entity):
        prefab = prefab_of(*found)
        rows.append(partial(_entity_heading, inspector, found[0], prefab))
        for value in entity_values(*found):
            is_var = value.path[2] in ("vars", "timers")
            rows.append(partial(_value, inspector, value, f"{prefab}.{value.label}" if is_var else ""))
        return rows, "A change is for this entity now, and for its prefab in a mod."
    rows += [partial(_nothing, pane, f"Entity {inspector.entity} is gone.")] * bool(inspector.entity)
    for world in reversed(inspector.game.run.scenes):
        rows.append(
            partial(_heading, pane, f"Scene {world.scene.name}", aside=f"{world.internal.storage.living:,} alive")
        )
        counts = {
            symbols.NAMES[code] or NO_PREFAB: count
            for code, count in world.internal.storage.population.items()
            if count
        }
        rows += [partial(_prefab, inspector, world, name, counts[name]) for name in sorted(counts)]
    return rows, "Click an entity in the game. Ctrl-click plays as usual."


def _select_next(inspector: InspectorState, world: World, prefab: str, after: int) -> None:
    everyone = world.oldest_first()
    ids = everyone.ids[everyone.prefabs == ("" if prefab == NO_PREFAB else prefab)]
    if len(ids):
        inspector.select(int(ids[ids.searchsorted(after + 1) % len(ids)]))


def _prefab(inspector: InspectorState, world: World, prefab: str, count: int, row: Rect) -> None:
    _choice(inspector.pane, row, partial(_select_next, inspector, world, prefab, 0))
    inspector.pane.label(prefab, row.left + 8, _middle(row), row.width - 100, size=15)
    inspector.pane.label(f"{count:,}", row.left + row.width - 8, _middle(row), size=15, color=DIM, align="right")


def _entity_heading(inspector: InspectorState, world: World, prefab: str, row: Rect) -> None:
    _heading(inspector.pane, f"{prefab} {inspector.entity}", row._replace(top=row.top - 3, width=row.width - 112))
    actions = {
        "All": partial(inspector.select, 0),
        "Next": partial(_select_next, inspector, world, prefab, inspector.entity),
    }
    for number, (text, action) in enumerate(actions.items()):
        inspector.pane.button(text, Rect(row.left + row.width - 108 + 56 * number, row.top, 52, 22), action, size=13)


def _rules_page(inspector: InspectorState) -> Page:
    rows: list[RowPainter] = []
    for world in reversed(inspector.game.run.scenes):
        rows.append(partial(_heading, inspector.pane, f"Scene {world.scene.name}"))
        rules = [partial(_rule, inspector, world, rule) for rule in world.scene.rules]
        rows += rules or [partial(_nothing, inspector.pane, "It has no rules.")]
    return rows, "Click a rule to see why it fires, or does not."


def _rule(inspector: InspectorState, world: World, rule: RulePlan, row: Rect) -> None:
    pane, name, observation = inspector.pane, f"{world.scene.name}.{rule.name}", inspector.observation
    _choice(pane, row, partial(inspector.explain, name), name == observation.subject)
    lit = name in observation.fired and 0 <= world.tick - observation.fired[name] <= _LIT_SECONDS * world.game.tick_rate
    pane.canvas.sprites(row.left + 12, _middle(row), 9, 9, circle=True, color=GOOD if lit else EDGE)
    taken = pane.label(rule.name, row.left + 24, _middle(row), row.width * 0.55, size=15)
    trigger = inspector.game.loaded.trigger_text(world.scene.name, rule)
    pane.label(
        trigger, row.left + row.width - 8, _middle(row), row.width - taken - 44, size=14, color=FAINT, align="right"
    )


def _time_page(inspector: InspectorState) -> Page:
    pane, times = inspector.pane, inspector.observation.times
    if not times:
        return [partial(_nothing, pane, "No tick has been timed yet.")], ""
    total = sum(timing.seconds for timing in times)
    aside = f"{total * 1e6:,.0f} µs, {total * inspector.game.plan.tick_rate:.1%} of its time"
    rows: list[RowPainter] = [partial(_heading, pane, "One tick", aside=aside)]
    return rows + [
        partial(_timing, pane, timing, total) for timing in times
    ], "A dot marks a rule that runs one match at a time."


def _timing(pane: Pane, timing: Timing, total: float, row: Rect) -> None:
    color = 0x3F5BB580 if timing.kind == "system" else 0x2E8B7280
    pane.box(Rect(row.left, row.top + 2, max(row.width * timing.seconds / (total or 1), 2), row.height - 4), color, 4)
    pane.label(timing.kind, row.left + 8, _middle(row), size=13, color=DIM)
    pane.label(timing.name + " •" * bool(timing.one_by_one), row.left + 58, _middle(row), row.width - 140, size=15)
    pane.label(f"{timing.seconds * 1e6:,.1f} µs", row.left + row.width - 8, _middle(row), size=15, align="right")


def paint_why(inspector: InspectorState, explanation: list[str], area: Rect) -> None:
    pane, y = inspector.pane, area.top + 38
    pane.box(area, GROUND, 8)
    subject = inspector.observation.subject
    since = f"since tick {inspector.observation.since:,}"
    room = (
        area.width
        - 84
        - pane.label(since, area.left + area.width - 66, area.top + 17, size=13, color=FAINT, align="right")
    )
    pane.label(f"Why: {subject}", area.left + 10, area.top + 17, room, size=15, font="bold", color=ACCENT)
    pane.button(
        "Close", Rect(area.left + area.width - 58, area.top + 6, 52, 22), partial(inspector.explain, ""), size=13
    )
    for line in explanation:
        indent = 4 * (len(line) - len(line.lstrip()))
        for part in wrapped(printable(_FOLDERS.sub("", line.strip())), area.width - 20 - indent, 3, size=14):
            if y < area.top + area.height - 10:
                pane.label(part, area.left + 10 + indent, y, size=14, color=DIM if indent else TEXT)
            y += 17


PAGES: dict[str, Callable[[InspectorState], Page]] = {
    "Vars": _vars_page,
    "Entities": _entities_page,
    "Rules": _rules_page,
    "Time": _time_page,
}
