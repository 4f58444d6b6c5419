"""How bodies take slopes in a sweep: most *walk*, keeping their speed across, and the rest *slide*."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from tomlplay import World
from tomlplay.arrays import Floats, Indices, Mask
from tomlplay.systems.control import Control
from tomlplay.systems.forces import Acceleration
from tomlplay.systems.solids.boxes import SLACK, Boxes, Near, first_of_each, nonzero, overlapping
from tomlplay.systems.solids.components import Body
from tomlplay.systems.solids.response import Impacts
from tomlplay.systems.solids.slants import SIDES, clearances

_LIP = 1 / 16  # of a cell's height; a walker steps over a joint beside a slope that is out by no more
_HAIR = SLACK / 16  # pixels; a face that ends this soon has ended
_ROUND_COST = 200  # the pairs that following counts as, so that endless rounds meet the limit


class _Onward(NamedTuple):
    """The floor (row 0) and the ceiling (row 1) of each pair, going the body's way."""

    clear: Floats
    descent: Floats
    """How fast it draws away, for each pixel across."""
    length: Floats
    """How far across it keeps to that."""
    ahead: Floats
    """How far across the obstacle begins."""
    level: Mask
    """Whether the body is above or below it, and not about to pass its end."""


def _steer_class(world: World) -> type | None:
    """Found by its name, since steering imports this package."""
    return next(filter(None, (prefab.components.get("steer") for prefab in world.game.prefabs.values())), None)


