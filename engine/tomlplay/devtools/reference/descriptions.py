"""The strings that describe the fields of a class."""

import ast
import inspect
import itertools
import textwrap
from typing import Any

from tomlplay.schema.declarations import parts_of


def descriptions(declaration: type) -> dict[str, str]:
    """The string below each field. Python keeps none of them, so they are read from the source."""
    found: dict[str, str] = {}
    for owner in (*reversed(declaration.__mro__[:-1]), *parts_of(declaration)):
        try:
            definition: Any = ast.parse(textwrap.dedent(inspect.getsource(owner))).body[0]
        except (OSError, TypeError):  # a frozen program has no source
            continue
        for first, second in itertools.pairwise(definition.body):
            match first, second:
                case ast.AnnAssign(target=ast.Name(name)), ast.Expr(ast.Constant(str(text))):
                    found[name] = inspect.cleandoc(text)
    return found
