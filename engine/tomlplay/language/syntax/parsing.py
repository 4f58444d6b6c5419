"""Python's parser reads the code. The checker refuses whatever of Python is not part of the language."""

from __future__ import annotations

import ast
import re
import warnings
from bisect import bisect_left
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from tomlplay.base.faults import Fault
from tomlplay.language.syntax import mistakes
from tomlplay.language.syntax.source import Code, Span

Syntax = ast.expr | ast.stmt | ast.keyword
"""A node of a syntax tree that has a position."""

_MAX_CHARACTERS = 200_000  # far above the limit on nodes; it keeps the parser from being handed megabytes
_EACH = re.compile(r"""(\s*+[^\W\d]\w*+\s*+=)?\s*+([^\s,=]++|'[^']*+')\s*+""")
_EACH_ITEM = re.compile(r"[^'\"]*?[\w)\]]\s+in\b")


def check_length(code: Code) -> None:
    if len(code.text) > _MAX_CHARACTERS:
        raise Fault(f"this string is past the limit of {_MAX_CHARACTERS:,} characters", code.locate(0))


@dataclass(eq=False)
class SourceMap:
    """Leads from the nodes of a syntax tree to its code. `prefix` and `suffix` wrap the code for the parser alone."""

    code: Code
    prefix: str = ""
    suffix: str = ""

    def __post_init__(self) -> None:
        self._text = self.prefix + self.code.text.replace("\r", " ").replace("\f", " ") + self.suffix

    def parse(self, mode: str) -> ast.AST:
        code = self.code
        check_length(code)
        try:
            with warnings.catch_warnings(action="ignore"):
                return ast.parse(self._text, mode=mode)
        except SyntaxError as error:
            position = self._line_start(error.lineno or 1) + (error.offset or 1) - 1 - len(self.prefix)
            position = max(0, min(position, len(code.text.rstrip())))
            raise _fault(code, mistakes.explain(code.text, position, error.msg)) from None
        except ValueError:  # Python 3.11 gives this for a null character
            raise _fault(code, mistakes.explain(code.text, max(0, code.text.find("\0")), "")) from None
        except (RecursionError, MemoryError):
            raise Fault(mistakes.TOO_DEEP, code.locate(0)) from None

    def span(self, node: Syntax) -> Span:
        end = self._index(node.end_lineno or 1, node.end_col_offset or 0)
        return Span(self.code, self._index(node.lineno, node.col_offset), end)

    def name_span(self, node: ast.Attribute) -> Span:
        """Of the name after the dot."""
        end = self._index(node.end_lineno or 1, node.end_col_offset or 0)
        return Span(self.code, max(0, end - len(node.attr)), end)

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer("\n", self._text))]

    @cached_property
    def _byte_offsets(self) -> list[int]:
        return [0, *accumulate(len(character.encode()) for character in self._text)]

    def _line_start(self, line: int) -> int:
        return 0 if line == 1 else self._line_starts[min(line, len(self._line_starts)) - 1]

    def _index(self, line: int, byte: int) -> int:
        """The parser counts columns in bytes of UTF-8."""
        start = self._line_start(line)
        index = (
            start + byte if self._text.isascii() else bisect_left(self._byte_offsets, self._byte_offsets[start] + byte)
        )
        return max(0, min(index - len(self.prefix), len(self.code.text)))


def _fault(code: Code, mistake: mistakes.Mistake) -> Fault:
    return Fault(mistake.message, code.locate(mistake.position), mistake.hint)


class ParsedExpression(NamedTuple):
    source: SourceMap
    body: ast.expr


class ParsedStatements(NamedTuple):
    source: SourceMap
    body: list[ast.stmt]


class Alias(NamedTuple):
    """The `a` of `a=prefab`."""

    name: str
    span: Span


def parse_expression(code: Code) -> ParsedExpression:
    check_length(code)
    if not code.text.strip():
        raise Fault("an expression is needed here, but this is empty", code.locate(0))
    source = SourceMap(code, "(", "\n)")  # the brackets let an expression span lines, and let a group be written bare
    tree = source.parse("eval")
    assert isinstance(tree, ast.Expression)
    takes_in_bracket = (tree.body.lineno, tree.body.col_offset) == (1, 0)
    if (
        takes_in_bracket
        and not isinstance(tree.body, ast.GeneratorExp)
        and (mistake := mistakes.find_misspelling(code.text))
    ):
        raise _fault(code, mistake)  # as in `a) or (b`
    return ParsedExpression(source, tree.body)


def parse_statements(code: Code) -> ParsedStatements:
    first = next((line for line in code.text.split("\n") if line.strip() and not line.strip().startswith("#")), "")
    source = SourceMap(code, "with _:\n" if first[:1].isspace() else "")  # lets the whole block be indented
    tree = source.parse("exec")
    assert isinstance(tree, ast.Module)
    if source.prefix and isinstance(block := tree.body[0], ast.With):
        return ParsedStatements(source, [*block.body, *tree.body[1:]])
    return ParsedStatements(source, tree.body)


def names_items(code: Code) -> bool:
    """Whether an `each` has the form `name in list`."""
    return _EACH_ITEM.match(code.text) is not None


def parse_each_item(code: Code) -> tuple[SourceMap, list[ast.comprehension]]:
    """An `each` as the clauses of a comprehension. `prefab` stands for `prefab in prefab`."""
    if not names_items(code):
        alias, (source, body) = parse_each(code)
        if not isinstance(body, ast.Name):
            raise Fault('write each as "name in list"', code.locate(0))
        target = ast.copy_location(ast.Name(alias.name if alias else body.id, ast.Store()), body)
        return source, [ast.comprehension(target, body, [], 0)]
    if re.match(r"(?:(?!\sin\b).)*\bfor\s", code.text, re.DOTALL):
        hint = "leave out the `for` and all before it, as in each = \"o in options if o != ''\""
        raise Fault('write each as "name in list"', code.locate(0), hint)
    source = SourceMap(code, "(0 for ", "\n)")
    tree = source.parse("eval")
    assert isinstance(tree, ast.Expression)
    if not isinstance(tree.body, ast.GeneratorExp):  # as in `a in b) or (c`
        raise Fault('write each as "name in list"', code.locate(0))
    return source, tree.body.generators


def parse_each(code: Code) -> tuple[Alias | None, ParsedExpression]:
    """An item of `each`, which is `prefab` or `name=prefab`."""
    if not _EACH.fullmatch(code.text):
        hint = 'for several, write a list: ["a", "b"]; to choose among them, add a `when`'
        if names_items(code):
            hint = f"only widgets go through a list with `each`; in a `do`, write `for {code.text.strip():.60}:`"
        raise Fault('write each as "prefab" or "name=prefab"', code.locate(0), hint)
    name, equals, _ = code.text.partition("=")
    if not equals:
        return None, parse_expression(code)
    return Alias(name.strip(), Span(code, 0, len(name))), parse_expression(code.part(len(name) + 1, len(code.text)))
