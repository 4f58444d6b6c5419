"""A mod as the text of a link, and as a file to download."""

import base64
import hashlib
import io
import json
import re
import zlib
from collections.abc import Mapping
from typing import NamedTuple

from tomlplay.base.faults import Fault
from tomlplay.devtools.packaging.writing import write_zip

MAIN = "mod.toml"
LONGEST_LINK = 32_000
"""Characters after `#mod=`."""
LARGEST_MOD = 1_000_000
"""Bytes that a link unpacks to."""

_VERSION = "1"
_CODE = re.compile(r"(\d{1,4})\.([\w-]*)", re.ASCII)  # a message may have left a bracket or a full stop after it


class SharedMod(NamedTuple):
    game: str
    files: Mapping[str, str]
    """`MAIN`, and the texts that take the place of the game's maps and translations, by their paths."""

    @property
    def digest(self) -> str:
        return hashlib.sha256(self._content()).hexdigest()[:16]

    def _content(self) -> bytes:
        return json.dumps([self.game, dict(sorted(self.files.items()))], ensure_ascii=False).encode()

    def as_link(self) -> str:
        """What follows `#mod=`: the format's version, a full stop, and JSON through zlib and URL-safe Base64."""
        content = self._content()
        code = f"{_VERSION}.{base64.urlsafe_b64encode(zlib.compress(content, 9)).decode().rstrip('=')}"
        hint = "download the mod, and send the file"
        if len(content) > LARGEST_MOD:
            raise Fault(f"this mod has {len(content):,} bytes, and a link holds {LARGEST_MOD:,}", hint=hint)
        if len(code) > LONGEST_LINK:
            raise Fault(f"this mod needs {len(code):,} characters, and a link holds {LONGEST_LINK:,}", hint=hint)
        return code

    def as_file(self, title: str) -> tuple[str, bytes]:
        """Its name and content: a lone TOML file if there is nothing else, and otherwise a zip."""
        words = "-".join(re.findall(r"[^\W_]+", title.lower()))[:40].rstrip("-")
        name = f"{self.game}-{words or 'mod'}"  # never just mod or game, which stand for their folders
        if len(self.files) == 1:
            return f"{name}.toml", self.files[MAIN].encode()
        write_zip({path: text.encode() for path, text in self.files.items()}, content := io.BytesIO())
        return f"{name}.zip", content.getvalue()


def mod_of_link(code: str) -> SharedMod:
    damaged = Fault("the link is damaged or cut short, so copy the whole of it again")
    if len(code) > LONGEST_LINK:
        raise Fault(f"the link's mod is longer than the limit of {LONGEST_LINK:,} characters")
    if not (parts := _CODE.match(code)):
        raise damaged
    if parts[1] != _VERSION:
        raise Fault("the link was made by a newer version of this page")
    try:
        unpacker = zlib.decompressobj()
        content = unpacker.decompress(base64.urlsafe_b64decode(parts[2] + "=="), LARGEST_MOD + 1)
        if len(content) > LARGEST_MOD:
            raise Fault(f"the link's mod is larger than the limit of {LARGEST_MOD:,} bytes")
        if not unpacker.eof or not _is_flat(content):
            raise damaged
        match json.loads(content):
            case str(game), dict(files) if MAIN in files and all(isinstance(text, str) for text in files.values()):
                (mod := SharedMod(game, files)).digest  # noqa: B018 (it refuses half of a surrogate pair)
                return mod
    except (zlib.error, ValueError):
        pass
    raise damaged


def _is_flat(content: bytes) -> bool:
    """A browser has too small a stack for Python to notice that JSON is nested too deeply."""
    return len(re.findall(rb"[\[{]", re.sub(rb'"(?:[^"\\]|\\.)*+"?', b"", content))) == 2
