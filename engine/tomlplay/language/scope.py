"""What the compiler knows at a point in the code."""

from __future__ import annotations

import ast
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Protocol

from tomlplay.base import randomness
from tomlplay.base.faults import Fault, Place, Report
from tomlplay.ecs.plan import GamePlan, ScenePlan, Var
from tomlplay.language.effects import Access, Accesses, Strategy, plan_strategy
from tomlplay.language.flow import UNKNOWN, Flow, Flows, Literal, Site
from tomlplay.language.frames import Constant, Frame, Run
from tomlplay.language.syntax import Code, Parsed, parse_expression
from tomlplay.schema.declarations import Field, bare_field
from tomlplay.schema.types import BOOL, EntityType, Family, ValueType

if TYPE_CHECKING:
    from tomlplay.language.spawning import Template

RESERVED = ("width", "height", "dt", "time", "pointer", "index", "self")
KEPT = (*RESERVED, "true", "false")
KEY_SLOT = 0
"""The slot of a frame that tells apart matches that bind the same entities."""

Facts = Mapping[Hashable, frozenset[str]]
"""The prefabs that each of some entities can be, by `narrowing.reference`."""
NO_FACTS: tuple[Facts, Facts] = ({}, {})


@dataclass(eq=False, frozen=True, slots=True)
class Expr:
    """A compiled expression."""

    kind: ValueType
    run: Run
    slot: int | None = None
    """The frame's slot, if it does nothing but read one."""
    subject: int | None = None
    """The slot again, if that is a rule's binding."""
    present: bool = False
    """An entity that cannot be none."""
    options: frozenset[str] | None = None
    """The prefabs that a prefab value can be, if they are known."""
    inputs: tuple[int, ...] = ()
    """For what a name is bound to, the slots that it reads."""
    origin: Flow | None = None
    """Where its value comes from, if more is known than its constant value."""
    facts: tuple[Facts, Facts] = NO_FACTS
    """For a condition, what it tells if it is false, and if it is true."""
    among: frozenset[str] | None = None
    """For an entity, the prefabs that `is_a` has narrowed it to."""
    reference: Hashable = None
    """For a formula's parameter, the entity that it is given."""

    @property
    def flow(self) -> Flow:
        return self.origin or (Literal(self.value) if self.constant else UNKNOWN)

    def carried_by(self, other: Expr) -> Expr:
        """`other`, which gives this very value, with what is known about it."""
        return replace(other, origin=self.flow, facts=self.facts, among=self.among, reference=self.reference)

    @property
    def family(self) -> Family | None:
        """The prefabs that an entity can be; None for any."""
        assert isinstance(self.kind, EntityType)
        return self.kind.family

    @property
    def constant(self) -> bool:
        return isinstance(self.run, Constant)

    @property
    def value(self) -> Any:
        assert isinstance(self.run, Constant)
        return self.run.value


def is_switch(component: type | None) -> bool:
    """Whether the component is written as one bool."""
    bare = bare_field(component) if component else None
    return bare is not None and bare.type is BOOL


def kept_name(name: str, place: Place) -> Fault:
    return Fault(f"'{name}' is a name that the engine keeps for itself", place, "choose another name")


def constant(kind: ValueType, value: Any, options: frozenset[str] | None = None, origin: Flow | None = None) -> Expr:
    return Expr(kind, Constant(value), options=options, origin=origin)


def slot_reader(kind: ValueType, slot: int, *, bound: bool = False, present: bool = False) -> Expr:
    return Expr(kind, lambda frame: frame.values[slot], slot, slot if bound else None, present or bound, inputs=(slot,))


@dataclass(eq=False, frozen=True)
class Formula:
    name: str
    code: Code
    takes: tuple[str, ...] = ()
    factor: Any = 1.0

    @cached_property
    def parsed(self) -> Parsed:
        return parse_expression(self.code)


@dataclass(eq=False)
class Local:
    name: str
    slot: int
    kind: ValueType
    place: Place
    read: bool = False


