"""What can be left until after a match loop, and then be done for all matches together."""

from collections.abc import Hashable, Iterable
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple, cast

from tomlplay.ecs.plan import GamePlan
from tomlplay.language.analysis.effects import ANYTHING, Effects, accesses_of, subject_of
from tomlplay.language.ir import flow
from tomlplay.language.ir import nodes as ir
from tomlplay.language.ir.traversal import defined_variables, free_variables, is_scalar_only, walk, with_children
from tomlplay.schema.types import BOOL, Family


class Sunk(NamedTuple):
    rule: ir.MatchLoop
    """In place of each statement that is sunk, it assigns outputs: that the match got there, and with what values."""
    outputs: list[ir.Variable]
    after: ir.Block
    """To be run for all matches, as arrays, once the last has had its turn."""
    passed: ir.Variable | None
    """An output that is true for just the matches that pass the conditions."""
    headroom: float
    """For each match, how many more entities may exist on the way than would in order."""


def sink(rule: ir.MatchLoop, game: GamePlan, *, exclusive: bool) -> Sunk:
    """Take out of a rule each change that the rest of it cannot see.

    `exclusive` says that each match has one entity, and no other match has it.
    """
    choice = _Choice(rule, game, exclusive)
    rewriter = _Rewriter(rule, choice)
    remaining = replace(rule, body=rewriter.block(rule.body))
    outermost = (node.variable for node in remaining.body if isinstance(node, ir.Assign))
    passed = next((variable for variable in outermost if variable in rewriter.marks), None)
    return Sunk(remaining, rewriter.outputs, tuple(rewriter.after), passed, choice.headroom)


def _is_worth_sinking(node: ir.Node) -> bool:
    """Whether it is a statement whose change arrays make quicker."""
    if not isinstance(node, ir.Statement) or isinstance(node, ir.If) or any(map(is_scalar_only, walk(node))):
        return False
    match node:
        case ir.SetField(value=ir.Show() | ir.Join()):
            return False
        case ir.SetField() | ir.AddToField() | flow.Suspend() | ir.Evaluate(action=ir.Emit() | ir.Spawn()):
            return True
        case ir.Evaluate(action=ir.Destroy(entity=entity)):
            return isinstance(entity, ir.Load)  # which the loop can doom at no risk
        case ir.Evaluate(action=ir.Call(function=function)):
            return function.vectorized or function.ordered
    return False


def _sequence_of(node: ir.Node) -> Hashable:
    """Changes of one sequence must keep their order, so either all of them are sunk or none."""
    match node:
        case ir.Emit():
            return "event", node.event
        case flow.Suspend():
            return "waiting"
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


def _takes_turns_itself(node: ir.Node, other: ir.Node, subject: ir.Variable | None) -> bool:
    """Whether a call is sequential, and `other` is that call, or the rule's test that the call's entity is alive."""
    if not (isinstance(node, ir.Call) and node.function.uses and node.function.uses.sequential):
        return False
    return other is node or (isinstance(other, ir.MatchLoop) and subject is subject_of(node.arguments[0].value))


def counted_family(node: ir.Node) -> Family | None:
    """The prefab, if the node is `count(prefab)`."""
    return node.query.whole_family if isinstance(node, ir.Reduce) and node.reduction == "count" else None


