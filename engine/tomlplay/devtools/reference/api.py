"""The public API, read from its source: Python keeps no docstring of an attribute, an alias or a constant."""

import ast
import importlib
import inspect
import typing
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from tomlplay.schema.declarations import Component
from tomlplay.schema.settings import Settings

MODULES = (
    "tomlplay",
    *(f"tomlplay.{name}" for name in ("components", "fields", "arrays", "exact", "randomness", "spatial")),
    *(f"tomlplay.{name}" for name in ("drawing", "fonts", "playing", "checks", "hooks", "testing")),
)

_OPENING = """\
# Python API

Every name that a plugin may use; whatever is not here can change in any release. [Plugins](plugins.md) is the guide.

{contents}

This page is generated from the engine's docstrings by `python -m tomlplay.devtools.reference`."""
_SPECIAL = ("__getitem__", "__iter__", "__len__")


class Entry(NamedTuple):
    name: str
    signature: str
    text: str
    members: Sequence["Entry"] = ()
    internal: frozenset[str] = frozenset()
    """Members that are the engine's own, which their class lists in `_internal`."""


def entries(module: str) -> list[Entry]:
    public = importlib.import_module(module)
    values = {name: getattr(public, name) for name in public.__all__}
    return [_entry(module, name, value) for name, value in values.items() if not inspect.ismodule(value)]


def api_page() -> str:
    parts = [_OPENING.format(contents=" · ".join(f"[{name}](#{name.replace('.', '')})" for name in MODULES))]
    for module in MODULES:
        found = entries(module)
        parts += [f"## {module}", ast.get_docstring(_tree(module)) or ""]
        parts.append("\n".join(_item(entry) for entry in found if not entry.members))
        for entry in (entry for entry in found if entry.members):
            parts += [f"### {entry.name}", entry.text, "\n".join(map(_item, entry.members))]
    return "\n\n".join(filter(None, parts)) + "\n"


def _item(entry: Entry) -> str:
    text = entry.text.replace("Args:\n", "").replace("\n        ", " ").replace("\n    ", "\n- ")
    return f"- `{entry.signature}`: " + "\n".join(line and f"  {line}" for line in text.splitlines()).lstrip()


@cache
def _tree(module: str) -> ast.Module:
    return ast.parse(inspect.getsource(importlib.import_module("tomlplay.api" if module == "tomlplay" else module)))


def _entry(module: str, name: str, value: object) -> Entry:
    entry, made = _definition(module, name), typing.get_origin(value) or value
    if not (isinstance(made, type) and made.__module__.startswith("tomlplay.")):
        return entry
    if module == "tomlplay.components" and issubclass(made, Component | Settings):
        return entry
    members: dict[str, Entry] = {}
    internal: set[str] = set()
    for owner in (owner for owner in reversed(made.__mro__) if owner.__module__.startswith("tomlplay.")):
        internal.update(vars(owner).get("_internal", ()))
        node = next(it for it in _tree(owner.__module__).body if getattr(it, "name", "") == owner.__name__)
        members |= {member.name: member for member in _members(typing.cast(ast.ClassDef, node))}
    return entry._replace(
        members=[it for it in members.values() if it.name not in internal], internal=frozenset(internal)
    )


def _definition(module: str, name: str) -> Entry:
    body = _tree(module).body
    for node in body:
        if isinstance(node, ast.ImportFrom) and any(alias.name == name for alias in node.names):
            return _definition(str(node.module), name)
    return [entry for entry in _defined(body) if entry.name == name][-1]


def _members(node: ast.ClassDef) -> Iterator[Entry]:
    start = next((it.body for it in node.body if isinstance(it, ast.FunctionDef) and it.name == "__init__"), [])
    for entry in (*_defined(start, "self"), *_defined(node.body)):
        if not entry.name.startswith("_") or (entry.name in _SPECIAL and entry.text):
            yield entry


def _defined(body: list[ast.stmt], owner: str = "") -> Iterator[Entry]:
    """What statements define: names, or with `owner` the attributes of that variable."""
    for node, following in zip(body, [*body[1:], None], strict=False):
        match following:
            case ast.Expr(ast.Constant(str(below))):
                below = inspect.cleandoc(below)
            case _:
                below = ""
        match node:
            case ast.FunctionDef() if not owner and not _has_decorator(node, "overload", f"{node.name}.setter"):
                yield Entry(node.name, _signature(node), ast.get_docstring(node) or "")
            case ast.ClassDef():
                yield Entry(node.name, node.name, ast.get_docstring(node) or "")
            case ast.AnnAssign(target=target) | ast.Assign(targets=[target]):
                hint = f": {_code(node.annotation)}" if isinstance(node, ast.AnnAssign) else ""
                for each in target.elts if isinstance(target, ast.Tuple) else [target]:
                    holder, _, name = ast.unparse(each).rpartition(".")
                    if holder == owner:
                        yield Entry(name, name + hint.removesuffix(": TypeAlias"), below)


def _has_decorator(node: ast.FunctionDef, *names: str) -> bool:
    return any(ast.unparse(decorator) in names for decorator in node.decorator_list)


def _signature(node: ast.FunctionDef) -> str:
    result = _code(node.returns) if node.returns else "None"
    if _has_decorator(node, "property", "cached_property"):
        return f"{node.name}: {result}"
    parameters = _code(node.args).removeprefix("self").removeprefix("cls").removeprefix(", ")
    return f"{node.name}({parameters})" + f" -> {result}" * (result != "None")


def _code(node: ast.AST) -> str:
    """The plan's classes are generic in the world, and public under the names that fill it in."""
    return ast.unparse(node).replace("Of[World]", "").replace("Of[W]", "").replace("[[W]", "[[World]").replace("'", '"')
