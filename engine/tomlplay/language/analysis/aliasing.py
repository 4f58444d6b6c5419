"""Follows what each local can refer to, to refuse the changes that the language rules out.

`data` never changes; a condition or a formula changes nothing; and a local that referred into a var is a copy after a
wait, so changing it would be lost. Each action is summed up in terms of its parameters, for all its callers.
"""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from tomlplay.base.faults import Fault, Report
from tomlplay.language.analysis.calls import Reach
from tomlplay.language.analysis.lookups import starts_at_var, with_late_lookups
from tomlplay.language.ir import flow
from tomlplay.language.ir import nodes as ir
from tomlplay.language.ir.traversal import children, deep_recursion, holds_object
from tomlplay.language.library import intrinsics
from tomlplay.language.library.intrinsics import Gives
from tomlplay.language.syntax.source import Span
from tomlplay.schema.collections import CollectionType


class _Origin(NamedTuple):
    sort: Literal["var", "parameter", "data", "component", "wait"]
    name: str | int = ""
    is_stale: bool = False
    """A wait lies between."""


_Origins = frozenset[_Origin]
_State = dict[Hashable, _Origins]
"""For each variable, and for the items that each `for` has yet to give."""

_NONE: _Origins = frozenset()
_WAITED = _Origin("wait")
_FIXED = {
    "data": (
        "this is in `data`, which never changes",
        "to have one that can, put it under vars, or take a copy with .copy()",
    ),
    "component": ("this belongs to a plugin's component, and only the plugin changes it", "take a copy with .copy()"),
}


@dataclass
class _Summary:
    changes: Span | None = None
    """The first place where it changes anything but its locals and parameters."""
    waits: bool = False
    changed: dict[_Origin, Span] = field(default_factory=dict)
    """The parameters that it changes, and where."""
    gives: _Origins = _NONE

    @property
    def size(self) -> int:
        return bool(self.changes) + self.waits + len(self.changed) + len(self.gives)


@deep_recursion()
def check_aliasing(roots: Sequence[ir.Node], report: Report) -> None:
    """It also sets `Variable.detaches`."""
    routines = [root for root in roots if isinstance(root, flow.Routine)]
    others = [root for root in roots if not isinstance(root, flow.Routine)]
    summaries = {routine: _Summary() for routine in reversed([*routines, *Reach(*routines, *others).callees])}
    walkers, size = list[_Walker](), -1
    while size < (size := sum(summary.size for summary in summaries.values())):
        walkers = [_Walker(summaries, summary, report) for summary in summaries.values()]
        for walker, routine in zip(walkers, summaries, strict=True):
            parameters = enumerate(routine.parameters)
            walker.state = {
                each: frozenset([_Origin("parameter", number)])
                for number, each in parameters
                if isinstance(each.type, CollectionType)
            }
            walker.block(routine.body)
    for root in others:
        walkers.append(_Walker(summaries, _Summary(), report))
        walkers[-1].visit(root)
    for walker in walkers:
        walker.mark_detached()


def _stale(origins: _Origins) -> _Origins:
    return frozenset(each._replace(is_stale=each.sort in ("var", "parameter")) for each in origins)


def _joined(*states: _State | None) -> _State | None:
    """None stands for a place that is never reached."""
    reached = [state for state in states if state is not None]
    keys = {key for state in reached for key in state}
    return {key: _NONE.union(*(state.get(key, _NONE) for state in reached)) for key in keys} if reached else None


