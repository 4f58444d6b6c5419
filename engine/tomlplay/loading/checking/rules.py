"""Checks the scenes' rules."""

from __future__ import annotations

from collections import Counter
from collections.abc import Container, Hashable
from functools import partial
from typing import NamedTuple, cast, get_args

from tomlplay.base.faults import Fault, Report, Reported, suggest
from tomlplay.ecs.plan import RulePlan, ScenePlan
from tomlplay.language.checking.bindings import Binder
from tomlplay.language.checking.expressions import check_condition
from tomlplay.language.checking.inference import identity
from tomlplay.language.checking.statements import check_actions
from tomlplay.language.ir import nodes as ir
from tomlplay.language.ir.units import Bundle
from tomlplay.language.rules import Program, Rule
from tomlplay.language.syntax.source import Span
from tomlplay.language.triggers import BuiltTrigger, Find, build_trigger
from tomlplay.language.waiting.admission import WhileWaiting
from tomlplay.loading.checking import shapes
from tomlplay.loading.checking.levels import Level
from tomlplay.loading.checking.reader import TABLE_NODES, code_of, codes_of, entries
from tomlplay.loading.checking.sharing import Outcome, SharedTables, Version, Versions
from tomlplay.loading.files.tree import Node
from tomlplay.schema.declarations import visible_fields

_LASTING = ("tick", "overlap")  # triggers that match again in each tick
_MOST_FAILURES = 20  # scenes in which one rule has faults; the rest would repeat them, up to the limit on code

FaultyRule = tuple[Node, Report]


class CheckedRule(NamedTuple):
    """What the scenes that inherit a rule share."""

    name: str
    node: Node
    trigger: str
    knows_scene: bool
    program: Program | None
    """None while it waits for the types of its event."""


class Pass:
    """One round of checking the rules of all the scenes."""

    def __init__(self) -> None:
        self.tables, self.failures = SharedTables[CheckedRule](), Counter[Node]()


class Rules:
    """Those of all the scenes of a game."""

    def __init__(self, parents: Container[str]) -> None:
        self.parents = parents
        """The scenes that others extend, whose faults may not count."""
        self.first_pass = Pass()
        self.programs = Versions[tuple[Hashable, Program]]()
        """Each with what its trigger gave it."""
        self._anchored: set[Node] = set()
        self._seen: set[Node] = set()

    def in_order(self, nodes: dict[str, Node], report: Report) -> dict[str, Node]:
        new = set(nodes.values()) - self._seen
        self._seen |= new
        self._anchored.update(filter(_anchors, new))
        anchored = {name: node for name, node in nodes.items() if node in self._anchored}
        return {name: nodes[name] for name in _rule_order(nodes, anchored, report)} if anchored else nodes


