"""Reads a language file: a flat table whose keys are a game's texts."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from tomlplay.base.faults import Fault, Place, Report
from tomlplay.base.limits import Limits
from tomlplay.language.syntax.source import Code
from tomlplay.loading.files.archives import shown_path
from tomlplay.loading.files.toml import Document, read_source
from tomlplay.loading.files.tree import Node
from tomlplay.translation.entries import Entry, canonical

NAME_KEY = "(language)"
"""Its value is what the language calls itself."""
GONE_MARK = "# No longer in the game:"


class LanguageFile:
    def __init__(self, path: Path, limits: Limits) -> None:
        """Raises a fault unless it is TOML."""
        self.path, self._limits = path, limits
        self.document = Document(read_source(path, limits, name=str(shown_path(path))))

    @property
    def name(self) -> str:
        return " ".join(name.split())[:40] if isinstance(name := self.document.data.get(NAME_KEY), str) else ""

    @cached_property
    def nodes(self) -> dict[str, Node]:
        return {key: node for key, node in self.document.root.value.items() if key != NAME_KEY}

    def entries(self, report: Report) -> Iterator[tuple[str, Entry]]:
        """Those that are translated and sound, by canonical key."""
        seen: dict[str, Place] = {}
        for key, node in self.nodes.items():
            with report.catching(node.place):
                if not isinstance(node.value, str):
                    raise _not_text(node)
                if node.value:
                    self._limits.check("text", len(node.value), "characters in one text")
                    entry = Entry(Code(key, lambda _, node=node: node.key_place), Code(node.value, node.locate))  # type: ignore[misc]
                    if (earlier := seen.setdefault(canonical(key), node.key_place)) != node.key_place:
                        report.warn("this text is translated twice", node.key_place, f"this one wins over {earlier}")
                    yield canonical(key), entry

    def is_marked_gone(self, key: Place) -> bool:
        source = self.document.source
        return key.line > 1 and source.text.startswith(GONE_MARK, source.line_starts[key.line - 2])


def _not_text(node: Node) -> Fault:
    if isinstance(node.value, dict):
        hint = 'write each line as "original" = "translation", with both in quotes and under no [heading]'
        return Fault("a language file has no tables", node.key_place, hint)
    return Fault("a translation must be text in quotes", node.place, 'write "" for a text that is yet to be translated')
