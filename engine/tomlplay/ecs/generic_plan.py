"""A checked and compiled game. Loading makes it, and any number of runs can share it.

Its code takes a world, and a world holds its plan, so here the world is a type parameter. `ecs.plan` fills that in.
"""

from __future__ import annotations

import json
from collections.abc import Callable, Container, Iterable
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Generic, Protocol, TypeVar, cast

from tomlplay.base import symbols
from tomlplay.base.faults import Fault, GiveUp, Place, suggest
from tomlplay.base.limits import Limits
from tomlplay.ecs.heaps import assign_offsets
from tomlplay.ecs.registry import Registry
from tomlplay.ecs.texts import TextUses
from tomlplay.graphics.text.font_set import FontSet
from tomlplay.media.frames import Frames
from tomlplay.media.images import AssetBudget, Embedded, image_size
from tomlplay.media.library import PictureLibrary
from tomlplay.schema.collections import Collection, ListType, RecordType, copier, holds_entities
from tomlplay.schema.conforming import first_keys, from_text, to_text, with_new_keys
from tomlplay.schema.declarations import Field, keys_of
from tomlplay.schema.settings import Settings
from tomlplay.schema.types import TEXT, Family, Stored, ValueType, Vocabulary

S = TypeVar("S", bound=Settings)
T = TypeVar("T")
W = TypeVar("W")
W_contra = TypeVar("W_contra", contravariant=True)


@dataclass(eq=False)
class VarOf(Generic[W]):
    """A var or timer of the game or of a scene."""

    _internal = ("updated",)

    name: str
    """As the game writes it."""
    type: ValueType
    """What it holds. `type.name` is "number", "bool", "text", "vector", "timer", "entity", "list" or "table"."""
    place: Place
    """Where it is written."""
    start: Callable[[W], Any]
    """Gives its first value, in stored form."""
    constant: bool
    """Whether the file gives it the same first value in every run."""
    first: object = None
    """That value, in stored form. Never change it."""

    @property
    def holds_entities(self) -> bool:
        """Itself, or anywhere in its lists and tables."""
        return holds_entities(self.type)

    def as_text(self, value: Collection) -> str:
        """For a list or table: a text that `from_text` reads, in this version of the game or in a later one."""
        return f"{json.dumps(first_keys(self.first))}\n{to_text(self.type, value)}"

    def from_text(self, text: str, game: Vocabulary) -> Collection | None:
        """None if it does not suit the var's type. A table gets the keys that its first value has gained since."""
        keys, _, items = text.partition("\n")
        keys_then, kept = from_text(ListType(item=TEXT), keys, game), from_text(self.type, items, game)
        return None if kept is None or keys_then is None else self.updated(kept, list(keys_then))

    def updated(self, kept: Collection, keys_then: list[str]) -> Collection:
        first = copier(self.type)(self.first) if self.constant else None
        return with_new_keys(kept, keys_then, first, is_record=isinstance(self.type, RecordType))


@dataclass(eq=False)
class Prefab:
    """A prefab, with all that it inherits."""

    _internal = ("vars",)
    name: str
    """Its key under `prefabs`."""
    place: Place
    """Where it is written."""
    ancestors: frozenset[str]
    """Itself and everything that it extends."""
    descendants: list[str] = field(default_factory=list)
    """Everything that extends it."""
    components: dict[str, type] = field(default_factory=dict)
    """The class of each, by its name."""
    vars: dict[str, Field] = field(default_factory=dict)
    """Its vars and timers."""
    var_types: dict[str, ValueType] = field(default_factory=dict)
    """The types of its vars and timers, which say which prefab an entity var holds."""


class RulePlanOf(Protocol[W_contra]):
    name: str
    place: Place
    trigger: str

    def run(self, world: W_contra) -> int: ...


