"""What code reads and writes."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Literal, NamedTuple

from tomlplay.ecs.components import Position
from tomlplay.ecs.plan import GamePlan
from tomlplay.ecs.registry import Uses
from tomlplay.language.ir import flow
from tomlplay.language.ir import nodes as ir
from tomlplay.language.ir.traversal import free_variables, holds_object, walk
from tomlplay.language.library.signatures import signature_of
from tomlplay.schema import types
from tomlplay.schema.declarations import Entity, Field, fields_of
from tomlplay.schema.types import EntityType, Family

ANYTHING = "anything"
ALIVE = "which entities are alive"
BORN = "which entities exist"
CONTENTS = "what is in lists and tables"
"""A local can refer to any of them, so they count as one."""

Mode = Literal["read", "write", "set", "add", "spawn"]
""""set" (of a game's or scene's var) and "add" do not look at the old value; "write" is any other change."""


class Access(NamedTuple):
    resource: str
    mode: Mode
    subject: ir.Variable | None = None
    """The binding whose part is touched; None if it could be anybody's."""
    family: Family | None = None
    label: str = ""
    commutes: str = ""
    """Accesses that have the same word here give the same result in any order."""

    def clashes(self, other: Access) -> bool:
        """For two accesses to one resource, whether their order matters."""
        if self.mode == other.mode and self.mode in ("read", "spawn"):
            return False
        if self.commutes and self.commutes == other.commutes:
            return False
        return self.family is None or other.family is None or not self.family.codes.isdisjoint(other.family.codes)


class Effects:
    """The accesses of some code. Nothing is worked out until it is asked for."""

    def __init__(self, game: GamePlan, *roots: ir.Node) -> None:
        self.game = game
        self._roots = roots

    @cached_property
    def made_by(self) -> dict[Access, list[ir.Node]]:
        """Each distinct access, with the nodes that make it."""
        found: dict[Access, list[ir.Node]] = {}
        rules = [root for root in self._roots if isinstance(root, ir.MatchLoop)]  # their guards come first
        for node in dict.fromkeys([*rules, *walk(*self._roots)]):
            for access in accesses_of(node, self.game):
                found.setdefault(access, []).append(node)
        return found

    @cached_property
    def _by_resource(self) -> dict[str, list[Access]]:
        """So that finding clashes does not take time in the square of a rule's length."""
        found: dict[str, list[Access]] = {ANYTHING: []}
        for access in self.made_by:
            found.setdefault(access.resource, []).append(access)
        return found

    def __iter__(self) -> Iterator[Access]:
        return iter(self.made_by)

    def rivals(self, access: Access) -> list[Access]:
        """Those of these accesses that clash with one."""
        near = [*self._by_resource.get(access.resource, ()), *self._by_resource[ANYTHING]]
        return [other for other in (self if access.resource == ANYTHING else near) if access.clashes(other)]

    def leave_alone(self, *nodes: ir.Node) -> bool:
        """Whether none of these effects can change what the nodes read."""
        return all(other.mode == "read" for read in Effects(self.game, *nodes) for other in self.rivals(read))


def subject_of(entity: ir.Expression) -> ir.Variable | None:
    is_bound = isinstance(entity, ir.Load) and entity.variable.role in (ir.Role.BINDING, ir.Role.NEWBORN)
    return entity.variable if is_bound and isinstance(entity, ir.Load) else None


def _family_of(entity: ir.Expression) -> Family | None:
    return entity.type.family if isinstance(entity.type, EntityType) else None


def _var(name: str, mode: Mode, commutes: str = "") -> Access:
    return Access(f"'{name}'", mode, commutes=commutes)


def _field(place: ir.FieldOf, mode: Mode) -> Access:
    return Access(place.field.key, mode, subject_of(place.owner), place.family, place.span.excerpt)


