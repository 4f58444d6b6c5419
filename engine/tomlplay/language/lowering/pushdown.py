"""Tells each query that a loop or a sort goes through which members make any difference, so that an index can serve."""

from collections.abc import Container, Sequence
from dataclasses import replace
from typing import cast

from tomlplay.ecs.plan import GamePlan
from tomlplay.language.analysis.effects import Effects
from tomlplay.language.analysis.guards import assigned_once, opening_of, substituted
from tomlplay.language.analysis.planning import Clause, Plan, as_test
from tomlplay.language.analysis.purity import cannot_fault, meaning
from tomlplay.language.ir import flow
from tomlplay.language.ir import nodes as ir
from tomlplay.language.ir.building import applied, load, number, used
from tomlplay.language.ir.traversal import copied, defined_variables, free_variables, walk, with_children
from tomlplay.language.library import intrinsics, lists, operators, turnover
from tomlplay.schema.types import NOTHING, NUMBER, Family

_MOST_WANTED = 64


def pushed_down(rule: ir.MatchLoop, game: GamePlan) -> ir.MatchLoop:
    nodes = walk(rule)
    return cast(ir.MatchLoop, _Pusher(nodes, game).rewritten(rule)) if any(map(_group, nodes)) else rule


def _group(node: ir.Node) -> ir.Reduce | None:
    """The node, if it lists members of a prefab."""
    is_group = isinstance(node, ir.Reduce) and node.reduction == "rows" and isinstance(node.query.source, Family)
    return cast(ir.Reduce, node) if is_group else None


def _least(rows: ir.Reduce, tests: Sequence[Clause], rank: ir.Expression, wanted: int) -> ir.Reduce:
    filters = (*rows.query.filters, *(as_test(copied(each)) for each in tests))
    query = replace(rows.query, filters=filters, element=copied(rank))
    return replace(rows, reduction="least", query=query, argument=number(wanted, rows.span))


def _reversed_if(is_reversed: object, rank: ir.Expression) -> ir.Expression:
    return applied(NUMBER, operators.NEGATIVE, rank) if is_reversed else rank


class _Pusher:
    def __init__(self, nodes: list[ir.Node], game: GamePlan) -> None:
        self._game, self._private = game, assigned_once(nodes)
        self._taken = _items_taken(nodes, self._private)
        self._read = {node.variable for node in nodes if isinstance(node, ir.Load)}

    def rewritten(self, node: ir.Node) -> ir.Node:
        match node:
            case ir.Query():
                return node
            case ir.Let(assignments=[listing]) if ranked := self._ranked(node, listing.value):
                node = replace(node, assignments=(replace(listing, value=ranked),))
            case flow.For(sources=[source]) if rows := _group(source):
                node = self._loop(node, rows)
        return with_children(node, self.rewritten)

    def _guards(self, loop: flow.For, rows: ir.Reduce) -> tuple[list[Clause], list[ir.Statement]]:
        """Without the test that the member is alive, which comes first."""
        return opening_of(loop.body[1:], self._private, {loop.variables[0]: rows.query.member})

    def _ranked(self, node: ir.Let, items: ir.Expression) -> ir.Expression | None:
        """The items of a list that is made only to be sorted, or for its least, without those that cannot matter."""
        match node.body:
            case flow.Use(intrinsic=lists.SORTED, arguments=[_, keys, ir.Constant(value=is_reversed)]):
                wanted = self._taken.get(node, 0)
            case (
                ir.FindEntity(id=flow.Use(intrinsic=extreme, arguments=[_, keys]))
                | flow.Use(intrinsic=extreme, arguments=[_, keys])
            ) if extreme in lists.EXTREMES.values():
                wanted, is_reversed = 1, extreme is lists.EXTREMES["max"]
            case _:
                return None
        match items:
            case flow.Use(intrinsic=lists.IDS, arguments=[source]) if rows := _group(source):
                rank = _key(keys, ir.EntityId(rows.span, items.type, load(rows.query.member, rows.span)))
                if wanted and rank:
                    return replace(items, arguments=(_least(rows, [], _reversed_if(is_reversed, rank), wanted),))
            case flow.Do(body=[start, flow.For(sources=[source], turn=None) as loop]) if rows := _group(source):
                guards, rest = self._guards(loop, rows)
                rank = _key(keys, item) if (item := _gathered(rest)) else None
                if wanted and rank and Effects(self._game, loop).leave_alone(*guards, rank):
                    least = _least(rows, guards, _reversed_if(is_reversed, rank), wanted)
                    return replace(items, body=(start, replace(loop, sources=(least,))))
        return None

    def _loop(self, loop: flow.For, rows: ir.Reduce) -> flow.For:
        query, (guards, rest), turn = rows.query, self._guards(loop, rows), loop.turn in self._read and loop.turn
        effects = Effects(self._game, *loop.body)
        changing = defined_variables([loop, *walk(*loop.body)]) - defined_variables(walk(*guards))
        if guards and not turn and (rank := _rank_kept(guards, rest)):
            tests = [*guards[:-1], rank]
            if changing.isdisjoint(free_variables(*tests)) and _only_last_counts(rest, tests, query.member, effects):
                return replace(loop, sources=(_least(rows, guards[:-1], rank, 1),))
        if turn and query.filters:  # each member that passes them has a turn
            return loop
        wanted = _known_before(guards, changing, effects if query.filters else None, query.member)
        if not wanted or not Plan(query.member, [*query.filters, *wanted], lambda clause: True).index:
            return loop
        source: ir.Expression = replace(
            rows,
            reduction="rows" if effects.leave_alone(*wanted) else "scan",
            query=replace(query, wanted=tuple(map(copied, wanted))),
        )
        if not turn:
            return replace(loop, sources=(source,))
        begin, place = turnover.numbering(cast(Family, query.source))
        start = ir.Evaluate(rows.span, flow.Use(rows.span, NOTHING, begin, ()))
        numbered = ir.Assign(rows.span, turn, used(NUMBER, place, load(loop.variables[0], rows.span)))
        source = flow.Do(rows.span, rows.type, (start,), source, flow.Ownership.OWNED)
        return replace(loop, sources=(source,), body=(loop.body[0], numbered, *loop.body[1:]), turn=None)


