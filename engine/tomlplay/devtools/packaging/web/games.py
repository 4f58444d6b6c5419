"""The games, shared data and assets of a page, as they lie in the engine's bundled folder there."""

import base64
import re
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from tomlplay.base.faults import Fault, Report
from tomlplay.base.limits import Limits
from tomlplay.base.paths import BUNDLED
from tomlplay.devtools.packaging.contents import check_copy, contents_of
from tomlplay.devtools.packaging.web.bundles import Files, under
from tomlplay.devtools.packaging.writing import read, write_folder
from tomlplay.loading.files.folders import installed_mods
from tomlplay.loading.files.sandbox import real_path
from tomlplay.loading.merging.mods import load_tree
from tomlplay.media.images import AssetBudget, Embedded
from tomlplay.media.texels import DECODED, decoded_name, load_texels, packed
from tomlplay.runtime.load import Loaded

_ASSETS = real_path(BUNDLED / "assets")
_EMBEDDED_IMAGE = re.compile(rb"<image\b[^>]*>\s*<data\b[^>]*>([^<]+)")  # in a map or tileset of Tiled's


def one_game(loaded: Loaded) -> Files:
    """With the bundled assets that it or its own mods name."""
    name, limits = loaded.merged.name, loaded.plan.limits
    contents = contents_of(loaded.merged, [name for _, name in loaded.plan.assets])
    with tempfile.TemporaryDirectory(prefix="tomlplay-") as work:
        write_folder(contents, copy := Path(work, name))
        check_copy(copy, loaded)
    shared = {path: item for path, item in contents.items() if item == _ASSETS / path}
    for mod in installed_mods(loaded.merged.main).values():
        with suppress(Fault):
            if mod.is_relative_to(loaded.merged.main.parent):
                modded = contents_of(load_tree(loaded.merged.main, [mod], (), limits, Report()))
                shared |= {path: item for path, item in modded.items() if item == _ASSETS / path}
    own = {path: read(item) for path, item in contents.items() if shared.get(path) != item}
    assets = {path: read(item) for path, item in shared.items()}
    return _completed(under(f"games/{name}", own) | under("assets", assets) | _bundled("assets/ui"), limits)


def all_games(limits: Limits) -> Files:
    assets = {path: content for path, content in _bundled("assets").items() if not path.startswith("assets/make/")}
    return _completed(_bundled("games") | assets, limits)


def _bundled(folder: str) -> Files:
    paths = (path for path in (BUNDLED / folder).rglob("[!.]*") if path.is_file() and "__pycache__" not in path.parts)
    return {path.relative_to(BUNDLED).as_posix(): path.read_bytes() for path in paths}


def _completed(files: Files, limits: Limits) -> Files:
    """With the shared data, and each picture's texels."""
    data = {path: content for path, content in _bundled("data").items() if not path.startswith("data/templates/")}
    decoded = {}
    for content in set(_possible_pictures(files)):
        with suppress(Fault):  # it is no picture, or else the page reports it as the desktop does
            frames = load_texels(Embedded("a picture", content), AssetBudget(limits))
            decoded[decoded_name(content)] = b"".join(map(packed, frames))
    return files | data | under(DECODED, decoded)


def _possible_pictures(files: Files) -> Iterator[bytes]:
    for content in files.values():
        yield content
        for text in _EMBEDDED_IMAGE.findall(content):
            with suppress(ValueError):
                yield base64.b64decode(text)
