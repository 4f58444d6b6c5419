"""A loose body that is being dragged is pulled to the pointer, so walls stop it and it can be thrown."""

import math

from tomlplay import Group, Position, Velocity, World
from tomlplay.components import Acceleration
from tomlplay_rigid.components import Rigid

_CATCH_UP = 0.5  # the share of the way that it goes in a tick
_TOP_SPEED = 3000  # pixels per second


def carry(world: World, entity: Group, point: tuple[float, float]) -> bool:
    if not len(entity) or not entity.all_have(Rigid) or (given := entity.view(Rigid)).fixed.item():
        return False
    position = entity.view(Position)
    x, y = point[0] - position.x.item(), point[1] - position.y.item()
    rate = min(_CATCH_UP / world.dt, _TOP_SPEED / (math.sqrt(x * x + y * y) or 1))
    entity.view(Velocity).value, given.spin = (x * rate, y * rate), 0
    if entity.all_have(Acceleration):
        pull = entity.view(Acceleration).value
        given.push = -pull.x, -pull.y
    return True
