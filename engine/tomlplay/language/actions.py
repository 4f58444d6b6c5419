"""The built-in actions that destroy entities and send events."""

import ast
from dataclasses import dataclass

from tomlplay.base.faults import Fault
from tomlplay.ecs.events import join_fields
from tomlplay.ecs.world import World
from tomlplay.language import data, expressions
from tomlplay.language.coercion import blamed, coerce
from tomlplay.language.effects import ALIVE, Access
from tomlplay.language.forms import arguments, form, keywords, written_name
from tomlplay.language.frames import Frame, Part, rank_order, take
from tomlplay.language.scope import Expr, Scope
from tomlplay.language.targets import to_id
from tomlplay.schema import types
from tomlplay.schema.types import ENTITY, NOTHING, EntityType, ValueType


def storage_kind(kind: ValueType) -> ValueType:
    """The type that a var or an event's field takes from its first value."""
    if isinstance(kind, data.Rows):
        raise Fault(f"{kind} from `data` cannot be stored", hint="store an index or a key, and look it up")
    return kind if kind in (types.PREFAB, types.COLOR) else kind.plain


@form("destroy(entity)", action=True)
def _destroy(scope: Scope, call: ast.Call, want: ValueType | None) -> Expr:
    """Removes the entity. Does nothing if it is none or already gone."""
    entity = expressions.compile_as(scope, arguments(scope, call, ["entity"])["entity"], ENTITY, "what is destroyed")
    scope.unit.accesses.append(Access(ALIVE, "write", entity.subject, entity.family))

    def run(frame: Frame) -> None:
        rows = entity.run(frame)
        if type(rows) is int:
            frame.world.destroy_row(rows)
        else:
            frame.world.destroy_rows(rows[rows >= 0])

    return Expr(NOTHING, run)


@dataclass(frozen=True)
class _Events:
    name: str

    def __call__(self, world: World, parts: list[Part]) -> None:
        count, _, (fields, place) = parts[0]
        if len(parts) > 1 or count > 1:
            order = rank_order(parts)
            joined = join_fields([(count, fields) for count, _, (fields, _) in parts], world.game.events[self.name])
            count, fields = len(order), {name: take(values, order) for name, values in joined.items()}
        try:
            world.post(self.name, count, fields)
        except Fault as fault:
            raise fault.at(place) from None


@form("emit(event, field=value, ...)", action=True)
def _emit(scope: Scope, call: ast.Call, want: ValueType | None) -> Expr:
    """Sends an event to the `event(...)` rules of every open scene."""
    if len(call.args) != 1:
        raise scope.fault(call, "emit(...) takes the event's name, and then only named values, as in amount=5")
    name, place = written_name(scope, call.args[0], "an event"), scope.place(call)
    declared, runs = scope.game.events.setdefault(name, {}), {}
    given = keywords(scope, call)
    scope.level.usage.emits.setdefault(name, {})[place] = frozenset(given)
    for field, keyword in given.items():
        at = scope.place(keyword.value)
        value = expressions.compile_value(scope, keyword.value, declared.get(field))
        try:
            kind = declared.setdefault(field, storage_kind(value.kind))
        except Fault as fault:
            raise fault.at(at) from None
        if isinstance(kind, EntityType) and isinstance(value.kind, EntityType):
            kind = declared[field] = EntityType(family=scope.game.union(kind.family, value.kind.family))
        value = coerce(scope, value, kind, at, f"'{field}', as elsewhere in the event '{name}',")
        scope.flows.write((name, field), value.flow)
        runs[field] = to_id(value)
        scope.unit.new_slot()  # its values are held like a local's, so it counts in how many matches run at once
    commit = _Events(name)

    def run(frame: Frame) -> None:
        frame.put_off(commit, ({field: value(frame) for field, value in runs.items()}, place))

    return Expr(NOTHING, blamed(run, place))
