"""Checks a scene's rules. One that scenes inherit is checked once for all those in which its names mean the same."""

from collections import defaultdict, deque
from collections.abc import Hashable
from functools import partial
from typing import NamedTuple, cast, get_args

from tomlplay.base.faults import Fault, Report, Reported, suggest
from tomlplay.language.checking.bindings import Binder
from tomlplay.language.checking.expressions import check_condition
from tomlplay.language.checking.inference import identity
from tomlplay.language.checking.statements import check_actions
from tomlplay.language.ir import nodes as ir
from tomlplay.language.ir.units import Unit
from tomlplay.language.rules import Program, Rule
from tomlplay.language.syntax.source import Span
from tomlplay.language.triggers import BuiltTrigger, build_trigger
from tomlplay.language.waiting.admission import WhileWaiting
from tomlplay.loading.checking import shapes
from tomlplay.loading.checking.levels import Level
from tomlplay.loading.checking.reader import SHARED_NODES, TABLE_NODES, code_of, codes_of, entries
from tomlplay.loading.files.tree import Node
from tomlplay.schema.declarations import visible_fields

_LASTING = ("tick", "overlap")  # triggers that match again in each tick
_MOST_VERSIONS = 8  # of one rule that are kept for comparing, since each scene could give it a meaning of its own


class _Version(NamedTuple):
    """A rule as it was checked, with no fault, in one scene."""

    unit: Unit
    consulted: set[str]
    meanings: dict[str, Hashable]
    trigger: BuiltTrigger
    provided: Hashable
    """What that trigger gave it."""
    program: Program


class Rules:
    def __init__(self) -> None:
        self._versions: defaultdict[tuple[Node, str], deque[_Version]] = defaultdict(
            partial(deque, maxlen=_MOST_VERSIONS)
        )

    def check(self, level: Level, name: str, node: Node, report: Report, *, events: bool = True) -> Rule | None:
        """Without `events`, a rule that waits for one is left for later."""
        versions = self._versions[node, name]
        known = next((each for each in versions if level.meanings(each.consulted) == each.meanings), None)
        if known and not known.trigger.knows_scene:  # then nothing is lost if it is built when the scene opens
            level.game.count_node(SHARED_NODES)
            level.adopt(known.unit)
            on = node.value["on"]
            return Rule(
                name,
                node.key_place,
                known.trigger.name,
                lambda: _trigger(level, name, on, Report())[1].find,
                known.program,
            )
        level.game.count_node(TABLE_NODES)
        faults_before, table = report.count, _table(name, node, report)
        binder, trigger = _trigger(level, name, table["on"], report)
        if binder.scope.events and not events:
            return None
        provided = _identity(binder.inputs)
        if known and known.provided == provided:
            level.adopt(known.unit)
            return Rule(name, node.key_place, trigger.name, lambda: trigger.find, known.program)
        loop, unit = _check_matches(binder, node, table, faults_before), binder.scope.unit
        program = Program(level.game, name, loop, _while_waiting(table.get("while_waiting"), trigger.name))
        if report.count == faults_before:
            consulted = _consulted(unit)
            versions.appendleft(_Version(unit, consulted, level.meanings(consulted), trigger, provided, program))
        return Rule(name, node.key_place, trigger.name, lambda: trigger.find, program)


def _consulted(unit: Unit) -> set[str]:
    """By a rule, and by the actions that it comes to."""
    units = [unit]
    seen = set(units)
    for each in units:
        units += (new := set(each.included) - seen)
        seen |= new
    return set[str]().union(*(each.consulted for each in units))


def _while_waiting(node: Node | None, trigger: str) -> WhileWaiting:
    if node is None:
        return "skip" if trigger in _LASTING else "also"
    if node.value not in (choices := get_args(WhileWaiting)):
        raise Fault('while_waiting must be "also", "skip" or "restart"', node.place, suggest(str(node.value), choices))
    return cast(WhileWaiting, node.value)


def _table(name: str, node: Node, report: Report) -> dict[str, Node]:
    table = entries(node, f"the rule '{name}'", report, visible_fields(shapes.RuleTable))
    if missing := [key for key in ("on", "do") if key not in table]:
        if isinstance(node.value, dict):
            hint = 'to test `when` all the time, add on = "tick"' if "on" in missing and "when" in table else ""
            needed = " and ".join(f"`{key}`" for key in missing)
            report.error(f"the rule '{name}' needs {needed}", node.key_place, hint)
        if "on" in missing:
            raise Reported
    return table


def _trigger(level: Level, name: str, on: Node, report: Report) -> tuple[Binder, BuiltTrigger]:
    binder = Binder(level.scope(f"rules.{name}", report))
    return binder, build_trigger(binder, code_of(on, "`on`"), name)


def _identity(inputs: ir.Inputs) -> Hashable:
    entities = tuple((each.variable.name, each.family, each.guarded) for each in inputs.entities)
    return entities, tuple((name, identity(variable.type)) for name, variable in inputs.values.items())


def _check_matches(binder: Binder, node: Node, table: dict[str, Node], faults_before: int) -> ir.MatchLoop:
    report, conditions = binder.scope.report, []
    for code in codes_of(table.get("each"), "`each`", report):
        binder.bind_each(code)
    scope = binder.scope
    for code in codes_of(table.get("when"), "`when`", report):
        with report.catching():
            condition, scope = check_condition(scope, code)
            conditions.append(condition)
        scope.builder.failed_test = report.count > faults_before
    body = check_actions(scope, codes_of(table.get("do"), "`do`", report))
    binder.scope.keep(loop := ir.MatchLoop(Span.at(node.key_place), binder.inputs, tuple(conditions), body))
    return loop


def rule_order(nodes: dict[str, Node], report: Report) -> list[str]:
    """File order, but with each rule that has `before` or `after` next to the one that it names."""
    beside: dict[tuple[str, str], list[str]] = {}
    roots = []
    for name, node in nodes.items():
        anchors = [(side, found) for side, found in node.entries().items() if side in ("before", "after")]
        if len(anchors) > 1:
            report.error("a rule takes `before` or `after`, not both", anchors[1][1].key_place)
        if anchors and isinstance(anchors[0][1].value, str) and anchors[0][1].value in nodes:
            beside.setdefault((anchors[0][0], anchors[0][1].value), []).append(name)
            continue
        if anchors:
            other = str(anchors[0][1].plain())
            report.error(f"this scene has no rule called {other!r:.80}", anchors[0][1].place, suggest(other, nodes))
        roots.append(name)
    order: dict[str, None] = {}
    stack = [(name, False) for name in reversed(roots)]
    while stack:
        name, expanded = stack.pop()
        if expanded:
            order[name] = None
        else:
            stack += [(later, False) for later in reversed(beside.get(("after", name), []))]
            stack.append((name, True))
            stack += [(earlier, False) for earlier in reversed(beside.get(("before", name), []))]
    if lost := [name for name in nodes if name not in order]:
        message = f"`before` and `after` form a cycle among these rules: {', '.join(lost[:10])}"
        report.error(message, nodes[lost[0]].key_place)
    return [*order, *lost]
