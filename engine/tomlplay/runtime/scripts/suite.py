"""The scripts in the tests/ folders of a game and of its mods."""

from collections.abc import Callable
from pathlib import Path

from tomlplay.base.faults import Fault, Place, Report, suggest
from tomlplay.base.limits import Limits
from tomlplay.language.syntax.parsing import parse_expression, parse_statements
from tomlplay.loading.files.folders import has_own_folder, installed_mods
from tomlplay.loading.files.sandbox import real_path
from tomlplay.loading.merging.mods import Merged
from tomlplay.runtime.load import Loaded
from tomlplay.runtime.scripts.reading import Script, read_script

EXAMPLE = 'steps = [{ tick = 60, expect = "time == 1" }]'


def find_tests(merged: Merged, *, beside_lone_file: bool = True) -> dict[str, Path]:
    """By name; a mod's have the mod's name in front."""
    homes = {"": merged.main.parent} if beside_lone_file or has_own_folder(merged.main) else {}
    homes |= {f"{mod.name}/": mod.path.parent for mod in merged.mods if has_own_folder(mod.path)}
    return {
        prefix + path.relative_to(home / "tests").with_suffix("").as_posix(): path
        for prefix, home in homes.items()
        for path in sorted((home / "tests").rglob("[!.]*.[tT][oO][mM][lL]"))
        if real_path(path).is_relative_to(real_path(home))
    }


def with_changes_of(script: Script, loaded: Loaded, load: Callable[[list[Path], list[str]], Loaded]) -> Loaded:
    """The game with the script's own `mods` and `set`. A script names installed mods, and cannot give paths."""
    header, active = script.header, {mod.name: mod.path for mod in loaded.merged.mods}
    wanted, sets = header.get("mods", []), header.get("set", [])
    if not sets and all(name in active for name in wanted):
        return loaded
    known = installed_mods(loaded.merged.main) | active
    for name in wanted:
        if name not in known and "rules" not in header:  # a recording can show what differs without the mod
            raise Fault(f"there is no mod '{name}'", script.place("mods"), suggest(name, known) or "add it with --mod")
    mods = {name: known[name] for name in wanted if name in known} | active
    return load(list(mods.values()), list(sets))


def read_test(path: Path, limits: Limits) -> Script:
    """A script in which something could fail. One that only loads a mod or lets time pass can still meet a fault."""
    script, report = read_script(path, limits), Report()
    assert script.document is not None
    if not (script.last_tick or script.header.get("mods") or any(cue.kind != "input" for cue in script.cues)):
        message = "this test is empty: it runs no tick and expects nothing"
        raise Fault(message, Place(script.document.source), f"write steps, such as: {EXAMPLE}")
    for number, step in enumerate(script.document.data.get("steps", ())):
        for key in ("expect", "scene", "shows"):
            if step.get(key) in ("", [], [""]):
                report.error(f"this '{key}' is empty, so it tests nothing", script.place("steps", number, key))
    for cue in script.cues:
        for code in script.codes(cue) if cue.kind in ("do", "expect") else ():
            with report.catching():
                (parse_statements if cue.kind == "do" else parse_expression)(code)
    report.raise_if_failed()
    return script
