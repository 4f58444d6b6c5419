"""From a merged tree to a game's plan, with every fault reported on the way."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, cached_property, partial
from typing import Any, TypeVar, cast

import numpy as np

from tomlplay.base.faults import Fault, Report, Reported, faults_in
from tomlplay.base.includes import include_hint
from tomlplay.base.limits import Limits
from tomlplay.ecs.plan import GamePlan, ScenePlan, known
from tomlplay.ecs.registry import Registry
from tomlplay.ecs.texts import TextSource
from tomlplay.ecs.world import Run, World
from tomlplay.input.state import Input
from tomlplay.language.checking.expressions import check_unread_formula
from tomlplay.language.checking.inference import Inference
from tomlplay.language.checking.scope import Action, Checked, Formula, Scope
from tomlplay.language.evaluation import Evaluator, SceneSpawn
from tomlplay.loading.checking import actions, conditions, events, inputs, shapes, spawns
from tomlplay.loading.checking.fonts import FontFiles
from tomlplay.loading.checking.levels import Level, Program, in_some_level
from tomlplay.loading.checking.prefabs import Prefabs, list_prefabs
from tomlplay.loading.checking.reader import Missing, describe, entries, node_of, read_value
from tomlplay.loading.checking.records import Sections, check_settings
from tomlplay.loading.checking.rules import Rules, SceneRules
from tomlplay.loading.checking.sharing import Outcome, SharedTables
from tomlplay.loading.files.tree import Node
from tomlplay.loading.merging.extends import parents_of
from tomlplay.loading.merging.mods import Merged
from tomlplay.media import images
from tomlplay.schema.collections import from_declared
from tomlplay.schema.declarations import fields_of, value_type_of
from tomlplay.schema.settings import Settings
from tomlplay.schema.types import TEXT
from tomlplay.userdata import Store

S = TypeVar("S", bound=Settings)

SOUND_SUFFIXES = (".wav", ".ogg", ".mp3", ".flac")
_MAX_FIELD = 1e15  # pixels; beyond it a float can no longer tell neighbouring pixels apart


def start_vars(run: Run) -> None:
    """Give the game's vars their first values. They are worked out in an empty field, before any scene."""
    world = empty_world(run)
    for name, var in run.game.vars.items():
        run.vars[name] = var.start(world)


def empty_world(run: Run) -> World:
    game = run.game
    return World(run, ScenePlan("", None, game.size, (0, 0, *game.size)), 0)  # type: ignore[arg-type]


def _home_of_top_key(app: Registry, key: str) -> str:
    if key in fields_of(shapes.GameTable):
        return f"write game.{key}"
    of_a_scene = key in shapes.SCENE_KEYS or ("scene", key) in app.sections
    return f"it belongs to a scene: write scenes.NAME.{key}" if of_a_scene else ""


def _check_room(scope: Scope, node: Node) -> Callable[[World], str]:
    if node.value is True:
        return lambda world: ""
    if not (isinstance(node.value, str) and "{" in node.value):
        hint = 'write true, or for one room for each value of a var, "{level}"'
        raise Fault(f"remember must be true or a {{...}}, but it is {describe(node)}", node.place, hint)
    return cast(Callable[[World], str], Evaluator(scope.game, read_value(scope, node, TEXT, "remember").node))


@dataclass(eq=False)
class _Scene:
    level: Level
    table: dict[str, Node]
    report: Report
    """Its own, since the faults of a scene that only serves as a parent do not count."""
    rules: SceneRules


