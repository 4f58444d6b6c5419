"""The names that a rule's `on` and `each` bind."""

import ast
from dataclasses import dataclass, field
from typing import NamedTuple

from tomlplay.base.faults import Fault
from tomlplay.language.checking.comprehensions import comprehend
from tomlplay.language.checking.forms import family_named
from tomlplay.language.checking.iteration import built_in, temporary
from tomlplay.language.checking.ownership import use
from tomlplay.language.checking.scope import Checked, Scope, loaded
from tomlplay.language.ir import flow
from tomlplay.language.ir import nodes as ir
from tomlplay.language.library import intrinsics
from tomlplay.language.syntax.parsing import Alias, parse_each, parse_each_item
from tomlplay.language.syntax.source import Code
from tomlplay.schema.collections import CollectionType, ListType
from tomlplay.schema.types import NOTHING, EntityType

_MOST_EACH = 32  # each is an axis of an array


class Repetition(NamedTuple):
    """An `each` that goes through a list."""

    variables: list[ir.Variable]
    values: flow.Do
    """Gives a flat list, with the value of each variable for one item after another. None of them is a copy."""
    counters: set[str]
    """The names that only number the items."""


@dataclass(eq=False)
class Binder:
    scope: Scope
    """With all that is bound so far."""
    inputs: ir.Inputs = field(default_factory=ir.Inputs)
    repetition: Repetition | None = None

    def bind(self, node: ast.expr, alias: Alias | None, *, guarded: bool = True) -> ir.Binding:
        """Bind an entity of the prefab that `node` names."""
        scope = self.scope
        family, span = family_named(scope, node), scope.span(node)
        name, name_span = alias or (family.label, span)
        scope.check_new_name(name, name_span, hides=family.label)
        variable = ir.Variable(name, EntityType(family=family), ir.Role.BINDING)
        self.inputs.entities.append(binding := ir.Binding(variable, family, span, guarded))
        self.scope = scope.with_name(name, loaded(variable, span)).but(about=(*scope.about, variable))
        return binding

    def bind_each(self, code: Code) -> None:
        if len(self.inputs.each) == _MOST_EACH:
            raise Fault(f"`each` has a limit of {_MOST_EACH} prefabs", code.locate(0))
        alias, (source, body) = parse_each(code)
        self.scope = self.scope.but(source=source)
        if isinstance(body, ast.Name) and body.id not in self.scope.game.prefabs and self.scope.is_declared(body.id):
            hint = f"to go through a list, write `for item in {body.id}:` in a `do`"
            raise self.scope.fault(body, f"`each` takes a prefab, and '{body.id}' is none", hint)
        self.inputs.each.append(self.bind(body, alias))

    def bind_items(self, code: Code) -> None:
        """Bind the names of `name in list`."""
        source, clauses = parse_each_item(code)
        scope, span, bound = self.scope.begin(source), code.span, dict[str, Checked]()
        targets = [node for clause in clauses for node in ast.walk(clause.target) if isinstance(node, ast.Name)]
        for target in targets:
            scope.check_new_name(target.id, scope.span(target), hides=target.id)
        gathered, variables = temporary(scope, "gathered", NOTHING), list[ir.Variable]()

        def gather(inner: Scope) -> list[ir.Statement]:
            statements = list[ir.Statement]()
            for name in dict.fromkeys(target.id for target in targets):
                value = inner.names[name]
                assert isinstance(value, Checked)
                variable = ir.Variable(name, value.type, ir.Role.TEMPORARY, is_item=True)
                variable.detaches = isinstance(value.type, CollectionType)
                variables.append(variable)
                bound[name] = value.carried_by(loaded(variable, span))
                added = use(NOTHING, intrinsics.GATHER, [loaded(gathered, span), bound[name]], span)
                statements += ir.Assign(span, variable, value.node), ir.Evaluate(span, added.node)
            return statements

        gathered.type = ListType(item=NOTHING)
        start = ir.Assign(span, gathered, use(gathered.type, intrinsics.MAKE_LIST, [], span).node)
        body = start, *comprehend(scope, clauses, gather, None)
        scope.keep(values := flow.Do(span, gathered.type, body, loaded(gathered, span).node, flow.Ownership.SHARING))
        counters = {
            first.id
            for clause in clauses
            if built_in(scope, clause.iter) == "enumerate" and isinstance(clause.target, ast.Tuple)
            for first in clause.target.elts[:1]
            if isinstance(first, ast.Name)
        }
        self.repetition = Repetition(variables, values, counters)
        self.scope = scope.but(names={**scope.names, **bound}, guarded=True)
