"""Finds the packages that a game's plugins need, and their files for the web."""

import ast
import json
import re
import sys
from collections.abc import Iterator
from importlib import metadata, util
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tomlplay.base.faults import Fault
from tomlplay.devtools.packaging.web.bundles import Files
from tomlplay.devtools.packaging.web.fetching import web_wheel, zipped_files
from tomlplay.devtools.packaging.web.pins import PYTHON_VERSION, WHEELS
from tomlplay.runtime.load import Loaded
from tomlplay.runtime.plugins.finding import installed_plugins, needs_of_extras

_PROVIDED = {"tomlplay", *(wheel.name for wheel in WHEELS)}
_COMPILED = re.compile(r"\.(so|pyd|dll|dylib)(\.\d+)*$")
_NOT_BUILT_IN = {"_tkinter", "_curses", "fcntl", "grp", "msvcrt", "pwd", "readline", "resource", "winreg", "winsound"}
_MARKERS = {
    "sys_platform": "emscripten", "platform_system": "Emscripten", "platform_machine": "wasm32", "os_name": "posix",
    "python_version": PYTHON_VERSION, "python_full_version": f"{PYTHON_VERSION}.0",
}  # fmt: skip


def refuse_own_extras(loaded: Loaded) -> None:
    """The web has the engine without the plugins that come with its extras, whose libraries do not run there."""
    for name, point in installed_plugins().items():
        if name in loaded.plan.app.plugins and point.dist.name in _PROVIDED:
            raise _refusal(
                name, f"the package '{', '.join(needs_of_extras(point))}'", "which does not run in a browser"
            )


class PluginPackages:
    """A package of pure Python is copied as it is installed here. Any other must have a build for the web."""

    def __init__(self, loaded: Loaded, runtime: Path) -> None:
        self.files: dict[str, Files] = {}
        """For each package, by their paths in site-packages."""
        self._modules = {"tomlplay", *json.loads((runtime / "modules.json").read_bytes())}
        self._seen: set[tuple[str, str]] = set()
        app = loaded.plan.app
        for path in loaded.plugin_files:
            for module in _imports(ast.parse(path.read_bytes())):
                self._add_module(module, path.name)
        for name, point in installed_plugins().items():
            if name in app.plugins and name not in app.built_in:
                for extra in ("", *point.extras):
                    self._add_package(point.dist.name, name, extra, point.module.partition(".")[0])
                for module in _imports(ast.parse(Path(sys.modules[point.module].__file__ or "").read_bytes())):
                    self._add_module(module, name)

    def _add_module(self, module: str, plugin: str) -> None:
        if module in self._modules or any(_holds(files, module) for files in self.files.values()):
            return
        if module in sys.stdlib_module_names:
            origin = (spec := util.find_spec(module)) and spec.origin
            if module in _NOT_BUILT_IN or str(origin).endswith(".py"):
                raise _refusal(plugin, f"Python's '{module}'", "which a browser does not have")
        elif names := metadata.packages_distributions().get(module):
            for name in names:
                self._add_package(name, plugin, top=module)
        else:
            raise _refusal(plugin, f"the module '{module}'", "which is in no installed package")

    def _add_package(self, name: str, plugin: str, extra: str = "", top: str = "") -> None:
        name = canonicalize_name(name)
        if name in _PROVIDED or (name, extra) in self._seen:
            return
        self._seen.add((name, extra))
        try:
            package = metadata.distribution(name)
        except metadata.PackageNotFoundError:
            raise _refusal(plugin, f"the package '{name}'", "which is not installed") from None
        self.files[name] = self.files.get(name) or _files_of(package, plugin, top)
        for need in map(Requirement, package.requires or ()):
            if not need.marker or need.marker.evaluate(_MARKERS | {"extra": extra}):
                for each in ("", *need.extras):
                    self._add_package(need.name, plugin, each)


def _files_of(package: metadata.Distribution, plugin: str, top: str) -> Files:
    paths = {path.as_posix(): Path(path.locate()) for path in package.files or () if ".." not in path.parts}
    if top and not _holds(paths, top) and (spec := util.find_spec(top)) and spec.origin:  # an editable install
        source = Path(spec.origin)
        inside = source.parent.rglob("[!.]*") if spec.submodule_search_locations else [source]
        root = source.parents[bool(spec.submodule_search_locations)]
        paths = {name: path for name, path in paths.items() if ".dist-info/" in name}
        paths |= {path.relative_to(root).as_posix(): path for path in inside}
    if any(map(_COMPILED.search, paths)):
        try:
            return zipped_files(web_wheel(package.name, package.version))
        except Fault as fault:
            refusal = _refusal(plugin, f"the package '{package.name}'", "which has no build for the web")
            refusal.notes += [fault.message, *fault.notes[-1:]]
            raise refusal from None
    private = (".pyc", ".pth", "/direct_url.json", "/RECORD")  # these name folders of this computer
    return {name: path.read_bytes() for name, path in paths.items() if path.is_file() and not name.endswith(private)}


def _holds(paths: Files | dict[str, Path], module: str) -> bool:
    return any(path == f"{module}.py" or path.startswith(f"{module}/") for path in paths)


def _imports(node: ast.AST) -> Iterator[str]:
    """The top modules that code cannot do without: not those in a `try`, or that only a type checker reads."""
    match node:
        case ast.Import(names):
            yield from (alias.name.partition(".")[0] for alias in names)
        case ast.ImportFrom(str(module), _, 0):
            yield module.partition(".")[0]
        case ast.Try(_, handlers) if any(_catches_import(handler) for handler in handlers):
            pass
        case ast.If(test, _, others) if ast.unparse(test).endswith("TYPE_CHECKING"):
            yield from (module for other in others for module in _imports(other))
        case _:
            yield from (module for child in ast.iter_child_nodes(node) for module in _imports(child))


def _catches_import(handler: ast.ExceptHandler) -> bool:
    return bool(handler.type and re.search("ImportError|ModuleNotFoundError", ast.unparse(handler.type)))


def _refusal(plugin: str, need: str, why: str) -> Fault:
    hint = "do without it, or export for the desktop by leaving out --web"
    return Fault(f"the plugin '{plugin}' needs {need}, {why}", hint=hint)
