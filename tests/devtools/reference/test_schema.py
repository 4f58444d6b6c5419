import json

import pytest
import tomli
from jsonschema import Draft7Validator

from support import ROOT
from support.pages import call
from tomlplay.devtools.reference.page import generated_files
from tomlplay.devtools.reference.schema import schema_json, summary
from tomlplay.runtime.plugins.finding import build_app

FILES = [
    path
    for folder in ("games", "data", "tests/benchmarks/games")
    for path in sorted((ROOT / folder).rglob("*.toml"))
    if not {"tests", "plugin", "languages"} & set(path.relative_to(ROOT / folder).parts)
]
PLUGIN = '''
from tomlplay import Component, Vector

class Wind(Component):
    """Pushes it along."""

    push: Vector = (60, 0)
    """Pixels per second squared."""

def gust(strength: float = 2) -> float:
    """A sudden wind."""

def plugin(app):
    app.add_component("wind", Wind)
    app.add_function("gust", gust)
'''


@pytest.fixture(scope="module")
def validator():
    schema = json.loads(schema_json(build_app()[0]))
    Draft7Validator.check_schema(schema)
    return Draft7Validator(schema)


def test_the_generated_files_are_fresh():
    stale = [path.name for path, text in generated_files().items() if path.read_text("utf-8") != text]
    assert not stale, "run: python -m tomlplay.devtools.reference"


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.relative_to(ROOT).as_posix())
def test_every_bundled_file_is_valid(validator, path):
    errors = validator.iter_errors(tomli.loads(path.read_text("utf-8")))
    assert [f"{error.json_path}: {error.message}" for error in errors] == []


@pytest.mark.parametrize(
    ("text", "valid"),
    [
        ("prefabs.a = { velocity = ['{random(1, 2)}', 0], edges = 'Wrap', collider.size = 4 }", True),
        ("prefabs.a.velocity = false\nscenes.play.rules.r = false\nscenes.play.ui = false", True),
        ("mod.multiply.prefabs.a.velocity = [2, 1]\nmod.append.input.go = ['x']", True),
        ("scenes.play.ui.a.items.b.items.c.text = 'deep'", True),
        ("scenes.play.ui.a.items.b.items.c.txet = 'deep'", False),
        ("prefab.a = {}", False),
        ("prefabs.a.velocty = [1, 2]", False),
        ("prefabs.a.velocity = [1, 2, 3]", False),
        ("prefabs.a.position = 'random_point()'", False),
        ("prefabs.a.edges = 'warp'", False),
        ("prefabs.a = true", False),
        ("game.tick_rate = 0", False),
        ("game.tick_rate = '60'", False),
        ("scenes.play.spawn.a = { cuont = 2 }", False),
        ("scenes.play.rules.r.do = 5", False),
        ("mod.multiply.vars.speed = 'twice'", False),
        ("vars = { a = [], b = [1, 2, 3], c = { d = [{ e = 'x' }], gone = false } }", True),
        ("prefabs.a.vars.bag = ['map']\nscenes.play.spawn.a.vars.bag = []", True),
        ("vars.a = [{ when = 2020-01-01 }]", False),
        ("actions = { a = 'n += 1', b = ['a()', 'a()'], c = { takes = ['x'], do = 'n = x' }, d = false }", True),
        ("prefabs.a.actions.hop = 'self.y -= 1'\nscenes.play.actions.go.do = ['n = 1']", True),
        ("actions.a.gives = 'n'", False),
        ("actions.a = 5", False),
        ("scenes.play.spawn.a.actions.hop = 'n = 1'", False),
        ("scenes.play.rules.r.while_waiting = 'restart'", True),
        ("scenes.play.rules.r.while_waiting = 'queue'", False),
    ],
)
def test_what_is_valid(validator, text, valid):
    assert validator.is_valid(tomli.loads(text)) == valid


def undescribed(schema, path=""):
    for key, inner in (
        schema.items() if isinstance(schema, dict) else enumerate(schema) if isinstance(schema, list) else ()
    ):
        if key == "properties":
            yield from (f"{path}.{name}" for name, each in inner.items() if not each.get("description"))
        yield from undescribed(inner, f"{path}.{key}")


def test_everything_built_in_has_a_description(validator):
    app, _ = build_app()
    missing = [name for name, function in app.functions.items() if not summary(function.run)]
    missing += [name for name, trigger in app.triggers.items() if not summary(trigger.build)]
    assert [*missing, *undescribed(validator.schema)] == []


def test_a_games_plugins_are_in_its_schema_and_reference(tmp_path):
    (tmp_path / "wind.py").write_text(PLUGIN)
    (tmp_path / "game.toml").write_text("game.plugins = ['wind.py']\nprefabs.leaf.wind.push = [1, 2]")
    assert "consent" in call("schema", tmp_path)[1]
    assert call("schema", tmp_path, "--allow-plugins", "--output", tmp_path / "out.json") == (0, "")
    text = (tmp_path / "out.json").read_text()
    validator = Draft7Validator(json.loads(text))
    assert (
        validator.is_valid({"prefabs": {"leaf": {"wind": {"push": [1, 2]}}}}) and "Pixels per second squared." in text
    )
    assert not validator.is_valid({"prefabs": {"leaf": {"wind": {"pull": [1, 2]}}}})
    page = call("schema", tmp_path, "--allow-plugins", "--reference")[1]
    assert "| `push` | vector | `[60, 0]` | Pixels per second squared. |" in page and "`gust(strength=2)`" in page
