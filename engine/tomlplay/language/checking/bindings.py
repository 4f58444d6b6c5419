"""The names that a rule's `on` and `each` bind."""

import ast
from dataclasses import dataclass, field

from tomlplay.base.faults import Fault
from tomlplay.language.checking.forms import family_named
from tomlplay.language.checking.scope import Scope, loaded
from tomlplay.language.ir import nodes as ir
from tomlplay.language.syntax.parsing import Alias, parse_each
from tomlplay.language.syntax.source import Code
from tomlplay.schema.types import EntityType

_MOST_EACH = 32  # each is an axis of an array


@dataclass(eq=False)
class Binder:
    scope: Scope
    """With all that is bound so far."""
    inputs: ir.Inputs = field(default_factory=ir.Inputs)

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
