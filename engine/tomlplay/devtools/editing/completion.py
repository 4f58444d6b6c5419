"""Completion anywhere in a file: of keys, of values, and through `code_completion` of code."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from tomlplay.base.paths import BUNDLED
from tomlplay.devtools.editing import shapes
from tomlplay.devtools.editing.code_completion import Completion, Completions, complete_at, named_values
from tomlplay.devtools.editing.describing import shortened, type_name
from tomlplay.devtools.editing.files import File
from tomlplay.devtools.editing.model import ASSET_SUFFIXES, Model
from tomlplay.devtools.editing.probing import site_of
from tomlplay.devtools.editing.repairing import MARKER, Cursor
from tomlplay.devtools.editing.scanning import Scan, Token, scan, scan_once
from tomlplay.devtools.show import dotted, literal
from tomlplay.loading.files.folders import installed_games
from tomlplay.loading.files.sandbox import names_in
from tomlplay.loading.files.tree import KeyPath, Node
from tomlplay.schema import types

_BARE_WORD = re.compile(r"[\w-]*")
_PATH = re.compile(r"[\w-]+/[\w./-]*")
_ASSETS = tuple(suffix for suffixes in ASSET_SUFFIXES.values() for suffix in suffixes)


def string_at(file: File, offset: int) -> Token | None:
    """The string value whose quotes are round the offset, or that is left open before it."""
    token = scan(file.text).token_at(offset)
    if token is None or token.string is None:
        return None
    return token if token.offset_of(0) <= offset <= token.offset_of(len(token.string)) else None


def complete(model: Model, shape: shapes.Shape, file: File, offset: int) -> Completions:
    if token := string_at(file, offset):
        return _in_string(model, shape, file, token, offset)
    text, line_start = file.text, file.text.rfind("\n", 0, offset) + 1
    before, after = _BARE_WORD.match(text[line_start:offset][::-1]), _BARE_WORD.match(text, offset)
    assert before is not None and after is not None
    start, end = offset - before.end(), after.end()
    marked = scan_once(text[:start] + MARKER + text[end:])
    token, items = marked.token_at(start), list[Completion]()
    if token and token.start == start and token.value is None:
        items += _keys(model, shape, marked, token.keys[:-1], is_header=text[line_start:start].lstrip()[:1] == "[")
    elif token and token.start == start and not text[start:offset][:1].isdigit():
        items += (item._replace(insert=literal(item.label)) for item in _names(model, shape, file, token.keys))
        if shape.at(token.keys).type in (types.BOOL, None):
            items += Completion("true", "keyword"), Completion("false", "keyword")
    return Completions(start, end, items)


def _in_string(model: Model, shape: shapes.Shape, file: File, token: Token, offset: int) -> Completions:
    string, wanted = token.string or "", shape.at(token.keys).type
    if found := Cursor.within(string, token.index_at(offset), wanted):
        cursor, base = found
        start, end, items = complete_at(model, site_of(model, scan(file.text).root, token.address, wanted), cursor)
        if file.text[token.start] == "'":  # such a string cannot hold the quote that code uses
            items = [item._replace(insert=item.insert.replace("'", '"')) for item in items]
        return Completions(token.offset_of(base + start), token.offset_of(base + end), items)
    is_closed = token.offset_of(len(string)) < token.end
    items = [] if "{" in string else list(_names(model, shape, file, token.keys))
    if wanted is None and _PATH.fullmatch(string):  # a var or `data` may name a file too
        items += (Completion(name, "file") for name in model.files if name.lower().endswith(_ASSETS))
    items = [item._replace(insert=literal(item.label)[1:-1]) for item in items]
    return Completions(token.offset_of(0), token.offset_of(len(string)) if is_closed else offset, items)


def _names(model: Model, shape: shapes.Shape, file: File, keys: KeyPath) -> Iterable[Completion]:
    wanted, keys = shape.at(keys).type, shapes.edited_keys(keys)
    if wanted == shapes.RULE:
        return (Completion(name, "value", "rule") for name in model.root.entries(*keys[:3]) if name != keys[3])
    if wanted == shapes.GAME:
        near = (name for folder in file.path.parents[:2] for name in names_in(folder) if _is_game(folder / name))
        return (Completion(name, "value", "game") for name in dict.fromkeys([*near, *installed_games()]))
    if wanted == shapes.INCLUDED:
        names = (name for folder in (file.path.parent, BUNDLED / "data") for name in names_in(folder))
        return (Completion(name, "file") for name in names if name.endswith(".toml") and name != file.path.name)
    return named_values(model, wanted) if wanted else ()


def _is_game(folder: Path) -> bool:
    return "game.toml" in names_in(folder)


def _keys(model: Model, shape: shapes.Shape, file: Scan, keys: KeyPath, *, is_header: bool) -> Iterator[Completion]:
    """Those that the game has here, which a mod may change, and then the others that can be written."""
    here, edited = shape.at(keys), shapes.edited_keys(keys)
    present = model.root.entries(*edited) if shape is model.shape and keys != ("mod",) else {}
    written = file.root.entries(*keys)
    names = [*present] if edited != keys else [*(name for name in here.keys if name in present), *here.keys, *present]
    match edited:
        case ("scenes", _, "spawn"):
            names += model.game.prefabs
        case ("scenes", scene, "spawn", entry, "vars" | "timers" as section):
            given = model.root.find("scenes", scene, "spawn", entry, "prefab")
            names += model.root.entries("prefabs", str(given.value) if given else entry, section)
        case ("scenes", _, "rules", _) if keys[1] == "append":
            names += "do", "when"
    for name in dict.fromkeys(names):
        inner, now = here.at([name]), present.get(name)
        is_table = bool(inner.keys or inner.named or (now and isinstance(now.value, dict)))
        is_taken = name in written and not isinstance(written[name].value, dict)
        if (name in here.keys or not here.keys) and not is_taken and (is_table or not is_header):
            about = inner.about if name in here.keys else ""
            yield Completion(name, "key", _detail(inner, now), about, dotted((name,)))


def _detail(shape: shapes.Shape, now: Node | None) -> str:
    is_single = now is not None and not isinstance(now.value, dict)
    return f"= {shortened(literal(now.plain()))}" if now and is_single else type_name(shape.type)
