"""Plain esper: an entity and its component objects for each thing."""

from collections import deque
from dataclasses import dataclass

import esper
from timing import serve, time_ticks
from workloads import CHURN_TICKS, DT, field_side, random_point, random_velocity


@dataclass(slots=True)
class Position:
    x: float
    y: float


@dataclass(slots=True)
class Velocity:
    x: float
    y: float


class Movement(esper.Processor):
    def __init__(self, width, height):
        self.size = width, height

    def process(self, dt):
        width, height = self.size
        for _, (position, velocity) in esper.get_components(Position, Velocity):
            position.x = (position.x + velocity.x * dt) % width
            position.y = (position.y + velocity.y * dt) % height


def create_box(side):
    return esper.create_entity(Position(*random_point(side)), Velocity(*random_velocity()))


def moving_boxes(count):
    side = field_side(count)
    esper.add_processor(Movement(side, side))
    return [create_box(side) for _ in range(count)]


class Replacement(esper.Processor):
    """Replaces the oldest boxes. A queue spares it the timer on each box that the engine's game counts down."""

    def __init__(self, boxes):
        self.boxes = deque(boxes)
        self.side = field_side(len(boxes))
        self.replaced = 0

    def process(self, dt):
        for _ in range(len(self.boxes) // CHURN_TICKS):
            esper.delete_entity(self.boxes.popleft(), immediate=True)
            self.boxes.append(create_box(self.side))
            self.replaced += 1


def move(count):
    moving_boxes(count)
    return time_ticks(lambda: esper.process(DT))


def churn(count):
    replacement = Replacement(moving_boxes(count))
    esper.add_processor(replacement, priority=1)
    return time_ticks(lambda: esper.process(DT), tally=lambda: {"replaced": replacement.replaced})


if __name__ == "__main__":
    serve(move, churn)
