"""How generated code reaches vars, entities and their fields."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import cache
from typing import Literal

from tomlplay.base.faults import Fault
from tomlplay.ecs.memory import TEXT_OVERHEAD
from tomlplay.ecs.storage import Storage
from tomlplay.ecs.world import World
from tomlplay.language.analysis.invariants import LEAVING, steady_vars
from tomlplay.language.analysis.sinking import counted_family
from tomlplay.language.backends.array.fields import lacking_message
from tomlplay.language.backends.array.texts import claimed
from tomlplay.language.backends.scalar.emitter import Emitter, Term, Terms, parts_of
from tomlplay.language.backends.scalar.listing import store
from tomlplay.language.ir import nodes as ir
from tomlplay.language.ir.traversal import has_loop, walk
from tomlplay.language.library.strings import CHARACTERS_PER_STEP
from tomlplay.language.library.text import check_length
from tomlplay.schema.collections import CollectionType
from tomlplay.schema.declarations import Field, Home
from tomlplay.schema.types import Family, ValueType

Identity = Literal["alive", "births", "prefabs", "ids"]

_MOST_UNCLAIMED = 1 << 14  # characters
_WIDEST_CHARACTER = 4  # bytes


def _require(storage: Storage, place: ir.FieldOf, row: int) -> None:
    if not storage.has_one(place.field, row):
        raise Fault(lacking_message(place, storage.prefabs.item(row)), place.span.place)


def _text_room(world: World) -> int:
    """The characters that can be made with no claim. Any text that is too long overruns it."""
    return min(_MOST_UNCLAIMED, world.game.limits.text)


def _claim_texts(world: World, last: str, left: int, in_loop: bool) -> int:
    check_length(world.game.limits, len(last))
    size = (room := _text_room(world)) - left
    world.internal.run.memory.claim_text(_WIDEST_CHARACTER * size)
    if in_loop:
        world.internal.run.budget.spend(size // CHARACTERS_PER_STEP)
    return room


def _fetch_identities(storage: Storage, column: Identity) -> object:
    return getattr(storage, column).data


def _fetch_generation(storage: Storage) -> object:
    return storage.generation


def _fetch_cells(storage: Storage, field: Field, axis: int) -> object:
    return storage.cells(field, axis).values


def _fetch_index(storage: Storage, field: Field) -> object:
    return storage.cells(field).index


def _counter(storage: Storage) -> Callable[[Family], float]:
    return cache(lambda family: float(storage.count(family)))


class Addressing:
    """Asks storage for each value, which costs nothing up front."""

    meters_texts = False
    """Whether `account_for` also takes the steps for making a text."""

    def __init__(self, emitter: Emitter) -> None:
        self.emitter = emitter

    @property
    def world(self) -> Term:
        emitter = self.emitter
        return emitter.at_start("world", lambda: emitter.copy(emitter.parameters["turn"].dot("world"), "world"))

    @property
    def storage(self) -> Term:
        return self.emitter.at_start(
            "storage", lambda: self.emitter.copy(self.world.dot("internal").dot("storage"), "storage")
        )

    def constant_in_turn(self, key: object, make: Callable[[], Term]) -> Term:
        return self.emitter.remember(key, make)

    def _vars(self, var: ir.VarName) -> Term:
        def holder() -> Term:
            return self.emitter.copy(
                (self.world if var.in_scene else self.world.dot("internal").dot("run")).dot("vars"), "vars"
            )

        return self.constant_in_turn(("vars", var.in_scene), holder)

    def read_var(self, var: ir.VarName, value_type: ValueType) -> Terms:
        value = self._vars(var)[var.name]
        return (value[0], value[1]) if value_type.paired else value

    def set_var(self, var: ir.VarName, value_type: ValueType, value: Terms) -> None:
        self._vars(var)[var.name] = value

    def identity(self, column: Identity, row: Term) -> Term:
        return self.emitter.pure_call(self.storage.dot(column).dot("item"), row)

    def is_alive(self, row: Term) -> Term:
        return self.emitter.both(row >= 0, lambda: self.identity("alive", row))

    def find(self, stored: Term) -> Term:
        return self.emitter.pure_call(self.storage.dot("find_one"), stored)

    def rows(self, family: Family) -> Term:
        return self.emitter.call(self.emitter.call(self.storage.dot("members"), family, by_id=True).dot("tolist"))

    def count(self, family: Family) -> Term:
        return self.emitter.pure_call(self.storage.dot("count"), family) * 1.0

    def require(self, place: ir.FieldOf, row: Term) -> None:
        """Make sure that an entity has a field."""
        with nullcontext() if place.may_lack else self.emitter.branch(self.storage.dot("stripped")):
            self.emitter.call(_require, self.storage, place, row)

    def read(self, place: ir.FieldOf, row: Term, axis: int) -> Term:
        value = self.emitter.call(self.storage.dot("read_one"), place.field, row, axis)
        value.is_finite = True
        return value

    def write(self, place: ir.FieldOf, row: Term, value: Terms) -> None:
        self.emitter.call(self.storage.dot("write"), place.field, row, value, place.axis)

    def account_for(self, text: Term) -> Term:
        """Hold a text that has just been made to the limits."""
        return self.emitter.call(claimed, self.world, text)

    @contextmanager
    def around_loop(self, nodes: list[ir.Node]) -> Iterator[None]:
        """`nodes` are those of a loop of the game's."""
        yield

    def after_growth(self) -> None:
        """Follows a call that may have made or destroyed entities."""

    def after_loss(self) -> None:
        """Follows a call that has only destroyed some."""

    def write_back(self) -> None:
        """Follows a match loop."""


