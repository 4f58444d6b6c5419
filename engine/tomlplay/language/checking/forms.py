"""Built-in calls that look at their arguments' syntax, and helpers for checking any call."""

import ast
from collections.abc import Callable, Container, Sequence
from typing import NamedTuple

from tomlplay.base.faults import Place, suggest
from tomlplay.language.checking.mentions import Bound
from tomlplay.language.checking.scope import Checked, Scope
from tomlplay.language.ir.units import Named
from tomlplay.schema.types import Family, Symbol, ValueType

Check = Callable[[Scope, ast.Call, ValueType | None], Checked]
"""The type is the one wanted, which is nothing where the call stands alone as an action."""


class Form(NamedTuple):
    signature: str
    check: Check
    action: bool

    @property
    def description(self) -> str:
        return " ".join((self.check.__doc__ or "").split())


class Forms(dict[str, Form]):
    """By name."""

    def add(self, signature: str, *, action: bool = False) -> Callable[[Check], Check]:
        def register(check: Check) -> Check:
            self[signature.partition("(")[0]] = Form(signature, check, action)
            return check

        return register


GROUP_HINT = "use it in a `for`, or in list, count, sum, min, max, any, all, first, nearest or pick"


def name_of(call: ast.Call) -> str:
    return call.func.id if isinstance(call.func, ast.Name) else ""


def keywords(scope: Scope, call: ast.Call, taken: Container[str] = ()) -> dict[str, ast.keyword]:
    """The call's named values."""
    found: dict[str, ast.keyword] = {}
    for keyword in call.keywords:
        if keyword.arg is None:
            raise scope.fault(keyword, "** cannot be used here")
        if keyword.arg in found or keyword.arg in taken:
            raise scope.fault(keyword, f"'{keyword.arg}' is given twice")
        found[keyword.arg] = keyword
    return found


def arguments(scope: Scope, call: ast.Call, names: Sequence[str], optional: Sequence[str] = ()) -> dict[str, ast.expr]:
    """The call's arguments by parameter name, in the order written."""

    def signature() -> str:
        return f"{scope.excerpt(call.func)}({', '.join(names)})"

    if len(call.args) > len(names):
        count = f"{len(names)} value{'' if len(names) == 1 else 's'}"
        raise scope.fault(call.args[len(names)], f"{signature()} takes {count}, but is given {len(call.args)}")
    given = dict(zip(names, call.args, strict=False))
    for name, keyword in keywords(scope, call, given).items():
        if name not in names:
            raise scope.fault(keyword, f"{signature()} has no '{name}'", suggest(name, names))
        given[name] = keyword.value
    for name in names:
        if name not in given and name not in optional:
            raise scope.fault(call, f"{signature()} needs a value for '{name}'")
    return given


def mention_parameters(scope: Scope, call: ast.Call, owner: Place) -> None:
    for keyword in call.keywords:
        scope.mention(keyword, Bound(keyword.arg or "", owner=owner))


def named(scope: Scope, node: ast.expr, category: str) -> str:
    """The name of a prefab, scene, action or event, which may not exist."""
    scope.reach(node, wanted := Symbol(category))
    name = written_name(scope, node, str(wanted))
    scope.mention(node, Named(category, name))
    return name


def written_name(scope: Scope, node: ast.expr, what: str) -> str:
    """A name written bare or in quotes."""
    match node:
        case ast.Name(name) | ast.Constant(str(name)):
            return name
    hint = f"put a name with a dash in quotes: '{scope.excerpt(node)}'" if isinstance(node, ast.BinOp) else ""
    raise scope.fault(node, f"the name of {what} is needed here", hint)


def family_named(scope: Scope, node: ast.expr) -> Family:
    name = named(scope, node, "prefab")
    if name not in scope.game.prefabs:
        raise scope.fault(node, f"there is no prefab called {name!r:.80}", suggest(name, scope.game.prefabs))
    return scope.game.family(name)
