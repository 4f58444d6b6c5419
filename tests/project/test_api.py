"""The public API is small and wholly documented, and the built-in systems use nothing else."""

import ast
import subprocess
import sys

import numpy as np
import pytest

import tomlplay
from support import ROOT
from tomlplay.devtools.reference.api import MODULES, entries

API = {module: entries(module) for module in MODULES}
EVERY = [entry for found in API.values() for entry in found]
PLUGINS = [*ROOT.glob("engine/tomlplay/systems/**/*.py"), *ROOT.glob("engine/tomlplay_rigid/*.py")]
SYSTEMS = {path: path.read_text("utf-8") for path in sorted(PLUGINS)}

RELEASED = """
    App Component Settings World Group Names Phase Position Velocity Point Entity Vector Size Color Timer Image Sound
    PrefabName SceneName ActionName Condition Actions Each Variable Uses Find Matches TriggerCall Fault exact
"""


def test_the_top_has_what_the_released_manual_shows_and_little_more():
    assert set(tomlplay.__all__) == {*RELEASED.split(), "Number", "Flag", "Text", "Canvas", "Audit"}


def test_each_module_is_an_attribute_once_imported():
    code = "; ".join(f"import {module}; {module}.__all__" for module in reversed(MODULES))
    subprocess.run([sys.executable, "-c", code], check=True)


def test_each_module_at_the_top_of_the_package_is_documented():
    assert {f"tomlplay.{path.stem}" for path in ROOT.glob("engine/tomlplay/[a-z]*.py")} - {*MODULES} == {"tomlplay.api"}


def test_every_name_and_member_has_a_docstring():
    missing = [entry.name for entry in EVERY if not entry.text]
    missing += [f"{entry.name}.{member.name}" for entry in EVERY for member in entry.members if not member.text]
    assert missing == []


def own_names(nodes):
    """The attributes that some code gives its own classes."""
    for node in nodes:
        match node:
            case ast.FunctionDef(name) | ast.AnnAssign(ast.Name(name)) | ast.Attribute(ast.Name("self"), name):
                yield name


OWN = {*own_names(node for text in SYSTEMS.values() for node in ast.walk(ast.parse(text)))}
OWN |= {"_replace", "_fields", "_make", "__name__", "__annotations__", "__next__"}  # Python's own
DOCUMENTED = {member.name for entry in EVERY for member in entry.members}
BUILT_IN = {name for made in (dict, list, set, str, np.ndarray) for name in dir(made)}
INTERNAL = {name for entry in EVERY for name in entry.internal} - DOCUMENTED - OWN - BUILT_IN
CLASS_OF = {
    "world": "World",
    "app": "App",
    "canvas": "Canvas",
    "audit": "Audit",
    "report": "Report",
    "game": "GamePlan",
    "world.scene": "ScenePlan",
    "call.scene": "ScenePlan",
    "world.input": "Input",
    "world.store": "Store",
}
"""What the systems always mean by these names, which tells apart members that share a name with something else."""
MEMBERS = {entry.name: {member.name for member in entry.members} for entry in EVERY if entry.name in CLASS_OF.values()}
MEMBERS |= {
    name: {it.name for it in API[f"tomlplay.{name}"]} for name in ("exact", "fonts", "hooks", "randomness", "spatial")
}


def undocumented(text):
    """What some code imports or reaches that the reference does not show."""
    for node in ast.walk(ast.parse(text)):
        match node:
            case ast.ImportFrom(str(module), names) if module.split(".")[0] == "tomlplay" and ".systems" not in module:
                shown = {entry.name for entry in API.get(module, ())}
                yield from (it.name for it in names if it.name not in shown and f"{module}.{it.name}" not in API)
            case ast.Attribute(holder, name):
                path = ast.unparse(holder)
                made = next((made for end, made in CLASS_OF.items() if f".{path}".endswith(f".{end}")), None)
                is_private = name.startswith("_") and name not in OWN
                if is_private or name in INTERNAL or name not in MEMBERS.get(made or path, [name]):
                    yield f"{path}.{name}"


def test_the_built_in_systems_use_only_the_documented_api():
    assert [(path.name, use) for path, text in SYSTEMS.items() for use in undocumented(text)] == []


@pytest.mark.parametrize(
    "code",
    [
        "world.internal.storage",
        "other.internal",
        "self.world.run",
        "call.scene.notes",
        "world.game.settings",
        "group._source",
        "spatial.strips",
        "from tomlplay.ecs.world import World",
        "from tomlplay.spatial import strips",
    ],
)
def test_anything_else_is_caught(code):
    assert list(undocumented(code))
