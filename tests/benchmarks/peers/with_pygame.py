"""pygame-ce, with `collidelistall`, which is far quicker than its sprite groups' `groupcollide`."""

from collections import Counter

from pygame import FRect
from timing import serve, time_ticks
from workloads import (
    BOX,
    DT,
    ENEMY_HEALTH,
    KILL_SCORE,
    SHOT,
    SHOT_SPEED,
    SPEED,
    field_side,
    random_point,
    random_velocity,
)


class Mover:
    def __init__(self, side, size, speed, health):
        self.rect = FRect(0, 0, size, size)
        self.rect.center = random_point(side)
        self.velocity = random_velocity(speed)
        self.health = health

    def update(self, side):
        (x, y), (across, down) = self.rect.center, self.velocity
        self.rect.center = (x + across * DT) % side, (y + down * DT) % side


def shots(count):
    side = field_side(2 * count)
    flying, enemies, totals = [], [], Counter(hits=0, score=0)

    def tick():
        rects = [enemy.rect for enemy in enemies]
        for shot in flying:
            for index in shot.rect.collidelistall(rects):
                if (enemy := enemies[index]).health > 0:
                    shot.health = 0
                    enemy.health -= 1
                    totals["hits"] += 1
                    if enemy.health == 0:
                        totals["score"] += KILL_SCORE
                    break
        for group, kind in (flying, (SHOT, SHOT_SPEED, 1)), (enemies, (BOX, SPEED, ENEMY_HEALTH)):
            group[:] = [mover for mover in group if mover.health > 0]
            group += [Mover(side, *kind) for _ in range(count - len(group))]
            for mover in group:
                mover.update(side)

    return time_ticks(tick, tally=lambda: totals)


if __name__ == "__main__":
    serve(shots)
