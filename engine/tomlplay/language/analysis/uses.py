"""What a game's code uses, for the checks and warnings that need the whole game."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from tomlplay.base.faults import Place
from tomlplay.language.ir import flow
from tomlplay.language.ir import nodes as ir
from tomlplay.language.ir.traversal import walk
from tomlplay.language.ir.units import Bundle, EventField, Global, Member, Named, Reference, Unit
from tomlplay.language.library.intrinsics import Intrinsic
from tomlplay.language.syntax.source import Span


@dataclass
class _InScene:
    """The uses that count for each scene that has the code."""

    read: set[str] = field(default_factory=set)
    named: defaultdict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    """By category."""

    def update(self, other: "_InScene") -> None:
        self.read |= other.read
        for category, names in other.named.items():
            self.named[category] |= names


@dataclass
class Served:
    """The scenes that a unit serves."""

    alone: dict[str | None, None] = field(default_factory=dict)
    in_bundles: list[list[str | None]] = field(default_factory=list)

    def __iter__(self) -> Iterator[str | None]:
        seen = set[str | None]()
        for scenes in (self.alone, *self.in_bundles):
            yield from (scene for scene in scenes if scene not in seen)
            seen.update(scenes)


class Usage:
    """A scene is given by its name, and None stands for the game outside its scenes."""

    def __init__(self) -> None:
        self.scenes_of: dict[Unit, Served] = {}
        """Every unit, with the scenes that it serves."""
        self.entity_vars_read: set[str] = set()
        self.bound: defaultdict[Unit, list[ir.Binding]] = defaultdict(list)
        """What each rule needs an entity of."""
        self.spawned: set[str] = set()
        self.emits: defaultdict[str, list[ir.Emit]] = defaultdict(list)
        self.event_reads: dict[EventField, Span] = {}
        self.listeners: dict[Place, str] = {}
        """The event that each `event(...)` waits for."""
        self.never: dict[Place, None] = {}
        """Conditions that are always false, though not written as `false`."""
        self.procedural: dict[Unit, None] = {}
        """The units that change a collection, call an action or wait."""
        self._members: defaultdict[tuple[str, bool], set[str]] = defaultdict(set)
        self._member_uses: set[tuple[str, bool, frozenset[str]]] = set()
        self._of_code: dict[Unit | Bundle, _InScene] = {}
        self._of_scene: defaultdict[str | None, _InScene] = defaultdict(_InScene)
        self._takers: dict[Bundle, list[str | None]] = {}

    def add(self, code: Unit | Bundle, scene: str | None) -> None:
        """Take in code whose checking is over, whether or not it had faults. A bundle's units are known already."""
        if isinstance(code, Bundle):
            self._takers_of(code).append(scene)
            self._of_scene[scene].update(self._of_code[code])
            return
        if code not in self.scenes_of:
            self.scenes_of[code], self._of_code[code] = Served(), self._summarize(code)
        if scene not in self.scenes_of[code].alone:
            self.scenes_of[code].alone[scene] = None
            self._of_scene[scene].update(self._of_code[code])
            for included in code.included:
                self.add(included, scene)

    def _takers_of(self, bundle: Bundle) -> list[str | None]:
        if bundle not in self._takers:
            self._takers[bundle], self._of_code[bundle] = [], _InScene()
            for unit in bundle.units():
                self.scenes_of[unit].in_bundles.append(self._takers[bundle])
                self._of_code[bundle].update(self._of_code[unit])
        return self._takers[bundle]

    def is_read(self, scene: str | None, name: str) -> bool:
        """Of a scene's var or formula."""
        return name in self._of_scene[scene].read

    def named_in(self, scene: str | None, category: str) -> set[str]:
        """The prefabs, scenes or the like that a scene's code names."""
        return self._of_scene[scene].named[category]

    def named_anywhere(self, category: str) -> set[str]:
        return set[str]().union(*(self.named_in(scene, category) for scene in self._of_scene))

    def has_member(self, prefab: str, name: str, *, if_read: bool = False) -> bool:
        """Whether code has `entity.name` for what can be of the prefab; `if_read`, outside unread formulas."""
        return prefab in self._members[name, True] or (not if_read and prefab in self._members[name, False])

    def references(self) -> Iterator[Reference]:
        return (reference for unit in self.scenes_of for reference in unit.references)

    def _summarize(self, unit: Unit) -> _InScene:
        own = _InScene()

        def note_read(name: str, in_scene: bool) -> None:
            if unit.is_read:
                (own if in_scene else self._of_scene[None]).read.add(name)

        for span, referent in unit.references:
            match referent:
                case Global(name, "formula", in_scene):
                    note_read(name, in_scene)
                case Member(name, prefabs) if (name, unit.is_read, prefabs) not in self._member_uses:
                    self._member_uses.add((name, unit.is_read, prefabs))
                    self._members[name, unit.is_read] |= prefabs
                case Named("event", name):
                    self.listeners[span.place] = name
                case Named(category, name):
                    own.named[category].add(name)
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
                    self.bound[unit] += node.inputs.entities
        return own
