"""A built-in action that is given a var itself, and a goal for it, in place of an entity: `tween(foe.hp, to=3)`."""

import ast
from typing import NamedTuple

from tomlplay.language.checking.scope import Scope
from tomlplay.language.ir import nodes as ir
from tomlplay.schema.declarations import Home
from tomlplay.schema.types import NUMBER, VECTOR, ValueType

GOAL = "to"
"""The parameter that shows that a var is meant, and that has the var's type."""


class VarArgument(NamedTuple):
    name: str
    type: ValueType
    owner: ast.expr | None
    """The entity whose var it is."""


def var_argument(scope: Scope, node: ast.expr) -> VarArgument:
    found = scope.value(node)
    if found.type in (NUMBER, VECTOR):
        match node, found.node:
            case ast.Name(name), ir.ReadVar(var=var) if var.name == name:
                return VarArgument(name, found.type, None)
            case ast.Attribute(owner, name), ir.ReadField(_, _, ir.FieldOf(field=field)) if field.name == name:
                if field.home is Home.VAR:
                    return VarArgument(name, found.type, owner)
    hint = "for an entity's position or look, give the entity and name what changes, as in scale=2"
    raise scope.fault(node, f"`{GOAL}` is for a var that holds a number or a vector, and this is none", hint)
