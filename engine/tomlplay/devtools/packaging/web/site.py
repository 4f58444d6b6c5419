"""Puts a page's files together, and writes them as a folder and a zip."""

import dataclasses
import html
import json
import tempfile
from collections.abc import Callable
from pathlib import Path
from string import Template

from tomlplay.base.faults import Fault
from tomlplay.base.limits import Limits
from tomlplay.devtools.packaging.web.bundles import Files, bundled, under
from tomlplay.devtools.packaging.web.editor import editor_files
from tomlplay.devtools.packaging.web.fetching import digest_of
from tomlplay.devtools.packaging.web.games import all_games, one_game
from tomlplay.devtools.packaging.web.pins import SITE_PACKAGES, STANDARD_LIBRARY
from tomlplay.devtools.packaging.web.plugins import PluginPackages, refuse_own_extras
from tomlplay.devtools.packaging.web.runtime import ENGINE_HOME, PACKAGE, engine_bundle, licence_text, runtime_folder
from tomlplay.devtools.packaging.writing import (
    is_file_managers,
    is_marked_zip,
    making,
    put_in_place,
    write_folder,
    write_zip,
)
from tomlplay.loading.merging.identity import game_texts
from tomlplay.media.icons import ICON, OWN_ICON, find_icon
from tomlplay.runtime.load import Loaded

_STATIC = PACKAGE / "frontends" / "web" / "static"
_BUNDLED_THERE = f"{ENGINE_HOME}/_bundled"
_HOME = "/player"
_LISTING = "licences/files.txt"
_MARK = b"Made by tomlplay export --web"
_LAUNCHER = {"title": "tomlplay", "description": "Small games that are written in TOML."}


def site_files(loaded: Loaded | None, limits: Limits, say: Callable[[str], object], *, editable: bool = True) -> Files:
    """With no game, those of the launcher with every bundled one. A name changes with its content, for caches' sake."""
    if loaded:
        refuse_own_extras(loaded)
    with making("the page"):
        runtime = runtime_folder(lambda: say("Fetching and preparing Python for the web; this is done only once..."))
        editor, editing = editor_files(lambda: say("Fetching the editor, also only once...")) if editable else ("", {})
        packages = PluginPackages(loaded, runtime).files if loaded else {}
        game = under(_BUNDLED_THERE, one_game(loaded) if loaded else all_games(limits))
        for files in packages.values():
            game |= under(SITE_PACKAGES, files)
        bundles = {"engine": engine_bundle(), "game": bundled(game)}
        static = _files_in(_STATIC) | {ICON: (find_icon(loaded.plan.find_asset) if loaded else OWN_ICON).read_bytes()}
        served, licences = _files_in(runtime / "served"), _files_in(runtime / "licences")
        lock = json.loads((runtime / "lock.json").read_bytes())
    template = Template(static.pop("index.html").decode())
    page, python = f"page-{digest_of(*static.values())}", f"python-{digest_of(*served.values())}"
    downloads = {f"{name}-{digest_of(content)}.bin": content for name, content in bundles.items()}
    licences |= {f"{name}.txt": licence_text(files) for name, files in packages.items()}
    files = under(page, static) | under(python, served) | downloads | under("licences", licences) | editing
    manifest = {
        "runtime": python,
        "bundles": [f"{python}/python.bin", *downloads],
        "bytes": sum(len(content) for path, content in files.items() if path.endswith(".bin")),
        "lock": lock,
        "library": STANDARD_LIBRARY,
        "home": _HOME,
        "storage": _storage_name(loaded),
        "play": {
            "game": f"{_BUNDLED_THERE}/games/{loaded.merged.name}" if loaded else "",
            "limits": dataclasses.asdict(limits),
            "editor": editor,
        },
    }
    about = game_texts(loaded.merged.root) | {"title": loaded.plan.title or loaded.merged.name} if loaded else _LAUNCHER
    files["index.html"] = template.substitute(
        title=html.escape(about["title"]),
        description=html.escape(about.get("description", "")),
        folder=page,
        manifest=json.dumps(manifest).replace("<", "\\u003c"),
    ).encode("utf-8", "replace")
    return files | {_LISTING: "\n".join([*sorted(files), _LISTING, ""]).encode()}


def _storage_name(loaded: Loaded | None) -> str:
    """It leaves out the page's address, which changes with each upload to some sites."""
    if not loaded:
        return "launcher"
    identity = loaded.merged.identity
    return f"id {identity.id}" if identity.id else f"name {identity.name}"


def _files_in(folder: Path) -> Files:
    return {path.name: path.read_bytes() for path in sorted(folder.iterdir()) if not path.name.startswith(".")}


def zip_beside(folder: Path) -> Path:
    folder = folder if folder.name not in ("", "..") else folder.resolve()
    return folder.with_name(f"{folder.name}.zip")


def check_replaceable(folder: Path) -> None:
    """Raise a fault unless the folder and its zip are missing, empty or an earlier export's."""
    hint, archive = "choose another folder with --output", zip_beside(folder)
    with making(f"'{folder}'"):
        listed = (folder / _LISTING).read_text("utf-8", "replace").splitlines() if (folder / _LISTING).is_file() else []
        files = (path for path in folder.rglob("*") if not (path.is_dir() or is_file_managers(path)))
        if folder.is_file() or {path.relative_to(folder).as_posix() for path in files} - set(listed):
            raise Fault(f"'{folder}' holds files that no export made", hint=hint)
        if archive.exists() and not is_marked_zip(archive, _MARK):
            raise Fault(f"'{archive}' is already there, and no export made it", hint=hint)


def write_site(files: Files, folder: Path) -> None:
    """The zip has index.html at its top, as itch.io wants it."""
    check_replaceable(folder)
    archive, folder = zip_beside(folder), folder.resolve()
    with making(f"'{folder}'"):
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".export-", dir=folder.parent) as beside:
            write_folder(files, Path(beside, "site"))
            write_zip(files, draft := Path(beside, "site.zip"), _MARK, stored=(".bin",))
            put_in_place(Path(beside, "site"), folder)
            draft.replace(archive)
