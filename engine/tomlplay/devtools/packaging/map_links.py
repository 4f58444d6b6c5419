"""Makes a copy of a game hold all that its maps point to, where they point, so that their editors open them too."""

import html
import json
import posixpath
import re
from contextlib import suppress
from pathlib import Path

from tomlplay.base.faults import Fault
from tomlplay.loading.files.sandbox import Folders

_LINKING = (".tmx", ".tsx", ".tx", ".tmj", ".tsj", ".tj", ".json", ".ldtk", ".ldtkl")
_FROM_EDITOR = re.compile(r'<(map|tileset|template)\b|"(tilewidth|tileset|object|pxWid)"\s*:')
_XML_LINK = re.compile(r'(\s(?:source|template)=")([^"]*)')
_JSON_LINK = re.compile(r'("(?:source|template|image|\w*[rR]elPath)"\s*:\s*")((?:[^"\\]|\\.)*)')


def follow_map_links(contents: dict[str, Path | bytes], folders: Folders) -> None:
    """A bundled file that a map reaches by leaving the game's folder is copied in, and the link is changed."""
    waiting = [(name, name) for name in contents]
    for name, inside in waiting:
        if not (name.lower().endswith(_LINKING) and isinstance(file := contents[inside], Path)):
            continue
        text = file.read_bytes().decode(errors="surrogateescape")
        if not _FROM_EDITOR.search(text):
            continue
        is_xml = text.lstrip("\ufeff \t\r\n").startswith("<")
        pattern, changes = _XML_LINK if is_xml else _JSON_LINK, {}
        for written in dict.fromkeys(link for _, link in pattern.findall(text)):
            with suppress(Fault, ValueError):
                link = (html.unescape(written) if is_xml else json.loads(f'"{written}"')).replace("\\", "/")
                target = posixpath.normpath(posixpath.join(posixpath.dirname(name), link))
                path = folders.find_asset(target)
                home = _home(path, folders, contents) if target.startswith("../") else target
                if home not in contents:
                    contents[home] = path
                    waiting.append((target, home))
                if (name, target) != (inside, home):
                    link = posixpath.relpath(f"/{home}", posixpath.dirname(f"/{inside}"))
                    changes[written] = html.escape(link) if is_xml else json.dumps(link)[1:-1]
        if changes:
            contents[inside] = _replaced(pattern, text, changes).encode(errors="surrogateescape")


def _replaced(pattern: re.Pattern[str], text: str, changes: dict[str, str]) -> str:
    return pattern.sub(lambda found: found[1] + changes.get(found[2], found[2]), text)


def _home(path: Path, folders: Folders, contents: dict[str, Path | bytes]) -> str:
    """The name by which the game would find the file anyway, unless another has that."""
    root = next((root for root in folders.roots if path.is_relative_to(root)), path.parent.parent)
    name = path.relative_to(root).as_posix()
    while contents.get(name, path) != path:
        name = f"bundled/{name}"
    return name