class ByViews(Addressing):
    """Indexes views of the columns. Storage keeps them together, so one look-up fetches all that a function uses."""

    def __init__(self, emitter: Emitter) -> None:
        super().__init__(emitter)
        self._targets: list[ast.expr] = []
        fetchers = self._fetchers = list[Callable[[Storage], object]]()  # both grow as the function is written

        def fetch_views(storage: Storage) -> list[object]:
            return [fetch(storage) for fetch in fetchers]

        self._fetch_views = fetch_views

    def _fetch(self) -> None:
        views, targets = self.storage.dot("views")[self._fetch_views], self._targets
        self.emitter.do(lambda fresh: ast.Assign([ast.Tuple(targets, ast.Store())], fresh), views)

    def _view(self, stem: str, fetch: Callable[..., object], *arguments: object) -> Term:
        """`fetch(storage, *arguments)`, which goes stale when storage grows."""

        def add() -> Term:
            self.emitter.at_start("views", self._fetch)
            self._fetchers.append(lambda storage: fetch(storage, *arguments))
            self._targets.append(store((view := self.emitter.variable(stem, *arguments[:1])).register))
            return view

        return self.emitter.at_start((fetch, *arguments), add)

    def after_growth(self) -> None:
        with self.emitter.branch(self.storage.dot("generation") != self._view("generation", _fetch_generation)):
            self._fetch()

    def identity(self, column: Identity, row: Term) -> Term:
        return self._identities(column)[row]

    def _identities(self, column: Identity) -> Term:
        return self._view(column, _fetch_identities, column)

    def _cell(self, place: ir.FieldOf, row: Term, axis: int) -> tuple[Term, Term]:
        field = place.field
        cells = self._view("cells", _fetch_cells, field, axis)
        if field.home is not Home.VAR:
            return cells, row
        index = self._view("index", _fetch_index, field)
        return cells, self.emitter.remember((field, row.register), lambda: index[row])

    def read(self, place: ir.FieldOf, row: Term, axis: int) -> Term:
        if place.field.home is Home.OBJECT:  # which a plugin may have filled with anything
            return super().read(place, row, axis)
        cells, index = self._cell(place, row, axis)
        return cells[index]

    def write(self, place: ir.FieldOf, row: Term, value: Terms) -> None:
        field, parts = place.field, parts_of(value)
        if not field.plain:
            writer = self._view("write", Storage.cell_writer, field, place.axis)
            self.emitter.call(writer, row, *parts)
            return
        for axis, part in enumerate(parts, place.axis or 0):
            cells, index = self._cell(place, row, axis)
            cells[index] = part


def _own_vars(nodes: list[ir.Node]) -> set[ir.VarName]:
    """Those that only a loop's own code touches."""
    if any(isinstance(node, LEAVING) for node in nodes):
        return set()
    in_groups = walk(*(node for node in nodes if isinstance(node, ir.Reduce)))
    touched = {node.var for node in nodes if isinstance(node, ir.ReadVar | ir.SetVar | ir.AddToVar)}
    return touched - {node.var for node in in_groups if isinstance(node, ir.ReadVar)}


