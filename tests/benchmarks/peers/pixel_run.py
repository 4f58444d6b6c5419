"""The play scene of Pixel Run, written by hand on esper, without drawing or sound."""

import random
from dataclasses import dataclass

import esper
from timing import serve, time_ticks
from workloads import DT, MINUTE, random_velocity

from peers.with_esper import Movement, Position, Velocity

WIDTH, HEIGHT = 1000, 700
PLAYER_SPEED, BANANA_SPEED = 240, 300  # pixels a second
REACH = 50  # pixels
STARS, BANANAS = 20, 10
REFILL_SECONDS, STAR_REFILL, BANANA_REFILL = 5, 15, 8
STAR_POINTS, BANANA_POINTS = 20, -10
GOAL = 500
FRAMES, FRAME_RATE = 10, 15


@dataclass(slots=True)
class Player:
    facing: str = "left"
    frame: float = 0


@dataclass(slots=True)
class Worth:
    points: int


class Star:
    pass


class Banana:
    pass


@dataclass(slots=True)
class State:
    held: set[str]
    score: int = 0
    hits: int = 0
    won: bool = False
    clock: float = 0


class System(esper.Processor):
    def __init__(self, state):
        self.state = state


class Control(System):
    def process(self, dt):
        held = self.state.held
        for _, (player, velocity) in esper.get_components(Player, Velocity):
            velocity.x = PLAYER_SPEED * (("right" in held) - ("left" in held))
            velocity.y = PLAYER_SPEED * (("down" in held) - ("up" in held))
            if velocity.x:
                player.facing = "right" if velocity.x > 0 else "left"
            elif velocity.y:
                player.facing = "down" if velocity.y > 0 else "up"
            if velocity.x or velocity.y:
                player.frame = (player.frame + FRAME_RATE * dt) % FRAMES


class Collecting(System):
    def process(self, dt):
        state = self.state
        for _, (_, player) in esper.get_components(Player, Position):
            for entity, (worth, position) in esper.get_components(Worth, Position):
                across, down = position.x - player.x, position.y - player.y
                if across * across + down * down < REACH * REACH:
                    state.score = max(0, state.score + worth.points)
                    state.hits += 1
                    esper.delete_entity(entity)
        state.won = state.score >= GOAL


class Refilling(System):
    def process(self, dt):
        self.state.clock += dt
        if self.state.clock >= REFILL_SECONDS:
            self.state.clock -= REFILL_SECONDS
            scatter(
                min(STAR_REFILL, STARS - len(esper.get_component(Star))),
                min(BANANA_REFILL, BANANAS - len(esper.get_component(Banana))),
            )


def scatter(stars, bananas):
    def somewhere():
        return Position(random.uniform(0, WIDTH), random.uniform(0, HEIGHT))

    for _ in range(stars):
        esper.create_entity(Star(), Worth(STAR_POINTS), somewhere())
    for _ in range(bananas):
        esper.create_entity(Banana(), Worth(BANANA_POINTS), somewhere(), Velocity(*random_velocity(BANANA_SPEED)))


def pixel_run(_count):
    """The player runs diagonally throughout, and plays on past the goal."""
    state = State(held={"right", "down"})
    esper.create_entity(Player(), Position(WIDTH / 2, HEIGHT / 2), Velocity(0, 0))
    scatter(STARS, BANANAS)
    for processor in Control(state), Collecting(state), Refilling(state), Movement(WIDTH, HEIGHT):
        esper.add_processor(processor)
    return time_ticks(lambda: esper.process(DT), tally=lambda: {"hits": state.hits}, together=MINUTE)


if __name__ == "__main__":
    serve(pixel_run)
