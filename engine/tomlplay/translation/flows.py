"""Which texts can reach each place of a game: a flow-insensitive analysis of all its IR."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import groupby
from typing import cast

from tomlplay.base import symbols
from tomlplay.base.allocator import without_collecting
from tomlplay.ecs.plan import GamePlan
from tomlplay.ecs.texts import TextSource
from tomlplay.language.analysis.uses import Usage
from tomlplay.language.ir import flow
from tomlplay.language.ir import nodes as ir
from tomlplay.language.ir.traversal import children, deep_recursion, walk
from tomlplay.language.library import collections, data, intrinsics, lists, strings, tables
from tomlplay.language.library.intrinsics import Gives
from tomlplay.language.library.maths import Sampling
from tomlplay.language.library.signatures import signature_of
from tomlplay.language.records import Record
from tomlplay.language.syntax.source import Code
from tomlplay.language.syntax.templates import split_template
from tomlplay.schema import types
from tomlplay.schema.collections import CollectionType, ListType, TupleType
from tomlplay.schema.declarations import Field
from tomlplay.schema.types import TEXT, Family, ValueType
from tomlplay.translation.functions import all_steps, constants, last_step, slice_of
from tomlplay.translation.operations import Operations, literal
from tomlplay.translation.phrases import Cell, Hole, Phrase, Series, Wildcard
from tomlplay.translation.templates import Blank, pieces_of, unfolded

_COMMA = Phrase.of([", "], None)
_SAME_COLLECTION = "copy", "from_data", "converted", "weighed", "unpack"


def own_cell(source: TextSource) -> Cell:
    """Of texts that Python code makes. A hole can hold any text, or several with commas between."""
    hole = Cell(Wildcard.ANYTHING, Series(_COMMA, Cell(Wildcard.ANYTHING)))

    def parts(template: str) -> Iterator[str | Hole]:
        for piece in split_template(Code.alone(template, "a text of the engine or of a plugin")):
            if isinstance(piece, str):
                yield piece
            else:
                name = piece.expression.text
                yield Hole(f"{{{name}}}", Cell(Wildcard.TYPED) if name in source.verbatim else hole)

    return Cell(Wildcard.ANYTHING, *(Phrase.of(parts(template), source.place) for template in source.own_texts))


class TextFlows:
    @deep_recursion()
    @without_collecting()
    def __init__(self, game: GamePlan, usage: Usage) -> None:
        self.game, self.graph = game, Operations()
        self.stores: defaultdict[Hashable, Cell] = defaultdict(Cell)
        """Of vars, locals, fields, events, and the arguments and results of calls."""
        self.typed_vars: set[ir.VarName] = set()
        """Those that text fields write to, or into."""
        self.done: set[Hashable] = set()
        self._sources: dict[TextSource, Cell] = {}
        for unit, scenes in usage.scenes_of.items():
            for scene in scenes:
                tracer = _Tracer(self, scene)
                for part in unit.parts:
                    tracer.trace(part.node)
                if not tracer.depends_on_scene:
                    break
        for function, source in game.texts.results:
            self.graph.pipe(self._new_cell(source), self.stores["result", function])
        for prefab, var, value, place in game.texts.spawned:
            self.graph.pipe(self.graph.written(value, place, {}), self.stores[var, prefab])
        for scene, name, value, place in game.texts.assigned:
            self.graph.pipe(self.graph.written(value, place, {}), self.stores["var", scene, name])
        self.graph.solve()

    def cell_of(self, source: TextSource) -> Cell:
        if source not in self._sources:
            with deep_recursion(), without_collecting():
                self._sources[source] = self._new_cell(source)
                self.graph.solve()
        return self._sources[source]

    def _new_cell(self, source: TextSource) -> Cell:
        match source.owner:
            case Record() as record:
                nodes = record.items.get(source.name) or filter(None, [record.values.get(source.name)])
                chosen = list(nodes)[slice(None) if source.item is None else slice(source.item, source.item + 1)]
                return self.graph.union(map(_Tracer(self, record.scene).trace, chosen))
            case Field() as field:
                return self.field(field, None)
            case str(function):
                return self.stores["argument", function, source.name]
        return own_cell(source)

    def field(self, field: Field, family: Family | None, *, to_write: bool = False) -> Cell:
        if not _can_hold_text(field.type):
            return Cell()
        names = family.names if family else frozenset(self.game.prefabs)
        if (key := (field, names, to_write)) not in self.stores:
            for prefab in sorted(names):
                ends = self.stores[field, prefab], self.stores[key]
                self.graph.pipe(*(ends[::-1] if to_write else ends))
        return self.stores[key]


def _can_hold_text(value_type: ValueType) -> bool:
    return value_type is TEXT or isinstance(value_type, types.Symbol | CollectionType | data.DataType)


def _key_in(holder: ir.Expression, key: ir.Expression) -> Hashable:
    """A key or index that is written out, or else None."""
    value = key.value if isinstance(key, ir.Constant) else None
    is_list = isinstance(holder.type, ListType | TupleType | data.DataList)
    return value if isinstance(value, str) or (is_list and isinstance(value, float) and value >= 0) else None


def _is_typed(value: ir.Expression) -> bool:
    return isinstance(value, ir.Load) and value.variable.is_players and value.type is TEXT


class _Tracer:
    def __init__(self, flows: TextFlows, scene: str | None) -> None:
        self.depends_on_scene = False
        self._flows, self._graph, self._stores, self._scene = flows, flows.graph, flows.stores, scene
        self._narrowed: dict[ir.Variable, Cell] = {}
        """What the conditions around the present code leave of a variable's values."""
        self._routine: flow.Routine | None = None

    def trace(self, node: ir.Node) -> Cell:
        match node:
            case ir.Constant():
                return self._constant(node)
            case ir.Load():
                return Cell(Wildcard.TYPED) if _is_typed(node) else self._variable(node.variable)
            case ir.ReadVar():
                return self._var(node.var)
            case ir.ReadField(source=source):
                self.trace(source)
                return self._flows.field(source.field, source.holders)
            case ir.Apply():
                return self._applied(node)
            case flow.Use():
                return self._used(node, [self.trace(each) for each in node.arguments])
            case ir.Join():
                return self._template(node)
            case ir.Show():
                return self._shown(self.trace(node.value), node.value.type)
            case ir.Let() | flow.Do():
                return [self.trace(each) for each in children(node)][-1]
            case ir.Conditional():
                self.trace(node.test)
                return self._graph.union(self._branch(node, holds) for holds in (True, False))
            case ir.Switch():
                self.trace(node.selector)
                return self._graph.union(map(self.trace, node.branches))
            case ir.PrefabOf():
                self.trace(node.entity)
                return self._shown_prefabs(node.entity.type)
            case ir.Reduce(query=query):
                given = [self.trace(each) for each in (*children(query), *filter(None, [node.argument]))]
                element = given[-1 - bool(node.argument)]
                return self._graph.list_of(element) if isinstance(node.type, CollectionType) else element
            case ir.Call():
                return self._called(node)
            case flow.Invoke():
                for parameter, passed in zip(node.routine.parameters, node.arguments, strict=True):
                    self._store(passed, self._stores[parameter])
                return self._stores[node.routine]
        self._statement(node)
        return Cell()

    def _store(self, value: ir.Expression, target: Cell) -> None:
        self._graph.pipe(self.trace(value), target)

    def _statement(self, node: ir.Node) -> None:
        match node:
            case ir.Assign(variable=variable):
                self._graph.pipe(value := self.trace(node.value), self._stores[variable])
                self._graph.pipe(value, self._variable(variable))
            case ir.SetVar():
                self._store(node.value, self._var(node.var))
                if _is_typed(node.value):
                    self._var(node.var).is_players = True
                    self._flows.typed_vars.add(node.var)
            case ir.SetField(target=target):
                self.trace(target)
                self._store(node.value, self._flows.field(target.field, target.holders, to_write=True))
                for prefab in target.holders.names if _is_typed(node.value) and target.holders else ():
                    self._stores[target.field, prefab].is_players = True
            case ir.Emit():
                for each in node.arguments:
                    self._store(each.value, self._stores["event", node.event, each.name])
            case ir.Make(template=template):
                self._first_values(node.given, template)
                self.trace(template)
            case ir.Template():
                self.depends_on_scene = True
                if (node, self._scene) not in self._flows.done:
                    self._flows.done.add((node, self._scene))
                    self._first_values((*node.constants, *node.early, *node.late), node)
            case flow.For():
                for variable, source in zip(node.variables, node.sources, strict=True):
                    self._graph.pipe(self._graph.item(self.trace(source)), self._stores[variable])
                self._block(node.body)
            case ir.If():
                self._arms(node.arms, node.otherwise)
            case flow.Routine():
                self._routine = node
                self._block(node.body)
            case flow.Return(value=ir.Expression() as value):
                self._store(value, self._stores[self._routine])
            case _:
                self._block(children(node))

    def _block(self, nodes: ir.Block | list[ir.Node]) -> None:
        for node in nodes:
            self.trace(node)

    def _first_values(self, values: tuple[ir.FieldValue, ...], template: ir.Template) -> None:
        for each in values:
            if _can_hold_text(each.field.type):
                self._store(each.value, self._stores[each.field, template.prefab])
            elif not isinstance(each.value, ir.Constant):
                self.trace(each.value)

    def _variable(self, variable: ir.Variable) -> Cell:
        if variable.event:
            return self._stores["event", variable.event, variable.name]
        if variable.role is ir.Role.PROVIDED:
            return self._result_of(variable.name)
        return self._narrowed.get(variable) or self._stores[variable]

    def _var(self, var: ir.VarName) -> Cell:
        self.depends_on_scene |= var.in_scene
        return self._stores["var", self._scene if var.in_scene else None, var.name]

    def _result_of(self, name: str) -> Cell:
        self._graph.add(result := self._stores["result", name], Wildcard.ANYTHING)
        return result

    # Conditions

    @contextmanager
    def _assuming(self, test: ir.Expression, holds: bool) -> Iterator[None]:
        before, self._narrowed = self._narrowed, dict(self._narrowed)
        self._narrow(test, holds)
        yield
        self._narrowed = before

    def _narrow(self, test: ir.Expression, holds: bool) -> None:
        if isinstance(test, ir.Logical) and test.stop_at != holds:
            for part in test.parts:
                self._narrow(part, holds)
        elif (found := all_steps(test)) and isinstance(found.source, ir.Load):
            variable, passes = found.source.variable, found.function
            self._narrowed[variable] = self._graph.filtered(self._variable(variable), lambda it: passes(it) == holds)

    def _branch(self, node: ir.Conditional, holds: bool) -> Cell:
        with self._assuming(node.test, holds):
            return self.trace(node.then if holds else node.otherwise)

    def _arms(self, arms: tuple[ir.Arm, ...], otherwise: ir.Block) -> None:
        before, self._narrowed = self._narrowed, dict(self._narrowed)
        for arm in arms:
            self.trace(arm.test)
            with self._assuming(arm.test, True):
                self._block(arm.body)
            self._narrow(arm.test, False)
        self._block(otherwise)
        for variable, narrowed in before.items():  # an arm may have assigned it
            if any(isinstance(it, ir.Assign) and it.variable is variable for it in walk(*arms, *otherwise)):
                self._graph.pipe(self._stores[variable], narrowed)
        self._narrowed = before

    # Values

    def _constant(self, node: ir.Constant) -> Cell:
        if not _can_hold_text(node.type):
            return Cell()
        if node.origin:
            return self.trace(node.origin)
        if node not in self._stores:
            value: object = node.value
            if isinstance(node.type, data.DataType):
                value = collections.from_data(node.type).function(value)  # type: ignore[misc]
            elif isinstance(node.type, types.Symbol):
                value = symbols.NAMES[cast(int, value)]
            places = node.places if isinstance(node, ir.Data) else {}
            self._stores[node] = self._graph.written(value, node.span.place, places)
        return self._stores[node]

    def _applied(self, node: ir.Apply) -> Cell:
        operation, given = node.operation, [self.trace(each) for each in node.arguments]
        if not _can_hold_text(node.type):
            return Cell()
        match operation:
            case data.TableField():
                return self._graph.item(given[0], operation.name.removeprefix("field[")[:-1])
            case data.ListItem():
                return self._graph.item(given[0], _key_in(*node.arguments))
            case Sampling():
                return self._graph.keys(given[-1])
        return given[0] if len(given) == 1 else self._graph.union(given)

    def _called(self, node: ir.Call) -> Cell:
        name, graph = node.function.name, self._graph
        result = graph.union([self._result_of(name)] if _can_hold_text(node.type) else [])
        given = {each.name: self.trace(each.value) for each in node.arguments}

        def pass_on_typed(value: object) -> None:
            if value is Wildcard.TYPED:
                graph.add(result, Wildcard.TYPED)

        for parameter, cell in given.items():
            graph.pipe(cell, self._stores["argument", name, parameter])
            graph.each(cell, pass_on_typed)
        if signature_of(node.function.run).sets_scene_vars:
            scene, *values = node.arguments
            named = constants((scene.value,))
            for target in [symbols.NAMES[named[0]]] if named else self._flows.game.scenes:
                for each in values:
                    graph.pipe(given[each.name], self._stores["var", target, each.name])
        return result

    def _template(self, node: ir.Join) -> Cell:
        parts: list[str | Hole] = []
        for source, group in groupby(pieces_of(node), self._edited_text):
            pieces = list(group)
            holes = [piece if isinstance(piece, str) else self._hole(piece) for piece in pieces]
            if source and len(pieces) > 1:  # as in `word[:1].upper() + word[1:]`, whose parts mean nothing apart
                steps = [it.function for piece in pieces if (it := all_steps(cast(Blank, piece).value))]
                whole = self._graph.edited(source, lambda text, steps=steps: "".join(step(text) for step in steps))  # type: ignore[misc]
                cells = [whole, *[literal("")] * (len(holes) - 1)]
                holes = [replace(cast(Hole, hole), cell=cell) for hole, cell in zip(holes, cells, strict=True)]
            parts += holes
        return Cell(Phrase.of(parts, node.span.place))

    def _edited_text(self, piece: str | Blank) -> Cell | None:
        found = None if isinstance(piece, str) else all_steps(piece.value)
        return self.trace(found.source) if found else None

    def _hole(self, blank: Blank) -> Hole:
        value = unfolded(blank.value)
        is_number = isinstance(value, ir.Show) and value.value.type is types.NUMBER
        return Hole(blank.written, self.trace(value), blank.spec, is_number)

    def _shown_prefabs(self, entity: ValueType) -> Cell:
        family, prefabs = getattr(entity, "family", None), self._flows.game.prefabs
        return Cell(*(Phrase.of([name], prefabs[name].place) for name in sorted(family.names if family else prefabs)))

    def _shown(self, cell: Cell, shown: ValueType, *, in_brackets: bool = False) -> Cell:
        """A value as a template shows it."""
        graph = self._graph
        if not isinstance(shown, CollectionType):
            return (
                cell if _can_hold_text(shown) else Cell(Wildcard.NUMBER if shown is types.NUMBER else Wildcard.ANYTHING)
            )
        parts = {key: part for key, part in shown.parts.items() if key != "key" or "item" not in shown.parts}
        items = graph.union(
            self._shown(graph.item(cell, None if key == "item" else key), part, in_brackets=True)
            for key, part in parts.items()
        )
        if not isinstance(shown, ListType | TupleType):
            keys = graph.union([graph.keys(cell), Cell(Wildcard.ANYTHING)])
            items = Cell(Phrase.of([Hole("{key}", keys), ": ", Hole("{item}", items)], None))
        series = Cell(Series(_COMMA, items))
        return Cell(Phrase.of(["[", Hole("{items}", series), "]"], None)) if in_brackets else series

    def _used(self, node: flow.Use, given: list[Cell]) -> Cell:
        intrinsic, arguments, graph = node.intrinsic, node.arguments, self._graph
        if intrinsic is intrinsics.MAKE_LIST:
            return graph.holding(enumerate(given))
        if intrinsic is intrinsics.MAKE_TABLE:
            return graph.holding(
                zip((_key_in(node, key) for key in arguments[::2]), given[1::2], strict=True), given[::2]
            )
        if intrinsic.changes or intrinsic is intrinsics.GATHER:
            return self._changed(node, given)
        if not (arguments and _can_hold_text(node.type)):
            return Cell()
        if arguments[0].type is TEXT:
            return self._from_text(node, given)
        if intrinsic.name in _SAME_COLLECTION:
            return given[0]
        if intrinsic.name == "show":
            return self._shown(given[0], arguments[0].type)
        if intrinsic in (intrinsics.ITEM, tables.GET):
            return graph.union([graph.item(given[0], _key_in(*arguments[:2])), *given[2:]])
        if intrinsic is lists.LISTED and not isinstance(arguments[0].type, ListType | TupleType):
            return graph.list_of(graph.keys(given[0]))
        if intrinsic is lists.SLICE and (ends := constants(arguments[1:])) is not None:
            return graph.part_of(given[0], slice_of(*ends))
        if intrinsic.name == "from_component" or intrinsic.gives is Gives.NEW:
            return Cell(Wildcard.ANYTHING)
        items = [graph.item(each) for each in given[: 1 + (intrinsic is lists.JOINED)]]
        return items[0] if intrinsic.gives is Gives.ITEM else graph.list_of(*items)

    def _changed(self, node: flow.Use, given: list[Cell]) -> Cell:
        intrinsic, arguments, graph = node.intrinsic, node.arguments, self._graph
        if intrinsic is intrinsics.SET_ITEM:
            graph.put(given[1], given[0], _key_in(arguments[1], arguments[2]), given[2])
            if _is_typed(arguments[0]):
                self._flows.typed_vars.update(it.var for it in walk(arguments[1]) if isinstance(it, ir.ReadVar))
            return Cell()
        whole = given[0]
        if intrinsic in (intrinsics.APPEND, intrinsics.GATHER, lists.INSERT):
            is_entry = intrinsic is intrinsics.GATHER and len(given) == 3
            graph.put(whole, given[-1], keys=given[1] if is_entry else None)
        elif intrinsic in (lists.EXTEND, lists.SET_SLICE):
            graph.put(whole, graph.item(given[1]))
        items = graph.item(whole)
        if isinstance(arguments[0].type, ListType) and intrinsic not in (intrinsics.APPEND, intrinsics.GATHER):
            graph.put(whole, items)  # any item can now be at any index
        return graph.union([items, *given[2:]]) if _can_hold_text(node.type) else Cell()

    def _from_text(self, node: flow.Use, given: list[Cell]) -> Cell:
        intrinsic, arguments, graph, text = node.intrinsic, node.arguments, self._graph, given[0]
        first = constants(arguments[1:2])
        if intrinsic in (strings.UPPER, strings.LOWER):
            return graph.cased(text, str.upper if intrinsic is strings.UPPER else str.lower)
        if intrinsic is strings.JOIN:
            return graph.joined(text, given[1])
        if intrinsic is strings.SPLIT and first and first[0] != "":
            return graph.split(text, first[0])
        if intrinsic is strings.REPLACE and first and first[0]:
            new = arguments[2]
            if not isinstance(new, ir.Constant) or new.origin:
                return graph.filled_in(text, Hole(first[0], given[2], is_marker=True))
        if step := last_step(node):
            return graph.edited(text, step.function, into_holes=intrinsic is not strings.STRIP)
        # It is cut in a way that only running tells. A list of letters, or one of them, is nothing to translate.
        is_letters = intrinsic in (lists.LISTED, intrinsics.ITEM)
        result = Cell(Wildcard.TYPED) if is_letters else graph.union([text, Cell(Wildcard.ANYTHING)])
        return result if node.type is TEXT else graph.list_of(result)