class _Walker:
    def __init__(self, summaries: dict[flow.Routine, _Summary], own: _Summary, report: Report) -> None:
        self.state: _State = {}
        self._summaries, self._own, self._report = summaries, own, report
        self._is_reached, self._in_spawn, self._waits = True, False, 0
        self._heads: dict[ir.Node, _State | None] = {}
        self._jumps: list[dict[type, _State | None]] = []
        self._at_waits: set[tuple[Hashable, _Origin]] = set()
        self._bindings: dict[ir.Variable, ir.Binding] = {}

    def mark_detached(self) -> None:
        """A parameter that is changed after a wait must be its caller's own, and so needs no copy."""
        for holder, origin in self._at_waits:
            if origin.sort == "var" or origin._replace(is_stale=True) not in self._own.changed:
                for variable in holder.variables if isinstance(holder, flow.For) else [holder]:
                    assert isinstance(variable, ir.Variable)
                    variable.detaches = isinstance(variable.type, CollectionType)

    def block(self, statements: Sequence[ir.Node]) -> None:
        for node in with_late_lookups(statements):
            self.visit(node)

    def visit(self, node: ir.Node) -> _Origins:
        """For a collection, gives what it or the collections in it can be a part of."""
        match node:
            case ir.Load():
                return self._load(node)
            case ir.RandomKey():
                return _NONE
            case ir.If():
                self._branches(node)
                return _NONE
            case flow.For() | flow.While():
                self._loop(node)
                return _NONE
            case ir.MatchLoop():
                self._bindings = {binding.variable: binding for binding in node.inputs.entities}
        outer, self._in_spawn = self._in_spawn, self._in_spawn or isinstance(node, ir.Spawn)
        parts = self._in_order(with_late_lookups(children(node)))
        self._in_spawn = outer
        found = self._after_parts(node, parts)
        return found if holds_object(node) else _NONE

    def _in_order(self, nodes: Sequence[ir.Node]) -> list[_Origins]:
        """What is worked out before a wait in the same expression is kept as a local is."""
        parts: list[_Origins] = []
        for node in nodes:
            waits, found = self._waits, self.visit(node)
            if self._waits > waits and any(parts):
                parts = [it if starts_at_var(each) else _stale(it) for each, it in zip(nodes, parts, strict=False)]
            parts.append(found)
        return parts

    def _after_parts(self, node: ir.Node, parts: list[_Origins]) -> _Origins:
        match node:
            case ir.ReadVar():
                return frozenset([_Origin("var", node.var.name)])
            case ir.ReadField():
                return frozenset([_Origin("var", node.source.field.name)])
            case ir.Assign() if isinstance(node.variable.type, CollectionType):
                self.state[node.variable] = parts[0]
            case flow.Use():
                return self._use(node, parts)
            case flow.Invoke():
                return self._invoke(node, parts[1:])
            case flow.Do(ownership=flow.Ownership.OWNED):
                pass
            case ir.Let() | flow.Do() | ir.Conditional() | ir.Switch():
                return _NONE.union(*parts)
            case flow.Wait():
                self._wait(node.span)
            case flow.Return():
                self._own.gives, self._is_reached = self._own.gives.union(*parts), False
            case flow.Break() | flow.Continue():
                self._jumps[-1][node.__class__] = _joined(self._jumps[-1][node.__class__], self._leave())
            case ir.Destroy(entity=ir.Load(variable=variable)) if variable in self._bindings:
                self._changes(node.span)
                self.state["destroyed", variable] = _NONE
            case ir.SetVar() | ir.AddToVar() | ir.SetField() | ir.AddToField() | ir.Destroy() | ir.Emit() | ir.Spawn():
                self._changes(node.span)
            case ir.Call() if node.function.action:
                self._changes(node.span)
        return _NONE

    def _load(self, node: ir.Load) -> _Origins:
        if _WAITED in self.state and (binding := self._bindings.get(node.variable)) and not binding.guarded:
            hint = "before the wait, put what you need of it in locals"
            self._report.error(
                f"'{node.variable.name}' has been destroyed, so it is gone after a wait", node.span.place, hint
            )
        return self.state.get(node.variable, _NONE)

    def _changes(self, span: Span) -> None:
        self._own.changes = self._own.changes or span

    def _use(self, node: flow.Use, parts: list[_Origins]) -> _Origins:
        intrinsic = node.intrinsic
        if intrinsic.changes:
            self._change(parts[intrinsic is intrinsics.SET_ITEM], node.span)
        elif intrinsic is intrinsics.GATHER and isinstance(made := node.arguments[0], ir.Load):
            self.state[made.variable] = _NONE.union(*parts)
        elif intrinsic.read_only in ("data", "component"):
            return frozenset([_Origin("data" if intrinsic.read_only == "data" else "component")])
        is_nested = isinstance(node.type, CollectionType) and node.type.is_nested
        shares = intrinsic.gives is Gives.ITEM or (intrinsic.gives is not Gives.NEW and is_nested)
        return _NONE.union(*parts) if shares else _NONE

    def _change(self, origins: _Origins, span: Span, note: str = "") -> None:
        for origin in sorted(origins, key=str):
            if origin.sort == "parameter":
                self._own.changed.setdefault(origin, span)
                continue
            if origin.sort == "var" and not origin.is_stale:
                self._changes(span)
                continue
            message, hint = _FIXED.get(origin.sort) or (
                f"after a wait this is only a copy of what is in '{origin.name}', so changing it would do nothing",
                f"after the wait, take it from '{origin.name}' again; in a loop, go by index: for i in range(len(...))",
            )
            self._report.add(fault := Fault(message, span.place, hint))
            fault.notes += [note] * bool(note)

    def _invoke(self, node: flow.Invoke, given: list[_Origins]) -> _Origins:
        summary, name = self._summaries[node.routine], node.routine.name

        def actual(origin: _Origin) -> _Origins:
            if origin.sort != "parameter":
                return frozenset([origin])
            return _stale(given[int(origin.name)]) if origin.is_stale else given[int(origin.name)]

        changes = summary.changes
        for parameter, span in list(summary.changed.items()):
            if parameter.is_stale:
                self._change(actual(parameter), span, f"the action '{name}' is given it at {node.span.place}")
            else:
                self._change(actual(parameter), node.span, f"the action '{name}' changes it at {span.place}")
            changes = changes or (
                span if actual(parameter) or isinstance(node.arguments[int(parameter.name)], ir.Load) else None
            )
        if changes and not node.may_change:
            hint = "call it in a `do`, and keep what it gives in a var or a local"
            self._report.add(
                fault := Fault(f"'{name}' changes something, so it cannot be called here", node.span.place, hint)
            )
            fault.notes.append(f"it does so at {changes.place}")
        elif summary.waits:
            self._wait(node.span)
        elif summary.changes:
            self._changes(summary.changes)
        return _NONE.union(*map(actual, summary.gives))

    def _wait(self, span: Span) -> None:
        if self._in_spawn:
            self._report.error("a match cannot wait inside spawn(...)", span.place, "do this first, into a local")
        for variable, binding in self._bindings.items():
            if binding.guarded and ("destroyed", variable) in self.state:
                message = f"this match ends here, since it has destroyed its own '{variable.name}'"
                self._report.warn(
                    message, span.place, f'wait in a rule with on = "destroyed({binding.family})" instead'
                )
        self._changes(span)
        self._own.waits, self._waits = True, self._waits + 1
        found = ((holder, origin) for holder, origins in self.state.items() for origin in origins)
        self._at_waits |= {each for each in found if each[1].sort in ("var", "parameter") and not each[1].is_stale}
        self.state = {holder: _stale(origins) for holder, origins in self.state.items()} | {_WAITED: _NONE}

    def _leave(self) -> _State | None:
        """The state here, from which the code goes elsewhere."""
        state, self._is_reached = self.state if self._is_reached else None, False
        return state

    def _enter(self, *states: _State | None) -> None:
        """That an entity is destroyed is only kept where it is certain."""
        joined = _joined(*states)
        self._is_reached = joined is not None
        self.state = {
            key: origins
            for key, origins in (joined or {}).items()
            if not (type(key) is tuple and any(state is not None and key not in state for state in states))
        }

    def _branches(self, node: ir.If) -> None:
        ends = []
        for arm in node.arms:
            self.visit(arm.test)
            self._enter(untaken := self._leave())
            self.block(arm.body)
            ends.append(self._leave())
            self._enter(untaken)
        self.block(node.otherwise)
        self._enter(*ends, self._leave())

    def _loop(self, node: flow.For | flow.While) -> None:
        if isinstance(node, flow.For):
            self.state[node] = _NONE.union(*[self.visit(source) for source in node.sources])
        jumps: dict[type, _State | None] = {flow.Break: None, flow.Continue: None}
        self._jumps.append(jumps)
        before = self._leave()
        head, seen, ended = _joined(before, self._heads.get(node)), None, None
        while head != seen:
            self._enter(seen := head, before)
            if isinstance(node, flow.While):
                self.visit(node.test)
            is_endless = isinstance(node, flow.While) and isinstance(node.test, ir.Constant) and node.test.value
            ended = None if is_endless else dict(self.state)
            for variable in node.variables if isinstance(node, flow.For) else ():
                self.state[variable] = self.state[node] if isinstance(variable.type, CollectionType) else _NONE
            self.block(node.body)
            head = self._heads[node] = _joined(head, self._leave(), jumps[flow.Continue])
        self._enter(ended, self._jumps.pop()[flow.Break])
        self.state.pop(node, None)