class Footing:
    """The state of one sweep. `step` is the way that each body would go by itself."""

    def __init__(self, boxes: Boxes, pulled: Mask, wanted: Floats) -> None:
        self.boxes, self._pulled, self._wanted = boxes, pulled, wanted
        self.lip = _LIP * boxes.grid.cell.item(1) if boxes.grid else 0.0
        self.settled = np.zeros((2, len(pulled)), bool)
        """Which have come to rest against a floor (row 0), and against a ceiling."""
        self.standing = np.zeros(len(pulled), bool)
        """Which are following a floor in this round."""
        self.forced = np.zeros(len(pulled))
        """-1 for those that a floor is lifting, and 1 for those that a ceiling is bearing down."""
        self._unseated = np.zeros(len(pulled), bool)
        self._leaning = np.zeros((2, len(pulled)))
        """Into the surface that each met last."""

    @cached_property
    def slides(self) -> Mask:
        """Those that ask to, and those that are steered up and down with no gravity, as in a top-down game."""
        bodies = self.boxes.body_group
        steer = self.boxes.world.cached(_steer_class, Body)
        steered = bodies.has(steer) if steer else np.zeros(len(bodies), bool)
        if np.count_nonzero(controlled := bodies.has(Control)):
            steered[controlled] |= ~(bodies[controlled].view(Control).down == "")
        falls = bodies.has(Acceleration) & (bodies.view(Acceleration).value.y != 0)
        slides: Mask = bodies.view(Body).slides | (steered & ~falls)
        return slides

    @cached_property
    def _landed(self) -> Mask:
        """Those that are not in the middle of bouncing."""
        body = self.boxes.body_group.view(Body)
        landed: Mask = (body.bounce == 0) | (body.pressing.y > 0)
        return landed

    def walking(self) -> Mask:
        """Those that keep to a floor which falls away beneath them, and do not bounce off one that rises."""
        walking: Mask = self._pulled & ~self.slides & ~self._unseated & (self._landed | self.settled[0])
        return walking

    def note(self, contacts: Impacts, resting: Mask, moving: Mask) -> None:
        body, side, upright = contacts.body, contacts.side, contacts.axis == 1
        self.settled[(side[upright] < 0).astype(np.intp), body[upright]] = (resting & ~moving)[upright]
        self._unseated[body[upright & moving]] = True

    def jammed(self, contacts: Impacts, normal: Floats, step: Floats) -> tuple[Mask, Mask]:
        """Which sliders a contact would turn back, or into what they met before; and which of those lay so already."""
        body, before = contacts.body, self._leaning[:, contacts.body]
        self._leaning[:, body] = normal
        along = step - normal * (step * normal).sum(axis=0)
        slanted = (normal[0] * normal[1] != 0) | (before[0] * before[1] != 0)
        turned = ((along * before).sum(axis=0) > SLACK) | ((along * self._wanted[:, body]).sum(axis=0) < 0)
        jammed = slanted & turned & nonzero(before)
        if np.count_nonzero(jammed):
            jammed &= self.slides[body]
        return jammed, jammed & (contacts.elapsed < SLACK) & (normal[1] != 0) & (before[1] != 0)

    def follow(self, near: Near, center: Floats, step: Floats, span: Floats) -> tuple[Floats, Near | None]:
        """Give the steps bent along floors and ceilings, and cut `span` to where those change.

        Also gives the ceilings under which bodies have no room to go on.
        """
        self.standing[:] = self.forced[:] = False
        if near.slant is None:
            return step, None
        concerned = np.zeros(len(span), bool)
        concerned[near.body[nonzero(near.slant)]] = True
        concerned &= (step[0] != 0) & (span > 0) & ~self.slides
        if not np.count_nonzero(concerned):
            return step, None
        near = near.only(concerned.take(near.body))
        self.boxes.world.count_pairs(_ROUND_COST + len(near.body))
        walking = self.walking() & (step[1] >= 0)
        onward = self._onward(near, center, step)
        if self._hop(near, onward, center, step, walking):
            onward = self._onward(near, center, step)
        (floor, drop, floor_length), (ceiling, lift, ceiling_length) = (
            self._touched(near, onward, row) for row in (0, 1)
        )

        speed, on_floor = abs(step[0]), floor >= 0
        lowest, highest = drop * speed, -lift * speed  # the bounds of the step down
        walking &= on_floor
        held = on_floor & self.settled[0] & (walking | (step[1] >= lowest))
        # A walker that has yet to meet its floor heads more steeply down than that does, and so meets it at once.
        down = np.where(held, lowest, np.where(walking, np.maximum(lowest, 0) + step[1], step[1]))
        pressed = (ceiling >= 0) & (held | self.settled[1]) & (down < highest - 1e-9 * speed)
        wedged = pressed & held & (lowest < highest - 1e-9 * speed)
        self.standing, self.forced = held & (step[1] >= 0), np.where(pressed, 1, -1.0 * (held & (lowest < 0)))

        length = np.minimum(np.where(held | walking, floor_length, np.inf), np.where(pressed, ceiling_length, np.inf))
        lips, before = self._lips(near, onward, drop)
        lips &= held.take(near.body) & walking.take(near.body) & (before > 8 * SLACK)
        np.minimum.at(length, near.body[lips], before[lips] - 4 * SLACK)
        np.copyto(span, np.minimum(span, np.maximum(length, 4 * abs(np.spacing(center[0]))) / speed), where=concerned)
        bent = np.array((step[0], np.where(pressed, highest, down)))
        blocking = np.zeros(len(near.body), bool)
        blocking[ceiling[wedged]] = True
        return bent, near.only(blocking) if np.count_nonzero(wedged) else None

    def _onward(self, near: Near, center: Floats, step: Floats) -> _Onward:
        slant = np.zeros(near.half.shape) if near.slant is None else near.slant
        gap, reach = near.center - center.take(near.body, 1), near.half + self.boxes.half.take(near.body, 1)
        way = np.sign(step[0].take(near.body))
        along, descent = -gap[0] * way, slant * way
        # The part of a slanted face that a body meets is flat where the body overhangs the face's outer corner.
        to_corner = -np.sign(descent) * (2 * near.half[0] - reach[0]) - along
        before_corner = (descent != 0) & (to_corner > _HAIR)
        clear = np.maximum(clearances(near, slant, gap, reach), SIDES * gap[1] - reach[1])
        clear[0, near.one_way & self.boxes.drops.take(near.body)] = clear[1, near.one_way] = np.inf
        clear[:, nonzero(near.shift)] = np.inf
        ahead, remaining = -reach[0] - along, reach[0] - along
        length = np.where(before_corner, to_corner, remaining)
        level = (ahead <= _HAIR) & (remaining > SLACK)
        return _Onward(clear, descent * (before_corner == (descent < 0)), length, ahead, level)

    def _touched(self, near: Near, onward: _Onward, row: int) -> tuple[Indices, Floats, Floats]:
        """For each body, the face that it touches which gives way least: its pair or -1, its descent and its length."""
        count = len(self._pulled)
        pair, descent, length = np.full(count, -1), np.zeros(count), np.zeros(count)
        if len(found := (onward.level & (abs(onward.clear[row]) <= 2 * SLACK)).nonzero()[0]):
            order = np.lexsort((-onward.length[row, found], onward.descent[row, found], near.body[found]))
            first = first_of_each(found[order], near.body)
            body = near.body[first]
            pair[body], descent[body], length[body] = first, onward.descent[row, first], onward.length[row, first]
        return pair, descent, length

    def _beside_slopes(self, near: Near, onward: _Onward) -> Mask:
        """The pairs that are slopes, or whose body touches one."""
        sloped = np.zeros(len(near.body), bool) if near.slant is None else near.slant[0] != 0
        touching = np.zeros(len(self._pulled), bool)
        touching[near.body[sloped & (abs(onward.clear[0]) <= 2 * SLACK) & (onward.ahead <= _HAIR)]] = True
        beside: Mask = sloped | touching.take(near.body)
        return beside

    def _lips(self, near: Near, onward: _Onward, drop: Floats) -> tuple[Mask, Floats]:
        """The pairs whose top will be just above the body's feet when it gets there, and how far across each is."""
        before = np.maximum(onward.ahead, 0)
        rise = (drop.take(near.body) - onward.descent[0]) * before - onward.clear[0]
        lips = (onward.ahead >= -SLACK) & (rise > SLACK) & (rise <= self.lip)
        return (lips & self._beside_slopes(near, onward) if np.count_nonzero(lips) else lips), before

    def _hop(self, near: Near, onward: _Onward, center: Floats, step: Floats, walking: Mask) -> bool:
        """Put walkers up on a lip that they have come to, or down from one that they have left, if there is room."""
        clear = onward.clear[0]
        close = walking.take(near.body) & (abs(clear) <= self.lip)
        if not np.count_nonzero(close & (abs(clear) > SLACK)):
            return False
        touching, supported = np.zeros((2, len(walking)), bool)
        touches = (abs(clear) <= 2 * SLACK) & (onward.ahead <= _HAIR)
        touching[near.body[touches & (onward.length[0] >= -SLACK)]] = True
        supported[near.body[touches & onward.level]] = True
        up = (clear < -SLACK) & (onward.ahead >= -SLACK) & (onward.ahead <= 8 * SLACK)
        down = (clear > SLACK) & onward.level & ~supported.take(near.body)
        found = (close & (up | down) & touching.take(near.body) & self._beside_slopes(near, onward)).nonzero()[0]
        if not len(found):
            return False
        pair = first_of_each(found[np.lexsort((clear[found], near.body[found]))], near.body)
        body, goal = near.body[pair], center.copy()
        across = (onward.ahead[pair] + 4 * SLACK) * up[pair]
        goal[0, body] += across * np.sign(step[0, body])
        goal[1, body] += clear[pair] + onward.descent[0, pair] * across
        swept = near._replace(half=near.half + abs(near.shift)).only(~near.one_way | nonzero(near.shift))
        free = body[~np.isin(body, swept.body[overlapping(*swept.apart(goal, self.boxes.half))])]
        center[:, free] = goal[:, free]
        return bool(len(free))
