"""An entity that the pointer holds."""

import math

from tomlplay.ecs.components import Position
from tomlplay.ecs.world import World
from tomlplay.runtime.interventions import Move

_SLACK = 6  # pixels on the screen that a click may slip, without moving the entity and making the run practice


class Drag:
    def __init__(self, world: World, entity: int, pointer: tuple[float, float]) -> None:
        position, (x, y) = world.find([entity])[0].view(Position), world.view.to_field(*pointer)
        self.entity = entity
        self.last: Move | None = None
        self._view, self._pressed_at = world.view, pointer
        self._offset = float(position.x[0]) - x, float(position.y[0]) - y

    def move_to(self, pointer: tuple[float, float]) -> Move | None:
        """What takes the entity there, unless it is there already."""
        if not self.last and math.dist(pointer, self._pressed_at) < _SLACK:
            return None
        x, y = self._view.to_field(*pointer)
        move = Move(self.entity, (float(round(x + self._offset[0])), float(round(y + self._offset[1]))))
        is_new, self.last = move != self.last, move
        return move if is_new else None
