"""Writes a language file, or brings one up to date without touching what its translator has written."""

import codecs
import re
from collections.abc import Iterator, Mapping
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import tomli_w

from tomlplay.base.faults import Fault, Report, cause_of, is_shared
from tomlplay.devtools.packaging.templates import create
from tomlplay.devtools.show import literal
from tomlplay.loading.files.languages import FOLDER, code_of_file, files_in_languages
from tomlplay.loading.files.tree import STRING, Node
from tomlplay.loading.merging.mods import Merged
from tomlplay.runtime.audit import texts_of
from tomlplay.runtime.load import Loaded
from tomlplay.translation.codes import name_of_language
from tomlplay.translation.entries import canonical
from tomlplay.translation.files import GONE_MARK, NAME_KEY, LanguageFile
from tomlplay.translation.languages import entries_in, layers_of, shipped_entries
from tomlplay.translation.listing import ShownText
from tomlplay.userdata import write_atomically

_OPENING = """\
# Write each translation after its =. One that is left as "" shows the original.
# Keep what is in {braces} untranslated; you may move it. To choose a word by a number:
#   "{n} coins" = "{n} {'moneda' if n == 1 else 'monedas'}"
# `tomlplay translate` adds new texts to this file, and keeps your work and your comments.
"""
_ENGINES = "The engine's own words"


class Update(NamedTuple):
    path: Path
    texts: int
    untranslated: int
    added: int
    gone: int
    """Translations that are kept although their texts are no longer in the game."""


def start_mod(folder: Path, game: Merged, code: str) -> None:
    """Unless the folder holds one already."""
    if not (folder / "mod.toml").exists():
        about = {"title": name_of_language(code), "game": game.name}
        create(folder, {"mod.toml": tomli_w.dumps({"mod": about}).encode()})


def update_language_file(loaded: Loaded, code: str, folder: Path) -> Update:
    """`folder` is the game's or a mod's."""
    limits, texts = loaded.plan.limits, texts_of(loaded)
    path = next((it for it in files_in_languages(folder) if code_of_file(it) == code), folder / FOLDER / f"{code}.toml")
    if path.resolve() in loaded.merged.files:
        raise Fault(f"the game includes '{path}', so it cannot also be a translation", hint="rename that file")
    file = LanguageFile(path, limits) if path.exists() else None
    nodes = {canonical(key): node for key, node in file.nodes.items()} if file else {}
    others = [other for other in layers_of(code, loaded.merged.language_files) if other.resolve() != path.resolve()]
    beneath = entries_in(others, limits, Report())
    # A mod need not repeat what the game has translated, but a region's file lists all that it may want to change.
    covered = entries_in((other for other in others if code_of_file(other) == code), limits, Report())
    wanted = {key: text for key, text in texts.items() if text.has_words and (key in nodes or key not in covered)}
    new = {
        key: text
        for key, text in wanted.items()
        if key not in nodes and (text.is_shared or code != loaded.merged.language)
    }
    ready = {
        key: entry.translation.text
        for key, entry in shipped_entries(code).items()
        if key in new and key not in beneath and _takes_shipped(new[key])
    }
    old = _marked(file, texts) if file else f"{_OPENING}\n{_line(NAME_KEY, name_of_language(code))}"
    _write(path, old + "\n" * (old[-1:] not in ("", "\n")) + "".join(_sections(new, ready)))
    done = {key for key, node in nodes.items() if node.value} | ready.keys() | beneath.keys()
    gone = sum(key not in texts and bool(node.value) for key, node in nodes.items())
    return Update(path, len(wanted), len((wanted.keys() & {*nodes, *new}) - done), len(new), gone)


def _takes_shipped(text: ShownText) -> bool:
    """A game's own "Back" does if a shared screen has it too. Its "Enter" is unlikely to mean the key."""
    return text.is_shared or any(is_shared(phrase.place) for phrase in text.phrases if phrase.place)


def _marked(file: LanguageFile, texts: Mapping[str, ShownText]) -> str:
    """The file's text, with a mark on each translation whose text has gone. Such a line with no translation goes."""
    source = file.document.source
    pieces, position = list[str](), 0
    for key, node in file.nodes.items():
        if not isinstance(node.value, str):
            continue
        start, is_marked = source.line_starts[node.key_place.line - 1], file.is_marked_gone(node.key_place)
        mark_start = source.line_starts[node.key_place.line - 2] if is_marked else start
        if canonical(key) in texts:
            cut, put = (mark_start, start), ""
        elif end := _end_if_blank(node):
            cut, put = (mark_start, end), ""
        else:
            cut, put = (start, start), "" if is_marked else f"{GONE_MARK}\n"
        pieces += source.text[position : cut[0]], put
        position = cut[1]
    return "".join(pieces) + source.text[position:]


def _end_if_blank(node: Node) -> int:
    """The end of its line, if that has neither a translation nor a comment. Else 0."""
    rest = re.compile(rf"(?:{STRING.pattern})[ \t]*(?:\n|\Z)").match(node.place.source.text, node.place.offset)
    return rest.end() if rest and not node.value else 0


def _sections(texts: Mapping[str, ShownText], ready: Mapping[str, str]) -> Iterator[str]:
    def heading(key: str) -> str:
        place = texts[key].place
        return " ".join(Path(place.source.name).name.split()) if place else _ENGINES

    for title, keys in groupby(texts, heading):
        yield f"\n# {title}\n"
        yield from (_line(texts[key].key, ready.get(key, "")) for key in keys)


def _line(key: str, translation: str) -> str:
    return f"{literal(key)} = {literal(translation)}\n"


def _write(path: Path, text: str) -> None:
    """With the byte-order mark and the line ends that the file has."""
    try:
        old = path.read_bytes() if path.exists() else b""
        text = text.replace("\n", "\r\n") if b"\r\n" in old else text
        if (new := codecs.BOM_UTF8 * old.startswith(codecs.BOM_UTF8) + text.encode()) != old:
            write_atomically(path, new)
    except OSError as error:
        hint = "to write it as a mod elsewhere, add --into FOLDER"
        raise Fault(f"'{path}' cannot be written: {cause_of(error)}", hint=hint) from None
