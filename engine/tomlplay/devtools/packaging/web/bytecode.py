"""Compiles Python ahead of time, so that a page starts sooner. Only Pyodide can do that, so it runs under Node.js."""

import tempfile
from pathlib import Path
from zipfile import ZipFile, ZipInfo

from tomlplay.devtools.packaging.web.bundles import Files
from tomlplay.devtools.packaging.web.fetching import digest_of, node, npm_files, run, zipped_files
from tomlplay.devtools.packaging.web.pins import PYODIDE


def compiled(files: Files, earlier: Files | None = None) -> Files:
    """The same files, with a .pyc in place of each .py. `earlier` is a cache, which is brought up to date."""
    known = {} if earlier is None else earlier
    keys = {path: digest_of(PYODIDE, path, content) for path, content in files.items() if path.endswith(".py")}
    if missing := {key: path for path, key in keys.items() if key not in known}:
        with tempfile.TemporaryDirectory(prefix="tomlplay-") as work:
            for name, content in npm_files(PYODIDE).items():
                Path(work, name).write_bytes(content)
            sources, target = Path(work, "sources.zip"), Path(work, "compiled.zip")
            with ZipFile(sources, "w") as zipped:
                for key, path in missing.items():
                    (member := ZipInfo(key)).comment = path.encode()
                    zipped.writestr(member, files[path])
            script = Path(__file__).with_name("compile.mjs")
            run([node(), script, work, sources, target], "Pyodide could not compile the engine under Node.js")
            known |= zipped_files(target)
    for key in known.keys() - keys.values():
        del known[key]
    others = {path: content for path, content in files.items() if path not in keys}
    return others | {f"{path}c": known[key] for path, key in keys.items()}