class SceneRules:
    """Those of one scene. The triggers of the rules that it shares with another are built when it opens."""

    def __init__(self, shared: Rules, level: Level, report: Report) -> None:
        self.report = report
        self.listeners: dict[str, Node] = {}
        """The rules that wait for events."""
        self._shared, self._level, self._scene = shared, level, cast(ScenePlan, level.scene)
        self._rules: tuple[CheckedRule, ...] = ()
        self._listening: tuple[CheckedRule, ...] = ()
        self._finds: dict[str, Find] = {}

    def check(self, table: Node | None) -> list[Node]:
        """All but the listeners. Gives those that have a fault."""
        nodes = self._shared.in_order(entries(table, "rules", self.report), self.report)
        self._rules, faulty = self._check(nodes, self._shared.first_pass, events=False)
        self.listeners = {rule.name: rule.node for rule in self._rules if rule.program is None}
        return [node for node, _ in faulty]

    def check_listeners(self, this_pass: Pass) -> list[FaultyRule]:
        """With the events as they are known now. Their faults are left to the caller."""
        for name in self._finds.keys() & self.listeners.keys():  # those know only the fields of an earlier pass
            del self._finds[name]
        self._listening, faulty = self._check(self.listeners, this_pass, events=True)
        return faulty

    def _check(
        self, nodes: dict[str, Node], this_pass: Pass, *, events: bool
    ) -> tuple[tuple[CheckedRule, ...], list[FaultyRule]]:
        faulty: list[FaultyRule] = []

        def check_one(name: str, node: Node) -> Outcome[CheckedRule]:
            if this_pass.failures[node] >= _MOST_FAILURES:
                return (), None
            report = Report() if events else self.report
            faults_before, outcome = report.count, cast(Outcome[CheckedRule], ((), None))
            with report.catching(node.key_place):
                outcome = self._check_rule(name, node, report, events)
            if report.count == faults_before:
                return outcome
            faulty.append((node, report))
            this_pass.failures[node] += report.failed and self._scene.name not in self._shared.parents
            return outcome[0], None

        return this_pass.tables.check(self._level, nodes, check_one), faulty

    def _check_rule(self, name: str, node: Node, report: Report, events: bool) -> Outcome[CheckedRule]:
        level, app, programs = self._level, self._level.game.app, self._shared.programs
        level.game.count_node(TABLE_NODES)
        faults_before, table = report.count, _table(name, node, report)
        binder, trigger = _trigger(level, name, table["on"], report)
        self._finds[name], code, program = trigger.find, Bundle((binder.scope.unit,)), None
        if events or not binder.scope.events:
            provided, known = _identity(binder.inputs), programs.find(node, level)
            if known and known.result[0] == provided:
                level.adopt(code := known.code)
                program = known.result[1]
            else:
                loop = _check_matches(binder, node, table, faults_before)
                program = Program(level.game, name, loop, _while_waiting(table.get("while_waiting"), trigger.name))
                if report.count == faults_before:
                    programs.add(node, Version(level, code, (provided, program)))
        may_refuse_a_scene = trigger.knows_scene and app.triggers[trigger.name].plugin not in app.built_in
        rule = CheckedRule(name, node, trigger.name, trigger.knows_scene, program)
        return (rule,), None if may_refuse_a_scene else code

    def build(self) -> list[RulePlan]:
        """For a game that has no fault."""
        listening = {rule.name: rule for rule in self._listening}
        rules = [listening.get(rule.name, rule) for rule in self._rules]
        if any(rule.knows_scene and rule.name not in self._finds for rule in rules):
            self._scene.forget_triggers()  # what they leave there must be in the rules' order
            self._finds |= {rule.name: self._new_find(rule) for rule in rules if rule.knows_scene}
        return [
            Rule(rule.name, rule.node.key_place, rule.trigger, partial(self._find, rule), rule.program)
            for rule in rules
            if rule.program
        ]

    def _find(self, rule: CheckedRule) -> Find:
        return self._finds.get(rule.name) or self._new_find(rule)

    def _new_find(self, rule: CheckedRule) -> Find:
        return _trigger(self._level, rule.name, rule.node.value["on"], Report())[1].find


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


def _anchors(rule: Node) -> list[tuple[str, Node]]:
    return [(side, found) for side, found in rule.entries().items() if side in ("before", "after")]


def _rule_order(nodes: dict[str, Node], anchored: dict[str, Node], report: Report) -> list[str]:
    """File order, but with each rule that has `before` or `after` next to the one that it names."""
    beside: dict[tuple[str, str], list[str]] = {}
    moved = set()
    for name, node in anchored.items():
        (side, anchor), *others = _anchors(node)
        if others:
            report.error("a rule takes `before` or `after`, not both", others[0][1].key_place)
        if isinstance(anchor.value, str) and anchor.value in nodes:
            beside.setdefault((side, anchor.value), []).append(name)
            moved.add(name)
        else:
            other = str(anchor.plain())
            report.error(f"this scene has no rule called {other!r:.80}", anchor.place, suggest(other, nodes))
    roots, targets = [name for name in nodes if name not in moved], {name for _, name in beside}
    order: dict[str, None] = {}
    stack = [(name, False) for name in reversed(roots)]
    while stack:
        name, expanded = stack.pop()
        if expanded or name not in targets:
            order[name] = None
        else:
            stack += [(later, False) for later in reversed(beside.get(("after", name), []))]
            stack.append((name, True))
            stack += [(earlier, False) for earlier in reversed(beside.get(("before", name), []))]
    if lost := [name for name in nodes if name not in order]:
        message = f"`before` and `after` form a cycle among these rules: {', '.join(lost[:10])}"
        report.error(message, nodes[lost[0]].key_place)
    return [*order, *lost]
