"""Guesses at the names in code that cannot be checked, so that one mistake gives one message."""

import ast
import re
from collections.abc import Iterable

from tomlplay.base.faults import Fault
from tomlplay.language.syntax.parsing import parse_statements
from tomlplay.language.syntax.source import Code

_WORD = re.compile(r"\w+")
_WORD_BEFORE_NO_DOT = re.compile(r"\w++(?!\.)")
_QUOTED = re.compile(r"""(?<=['"])[^'"\n]+(?=['"])""")


def words_in(text: str) -> set[str]:
    """The names that code which has no syntax tree may have been meant to hold."""
    return set(_WORD.findall(text))


def words_and_quotes_in(texts: Iterable[str]) -> set[str]:
    """The same for values that are never parsed, with the dashes or spaces that a quoted name may have."""
    distinct = set(texts)
    joined = "\n".join(distinct)
    return distinct | words_in(joined) | set(_QUOTED.findall(joined))


def lone_names_in(text: str) -> set[str]:
    """The names, bare or in quotes, that no dot follows."""
    try:
        nodes = [node for line in parse_statements(Code.alone(text, "")).body for node in ast.walk(line)]
    except Fault:
        return set(_WORD_BEFORE_NO_DOT.findall(text))
    owners = {node.value for node in nodes if isinstance(node, ast.Attribute)}
    names = {node.id for node in nodes if isinstance(node, ast.Name) and node not in owners}
    return names | {node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)}
