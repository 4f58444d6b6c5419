"""The inspector's pages. Each gives its rows, as functions that draw one, and a hint for its foot."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import PurePath

from tomlplay.base import symbols
from tomlplay.base.faults import is_shared, printable
from tomlplay.devtools.observers.profile import Timing
from tomlplay.devtools.observers.waits import WaitingLine, waiting_buttons, waiting_lines
from tomlplay.ecs.plan import RulePlan
from tomlplay.ecs.world import World
from tomlplay.graphics import fonts
from tomlplay.graphics.canvas import Rect
from tomlplay.graphics.colors import parse_color
from tomlplay.persistence.excerpts import count_text, excerpt
from tomlplay.persistence.state import NO_PREFAB, prefab_of
from tomlplay.player.immediate_ui import ACCENT, BAD, DIM, EDGE, FAINT, GOOD, GROUND, RAISED, TEXT, Pane, wrapped
from tomlplay.player.inspector.items import InspectedItem, can_add, items_of, new_key
from tomlplay.player.inspector.state import InspectorState
from tomlplay.player.inspector.values import Inspected, as_text, entity_values, find_entity, game_values
from tomlplay.schema import types
from tomlplay.schema.collections import CollectionType, RecordType

ROW = 26
WHY_HEIGHT = 190

RowPainter = Callable[[Rect], None]
Page = tuple[list[RowPainter], str]

_LIT_SECONDS = 0.3  # for which a rule's lamp stays on
_INDENT, _DEEPEST_INDENT = 14, 6
_WAITING = 0x8FB4FFFF
_ADD = "+ Add"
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


def _columns(depth: int, row: Rect) -> tuple[Rect, Rect]:
    """For a name, inside so many lists and tables, and for its value."""
    middle, indent = row.width * 0.48, _INDENT * min(depth, _DEEPEST_INDENT)
    name = Rect(row.left + indent, row.top + 1, middle - indent, row.height - 2)
    return name, Rect(row.left + middle + 4, name.top, row.width - middle - 4, name.height)


def _value_rows(inspector: InspectorState, value: Inspected, subject: str = "") -> Iterator[RowPainter]:
    yield partial(_value, inspector, value, subject)
    if most := inspector.unfolded.get(value):
        for item in items_of(inspector.game, value, most):
            yield from _value_rows(inspector, item)
        if (hidden := len(value.stored(inspector.game)) - most) > 0:
            yield partial(_item_button, inspector, value, f"{hidden:,} more…", inspector.show_more)
        if can_add(inspector.game, value):
            yield partial(_item_button, inspector, value, _ADD, inspector.add_item)


def _item_button(
    inspector: InspectorState, holder: Inspected, text: str, action: Callable[[Inspected], None], row: Rect
) -> None:
    name, box = _columns(holder.depth + 1, row)
    is_typing = text == _ADD and inspector.editing is not None and inspector.editing == new_key(holder)
    _choice(inspector.pane, name, partial(action, holder))
    inspector.pane.label("New key" if is_typing else text, name.left + 8, _middle(row), size=14, color=FAINT)
    if is_typing:
        _typing(inspector, box)


def _collection(inspector: InspectorState, value: Inspected, box: Rect) -> None:
    pane, stored, is_open = inspector.pane, value.stored(inspector.game), value in inspector.unfolded
    pane.box(box, RAISED if pane.spot(box, partial(inspector.fold, value)) else GROUND, 5)
    pane.arrow(box.left + box.width - 14, _middle(box), -1 if is_open else 1, DIM)
    text, width = printable(excerpt(inspector.game.plan, value.value_type, stored)), box.width - 36
    color = ACCENT if inspector.tweaks.has(value) else TEXT
    if is_open and not isinstance(value.value_type, RecordType):
        text = count_text(stored)
    elif fonts.text_width(text, size=15) > width and not isinstance(value.value_type, RecordType):
        right = box.left + 8 + width
        width -= 4 + pane.label(f"{len(stored):,}", right, _middle(box), size=13, color=FAINT, align="right")
    pane.label(text, box.left + 8, _middle(box), width, size=15, color=color)


def _value(inspector: InspectorState, value: Inspected, subject: str, row: Rect) -> None:
    """`subject` is the name by which `why` knows it, if it does."""
    pane, (name, box) = inspector.pane, _columns(value.depth, row)
    if subject:
        _choice(pane, name, partial(inspector.explain, subject), subject == inspector.observation.subject)
    pane.label(value.label, name.left + 8, _middle(row), name.width - 10, size=15, color=DIM)
    if isinstance(value, InspectedItem) and value.removable:
        box = box._replace(width=box.width - 24)
        cross = Rect(box.left + box.width + 2, box.top, 22, box.height)
        color = BAD if pane.spot(cross, partial(inspector.remove_item, value)) else FAINT
        pane.label("×", cross.left + 11, _middle(row), size=17, color=color, align="center")
    if value == inspector.editing:
        _typing(inspector, box)
        return
    if isinstance(value.value_type, CollectionType):
        _collection(inspector, value, box)
        return
    plain = value.read(inspector.game)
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
            rows += _value_rows(inspector, value, f"{owner}.{value.label}")
    if not rows:
        return [partial(_nothing, inspector.pane, "This game has no vars.")], ""
    return rows, "Click a value to change it, or a name to see what changes it."


def _entities_page(inspector: InspectorState) -> Page:
    pane, rows = inspector.pane, list[RowPainter]()
    if found := find_entity(inspector.game, inspector.entity):
        prefab = prefab_of(*found)
        rows.append(partial(_entity_heading, inspector, found[0], prefab))
        for name in sorted(found[0].internal.waiting):
            lines = (line.of_entity(found[0], inspector.entity) for line in waiting_lines(found[0], name))
            rows += [partial(_waiting, pane, found[0], line, 8) for line in lines if len(line.rows)]
        for value in entity_values(*found):
            is_var = value.path[2] in ("vars", "timers")
            rows += _value_rows(inspector, value, f"{prefab}.{value.label}" if is_var else "")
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
    return rows, "Click or drag an entity in the game. Ctrl-click plays as usual."


def _spawn_page(inspector: InspectorState) -> Page:
    rows: list[RowPainter] = [partial(_spawnable, inspector, name) for name in sorted(inspector.game.plan.prefabs)]
    if inspector.placing:
        return rows, "Each click in the game spawns one. Esc stops."
    return rows or [
        partial(_nothing, inspector.pane, "This game has no prefabs.")
    ], "Choose one, then click in the game."


def _spawnable(inspector: InspectorState, prefab: str, row: Rect) -> None:
    _choice(inspector.pane, row, partial(inspector.place, prefab), prefab == inspector.placing)
    inspector.pane.label(printable(prefab), row.left + 8, _middle(row), row.width - 16, size=15)


def _scenes_page(inspector: InspectorState) -> Page:
    opened = [world.scene.name for world in reversed(inspector.game.run.scenes)]
    rows: list[RowPainter] = [partial(_heading, inspector.pane, "Open")]
    rows += [partial(_scene, inspector, name) for name in dict.fromkeys(opened)]
    closed = [scene for name, scene in inspector.game.plan.scenes.items() if name not in opened]
    for heading, shared in ("Others", False), ("From the shared files", True):
        if names := [scene.name for scene in closed if is_shared(scene.place) == shared]:
            rows += [partial(_heading, inspector.pane, heading), *(partial(_scene, inspector, name) for name in names)]
    return rows, "To give a scene values, type goto(NAME, var=1) below."


def _scene(inspector: InspectorState, scene: str, row: Rect) -> None:
    actions = {text: partial(inspector.call, text.lower().replace(" ", ""), scene) for text in ("Push", "Go to")}
    if scene == inspector.running.scene_to_restart.scene.name:
        actions = {"F3 Restart": partial(inspector.restart_scene)}
    pane, width = inspector.pane, 116 / len(actions)
    if pane.points_at(row):
        pane.box(row, GROUND, 6)
    pane.label(printable(scene), row.left + 8, _middle(row), row.width - 128, size=15)
    for number, (text, action) in enumerate(actions.items()):
        pane.button(
            text, Rect(row.left + row.width - 114 + width * number, row.top + 2, width - 4, 22), action, size=13
        )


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
        for rule in world.scene.rules:
            rows.append(partial(_rule, inspector, world, rule))
            rows += [partial(_waiting, inspector.pane, world, line, 24) for line in waiting_lines(world, rule.name)]
        rows += [partial(_nothing, inspector.pane, "It has no rules.")] * (not world.scene.rules)
        if lines := [line for name in waiting_buttons(world) for line in waiting_lines(world, name)]:
            rows.append(partial(_nothing, inspector.pane, "Buttons"))
            rows += [partial(_waiting, inspector.pane, world, line, 24) for line in lines]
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


def _waiting(pane: Pane, world: World, line: WaitingLine, indent: float, row: Rect) -> None:
    """With how many wait there, or how long a lone one has to go."""
    count, place, left = len(line.rows), line.span.place, row.left + indent
    seconds = line.ticks_left(world)[0] / world.game.tick_rate if count == 1 else 0
    aside = f"{count:,} waiting" if count > 1 else f"{seconds:,.2f} s" if line.is_timed else "waiting"
    right = row.left + row.width - 8
    right -= 8 + pane.label(aside, right, _middle(row), size=14, color=_WAITING, align="right")
    where = printable(f"{PurePath(place.source.name).name}:{place.line}")
    left += 8 + pane.label(where, left, _middle(row), (right - left) / 2, size=14, color=_WAITING)
    pane.label(printable(line.span.quote), left, _middle(row), right - left, size=14, color=DIM)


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
    color = {"system": 0x3F5BB580, "rule": 0x2E8B7280, "painter": 0x8B5A9E80}[timing.kind]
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
    "Spawn": _spawn_page,
    "Scenes": _scenes_page,
    "Rules": _rules_page,
    "Time": _time_page,
}