@dataclass(eq=False, frozen=True)
class EventBinding:
    name: str
    fields: dict[str, Expr]
    """Entities among them are ids."""


@dataclass(eq=False)
class Usage:
    """What the game's code mentions, for the warnings that need the whole game."""

    read: set[Any] = field(default_factory=set)
    """Each Var, prefab's Field, Formula and data table's name that is read."""
    names: set[tuple[str, str]] = field(default_factory=set)
    """Each (category, name) written out. The name is "" where one is worked out while running."""
    names_in: dict[str | None, set[tuple[str, str]]] = field(default_factory=dict)
    """The same for each scene, and under None for the code outside scenes."""
    spawned: set[str] = field(default_factory=set)
    emits: dict[str, dict[Place, frozenset[str]]] = field(default_factory=dict)
    """For each event, the fields that each `emit` gives."""
    event_reads: dict[tuple[str, str], Place] = field(default_factory=dict)
    listeners: dict[Place, str] = field(default_factory=dict)
    bindings: list[tuple[str, Site]] = field(default_factory=list)
    """Each prefab that a rule needs an entity of."""
    never: list[Place] = field(default_factory=list)
    """Conditions that are always false."""
    text_reads: dict[Place, str] = field(default_factory=dict)
    """The name of each var of text, where it is read."""
    components: set[tuple[str, str]] = field(default_factory=set)
    """Each (prefab, switch) that code reads, assigns or needs, whether or not the prefab has it."""
    flows: Flows = field(default_factory=Flows)
    latent: list[tuple[Site, Fault]] = field(default_factory=list)
    """Faults that show only once their code runs, and so do not keep the game from loading."""
    least_sizes: dict[tuple[Formula, Level], int] = field(default_factory=dict)
    """How many parts of a formula were compiled before it met a fault."""


class Level(Protocol):
    """The names of a game and of one of its scenes."""

    game: GamePlan
    scene: ScenePlan | None
    usage: Usage

    def var(self, name: str) -> tuple[Var, bool] | None:
        """A var or timer, and whether it is the scene's."""

    def formula(self, name: str) -> Formula | None: ...
    def data(self, name: str) -> Expr | None: ...
    def names(self) -> Iterable[str]: ...
    def elsewhere(self, name: str) -> str:
        """A hint for a name that exists, but not here."""

    def member(self, prefab: str, name: str) -> Field | Formula | None:
        """A prefab's var, timer or formula."""

    def members(self, prefab: str) -> Iterable[str]: ...
    def template(self, prefab: str, added: frozenset[type]) -> Template: ...


class Unit:
    """Code that shares frames: a rule, the values of a prefab, or a table of settings."""

    def __init__(self, level: Level, path: str, report: Report) -> None:
        self.level = level
        self.game = level.game
        self.report = report
        self.size = KEY_SLOT + 1
        """Slots in a frame."""
        self.accesses: list[Access] = []
        self.slots_read: list[int] = []
        self.nodes = 0
        """In the expression being compiled."""
        self.tested: set[Hashable] = set()
        """The entities that the code so far tests with `is_a`."""
        self.failed_test = False
        """Whether code that may hold such a test has a fault."""
        self.strategy = Strategy()
        self.steady: set[Any] = set()
        """Tokens of the computations whose result the unit cannot change."""
        self._key = randomness.key_of(path)
        self._sites = 0
        self._memos: list[tuple[Any, list[Access]]] = []

    def new_slot(self) -> int:
        self.size += 1
        return self.size - 1

    def new_site(self) -> int:
        """A key for one call that draws on chance."""
        self._sites += 1
        return int(randomness.mix(self._key, self._sites))

    def remember(self, run: Run, reads: list[Access]) -> Run:
        """Work out `run`, which is the same for all matches, once a turn if the unit cannot change what it reads."""
        self._memos.append((run, reads))

        def remembered(frame: Frame) -> Any:
            if run not in self.steady:
                return run(frame.single())
            if run not in frame.turn.memo:
                frame.turn.memo[run] = run(frame.single())
            return frame.turn.memo[run]

        return remembered

    def finish(self, bindings: int = 0) -> Accesses:
        accesses = Accesses(self.accesses)
        self.strategy = plan_strategy(accesses, bindings)
        self.steady = {run for run, reads in self._memos if accesses.leave_alone(reads)}
        return accesses