class LongLoop(ByViews):
    """Also keeps vars and counts in Python's locals."""

    def __init__(self, emitter: Emitter, nodes: list[ir.Node], *, keeps_vars: bool) -> None:
        """`nodes` are all those of the function. One that `keeps_vars` must end with `write_back`."""
        super().__init__(emitter)
        self._own_vars = _own_vars(nodes) if keeps_vars else set()
        self.meters_texts = has_loop(nodes)
        self._dooms = any(isinstance(node, ir.Doom) for node in nodes)
        self._counted = list(dict.fromkeys(filter(None, map(counted_family, nodes))))
        self._is_steady = not any(isinstance(node, LEAVING) for node in nodes)
        self._changed_vars: dict[ir.VarName, Terms] = {}
        self._steady_vars: dict[ir.VarName, Terms] = {}

    def constant_in_turn(self, key: object, make: Callable[[], Term]) -> Term:
        return self.emitter.at_start(key, make)

    def _kept(self, var: ir.VarName, value_type: ValueType) -> Terms:
        def first_value() -> Terms:
            kept = self.emitter.variables("var", value_type.paired)
            self.emitter.assign(kept, Addressing.read_var(self, var, value_type))
            return kept

        return self.emitter.at_start(var, first_value)

    @contextmanager
    def around_loop(self, nodes: list[ir.Node]) -> Iterator[None]:
        outer = self._steady_vars
        self._steady_vars = outer | {read.var: self.read_var(read.var, read.type) for read in steady_vars(nodes)}
        yield
        self._steady_vars = outer

    def read_var(self, var: ir.VarName, value_type: ValueType) -> Terms:
        if var in self._steady_vars:
            return self._steady_vars[var]
        if var not in self._own_vars:
            return super().read_var(var, value_type)
        return self.emitter.copies(self._kept(var, value_type))

    def set_var(self, var: ir.VarName, value_type: ValueType, value: Terms) -> None:
        if var not in self._own_vars:
            super().set_var(var, value_type, value)
        elif isinstance(value_type, CollectionType):  # which must be where the limit on items can find it
            super().set_var(var, value_type, value)
            self.emitter.assign(self._kept(var, value_type), value)
        else:
            kept = self._changed_vars[var] = self._kept(var, value_type)
            self.emitter.assign(kept, value)

    def write_back(self) -> None:
        for var, value in self._changed_vars.items():
            self._vars(var)[var.name] = value

    def account_for(self, text: Term) -> Term:
        """Small texts are claimed together."""
        emitter = self.emitter

        def none_yet() -> Term:
            emitter.assign(room := emitter.variable("room"), emitter.pure_call(_text_room, self.world))
            return room

        room = emitter.at_start("room", none_yet)
        emitter.assign(room, room - (emitter.pure_call(len, text) + TEXT_OVERHEAD))
        with emitter.branch(room < 0):
            emitter.assign(room, emitter.call(_claim_texts, self.world, text, room, self.meters_texts))
        return text

    @property
    def _count(self) -> Term:
        return self.emitter.at_start(_counter, lambda: self.emitter.call(_counter, self.storage))

    def _tally(self, family: Family) -> Term:
        """What the loop adds to a count. If nothing else can change the count, it starts from that."""

        def start() -> Term:
            tally = self.emitter.variable("tally")
            self.emitter.assign(tally, Addressing.count(self, family) if self._is_steady else 0.0)
            return tally

        return self.emitter.at_start(("tally", family), start)

    def count(self, family: Family) -> Term:
        tally = self.emitter.copy(self._tally(family))
        return tally if self._is_steady else self.emitter.pure_call(self._count, family) + tally

    def tally(self, prefab: Family, amount: float) -> None:
        for family in self._counted:
            if prefab.codes <= family.codes:
                self.emitter.assign(self._tally(family), self._tally(family) + amount)

    def after_loss(self) -> None:
        if self._counted:
            self.emitter.call(self._count.dot("cache_clear"))

    def after_growth(self) -> None:
        self.after_loss()
        super().after_growth()

    def _identities(self, column: Identity) -> Term:
        if column != "alive" or not self._dooms:
            return super()._identities(column)
        emitter = self.emitter  # nothing in such a loop makes entities, so the copy cannot go stale
        return emitter.at_start(
            column, lambda: emitter.copy(self.storage.dot(column).method("copy").dot("data"), column)
        )

    def doom(self, row: Term) -> None:
        emitter = self.emitter
        with emitter.branch(self.is_alive(row) if self._counted else row >= 0):
            self._identities("alive")[row] = False
            for family in self._counted:
                is_member = emitter.look_up(family.mask, self.identity("prefabs", row))
                emitter.assign(self._tally(family), self._tally(family) - is_member)

    def find(self, stored: Term) -> Term:
        row = super().find(stored)
        return self.emitter.where(self.is_alive(row), row, -1) if self._dooms else row
