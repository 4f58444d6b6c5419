"""Arcade, with its lightest sprites, spatial hashes, and no multisampling."""

from collections import Counter

import arcade
from timing import is_software, most_at_frame_rate, serve, time_ticks
from workloads import (
    BOX,
    DT,
    ENEMY_HEALTH,
    KILL_SCORE,
    SHOT,
    SHOT_SPEED,
    SPEED,
    WINDOW,
    field_side,
    random_point,
    random_velocity,
)

HASH_CELL = 2 * BOX  # pixels
TEXTURES = {size: arcade.Texture.create_empty(f"box {size}", (size, size), (224, 176, 96, 255)) for size in (BOX, SHOT)}


class Mover(arcade.BasicSprite):
    def __init__(self, side, size=BOX, speed=SPEED, health=1):
        super().__init__(TEXTURES[size], 1, *random_point(side))
        self.side = side
        self.velocity = random_velocity(speed)
        self.health = health

    def update(self, delta_time=DT):
        (x, y), (across, down) = self.position, self.velocity
        self.position = (x + across * delta_time) % self.side, (y + down * delta_time) % self.side


def moving_boxes(count, **options):
    boxes = arcade.SpriteList(capacity=count, **options)
    boxes.extend([Mover(field_side(count)) for _ in range(count)])
    return boxes


def open_window():
    return arcade.Window(*WINDOW, antialiasing=False, vsync=False)


def drawer(window, boxes):
    """A function that draws the whole field to fit the window, and waits until it is done."""
    side = field_side(len(boxes))
    camera = arcade.Camera2D(position=(side / 2, side / 2), zoom=WINDOW[0] / side)

    def draw():
        window.clear()
        camera.use()
        boxes.draw()
        window.flip()
        window.ctx.finish()

    return draw


def shots(count):
    side = field_side(2 * count)
    flying = arcade.SpriteList(lazy=True)
    enemies = arcade.SpriteList(use_spatial_hash=True, spatial_hash_cell_size=HASH_CELL, lazy=True)
    totals = Counter(hits=0, score=0)

    def tick():
        for shot in list(flying):
            if struck := arcade.check_for_collision_with_list(shot, enemies):
                shot.remove_from_sprite_lists()
                struck[0].health -= 1
                totals["hits"] += 1
                if struck[0].health == 0:
                    struck[0].remove_from_sprite_lists()
                    totals["score"] += KILL_SCORE
        for group, kind in (flying, (SHOT, SHOT_SPEED)), (enemies, (BOX, SPEED, ENEMY_HEALTH)):
            group.extend([Mover(side, *kind) for _ in range(count - len(group))])
            group.update(DT)

    return time_ticks(tick, tally=lambda: totals)


def submit(count):
    """From positions that are already worked out to filled buffers, with no draw call."""
    window = open_window()
    boxes = moving_boxes(count)
    places = []

    def work_out():
        places[:] = [(box.center_x + box.velocity[0] * DT, box.center_y + box.velocity[1] * DT) for box in boxes]

    def tick():
        for box, place in zip(boxes, places, strict=True):
            box.position = place
        boxes.write_sprite_buffers_to_gpu()

    return time_ticks(tick, prepare=work_out) | {"note": window.ctx.info.RENDERER}


def frame(count):
    window = open_window()
    boxes = moving_boxes(count)
    draw = drawer(window, boxes)

    def tick():
        boxes.update(DT)
        draw()

    if not is_software(renderer := window.ctx.info.RENDERER):
        return {"value": None, "note": f"{renderer} is not software GL"}
    return time_ticks(tick) | {"note": renderer}


def colliding_frame(window, count):
    boxes = moving_boxes(count, use_spatial_hash=True, spatial_hash_cell_size=HASH_CELL)
    draw = drawer(window, boxes)
    touching, totals = set(), Counter()

    def tick():
        nonlocal touching
        now = {(a, b) for a in boxes for b in arcade.check_for_collision_with_list(a, boxes) if id(a) < id(b)}
        totals["touches"] += len(now - touching)
        touching = now
        boxes.update(DT)
        draw()

    return tick


def capacity(start):
    window = open_window()
    if is_software(renderer := window.ctx.info.RENDERER):
        return {"value": None, "note": f"{renderer} is not a GPU"}
    return most_at_frame_rate(lambda count: colliding_frame(window, count), start) | {"note": renderer}


if __name__ == "__main__":
    serve(shots, submit, frame, capacity)
