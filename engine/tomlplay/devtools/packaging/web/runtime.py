"""What every page has: Pyodide, the standard library, the engine's dependencies and the engine. All are cached."""

import io
import json
import re
import sysconfig
from collections.abc import Callable
from functools import partial
from pathlib import Path
from zipfile import ZipFile

import tomlplay
from tomlplay.devtools.packaging.web.bundles import Files, bundled, gzipped, under
from tomlplay.devtools.packaging.web.bytecode import compiled
from tomlplay.devtools.packaging.web.fetching import (
    cache_folder,
    cached,
    digest_of,
    npm_files,
    pinned_wheels,
    zipped_files,
)
from tomlplay.devtools.packaging.web.pins import PYODIDE, SITE_PACKAGES, STANDARD_LIBRARY, WHEELS
from tomlplay.devtools.packaging.writing import write_folder
from tomlplay.graphics.text.typefaces import BUILT_IN
from tomlplay.userdata import write_atomically

PACKAGE = Path(tomlplay.__file__).parent
ENGINE_HOME = f"{SITE_PACKAGES}/tomlplay"

_RECIPE = 1  # raise it when `_make_runtime` changes
_UNUSED = re.compile(r"(^|/)(tests|docs|f2py|_pyinstaller|include|_examples)/|_tests?\.[^/]*so$|\.(pyi|pxd|pyx|a)$")
_NOT_ON_THE_WEB = ("_bundled/", "cli/", "__main__.py", "frontends/desktop/", "devtools/packaging/web/")
_LICENCE = re.compile(r"(?i)(^|/)(licen[cs]e|copying|notice|ofl)[^/]*$|\.dist-info/licenses/")
_PYODIDE_NOTICE = """\
Pyodide {version} is under the Mozilla Public License 2.0: https://mozilla.org/MPL/2.0/
Its source, with the licences of all that it is built from, is at https://github.com/pyodide/pyodide/tree/{version}

It holds Emscripten's runtime (MIT), https://github.com/emscripten-core/emscripten/blob/main/LICENSE,
and Python, whose licence follows: https://docs.python.org/3/license.html

"""


def runtime_folder(starting: Callable[[], object] = lambda: None) -> Path:
    """It holds `served/`, the `licences/`, Pyodide's `lock.json` and `modules.json`, the names that can be imported."""
    return cached(f"web-{digest_of(_RECIPE, PYODIDE, WHEELS)}", partial(_make_runtime, starting))


def _make_runtime(starting: Callable[[], object], folder: Path) -> None:
    starting()
    pyodide = npm_files(PYODIDE)
    standard = zipped_files(io.BytesIO(pyodide["python_stdlib.zip"]))
    python = Path(sysconfig.get_path("stdlib"), "LICENSE.txt")
    notice = _PYODIDE_NOTICE.format(version=PYODIDE.version).encode()
    licences = {"pyodide.txt": notice + (python.read_bytes() if python.is_file() else b"")}
    packages: Files = {}
    for wheel in pinned_wheels(WHEELS):
        files = {path: content for path, content in zipped_files(wheel).items() if _is_used(path)}
        licences[f"{wheel.name.partition('-')[0]}.txt"] = licence_text(files)
        packages |= {path: content for path, content in files.items() if not _LICENCE.search(path)}
    served = {
        # Not every server knows what a .mjs or a .wasm is.
        "pyodide.js": re.sub(rb"//# sourceMappingURL=.*", b"", pyodide["pyodide.mjs"]),
        "pyodide.asm.js": pyodide["pyodide.asm.mjs"],
        "pyodide.wasm.bin": gzipped(pyodide["pyodide.asm.wasm"]),
        "python.bin": bundled(compiled(under(STANDARD_LIBRARY, standard) | under(SITE_PACKAGES, packages))),
    }
    lock = {"info": json.loads(pyodide["pyodide-lock.json"])["info"], "packages": {}}
    modules = sorted({path.partition("/")[0].removesuffix(".py") for path in (*standard, *packages)})
    about = {"lock.json": json.dumps(lock).encode(), "modules.json": json.dumps(modules).encode()}
    write_folder(under("served", served) | under("licences", licences) | about, folder)


def _is_used(path: str) -> bool:
    if path.endswith((".ttf", ".otf")):
        return any(path.endswith(f"/{file}") for _, file in BUILT_IN.values())
    return not _UNUSED.search(path)


def licence_text(files: Files) -> bytes:
    """All the licences among a package's files, or else its metadata, which names its licence."""
    paths = list(filter(_LICENCE.search, files)) or [path for path in files if path.endswith(".dist-info/METADATA")]
    return b"\n\n".join(f"==== {path} ====\n\n".encode() + files[path] for path in sorted(paths))


def engine_bundle() -> bytes:
    """Only the modules that have changed since the last export are compiled again."""
    paths = {path.relative_to(PACKAGE).as_posix(): path for path in PACKAGE.rglob("*.py")}
    sources = {name: path.read_bytes() for name, path in paths.items() if not name.startswith(_NOT_ON_THE_WEB)}
    kept = cache_folder() / f"engine-{digest_of(str(PACKAGE))}.zip"
    known = zipped_files(kept) if kept.is_file() else {}
    before = set(known)
    files = compiled(under(ENGINE_HOME, sources), known)
    if known.keys() != before:
        with ZipFile(content := io.BytesIO(), "w") as zipped:
            for key, code in known.items():
                zipped.writestr(key, code)
        write_atomically(kept, content.getvalue())
    return bundled(files)
