"""The base of whatever looks on."""

from tomlplay.ecs.schedule import System
from tomlplay.ecs.world import World
from tomlplay.graphics.canvas import Canvas
from tomlplay.language.rules import Rule


class Observer:
    """For `run.observer`. This one only runs what it is given."""

    def system(self, system: System, world: World) -> None:
        system.run(world)

    def painter(self, painter: System, world: World, canvas: Canvas) -> None:
        painter.run(world, canvas)

    def rule(self, rule: Rule, world: World) -> int:
        return rule.run(world)
