"""The editor of a page: CodeMirror's modules as npm has them, and those of ours that use them."""

import re
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from tomlplay.devtools.packaging.web.bundles import Files, under
from tomlplay.devtools.packaging.web.editor_pins import CODEMIRROR, MODULES, USUAL_MODULE
from tomlplay.devtools.packaging.web.fetching import cached, digest_of, npm_files
from tomlplay.devtools.packaging.web.runtime import PACKAGE, licence_text
from tomlplay.devtools.packaging.writing import write_folder

_OWN = PACKAGE / "frontends" / "web" / "editor"
_LICENCES = "codemirror.txt"
_IMPORT = re.compile(rb"""(?<=from )["'](@?\w[\w/-]*)["'](?=;?$)""", re.MULTILINE)


def editor_files(starting: Callable[[], object] = lambda: None) -> tuple[str, Files]:
    """The name of the editor's folder, and its files and licences by their paths in the site."""
    fetched = cached(f"editor-{digest_of(CODEMIRROR, MODULES)}", partial(_fetch, starting))
    files = {path.name: path.read_bytes() for folder in (fetched, _OWN) for path in sorted(folder.glob("[!.]*"))}
    licences = {_LICENCES: files.pop(_LICENCES)}
    files = {name: _with_relative_imports(content) for name, content in files.items()}
    folder = f"editor-{digest_of(*files.values())}"
    return folder, under(folder, files) | under("licences", licences)


def _fetch(starting: Callable[[], object], folder: Path) -> None:
    starting()
    modules: Files = {}
    everything: Files = {}
    with ThreadPoolExecutor(4) as pool:
        for package, files in zip(CODEMIRROR, pool.map(npm_files, CODEMIRROR), strict=True):
            modules[_file_name(package.name)] = files[MODULES.get(package.name, USUAL_MODULE)]
            everything |= under(f"{package.name}@{package.version}", files)
    write_folder(modules | {_LICENCES: licence_text(everything)}, folder)


def _file_name(package: str) -> str:
    return f"{package.removeprefix('@').replace('/', '-')}.js"


def _with_relative_imports(module: bytes) -> bytes:
    """A browser cannot look a package up by its name."""
    return _IMPORT.sub(lambda found: f'"./{_file_name(found[1].decode())}"'.encode(), module)