class _HasSettings(Generic[W]):
    settings: dict[type, Callable[[W], Any]]

    def fixed(self, settings: type[S]) -> S | None:
        """A table of settings with no world behind it, or None. Only keys that do not vary can be read."""
        return self.settings[settings](None) if settings in self.settings else None  # type: ignore[arg-type]

    def fixed_named(self, settings: type[S]) -> dict[str, S]:
        """The same for settings that were added with `named=True`."""
        return cast("dict[str, S] | None", self.fixed(settings)) or {}


@dataclass(eq=False)
class ScenePlanOf(_HasSettings[W]):
    """See `ecs.plan.ScenePlan`."""

    _internal = (
        "spawns",
        "rules",
        "settings",
        "listeners",
        "destroyed_listeners",
        "spawn",
        "defaults",
        "holds",
        "room",
        "enabled",
        "defer_rules",
        "build_rules",
        "forget_triggers",
    )
    name: str
    """Its key under `scenes`."""
    place: Place
    """Where it is written."""
    size: tuple[float, float]
    """The field's width and height, in pixels."""
    area: tuple[float, float, float, float]
    """The part of the screen that shows the field: left, top, width, height."""
    abstract: bool = False
    """Others extend it, and nothing names it as a scene to open."""
    vars: dict[str, VarOf[W]] = field(default_factory=dict)
    """Its vars and timers, by name."""
    timers: list[str] = field(default_factory=list)
    """Which of the vars are timers."""
    room: Callable[[W], str] | None = None
    """For a scene that is remembered, what tells its rooms apart."""
    spawns: list[Callable[[W], object]] = field(default_factory=list)
    settings: dict[type, Callable[[W], Any]] = field(default_factory=dict)
    listeners: dict[str, list[str]] = field(default_factory=dict)
    """For each event, the queues of the rules that wait for it."""
    destroyed_listeners: dict[str, Family] = field(default_factory=dict)
    """The queues of the rules that wait for destroyed entities, and the prefabs of each."""
    spawn: Callable[[W, str, int, dict[str, object], bool], slice] = field(init=False)
    """Spawns on behalf of a system: see `World.spawn`, and with true, `World.spawn_singly`."""
    defaults: Callable[[W, type, dict[str, object]], dict[Field, Stored]] = field(init=False)
    """Gives a component's fields their values: see `World.add_component`."""
    holds: Callable[[W, str, int, tuple[str, ...]], bool] = field(init=False)
    """Works out conditions for a prefab's entity in a row: see `World.holds`."""
    enabled: set[type] = field(default_factory=set)
    _data: dict[type, Any] = field(default_factory=dict)
    _rules: list[RulePlanOf[W]] = field(default_factory=list)
    _build: Callable[[], list[RulePlanOf[W]]] | None = None
    _may_enable: Container[type] = ()

    def defer_rules(self, build: Callable[[], list[RulePlanOf[W]]], may_enable: Container[type]) -> None:
        """Most scenes of a large game never open in a run. `may_enable` holds all that their triggers could enable."""
        self._build, self._may_enable = build, may_enable

    def build_rules(self) -> None:
        """Until this, `listeners` and `destroyed_listeners` may lack some."""
        if build := self._build:
            self._build = None
            self._rules = build()

    def forget_triggers(self) -> None:
        self._data, self.listeners, self.destroyed_listeners = {}, {}, {}

    @property
    def rules(self) -> list[RulePlanOf[W]]:
        self.build_rules()
        return self._rules

    @property
    def triggers(self) -> list[str]:
        """The name of each rule's trigger, such as "tick"."""
        return [rule.trigger for rule in self.rules]

    def has(self, wanted: type) -> bool:
        """Whether the scene itself writes these settings, or has been given this class by `enable` or `data`."""
        if self._build and wanted in self._may_enable:
            self.build_rules()
        return wanted in self.settings or wanted in self.enabled

    def enable(self, key: type) -> None:
        """From a trigger or a check: run in this scene the systems that were added with `needs=key`."""
        self.enabled.add(key)

    def data(self, made: type[T]) -> T:
        """The scene's one `made()`, in which a trigger leaves what its system needs. It also does `enable(made)`.

        All runs of the game share it and no save holds it, so keep in it only what follows from the files.
        """
        if self._build:
            self.build_rules()
        if made not in self._data:
            self._data[made] = made()
            self.enable(made)
        found: T = self._data[made]
        return found


