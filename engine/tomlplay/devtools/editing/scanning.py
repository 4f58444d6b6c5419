"""Finds the keys and values of TOML that may be half typed. It refuses nothing."""

import re
from bisect import bisect_left, bisect_right
from functools import lru_cache
from typing import NamedTuple

import tomli

from tomlplay.base.faults import Place, Source
from tomlplay.loading.files.positions import MAX_DEPTH
from tomlplay.loading.files.tree import ESCAPE_OR_LINE_END, STRING, Node

Address = tuple[str | int, ...]
"""The keys and list indexes that lead to a value."""

_LEXEME = re.compile(rf"""#[^\n]*|{STRING.pattern}|[][{{}}=,.\n]|[^][{{}}=,.#"'\s]+""")
_CLOSERS = {"[": "]", "{": "}"}
_PUNCTUATION = {"", *"[]{}=,.\n"}


class Token(NamedTuple):
    """One part of a key, or a value that is no table or list."""

    start: int
    end: int
    address: Address
    value: Node | None = None
    """None for a key."""

    @property
    def keys(self) -> tuple[str, ...]:
        return tuple(step for step in self.address if isinstance(step, str))

    @property
    def string(self) -> str | None:
        return self.value.value if self.value and isinstance(self.value.value, str) else None

    def offset_of(self, index: int) -> int:
        """Where a character of its string is written."""
        assert self.value is not None
        return self.value.locate(index).offset

    def index_at(self, offset: int) -> int:
        return bisect_left(range(len(self.string or "")), offset, key=self.offset_of)


class Scan(NamedTuple):
    root: Node
    tokens: list[Token]
    """In the order written."""

    def token_at(self, offset: int) -> Token | None:
        after = bisect_right(self.tokens, offset, key=lambda token: token.start)
        return self.tokens[after - 1] if after and offset <= self.tokens[after - 1].end else None


@lru_cache(maxsize=64)
def scan(text: str) -> Scan:
    return scan_once(text)


def scan_once(text: str) -> Scan:
    scanner = _Scanner(text)
    return Scan(scanner.document(), scanner.tokens)


def _unescaped(escape: re.Match[str]) -> str:
    try:
        return str(tomli.loads(f'text = """ {escape[0]}"""')["text"][1:])
    except tomli.TOMLDecodeError:
        return "" if escape["nothing"] else "\ufffd"


def _string(written: str) -> str:
    quote = written[:3] if written[:3] in ('"""', "'''") else written[0]
    inside = written[len(quote) :].removesuffix(quote).removesuffix("\r")
    if len(quote) == 3:
        inside = inside.removeprefix("\r").removeprefix("\n")
    return ESCAPE_OR_LINE_END.sub(_unescaped, inside) if quote[0] == '"' else inside.replace("\r\n", "\n")


class _Scanner:
    def __init__(self, text: str) -> None:
        self.tokens: list[Token] = []
        self._source = Source("", text)
        found = [match for match in _LEXEME.finditer(text) if match[0][0] != "#"]
        self._words, self._starts = [*(match[0] for match in found), ""], [*(each.start() for each in found), len(text)]
        self._at = 0
        self._closed = self._closed_brackets()

    def _closed_brackets(self) -> set[int]:
        opened: dict[str, list[int]] = {"]": [], "}": []}
        closed = set()
        for number, word in enumerate(self._words):
            if word in _CLOSERS:
                opened[_CLOSERS[word]].append(number)
            elif opened.get(word):
                closed.add(opener := opened[word].pop())
                for inner in opened.values():
                    del inner[bisect_right(inner, opener) :]
        return closed

    @property
    def _word(self) -> str:
        return self._words[self._at]

    def _take(self, word: str) -> bool:
        self._at += (is_there := self._word == word)
        return is_there

    def _node(self, value: object) -> Node:
        place = Place(self._source, self._starts[self._at])
        return Node(value, place, place)

    def document(self) -> Node:
        table = root = self._node({})
        address: Address = ()
        while self._word:
            if self._take("["):
                table, address = self._header(root)
            else:
                self._entry(table, address)
            while self._word and not self._take("\n"):
                self._at += 1
        return root

    def _key(self, table: Node, address: Address) -> tuple[Node, Address] | None:
        """The table that holds the last part of a dotted key, and that part's address."""
        while self._word not in _PUNCTUATION and len(address) < MAX_DEPTH:
            word, start = self._word, self._starts[self._at]
            address = (*address, name := _string(word) if word[0] in "\"'" else word)
            self.tokens.append(Token(start, start + len(word), address))
            self._at += 1
            if not self._take("."):
                return table, address
            table = table.value.setdefault(name, self._node({}))
            if isinstance(table.value, list) and table.value:
                table, address = table.value[-1], (*address, len(table.value) - 1)
            table = table if isinstance(table.value, dict) else self._node({})
        return None

    def _header(self, root: Node) -> tuple[Node, Address]:
        repeats, table = self._take("["), self._node({})
        holder, address = self._key(root, ()) or (self._node({}), ("",))
        written = holder.value.setdefault(address[-1], self._node([]) if repeats else table)
        if isinstance(written.value, list):
            written.value.append(table)
            return table, (*address, len(written.value) - 1)
        return (written if isinstance(written.value, dict) else table), address

    def _entry(self, table: Node, address: Address) -> None:
        if (found := self._key(table, address)) and self._take("=") and (value := self._value(found[1])):
            found[0].value[found[1][-1]] = value

    def _value(self, address: Address) -> Node | None:
        word, start, node = self._word, self._starts[self._at], self._node(0)
        if word in _CLOSERS and len(address) < MAX_DEPTH:
            return self._bracketed(address)
        if word in _PUNCTUATION:
            return None
        self._at += 1
        if word[0] in "\"'":
            node.value = _string(word)
        else:
            node.value = {"true": True, "false": False}.get(word, 0)  # no number's size matters here
            while self._word == "." or (self._words[self._at - 1] == "." and self._word not in _PUNCTUATION):
                self._at += 1
        self.tokens.append(Token(start, self._starts[self._at - 1] + len(self._words[self._at - 1]), address, node))
        return node

    def _bracketed(self, address: Address) -> Node:
        """One that is never closed ends before the next line that is not indented."""
        is_list, is_closed = self._word == "[", self._at in self._closed
        node = self._node([] if is_list else {})
        self._at += 1
        while self._word not in ("", "]", "}"):
            before = self._at
            if self._word == "\n" and not is_closed and self._starts[before + 1] == self._starts[before] + 1:
                return node
            if not is_list:
                self._entry(node, address)
            elif item := self._value((*address, len(node.value))):
                node.value.append(item)
            self._at += self._at == before
        self._take("]" if is_list else "}")
        return node
