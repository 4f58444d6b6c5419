"""What `new` writes: a small game, a copy of a game, a mod or a plugin."""

import keyword
import re
import secrets
import shutil
import sys
from collections.abc import Mapping
from pathlib import Path

from tomlplay.base.faults import Fault, Source, printable
from tomlplay.base.paths import BUNDLED
from tomlplay.devtools.packaging.contents import MAIN, Contents, contents_of
from tomlplay.devtools.packaging.moddables import Moddables
from tomlplay.devtools.packaging.writing import is_file_managers, making, read, write_folder
from tomlplay.devtools.show import dotted, literal
from tomlplay.loading.files.languages import is_language_file
from tomlplay.loading.files.toml import parse_toml
from tomlplay.loading.files.tree import STRING, KeyPath
from tomlplay.loading.merging.mods import Merged
from tomlplay.schema.types import escape_braces
from tomlplay.userdata import safe_name

_TEMPLATES = BUNDLED / "data" / "templates"
_SCHEMA = ".schema.json"
_SCHEMA_LINE = re.compile(r"\A(#:schema .*\n)?")
_GAME_HEADER = re.compile(r"[ \t]*\[[^\r\n]*")
_LEADING_COMMENTS = re.compile(r"(?:[ \t]*(?:#.*)?\r?\n)*")
_MOST_VALUES = 60  # of each kind, in a new mod's comments


def new_game(name: str) -> Contents:
    contents = _template("game")
    contents[MAIN] = _with_text(read(contents[MAIN]), ("game", "title"), escape_braces(name))
    contents[MAIN] = _with_text(read(contents[MAIN]), ("game", "id"), _new_id(name))
    return _with_schema(contents)


def copied_game(name: str, original: Merged) -> Contents:
    contents = contents_of(original)
    contents[MAIN] = _with_id(read(contents[MAIN]), _new_id(name))
    return _with_schema(with_mods_for(name, contents))


def with_mods_for(name: str, game: Contents) -> Contents:
    """A game's files, with its own mods changed to suit its new name."""
    mods = (path for path in game if path.startswith("mods/") and path.endswith(".toml"))
    return game | {path: _with_text(read(game[path]), ("mod", "game"), name) for path in mods}


def new_mod(name: str, game: Merged, found: Moddables) -> Contents:
    text = read(_template("game-mod")["mod.toml"])
    text = _with_text(_with_text(text, ("mod", "title"), name), ("mod", "game"), game.name)
    files = [f"  {name}" + f" ({size})" * bool(size) for name, size in found.pictures.items()]
    lists = {
        "prefabs.mine.velocity = [0, 90]": assignments(found.values)[:_MOST_VALUES],
        "speed = 300": assignments({path[1:]: value for path, value in found.vars.items()})[:_MOST_VALUES],
        "  hero.png": [*files, *(f"  {name}" for name in found.sounds)] or ["  This game has none."],
    }
    for example, lines in lists.items():
        text = text.replace(f"# {example}\n".encode(), "".join(f"# {printable(line)}\n" for line in lines).encode())
    return _with_schema({"mod.toml": text})


def assignments(values: Mapping[KeyPath, object]) -> list[str]:
    return [f"{dotted(path)} = {literal(value)}" for path, value in values.items()]


def new_plugin(name: str) -> Contents:
    module = re.sub(r"[-_. ]+", "_", name).lower()
    taken = keyword.iskeyword(module) or module in (*sys.stdlib_module_names, "tomlplay", "tests")
    if taken or not re.fullmatch(r"[a-z](\w*[a-z0-9])?", module, re.ASCII):
        why = "Python already uses it" if taken else "it must be a Python package's name too"
        hint = "use the letters a to z, digits and dashes, as in wind-tunnel"
        raise Fault(f"'{name}' cannot be a plugin's name: {why}", hint=hint)

    def filled(text: str) -> str:
        return re.sub("my([-_])plugin", lambda match: module.replace("_", match[1]), text)

    return {filled(path): filled(read(item).decode()).encode() for path, item in _template("plugin").items()}


def create(folder: Path, contents: Contents) -> None:
    """Fill a new or empty folder. If that fails halfway, a folder that was not there is taken away again."""
    with making(f"'{folder}'"):
        existed = folder.exists()
        if existed and (not folder.is_dir() or not all(map(is_file_managers, folder.iterdir()))):
            raise Fault(f"'{folder}' is already there", hint="choose another name; nothing was changed")
        folder.mkdir(parents=True, exist_ok=existed)
        try:
            write_folder(contents, folder)
        except BaseException:
            if not existed:
                shutil.rmtree(folder, ignore_errors=True)
            raise


def _template(name: str) -> Contents:
    folder = _TEMPLATES / name
    files = (path for path in sorted(folder.rglob("*")) if path.is_file() and "__pycache__" not in path.parts)
    return {path.relative_to(folder).as_posix(): path for path in files}


def _with_text(file: bytes, key: tuple[str, ...], text: str) -> bytes:
    """The file with the string at `key`, if it has one, replaced. Its comments and layout stay."""
    try:
        source = file.decode("utf-8-sig")
        node = parse_toml(Source("", source)).find(*key)
    except (Fault, UnicodeError):  # a broken mod is copied as it is
        return file
    if node is None or not (token := STRING.match(source, node.place.offset)):
        return file
    return (source[: token.start()] + literal(text) + source[token.end() :]).encode()


def _new_id(name: str) -> str:
    return f"{safe_name(name).rpartition('-')[0]}-{secrets.token_hex(6)}"


def _with_id(file: bytes, game_id: str) -> bytes:
    """The main file with this `game.id`, however its `game` table is written."""
    source, entry = file.decode("utf-8-sig"), f"id = {literal(game_id)}"
    table = parse_toml(Source("", source)).find("game")
    if table and table.find("id"):
        return _with_text(file, ("game", "id"), game_id)
    line_end = "\r\n" if "\r\n" in source else "\n"
    if table and source[table.place.offset] == "{":
        at, added = table.place.offset + 1, f" {entry}{',' * bool(table.value)}"
    elif table and (header := _GAME_HEADER.match(source, table.key_place.offset - table.key_place.column + 1)):
        at, added = header.end(), line_end + entry
    else:
        at, added = _LEADING_COMMENTS.match(source).end(), f"game.{entry}{line_end}"  # type: ignore[union-attr]
    return (source[:at] + added + source[at:]).encode()


def _with_schema(contents: Contents) -> Contents:
    """Point editors to a copy of the schema, which goes wherever the folder goes."""
    for path, item in contents.items():
        if path.endswith(".toml") and not (path.startswith("tests/") or is_language_file(Path(path))):
            text = read(item).decode("utf-8-sig", "surrogateescape")
            line = f"#:schema {'../' * path.count('/') or './'}{_SCHEMA}\n"
            contents[path] = _SCHEMA_LINE.sub(line, text, 1).encode(errors="surrogateescape")
    return contents | {_SCHEMA: BUNDLED / "data" / "schema.json"}