@dataclass(eq=False)
class GamePlanOf(_HasSettings[W]):
    """See `ecs.plan.GamePlan`."""

    _internal = (
        "app",
        "settings",
        "events",
        "assets",
        "fonts",
        "resolvers",
        "nodes",
        "routines",
        "waiters",
        "defaults",
        "var_offsets",
        "pictures",
        "note_set",
        "count_node",
        "add_prefabs",
        "family_of",
    )
    name: str
    """That of its folder or file."""
    app: Registry
    limits: Limits
    """How large the game may grow."""
    find_asset: Callable[[str], Path]
    """Gives the path of a file that the game names, or raises a fault."""
    title: str = ""
    """`game.title` as it is written."""
    description: str = ""
    """`game.description`."""
    pixelated: bool = False
    """Whether enlarged pictures keep their pixels square."""
    size: tuple[float, float] = (800.0, 600.0)
    """The screen's width and height, in pixels."""
    tick_rate: float = 60.0
    """Ticks in a second."""
    start: str = ""
    """The first scene."""
    bindings: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """The keys of each action, without the player's changes."""
    repeats: dict[str, tuple[float, float]] = field(default_factory=dict)
    """For each action that repeats, the seconds until a held key presses again, and between the presses after that."""
    vars: dict[str, VarOf[W]] = field(default_factory=dict)
    """The vars of the whole game, by name."""
    prefabs: dict[str, Prefab] = field(default_factory=dict)
    """By name."""
    scenes: dict[str, ScenePlanOf[W]] = field(default_factory=dict)
    """By name."""
    settings: dict[type, Callable[[W], Any]] = field(default_factory=dict)
    events: dict[str, dict[str, ValueType]] = field(default_factory=dict)
    assets: dict[tuple[str, str], Path] = field(default_factory=dict)
    """Each (category, name) of a file that the game has named so far."""
    fonts: FontSet = field(default_factory=FontSet)
    resolvers: dict[str, Callable[[str], str]] = field(default_factory=dict)
    """For each category of names, a function that checks one and gives its proper spelling."""
    nodes: int | None = 0
    """How much code has been compiled while loading; None once the game has loaded."""
    routines: dict[object, object] = field(default_factory=dict)
    """The compiled form of each action that has been called."""
    waiters: dict[tuple[str | None, str], Callable[[], object]] = field(default_factory=dict)
    """What gives the waits of each `do` that is no rule's, such as a button's, by its scene and its name."""
    defaults: dict[Field, Any] = field(default_factory=dict)
    """The constant defaults of settings, each compiled once."""
    called: set[str] = field(default_factory=set)
    """The plugins' functions and actions that the game's code calls."""
    audits: list[Callable[[Any], None]] = field(default_factory=list)
    """Checks that read whole files or follow values, which `check` and `pack` call with an Audit. A check adds them."""
    texts: TextUses = field(default_factory=TextUses)
    """Takes in which texts the systems show."""
    live_title: Callable[[W], str] = field(init=False)
    """`game.title` with its `{...}` worked out now."""
    _families: dict[str | frozenset[str], Family] = field(default_factory=dict)
    _setters: dict[Field, set[Family | None]] = field(default_factory=dict)
    _all_setters: dict[Field, Family] = field(default_factory=dict)

    @cached_property
    def pictures(self) -> PictureLibrary:
        return PictureLibrary(self.find_asset, self.limits)

    @cached_property
    def var_offsets(self) -> dict[Field, int]:
        """Where each var lies among an entity's. Ask for it only once the game has loaded."""
        return assign_offsets([prefab.vars.values() for prefab in self.prefabs.values()])

    def has(self, settings: type) -> bool:
        """Whether the top level of the game writes these settings."""
        return settings in self.settings

    def resolve(self, category: str, name: str) -> str:
        """Check a name of a category, such as "image", "file" or "scene", and give its proper spelling."""
        return self.resolvers[category](name)

    def image_size(self, name: str, data: bytes = b"") -> tuple[int, int]:
        """A picture's width and height, in pixels. `data` is as in `Cut`."""
        return image_size(Embedded(name, data), AssetBudget(self.limits)) if data else self.pictures.header(name).size

    def frames_of(self, image: str | None, atlas: str = "") -> Frames | None:
        """Those of an atlas, or else of a picture if it has several or has tags.

        An atlas has to fit the `image`, or for "" the picture that it names; with None, it need fit nothing.
        """
        if not atlas:
            return self.pictures.header(image).frames if image else None
        if image is None:
            return self.pictures.atlas(atlas).frames
        return self.pictures.fit(image, atlas, partial(self.resolve, "image"))

    @property
    def framed_files(self) -> set[str]:
        """The atlases that the game has named so far, and the pictures for which `frames_of` gives frames."""
        return self.pictures.framed

    def prefabs_that_set(self, component: type, key: str) -> Family:
        """Those for which the game's files write a component's key, or assign it in code. Ask once it has loaded."""
        if (wanted := keys_of(component)[key]) not in self._all_setters:
            names = (each.names if each else self.prefabs for each in self._setters.get(wanted, ()))
            self._all_setters[wanted] = Family(key, frozenset[str]().union(*names))
        return self._all_setters[wanted]

    def note_set(self, written: Field, prefabs: Family | None) -> None:
        if self.nodes is not None:
            self._setters.setdefault(written, set()).add(prefabs)

    def count_node(self, amount: int = 1) -> None:
        """Formulas and inheritance let a small file stand for a great deal of code, so loading has a limit in all."""
        if self.nodes is not None:
            self.nodes += amount
            if self.nodes > self.limits.total_nodes:
                try:
                    self.limits.check("total_nodes", self.nodes, "parts of code, with formulas and heirs written out,")
                except Fault as fault:
                    raise GiveUp([fault]) from None

    def add_prefabs(self, prefabs: Iterable[Prefab]) -> None:
        self.prefabs = {prefab.name: prefab for prefab in prefabs}
        for name in self.prefabs:  # before any family is made, so that each mask covers them all
            symbols.code_of(name)
        for prefab in self.prefabs.values():
            for ancestor in prefab.ancestors - {prefab.name}:
                self.prefabs[ancestor].descendants.append(prefab.name)

    def family(self, prefab: str | Family) -> Family:
        """A prefab and everything that extends it."""
        if isinstance(prefab, Family):
            return prefab
        if prefab not in self._families:
            known(prefab, self.prefabs, "prefab")
            members = frozenset([prefab, *self.prefabs[prefab].descendants])
            self._families[prefab] = Family(prefab, members)
        return self._families[prefab]

    def union(self, first: Family | None, second: Family | None) -> Family | None:
        """The prefabs of both. None stands for every prefab."""
        if first is None or second is None:
            return None
        if first.names >= second.names or second.names >= first.names:
            return first if first.names >= second.names else second
        return self.family_of(first.names | second.names, f"{first.label} or {second.label}")

    def family_of(self, names: frozenset[str], label: str) -> Family:
        if names not in self._families:
            self._families[names] = Family(label, names)
        return self._families[names]


def known(name: str, names: Iterable[str], what: str) -> str:
    """`name` if it is among `names`, else a fault with the nearest spelling."""
    if name not in names:
        raise Fault(f"there is no {what} called {name!r:.80}", hint=suggest(name, names))
    return name
