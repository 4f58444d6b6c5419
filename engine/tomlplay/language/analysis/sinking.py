"""What can be left until after a match loop, and then be done for all matches together."""

from collections.abc import Hashable, Iterable
from dataclasses import replace
from typing import NamedTuple, cast

from tomlplay.ecs.plan import GamePlan
from tomlplay.language.analysis.effects import ANYTHING, Effects, accesses_of, subject_of
from tomlplay.language.ir import nodes as ir
from tomlplay.language.ir.traversal import children, defined_variables, free_variables, walk, with_children
from tomlplay.schema.types import BOOL


class Sunk(NamedTuple):
    rule: ir.MatchLoop
    """In place of each statement that is sunk, it assigns outputs: that the match got there, and with what values."""
    outputs: list[ir.Variable]
    after: ir.Block
    """To be run for all matches, as arrays, once the last has had its turn."""
    headroom: float
    """For each match, how many more entities may exist on the way than would in order."""


def sink(rule: ir.MatchLoop, game: GamePlan, *, exclusive: bool) -> Sunk:
    """Take out of a rule each change that the rest of it cannot see. `exclusive` is as for `hoist`."""
    choice = _Choice(rule, game, exclusive)
    rewriter = _Rewriter(rule, choice)
    remaining = replace(rule, body=rewriter.block(rule.body))
    return Sunk(remaining, rewriter.outputs, tuple(rewriter.after), choice.headroom)


def _change_of(statement: ir.Node) -> ir.Node | None:
    """The node that makes a statement's change, if arrays make that change quicker."""
    match statement:
        case ir.SetField() | ir.AddToField():
            return statement
        case ir.Evaluate(action=ir.Destroy() | ir.Emit() | ir.Spawn() as action):
            return action
        case ir.Evaluate(action=ir.Call(function=function) as call) if function.vectorized or function.ordered:
            return call
    return None


def _sequence_of(node: ir.Node) -> Hashable:
    """Changes of one sequence must keep their order, so either all of them are sunk or none."""
    match node:
        case ir.Emit():
            return "event", node.event
        case ir.Call(function=function) if function.action:
            return "call", "" if function.ordered else function.name
        case ir.Spawn() | ir.Destroy():  # which share the limit on entities
            return "entities"
    return None


def _is_safe_read(node: ir.Node) -> bool:
    """Whether it reads state in a way that cannot fault."""
    if isinstance(node, ir.ReadField):
        return subject_of(node.source.owner) is not None and not node.source.may_lack
    return isinstance(node, ir.ReadVar)


def _left_to_spawn(node: ir.Node) -> list[ir.Node]:
    """A new entity's values are worked out when it is made, but for the reads that the loop can do for them."""
    if isinstance(node, ir.Query):
        return walk(node)
    return [] if _is_safe_read(node) else [node, *(each for child in children(node) for each in _left_to_spawn(child))]


class _Choice:
    """Starts from every change that could be sunk, and keeps in the loop those that something would notice."""

    def __init__(self, rule: ir.MatchLoop, game: GamePlan, exclusive: bool) -> None:
        nodes = walk(rule)
        self._effects, self._exclusive = Effects(game, rule), exclusive
        self._position = {node: number for number, node in enumerate(nodes)} | {rule: -1}
        self._sequences = {node: sequence for node in nodes if (sequence := _sequence_of(node))}
        self._destroys = any(isinstance(node, ir.Destroy) for node in nodes)
        self.moving: dict[ir.Node, list[ir.Node]] = {}
        """For each change that is sunk, the nodes that go with it."""
        self.dooms = False
        """Whether the loop must know what it has destroyed."""
        if not any(access.resource == ANYTHING and access.mode != "read" for access in self._effects):
            for change in filter(None, map(_change_of, nodes)):
                self.moving[change] = [change, *(_left_to_spawn(change.make) if isinstance(change, ir.Spawn) else ())]
        while noticed := self._noticed():
            for change in noticed:
                del self.moving[change]

    @property
    def headroom(self) -> float:
        counts = [change.count for change in self.moving if isinstance(change, ir.Spawn) and self._destroys]
        return sum(max(cast(float, count.value), 0.0) if isinstance(count, ir.Constant) else 1.0 for count in counts)

    def _noticed(self) -> list[ir.Node]:
        moved = {node for nodes in self.moving.values() for node in nodes}
        broken = {sequence for node, sequence in self._sequences.items() if node not in moved}
        self.dooms = False
        return [
            change
            for change, nodes in self.moving.items()
            if self._sequences.get(change) in broken
            or (self._destroys and isinstance(change, ir.Spawn) and not isinstance(change.count, ir.Constant | None))
            or not all(self._goes_unnoticed(node, moved) for node in nodes)
        ]

    def _goes_unnoticed(self, node: ir.Node, moved: set[ir.Node]) -> bool:
        for access in accesses_of(node, self._effects.game):
            for rival in self._effects.rivals(access):
                own = self._exclusive and access.subject and rival.subject
                for other in self._effects.made_by[rival]:
                    if own and (other in moved or self._position[other] < self._position[node]):
                        continue
                    if not isinstance(node, ir.Destroy):
                        return False
                    if other not in moved and isinstance(other, ir.MatchLoop | ir.Alive | ir.FindEntity):
                        self.dooms = True
                    elif not isinstance(other, ir.Destroy):
                        return False
        return True