def accesses_of(node: ir.Node, game: GamePlan) -> Sequence[Access]:
    """Those of the node itself, without its children's."""
    match node:
        case ir.Load() | ir.Constant() | ir.Apply():
            return ()
        case ir.ReadVar():
            return [_var(node.var.name, "read"), *[Access(CONTENTS, "read")] * holds_object(node)]
        case ir.SetVar():
            return [_var(node.var.name, "set")]
        case ir.AddToVar():
            return [_var(node.var.name, "add")]
        case ir.ReadField():
            return [_field(node.source, "read"), *[Access(CONTENTS, "read")] * holds_object(node)]
        case flow.Use() if node.intrinsic.changes:
            return [Access(CONTENTS, "write")]
        case flow.Use() if node.intrinsic.needs == "world":  # which may look for the entities in a list
            return [Access(ALIVE, "read")]
        case flow.Invoke(may_change=False):
            return [Access(ANYTHING, "read", label=f"{node.routine.name}(...)")]
        case flow.Invoke() | flow.Resume():
            return [Access(ANYTHING, "write", label=f"{node.routine.name}(...)")]
        case flow.Routine():  # its callers can change anything between two calls
            return [Access(ANYTHING, "write")]
        case ir.SetField():
            return [_field(node.target, "write")]
        case ir.AddToField():
            return [_field(node.target, "add")]
        case ir.FindEntity():
            return [Access(ALIVE, "read", None, _family_of(node))]
        case ir.Alive(entity=entity):
            return [Access(ALIVE, "read", subject_of(entity), _family_of(entity))]
        case ir.Destroy(entity=entity) | ir.Doom(entity=entity):
            return [Access(ALIVE, "write", subject_of(entity), _family_of(entity))]
        case ir.Tally():
            return [Access(BORN, "spawn", None, node.prefab)]
        case ir.EntityId(type=types.NUMBER, entity=entity):
            is_old = (subject := subject_of(entity)) and subject.role is ir.Role.BINDING
            return () if is_old else [Access(BORN, "read", None, _family_of(entity), "the ids of new entities")]
        case ir.Query(source=Family() as family):
            return [Access(resource, "read", None, family, f"the group {family}") for resource in (ALIVE, BORN)]
        case ir.Reduce(reduction="nearest"):
            return [Access(fields_of(Position)["value"].key, "read", None, _family_of(node), "the group's positions")]
        case ir.Call():
            return list(_call(node, game))
        case ir.Make(template=template):
            return [*_template(template, game), Access(BORN, "spawn", None, template.family)]
        case ir.Spawn() if node.type is not types.NOTHING:  # ids are reassigned at the end of a turn run as arrays
            return [Access(ANYTHING, "write", label="using the entity that spawn(...) gives")]
        case ir.MatchLoop():
            return [Access(ALIVE, "read", each.variable, each.family) for each in node.inputs.entities if each.guarded]
    return ()


def _template(template: ir.Template, game: GamePlan) -> Iterator[Access]:
    """What a new entity reads of itself concerns nobody else, except for its id."""
    yield from (access for access in Effects(game, *template.early, *template.late) if access.subject is None)
    if any(isinstance(each.value.type, EntityType) for each in template.late):
        yield Access(BORN, "read")


def own_fields_read(value: ir.Expression, itself: ir.Variable) -> list[Field] | None:
    """The fields of `self` that a prefab's value reads, or None if it has no use for `self`."""
    if itself not in free_variables(value):
        return None
    return [node.field for node in walk(value) if isinstance(node, ir.FieldOf) and subject_of(node.owner) is itself]


def _call(node: ir.Call, game: GamePlan) -> Iterable[Access]:
    function, label = node.function, f"{node.function.name}(...)"
    entities = [each.value for each in node.arguments if isinstance(each.value.type, EntityType)]
    may_touch_state = signature_of(function.run).takes_world or entities or function.action
    if function.uses is None and not function.ordered and may_touch_state:
        yield Access(ANYTHING, "write" if function.action else "read", label=label)
    uses = function.uses or Uses()
    if uses.changes_var:  # its calls keep their order, so only other uses of the var keep matches apart
        var = uses.changes_var(game)
        yield _var(var, "write", function.name) if var else Access(ANYTHING, "write", label=label)
    if uses.sequential:
        yield Access(ANYTHING, "read", label=label)
    commutes = function.name if uses.commutes else ""

    def touching(mode: Mode, things: Sequence[type], *, own: bool) -> Iterator[Access]:
        subjects = [(subject_of(entity), _family_of(entity)) for entity in entities] if own else [(None, None)]
        for thing in things:
            resources, described = [thing.__name__], f"{thing.__name__}, through {label}"
            if thing is Entity:  # that others are born means nothing to an entity that is passed in
                resources, described = [ALIVE] if own and mode == "read" else [ALIVE, BORN], ""
            elif thing in game.app.components.values():
                resources = [field.key for field in fields_of(thing).values()]
            yield from (Access(name, mode, *subject, described, commutes) for name in resources for subject in subjects)

    yield from touching("read", uses.reads, own=False)
    yield from touching("write", uses.writes, own=False)
    yield from touching("read", uses.own_reads, own=True)
    yield from touching("write", uses.own_writes, own=True)
