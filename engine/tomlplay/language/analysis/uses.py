"""What a game's code uses, for the checks and warnings that need the whole game."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from tomlplay.base.faults import Place
from tomlplay.language.ir import flow
from tomlplay.language.ir import nodes as ir
from tomlplay.language.ir.traversal import walk
from tomlplay.language.ir.units import EventField, Global, Member, Named, Reference, Unit
from tomlplay.language.library.intrinsics import Intrinsic
from tomlplay.language.syntax.source import Span


@dataclass
class _InScene:
    """The uses of a unit that count for each scene that has it."""

    read: set[str] = field(default_factory=set)
    named: set[Named] = field(default_factory=set)
    bound: list[ir.Binding] = field(default_factory=list)


class Usage:
    """A scene is given by its name, and None stands for the game outside its scenes."""

    def __init__(self) -> None:
        self.scenes_of: dict[Unit, dict[str | None, None]] = {}
        """Every unit, with the scenes that it serves."""
        self.read: defaultdict[str | None, set[str]] = defaultdict(set)
        """The vars and formulas of each scene that are read."""
        self.entity_vars_read: set[str] = set()
        self._named: defaultdict[str | None, set[Named]] = defaultdict(set)
        self.bound: defaultdict[str | None, list[ir.Binding]] = defaultdict(list)
        """What the rules of each scene need an entity of."""
        self.spawned: set[str] = set()
        self.emits: defaultdict[str, list[ir.Emit]] = defaultdict(list)
        self.event_reads: dict[EventField, Span] = {}
        self.listeners: dict[Place, str] = {}
        """The event that each `event(...)` waits for."""
        self.never: dict[Place, None] = {}
        """Conditions that are always false, though not written as `false`."""
        self.procedural: dict[Unit, None] = {}
        """The units that change a collection, call an action or wait."""
        self._members: defaultdict[tuple[str, bool], set[frozenset[str]]] = defaultdict(set)
        self._in_scene: dict[Unit, _InScene] = {}

    def add(self, unit: Unit, scene: str | None) -> None:
        """Take in a unit whose checking is over, whether or not it had faults."""
        if unit not in self.scenes_of:
            self.scenes_of[unit], self._in_scene[unit] = {}, self._summarize(unit)
        if scene not in self.scenes_of[unit]:
            self.scenes_of[unit][scene], own = None, self._in_scene[unit]
            self.read[scene] |= own.read
            self._named[scene] |= own.named
            self.bound[scene] += own.bound
            for included in unit.included:
                self.add(included, scene)

    def named_in(self, scene: str | None, category: str) -> set[str]:
        """The prefabs, scenes or the like that a scene's code names."""
        return {each.name for each in self._named.get(scene, ()) if each.category == category}

    def named_anywhere(self, category: str) -> set[str]:
        return set[str]().union(*(self.named_in(scene, category) for scene in self._named))

    def has_member(self, prefab: str, name: str, *, if_read: bool = False) -> bool:
        """Whether code has `entity.name` for what can be of the prefab; `if_read`, outside unread formulas."""
        found = self._members[name, True] | (set() if if_read else self._members[name, False])
        return any(prefab in prefabs for prefabs in found)

    def references(self) -> Iterator[Reference]:
        return (reference for unit in self.scenes_of for reference in unit.references)

    def _summarize(self, unit: Unit) -> _InScene:
        own = _InScene()

        def note_read(name: str, in_scene: bool) -> None:
            if unit.is_read:
                (own.read if in_scene else self.read[None]).add(name)

        for span, referent in unit.references:
            match referent:
                case Global(name, "formula", in_scene):
                    note_read(name, in_scene)
                case Member(name, prefabs):
                    self._members[name, unit.is_read].add(prefabs)
                case Named("event", name):
                    self.listeners[span.place] = name
                case Named():
                    own.named.add(referent)
                case EventField():
                    self.event_reads.setdefault(referent, span)
        for node in walk(*(part.node for part in unit.parts)):
            match node:
                case ir.Constant() | ir.Load() | ir.Apply():
                    pass
                case ir.ReadVar(var=var):
                    note_read(*var)
                case ir.ReadField(source=source) if unit.is_read:
                    self.entity_vars_read.add(source.field.name)
                case ir.Make(template=template):
                    self.spawned.add(template.prefab)
                case ir.Emit():
                    self.emits[node.event].append(node)
                case ir.Condition(value=ir.Constant(value=False), is_literal=False):
                    self.never[node.span.place] = None
                case flow.Invoke() | flow.Wait() | flow.Use(intrinsic=Intrinsic(changes=True)):
                    self.procedural[unit] = None
                case ir.MatchLoop():
                    own.bound += node.inputs.entities
        return own