class _Rewriter:
    def __init__(self, rule: ir.MatchLoop, choice: _Choice) -> None:
        self.outputs: list[ir.Variable] = []
        self.after: list[ir.If] = []
        self._choice = choice
        self._in_loop = defined_variables(walk(rule))
        self._kept: list[ir.Statement] = []
        """What the loop does in place of the statement being sunk."""

    def block(self, statements: Iterable[ir.Statement]) -> ir.Block:
        rewritten: list[ir.Statement] = []
        follows_sunk = False
        for statement in statements:
            is_sunk = _change_of(statement) in self._choice.moving
            if is_sunk:
                rewritten += self._sink(statement, follows_sunk)
            elif isinstance(statement, ir.If):
                arms = tuple(replace(arm, body=self.block(arm.body)) for arm in statement.arms)
                rewritten.append(replace(statement, arms=arms, otherwise=self.block(statement.otherwise)))
            else:
                rewritten.append(statement)
            follows_sunk = is_sunk
        return tuple(rewritten)

    def _sink(self, statement: ir.Statement, follows_sunk: bool) -> list[ir.Statement]:
        span, change = statement.span, _change_of(statement)
        self._kept = []
        moved: list[ir.Statement] = []
        if isinstance(change, ir.Spawn):
            count, key = change.count and self._captured(change.count), self._captured(change.key)
            make = cast(ir.Expression, self._with_reads_captured(change.make))
            own = {change.birth, change.index}
            needed = [each for each in free_variables(make) if each in self._in_loop and each not in own]
            moved += [ir.Assign(span, each, self._captured(ir.Load(span, each.type, each))) for each in needed]
            moved.append(ir.Evaluate(span, replace(change, count=count, key=key, make=make)))
        elif isinstance(change, ir.Destroy) and self._choice.dooms:
            entity = ir.Variable("", change.entity.type, ir.Role.TEMPORARY)
            doomed = ir.Load(span, entity.type, entity)
            self._kept += [ir.Assign(span, entity, change.entity), ir.Doom(span, doomed)]
            moved.append(ir.Evaluate(span, replace(change, entity=self._output("value", doomed))))
        else:
            moved.append(cast(ir.Statement, self._with_operands_captured(statement, change)))
        kept = self._kept
        cannot_fault = all(isinstance(each, ir.Doom | ir.Assign) and _is_plain(each) for each in kept)
        if follows_sunk and cannot_fault:  # whichever match gets to the one gets to the other
            [arm] = self.after[-1].arms
            self.after[-1] = replace(self.after[-1], arms=(replace(arm, body=(*arm.body, *moved)),))
        else:
            reached = self._output("reached", ir.Constant(span, BOOL, True))
            self.after.append(ir.If(span, (ir.Arm(span, reached, tuple(moved)),), ()))
        return kept

    def _with_operands_captured(self, node: ir.Node, change: ir.Node | None) -> ir.Node:
        if isinstance(node, ir.Expression) and node is not change:
            return self._captured(node)
        return with_children(node, lambda child: self._with_operands_captured(child, change))

    def _with_reads_captured(self, node: ir.Node) -> ir.Node:
        if _is_safe_read(node):
            return self._captured(cast(ir.Expression, node))
        return node if isinstance(node, ir.Query) else with_children(node, self._with_reads_captured)

    def _captured(self, value: ir.Expression) -> ir.Expression:
        is_known = isinstance(value, ir.Constant) or (
            isinstance(value, ir.Load) and value.variable not in self._in_loop
        )
        return value if is_known else self._output("value", value)

    def _output(self, name: str, value: ir.Expression) -> ir.Load:
        self.outputs.append(variable := ir.Variable(name, value.type, ir.Role.OUTPUT))
        self._kept.append(ir.Assign(value.span, variable, value))
        return ir.Load(value.span, value.type, variable)


def _is_plain(statement: ir.Doom | ir.Assign) -> bool:
    return isinstance(statement, ir.Doom) or isinstance(statement.value, ir.Load) or _is_safe_read(statement.value)
