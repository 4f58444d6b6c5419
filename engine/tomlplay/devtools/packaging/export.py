"""Freezes a game and the engine into a program, with PyInstaller."""

import dataclasses
import importlib.util
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import tomlplay
from tomlplay.base.faults import Fault
from tomlplay.base.paths import BUNDLED
from tomlplay.devtools.packaging.contents import check_copy, contents_of
from tomlplay.devtools.packaging.writing import is_file_managers, making, put_in_place, write_folder
from tomlplay.media.icons import find_icon, square_icon
from tomlplay.runtime.load import Loaded
from tomlplay.runtime.plugins.finding import installed_plugins, needs_of_extras

_INSIDE = "tomlplay/_bundled"
_FONT_PACKAGES = ("font_fredoka_one", "font_source_sans_pro")
_UNUSED = ("PyInstaller", "pytest", "hypothesis", "mypy", "setuptools", "pydantic")  # reached by optional imports
_SYSTEM_LIBRARIES = ("libstdc++.so.6", "libgcc_s.so.1")  # a newer Linux's graphics driver fails on our older copies
_LOG_LINES = 12
_ICON_SIDE = 1024  # the largest that macOS shows; PyInstaller makes the smaller ones
# Its arguments come as input, since they are longer than a command line on Windows may be.
_PYINSTALLER = "import json, sys; from PyInstaller.__main__ import run; run(json.load(sys.stdin))"
_MAIN = """\
import sys

from tomlplay.base.paths import BUNDLED
from tomlplay.cli.exported import play

sys.exit(play({title!r}, [str(BUNDLED / "games" / {name!r}), "--allow-plugins", *{limits!r}, *sys.argv[1:]]))
"""


def export(loaded: Loaded, folder: Path, starting: Callable[[], None]) -> Path:
    """Gives the program's path. Only an empty folder or an earlier export is ever replaced."""
    if importlib.util.find_spec("PyInstaller") is None:
        hint = f'install it with: "{sys.executable}" -m pip install pyinstaller'
        raise Fault("export needs PyInstaller, which comes with tomlplay's `export` extra", hint=hint)
    name = loaded.merged.name
    program = re.sub(r"[^\w-]+", "-", name).strip("-_") or "game"
    with making(f"'{folder}'"):
        _refuse_to_replace(folder, program)
        starting()
        folder.absolute().parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix="tomlplay-") as work:
            write_folder(
                contents_of(loaded.merged, [name for _, name in loaded.plan.assets]), Path(work, "games", name)
            )
            check_copy(Path(work, "games", name), loaded)
            square_icon(find_icon(loaded.plan.find_asset), _ICON_SIDE).save(Path(work, "icon.png"))
            with tempfile.TemporaryDirectory(prefix=".export-", dir=folder.absolute().parent) as beside:
                _freeze(loaded, program, Path(work), Path(beside))
                _refuse_to_replace(folder, program)  # again, since freezing takes a minute
                put_in_place(Path(beside, program), folder)
    return folder / (program + {"win32": ".exe", "darwin": ".app"}.get(sys.platform, ""))


def _refuse_to_replace(folder: Path, program: str) -> None:
    paths = folder.iterdir() if folder.exists() else ()
    names = {path.name.removesuffix(".exe") for path in paths if not is_file_managers(path)}
    earlier = {"_internal": {program, "_internal"}, f"{program}.app/Contents/Resources": {f"{program}.app"}}
    if names and not any(names == made and (folder / data / _INSIDE).is_dir() for data, made in earlier.items()):
        raise Fault(f"'{folder}' holds files that no export made", hint="choose another folder with --output")


def _freeze(loaded: Loaded, program: str, work: Path, output: Path) -> None:
    limits = dataclasses.asdict(loaded.plan.limits).items()
    options, name = [f"--limit={name}={value}" for name, value in limits], loaded.merged.name
    (work / "play.py").write_text(_MAIN.format(title=loaded.plan.title or name, name=name, limits=options), "utf-8")
    data = {"games": "games", BUNDLED / "data": "data"} | {
        path: f"assets/{path.name}"
        for path in (BUNDLED / "assets").iterdir()
        if path.is_dir() and not any(path.glob("*.py"))
    }
    arguments = [
        *("play.py", f"--name={program}", f"--distpath={output}"),
        *("--noconfirm", "--log-level=WARN", "--copy-metadata=tomlplay"),
        *(("--windowed", "--icon=icon.png") if sys.platform in ("win32", "darwin") else ()),
        f"--paths={Path(tomlplay.__file__).parent.parent}",
        *(f"--add-data={source}{os.pathsep}{_INSIDE}/{target}" for source, target in data.items()),
        *(f"--hidden-import={module}" for module in _hidden_modules()),
        *(f"--collect-all={package}" for package in _FONT_PACKAGES),
        *(
            f"--exclude-module={module}"
            for module in _UNUSED
            if loaded.plan.app.plugins.keys() <= loaded.plan.app.built_in
        ),
        *_plugin_options(loaded, work),
    ]
    command, given = [sys.executable, "-c", _PYINSTALLER], json.dumps(arguments)
    done = subprocess.run(command, input=given, cwd=work, capture_output=True, text=True, errors="replace", check=False)
    if done.returncode:
        fault = Fault("PyInstaller could not make the program")
        fault.notes += done.stderr.splitlines()[-_LOG_LINES:]
        raise fault
    if sys.platform == "darwin":  # the bundle holds all that the folder does, and is signed, so it stays as it is
        shutil.rmtree(output / program)
        (output / program).mkdir()
        (output / f"{program}.app").rename(output / program / f"{program}.app")
        return
    for library in _SYSTEM_LIBRARIES:
        (output / program / "_internal" / library).unlink(missing_ok=True)
    shutil.rmtree(output / program / "_internal" / "uniseg" / "docs", ignore_errors=True)  # 10 MB of web pages


def _hidden_modules() -> Iterator[str]:
    """What no import statement leads PyInstaller to: systems and commands are found by listing their packages."""
    package = Path(tomlplay.__file__).parent
    for path in package.rglob("*.py"):
        if "_bundled" not in (parts := path.relative_to(package.parent).with_suffix("").parts):
            yield ".".join(parts).removesuffix(".__init__")
    yield from (name for name in sys.modules if name.endswith("__mypyc"))  # imported by tomli's compiled code
    yield "_cffi_backend"  # and this by miniaudio's
    yield "pyglet.input"


def _plugin_options(loaded: Loaded, work: Path) -> Iterator[str]:
    for number, path in enumerate(loaded.plugin_files):  # as a module, so that what it imports is frozen too
        (work / f"game_plugin_{number}.py").write_bytes(path.read_bytes())
        yield f"--hidden-import=game_plugin_{number}"
    for name, point in installed_plugins().items():
        if name in loaded.plan.app.plugins and name not in loaded.plan.app.built_in:
            top = sys.modules[point.module.partition(".")[0]]
            is_package = hasattr(top, "__path__")
            yield from (f"--hidden-import={point.module}", f"--copy-metadata={point.dist.name}")
            yield from (f"--copy-metadata={need}" for need in needs_of_extras(point))
            yield from [f"--collect-all={top.__name__}"] * is_package
            if top.__file__:  # an editable install may be found only through an import hook
                yield f"--paths={Path(top.__file__).parents[is_package]}"