def _known_before(
    guards: Sequence[Clause], changing: set[ir.Variable], effects: Effects | None, member: ir.Variable
) -> list[Clause]:
    """Those that read none of the `changing` locals, and nothing that the `effects` change."""
    known, changing = [], set(changing)
    for guard in guards:
        if changing.isdisjoint(free_variables(guard)) and (effects is None or effects.leave_alone(guard)):
            known.append(guard)
        elif cannot_fault(guard, member):
            changing |= defined_variables(walk(guard))
        else:
            break
    return known


def _rank_kept(guards: Sequence[Clause], then: Sequence[ir.Statement]) -> ir.Expression | None:
    """If the last test is that a value beats the best so far, which the statements then replace with it."""
    if not (isinstance(test := guards[-1], ir.Apply) and test.operation in (operators.LESS, operators.GREATER)):
        return None
    for (new, best), order in (test.arguments, operators.LESS), (test.arguments[::-1], operators.GREATER):
        changes = [each.value for each in then if isinstance(each, ir.Assign) and each.variable is meaning(best)]
        if new.type is NUMBER and list(map(meaning, changes)) == [meaning(new)]:
            return _reversed_if(test.operation is not order, new)
    return None


def _only_last_counts(
    statements: Sequence[ir.Statement], tests: Sequence[ir.Node], member: ir.Variable, effects: Effects
) -> bool:
    """Whether each turn that runs them only overwrites what the last did, where nothing in the loop looks."""
    read: list[ir.Node] = []
    for node in statements:
        match node:
            case ir.Assign(value=value) | ir.SetVar(value=value):
                read.append(value)
            case ir.SetField(target=ir.FieldOf(owner=ir.Load(variable=ir.Variable(role=ir.Role.BINDING)))):
                read += node.value, node.target
            case _:
                return False
    tested = {meaning(each) for each in walk(tests[-1]) if isinstance(each, ir.Expression)}
    return (
        all(cannot_fault(it, member) or (isinstance(it, ir.Expression) and meaning(it) in tested) for it in read)
        and defined_variables(statements).isdisjoint(free_variables(*read))
        and effects.leave_alone(*tests, *read)
    )


def _gathered(statements: Sequence[ir.Statement]) -> ir.Expression | None:
    match statements:
        case [ir.Evaluate(action=flow.Use(intrinsic=intrinsics.GATHER, arguments=[_, item]))]:
            return item
    return None


def _key(keys: ir.Expression, item: ir.Expression) -> ir.Expression | None:
    """What a member's item in a list is ordered by, if that is a number."""
    match keys, item:
        case ir.Constant(value=None), _:
            key: ir.Expression | None = item
        case (
            flow.Do(body=[_, flow.For(body=[ir.Assign(value=ir.FindEntity()) as named, *rest], turn=None)]),
            ir.EntityId(entity=ir.Load(variable=member)),
        ):
            key = _gathered([substituted(each, {named.variable: member}) for each in rest])
        case _:
            return None
    is_plain = key and key.type is NUMBER and not any(isinstance(each, flow.Invoke) for each in walk(key))
    return key if is_plain else None


def _items_taken(nodes: list[ir.Node], private: Container[ir.Variable]) -> dict[ir.Node, int]:
    """For the lists of which only the first few items are used, how many those are."""
    taken = {list_node: count for node in nodes for list_node, count in _taking(node)}
    loads: dict[ir.Variable, list[int]] = {}
    for node in nodes:
        if isinstance(node, ir.Load):
            loads.setdefault(node.variable, []).append(taken.get(node, 0))
    for node in nodes:
        if isinstance(node, ir.Assign) and node.variable in private and all(counts := loads.get(node.variable, [0])):
            taken[node.value] = max(counts)
    return taken


def _taking(node: ir.Node) -> list[tuple[ir.Node, int]]:
    match node:
        case flow.Use(intrinsic=intrinsics.ITEM, arguments=[items, ir.Constant(value=float(last))]):
            pass
        case flow.Use(
            intrinsic=lists.SLICE,
            arguments=[items, ir.Constant(value=start), ir.Constant(value=float(stop)), ir.Constant(value=None)],
        ) if start is None or cast(float, start) >= 0:
            last = stop - 1
        case ir.Apply(
            arguments=[flow.Use(intrinsic=intrinsics.LENGTH, arguments=[items]), ir.Constant(value=float(last))]
        ) if node.operation in operators.COMPARISONS:
            pass
        case _:
            return []
    return [(items, int(last) + 1)] if 0 <= last < _MOST_WANTED else []