@dataclass(eq=False)
class Scope:
    unit: Unit
    names: dict[str, Expr | Local] = field(default_factory=dict)
    events: dict[str, EventBinding] = field(default_factory=dict)
    parsed: Parsed = None  # type: ignore[assignment]  # set before any node is compiled
    key_slot: int = KEY_SLOT
    identity: tuple[int, ...] = ()
    """Slots of the entities that a draw of chance is about."""
    actions: bool = False
    depth: int = 0
    formulas: tuple[Formula, ...] = ()
    """Those being expanded."""
    origin: Place | None = None
    """Where the first of those is read."""
    unset: dict[str, bool] = field(default_factory=dict)
    """Locals that may be missing from `names`, and whether that is because their first value has a fault."""
    operands: list[tuple[str, Expr]] | None = None
    """Collects the parts of a condition, to show their values when it fails."""
    guarded: bool = False
    """Whether the code runs only if some condition holds."""
    starting: str = ""
    """"game", "scene" or "entity", where the code gives a first value to something of that."""
    facts: Facts = field(default_factory=dict)
    assigned: dict[Local, Expr] = field(default_factory=dict)
    """The last value of each local."""

    @property
    def game(self) -> GamePlan:
        return self.unit.game

    @property
    def level(self) -> Level:
        return self.unit.level

    def but(self, **changes: Any) -> Scope:
        changed = object.__new__(Scope)  # `dataclasses.replace` would be most of the time that compiling takes
        changed.__dict__.update(self.__dict__, **changes)
        return changed

    def place(self, node: ast.AST) -> Place:
        return self.parsed.place(node)

    @property
    def scene(self) -> str | None:
        return self.level.scene.name if self.level.scene else None

    @property
    def flows(self) -> Flows:
        return self.level.usage.flows

    def site(self, where: ast.AST | Place) -> Site:
        return Site(where if isinstance(where, Place) else self.place(where), self.scene, self.guarded)

    def mention(self, category: str, name: str) -> None:
        usage = self.level.usage
        usage.names.add((category, name))
        usage.names_in.setdefault(self.scene, set()).add((category, name))

    def source(self, node: ast.AST) -> str:
        text = self.parsed.source(node)
        return text if len(text) <= 60 else text[:57] + "..."

    def fault(self, node: ast.AST, message: str, hint: str = "") -> Fault:
        return Fault(message, self.place(node), hint)

    def knows(self, name: str) -> bool:
        """Whether the name stands for something here."""
        return any(name in known for known in (self.names, self.game.prefabs, self.level.names(), KEPT))

    def check_new_name(self, name: str, place: Place, *, hides: str) -> None:
        """Refuse a binding or local whose name is taken. `hides` is the prefab whose name it may share."""
        if name in KEPT:
            raise kept_name(name, place)
        if name in self.names:
            raise Fault(f"'{name}' is bound twice", place, f"give them other names, as in a={hides}, b={hides}")
        if name in self.level.names() or (name in self.game.prefabs and name != hides):
            raise Fault(f"the name '{name}' is already used by a var, timer, formula or prefab", place)

    def draw(self) -> Callable[[Frame], Any]:
        """Gives a fresh key of chance for each match."""
        site, key_slot, identity = self.unit.new_site(), self.key_slot, self.identity
        self.unit.slots_read.append(key_slot)
        mix = randomness.mix

        def key(frame: Frame) -> Any:
            world, values = frame.world, frame.values
            result = mix(world.key ^ site, values[key_slot])
            for slot in identity:
                rows = values[slot]
                births = world.storage.births
                result = mix(result, births.item(rows) if type(rows) is int else births[rows])
            return result

        return key