def _tally_of(node: ir.Node) -> ir.Tally | None:
    """What a statement spawns, if that is known beforehand."""
    if isinstance(node, ir.Evaluate) and sum(isinstance(part, ir.Spawn) for part in walk(node)) > 1:
        return None
    match node:
        case ir.Evaluate(action=ir.Spawn(make=ir.Make(template=template), count=None)):
            return ir.Tally(node.span, template.family, 1.0)
        case ir.Evaluate(action=ir.Spawn(make=ir.Make(template=template), count=ir.Constant(value=float(count)))):
            return ir.Tally(node.span, template.family, max(count // 1, 0.0))
    return None


class _Choice:
    """Starts from every statement that could be sunk, and keeps in the loop those that something would notice."""

    def __init__(self, rule: ir.MatchLoop, game: GamePlan, exclusive: bool) -> None:
        nodes = walk(rule)
        self._effects, self._exclusive = Effects(game, rule), exclusive
        self._position = {node: number for number, node in enumerate(nodes)} | {rule: -1}
        self._sequences = {node: sequence for node in nodes if (sequence := _sequence_of(node))}
        self._destroys = any(isinstance(node, ir.Destroy) for node in nodes)
        self._in_groups = set(walk(*(node for node in nodes if isinstance(node, ir.Query))))
        self._counted = {part for node in nodes if counted_family(node) for part in walk(node)}
        self._tallied = {part for node in nodes if _tally_of(node) for part in walk(node) if isinstance(part, ir.Make)}
        is_opaque = any(access.resource == ANYTHING and access.mode != "read" for access in self._effects)
        self.sunk = {node: walk(node) for node in nodes if _is_worth_sinking(node) and not is_opaque}
        """Each statement, with its nodes."""
        self.captured: set[ir.Node] = set()
        """The reads in them that the loop must still do, since what they read will have changed."""
        self.dooms = False
        """Whether the loop must know what it has destroyed."""
        self.tallies = False
        """Whether it must know how many it has spawned."""
        while self._keep_what_is_noticed():
            pass

    @property
    def headroom(self) -> float:
        spawns = (node for nodes in self.sunk.values() for node in nodes if isinstance(node, ir.Spawn))
        counts = [spawn.count for spawn in spawns if self._destroys]
        return sum(max(cast(float, count.value), 0.0) if isinstance(count, ir.Constant) else 1.0 for count in counts)

    def _keep_what_is_noticed(self) -> bool:
        """Gives whether there was any."""
        moved = {node for nodes in self.sunk.values() for node in nodes} - self.captured
        broken = {sequence for node, sequence in self._sequences.items() if node not in moved}
        self.dooms = self.tallies = False
        noticed = {
            node
            for node in moved
            if self._sequences.get(node) in broken
            or (self._destroys and isinstance(node, ir.Spawn) and not isinstance(node.count, ir.Constant | None))
            or not self._goes_unnoticed(node, moved)
        }
        self.captured |= {node for node in noticed - self._in_groups if _is_safe_read(node)}
        self.sunk = {each: nodes for each, nodes in self.sunk.items() if (noticed - self.captured).isdisjoint(nodes)}
        return bool(noticed)

    def _goes_unnoticed(self, node: ir.Node, moved: set[ir.Node]) -> bool:
        for access in accesses_of(node, self._effects.game):
            for rival in self._effects.rivals(access):
                own = self._exclusive and access.subject and rival.subject
                for other in self._effects.made_by[rival]:
                    if own and (other in moved or self._position[other] < self._position[node]):
                        continue
                    if len(self._sequences) == 1 and _takes_turns_itself(node, other, rival.subject):
                        continue
                    is_count = other in self._counted and other not in moved
                    if is_count and node in self._tallied and access.mode == "spawn":
                        self.tallies = True
                    elif not isinstance(node, ir.Destroy):
                        return False
                    elif is_count or (
                        other not in moved and isinstance(other, ir.MatchLoop | ir.Alive | ir.FindEntity)
                    ):
                        self.dooms = True
                    elif not isinstance(other, ir.Destroy):
                        return False
        return True


class _Rewriter:
    def __init__(self, rule: ir.MatchLoop, choice: _Choice) -> None:
        self.outputs: list[ir.Variable] = []
        self.marks: set[ir.Variable] = set()
        """The outputs which say that a match got to some place."""
        self.after: list[ir.If] = []
        self._choice = choice
        self._in_loop = defined_variables(walk(rule))
        self._kept: list[ir.Statement] = []
        """What the loop does in place of the statements being sunk."""

    def block(self, statements: Iterable[ir.Statement]) -> ir.Block:
        rewritten: list[ir.Statement] = []
        for is_sunk, run in groupby(statements, self._choice.sunk.__contains__):
            stretch = list(run)
            rewritten += self._sink(stretch) if is_sunk else map(self._with_blocks_rewritten, stretch)
        return tuple(rewritten)

    def _with_blocks_rewritten(self, node: ir.Statement) -> ir.Statement:
        if not isinstance(node, ir.If):
            return node
        arms = tuple(replace(arm, body=self.block(arm.body)) for arm in node.arms)
        return replace(node, arms=arms, otherwise=self.block(node.otherwise))

    def _sink(self, stretch: list[ir.Statement]) -> list[ir.Statement]:
        """Whichever match gets to the first of these statements gets to them all."""
        span, self._kept = stretch[0].span, []
        moved = [self._moved(statement) for statement in stretch]
        needed = [ir.Load(span, each.type, each) for each in free_variables(*moved) if each in self._in_loop]
        restored = [ir.Assign(span, load.variable, self._output("value", load)) for load in needed]
        reached = self._output("reached", ir.Constant(span, BOOL, True))
        self.marks.add(reached.variable)
        self.after.append(ir.If(span, (ir.Arm(span, reached, (*restored, *moved)),), ()))
        return self._kept

    def _moved(self, statement: ir.Statement) -> ir.Statement:
        if self._choice.tallies and (tally := _tally_of(statement)):
            self._kept.append(tally)
        if not (self._choice.dooms and isinstance(statement, ir.Evaluate) and isinstance(statement.action, ir.Destroy)):
            return cast(ir.Statement, self._with_reads_captured(statement))
        self._kept.append(ir.Doom(statement.span, statement.action.entity))
        return statement

    def _with_reads_captured(self, node: ir.Node) -> ir.Node:
        if node in self._choice.captured:
            return self._output("value", cast(ir.Expression, node))
        return node if isinstance(node, ir.Query) else with_children(node, self._with_reads_captured)

    def _output(self, name: str, value: ir.Expression) -> ir.Load:
        self.outputs.append(variable := ir.Variable(name, value.type, ir.Role.OUTPUT))
        self._kept.append(ir.Assign(value.span, variable, value))
        return ir.Load(value.span, value.type, variable)