class Checker:
    def __init__(
        self,
        merged: Merged,
        app: Registry,
        limits: Limits,
        report: Report,
        switched: frozenset[tuple[str, str]],
        inference: Inference,
    ) -> None:
        self.merged, self.app, self.report = merged, app, report
        self.game = GamePlan(merged.name, app, limits, merged.folders.find_asset)
        self.game.events = {
            name: {key: from_declared(value_type_of(hint)) for key, hint in fields.items()}
            for name, fields in app.events.items()
        }
        sections = [name for scope, name in app.sections if scope == "game"]
        keys = [*shapes.TOP_KEYS, *sections, "include"]
        self.table = entries(merged.root, "a game file", report, keys, misplaced=partial(_home_of_top_key, app))
        self.scene_nodes = entries(self.table.get("scenes"), "scenes", report)
        prefab_nodes = entries(self.table.get("prefabs"), "prefabs", report)
        self._add_resolvers()
        inputs.read_input(self.game, self.table.get("input"), report)
        list_prefabs(self.game, prefab_nodes, report)
        self.program = Program(self.game, inference)
        self.top = Level(self.program, None, self.table, None, report)
        self.prefabs = self.program.prefabs = Prefabs(self.top, prefab_nodes, switched)
        parents = {parent for node in self.scene_nodes.values() for parent in parents_of(node)}
        self._rules, self._spawns, self._sections = Rules(parents), SharedTables[SceneSpawn](), Sections()
        self.scenes: dict[str, _Scene] = {}
        self._broken: list[Node] = []
        """The rules and tables of settings that have a fault."""

    @property
    def missed_switches(self) -> set[tuple[str, str]]:
        """Each (prefab, component) that `false` has removed, but that code uses."""
        return {removed for removed in self.prefabs.removed if self.program.usage.has_member(*removed)}

    def check(self) -> None:
        try:
            with np.errstate(all="ignore"):
                self._check()
        except RecursionError:
            self.report.error("formulas and values are nested past the limit on depth", self.merged.root.place)
        self.game.nodes = None

    def _check(self) -> None:
        report = self.report
        for name, node in self.scene_nodes.items():
            self._open_scene(name, node)
        self.top.check_vars()
        with report.catching(self.merged.root.place):
            self._read_game_table()
        for name, declared in self.prefabs.declared.items():
            for member in declared:
                with report.catching():
                    self.prefabs.member(name, member)
        self._check_settings(self.top, self.table, self.game.settings, report)
        for scene in self.scenes.values():
            self._check_scene(scene)
        events.check_listeners(self.game, [scene.rules for scene in self.scenes.values()], self._broken)
        self._finish_scenes()
        self._check_unused()
        events.check_fields(self.program.usage, report)
        if not report.failed and not self.program.inference.is_stale:
            actions.check_changes(self.program.usage.procedural, report)
        self.game.fonts = self._fonts.font_set()
        for check in self.app.checks if not report.failed else ():
            with report.catching():
                check(self.game, report)

    def _add_resolvers(self) -> None:
        game, budget = self.game, images.AssetBudget(self.game.limits)
        self._fonts = FontFiles(game, budget)

        @cache
        def asset(category: str, name: str) -> str:
            if name:
                path = game.find_asset(name)
                if category == "image":
                    game.pictures.header(name, budget)
                elif category == "atlas":
                    for related in game.pictures.atlas(name).related:
                        asset("file", related)
                elif category == "sound" and path.suffix.lower() not in SOUND_SUFFIXES:
                    raise Fault(f"'{name}' is not a sound", hint="use a WAV, OGG, MP3 or FLAC file")
                game.assets[category, name] = path
            return name

        game.resolvers = {category: partial(asset, category) for category in ("image", "atlas", "sound", "file")} | {
            "font": self._fonts.resolve,
            "action": lambda name: known(name, game.bindings, "action"),
            "scene": lambda name: _known_scene(name, game),
            "prefab": lambda name: known(name, game.prefabs, "prefab"),
        }
        for (scope, key), section in self.app.sections.items():
            if scope == "game" and section.named:
                game.resolvers[key] = partial(known, names=self.merged.root.entries(key), what=f"entry of [{key}]")

    def _open_scene(self, name: str, node: Node) -> None:
        report = Report()
        sections = [key for scope, key in self.app.sections if scope == "scene"]
        table = entries(node, f"the scene '{name}'", self.report, [*shapes.SCENE_KEYS, *sections])
        plan = self.game.scenes[name] = ScenePlan(name, node.key_place, self.game.size, (0, 0, *self.game.size))
        level = self.program.scenes[name] = Level(self.program, plan, table, self.top, self.report)
        plan.spawn, plan.defaults = partial(spawns.spawn_for_system, level), spawns.system_defaults(level)
        plan.holds = conditions.EntityConditions(level)
        self.scenes[name] = _Scene(level, table, report, SceneRules(self._rules, level, report))

    def _fixed_settings(self, node: Node, declaration: type[S], path: str) -> tuple[S, Callable[[World], S]]:
        """A table that is needed before the game runs. Its expressions see the first values of the game's vars."""
        report = Report()
        make = cast(Callable[[World], S], check_settings(self.top, node, declaration, path, report).view)
        report.raise_if_failed()
        if report.count:  # it reads something whose fault has been reported
            raise Reported
        declared_vars = sum(section == "vars" for section, _ in self.top.declared.values())
        if self.report.failed and len(self.game.vars) < declared_vars:
            raise Reported
        return make(empty_world(self._first_state)), make

    @cached_property
    def _first_state(self) -> Run:
        actions.check_changes(self.program.usage.procedural, report := Report())
        report.raise_if_failed()
        run = Run(self.game, 0, Input({}), Store, "")
        start_vars(run)
        return run

    def _read_game_table(self) -> None:
        game = self.game
        game.title, game.start = game.name, self.merged.first_scene or ""
        if not self.scene_nodes:
            self.report.error("a game needs at least one scene", self.merged.root.place, "add [scenes.play]")
        node = self.table.get("game") or node_of({}, self.merged.root.place)
        table, make = self._fixed_settings(node, shapes.GameTable, "game")
        size, rate = (table.size.x, table.size.y), table.tick_rate
        if not (min(size) >= 1 and 1 <= rate <= 10_000):
            raise table.fault("the size and tick_rate must be at least 1, and tick_rate at most 10,000")
        game.limits.check("image_side", max(size), "pixels on a side of the window", table.place_of("size"))
        game.size, game.tick_rate, game.start = size, rate, table.start or game.start
        game.title, game.description = table.title or game.name, table.description
        game.pixelated = table.pixelated
        self._fonts.fallbacks = (table.fallback_fonts or {}).values()
        game.texts.shows(title := TextSource.key(table, "title"), TextSource.key(table, "description"))
        game.live_title = lambda world: world.translated(make(world).title, title) or game.name

    def _read_field(self, plan: ScenePlan, table: dict[str, Node]) -> None:
        plan.size = self.game.size
        if "size" in table:
            width, height = self._fixed_settings(table["size"], shapes.FieldSize, "size")[0].value
            plan.size = width, height
            if not 0 < min(plan.size) <= max(plan.size) <= _MAX_FIELD:
                raise Fault(f"a field's size must be above 0, and at most {_MAX_FIELD:g}", table["size"].place)
        view = self._fixed_settings(table["view"], shapes.ViewTable, "view")[0] if "view" in table else None
        left, top = view.position if view else (0.0, 0.0)
        fitting = min(plan.size[0], self.game.size[0] - left), min(plan.size[1], self.game.size[1] - top)
        width, height = view.size if view and view.size else fitting
        plan.area = left, top, width, height

    def _check_settings(self, level: Level, table: dict[str, Node], into: dict[type, Any], report: Report) -> None:
        for key, node in table.items():
            if section := self.app.sections.get(("scene" if level.scene else "game", key)):
                with self._catching(node, report):
                    into[section.declaration] = self._sections.check(level, key, node, section, report)

    def _check_scene(self, scene: _Scene) -> None:
        level, table, report = scene.level, scene.table, scene.report
        assert level.scene is not None
        with report.catching(level.scene.place):
            self._read_field(level.scene, table)
        level.check_vars()
        if "remember" in table and ("scene", "remember") not in self.app.sections:
            with report.catching(table["remember"].place):
                level.scene.room = _check_room(level.scope("remember", report), table["remember"])
        self._check_settings(level, table, level.scene.settings, report)
        spawned = entries(table.get("spawn"), "spawn", report)
        level.scene.spawns += self._spawns.check(level, spawned, partial(self._check_spawn, scene))
        self._broken += scene.rules.check(table.get("rules"))

    def _check_spawn(self, scene: _Scene, name: str, node: Node) -> Outcome[SceneSpawn]:
        with scene.report.catching(node.key_place):
            return spawns.check_spawn(scene.level, self.prefabs, name, node, scene.report)
        return (), None

    @contextmanager
    def _catching(self, table: Node, report: Report) -> Iterator[None]:
        before = report.count
        with report.catching(table.key_place):
            yield
        if report.count > before:
            self._broken.append(table)

    def _finish_scenes(self) -> None:
        opened = self.program.usage.named_anywhere("scene")
        enabled = set[type]().union(*(scene.enabled for scene in self.game.scenes.values()))  # all by triggers
        for name, scene in self.scenes.items():
            for own in scene.level.declared:
                self._check_if_unused(scene.level, own, scene.report)
            entered = name == self.game.start or name in opened
            self.game.scenes[name].abstract = name in self._rules.parents and not entered
            if scene.report.failed and self.game.scenes[name].abstract:
                del self.game.scenes[name]  # it leans on names that its children bring, and they are checked whole
                continue
            for fault in scene.report.faults:
                self.report.add(fault)
            self.game.scenes[name].defer_rules(scene.rules.build, enabled)

    @cached_property
    def _called(self) -> set[Action]:
        return actions.called_actions(self.program, self.top)

    def _check_if_unused(self, level: Level, name: str, report: Report, prefab: str = "") -> None:
        """A formula is checked where it is read, and an action where it is called. This checks those that never are."""
        with report.catching():
            formula = level.member(prefab, name) if prefab else level.formula(name) or level.action(name)
            if isinstance(formula, Action) and formula not in self._called:
                self.program.uncalled[formula] = None
                actions.check_uncalled(level, formula, prefab)
            usage = self.program.usage
            scene = level.scene.name if level.scene else None
            is_read = usage.has_member(prefab, name, if_read=True) if prefab else usage.is_read(scene, name)
            if not isinstance(formula, Formula) or is_read:
                return

            def attempt(where: Level) -> None:
                scope = self.prefabs.scope(where, prefab, name, Report()) if prefab else where.scope(name, Report())
                check_unread_formula(scope, formula, {"self": cast(Checked, scope.names["self"])} if prefab else {})
                scope.unit.is_read = False  # after a fault it counts, or the formulas in it would repeat the fault

            attempt(level) if level.scene else in_some_level(level, attempt)

    def _check_unused(self) -> None:
        top, prefabs = self.top, self.prefabs
        for name in top.declared:
            self._check_if_unused(top, name, self.report)
        for name, declared in prefabs.declared.items():
            is_parent = bool(self.game.prefabs[name].descendants)
            try:
                if name not in self.program.usage.spawned:
                    in_some_level(top, partial(prefabs.template, prefab=name))
            except Fault as found:
                for fault in faults_in(found):
                    if not (isinstance(fault, Missing) and is_parent):
                        self.report.add(fault)
            for member in () if is_parent else declared:
                self._check_if_unused(top, member, self.report, name)


def _known_scene(name: str, game: GamePlan) -> str:
    try:
        return known(name, game.scenes, "scene")
    except Fault as fault:
        fault.hint = include_hint("scenes", name) or fault.hint
        raise
