"""What a contact does to a body's velocity."""

from typing import NamedTuple, cast

import numpy as np

from tomlplay.arrays import Array, Floats, Indices, Ints, Mask
from tomlplay.systems.solids.boxes import Boxes

_WEAKEST_REBOUND = 2  # ticks' worth of pull; a weaker one would not lift the body clear, so it comes to rest


class Impacts(NamedTuple):
    """At most one for each body."""

    body: Indices
    axis: Indices
    side: Floats
    """1 where the surface lies right of the body or below it, else -1."""
    row: Indices
    solid: Ints
    """As in `Near`."""
    shift: Floats
    """The surface's own travel along the axis, in a whole tick."""
    elapsed: Floats
    left: Floats
    """The shares of the tick that the body travels before the contact and after it."""
    normal: Floats | None = None
    """For slanted faces, a vector of length 1 into each. The axis is then 1."""

    def only(self, kept: Mask) -> "Impacts":
        return Impacts(*[part.compress(kept, -1) for part in cast(tuple[Array, ...], self) if part is not None])


class Met(NamedTuple):
    contacts: Impacts
    inward: Floats
    """Each body's speed toward the surface, before."""
    bounced: Mask
    pinned: bool = False
    """Whether the bodies only struck or were struck, and so go on leaning on whatever they did."""


class Springs(NamedTuple):
    bounce: Floats
    pull: Floats
    """The velocity that each body gains in a tick."""


class Response:
    """The bodies' velocities and footing as a move changes them, and a log of what they meet."""

    def __init__(self, boxes: Boxes, velocity: Floats, ground: Ints, springs: Springs | None) -> None:
        self.boxes, self.velocity, self.ground, self.springs = boxes, velocity, ground, springs
        self.log: list[Met] = []
        self.crushed: dict[int, int] = {}
        """For each body that holds something back, the row of what presses on it."""

    def restarted(self) -> "Response":
        return Response(self.boxes, self.velocity.copy(), self.ground.copy(), self.springs)

    def deflect(self, contacts: Impacts) -> tuple[Floats, Mask]:
        """Stop or bounce the bodies. Gives their speeds away from the surfaces, and which go free of them."""
        body, axis, side = contacts[:3]
        inward = self.velocity[axis, body] * side
        free, outward = inward < 0, np.maximum(-inward, 0)
        bounced = np.zeros(len(body), bool)
        if self.springs:
            pull = self.springs.pull[axis, body] * side
            rebound, bounced = self._rebound(self.springs.bounce[body], pull, contacts, inward)
            free, outward = free | bounced, np.where(bounced, rebound, outward)
        self.velocity[axis, body] = 0.0 - outward * side
        standing = (axis == 1) & (side > 0) & ~bounced
        self.ground[body[standing]] = np.maximum(contacts.solid[standing], 0)
        self.log.append(Met(contacts, inward, bounced))
        return outward, free

    def glance(self, contacts: Impacts, normal: Floats, slides: Mask, walking: Mask) -> tuple[Floats, Mask]:
        """`deflect`, for slanted faces. Gives the speeds at which the bodies rebound, and which of them do."""
        body, side, velocity = contacts.body, contacts.side, self.velocity[:, contacts.body]
        inward, rebound, bounced = (velocity * normal).sum(axis=0), np.zeros(len(body)), np.zeros(len(body), bool)
        if self.springs:
            pull = (self.springs.pull[:, body] * normal).sum(axis=0)
            rebound, bounced = self._rebound(self.springs.bounce[body], pull, contacts, inward)
            bounced &= ~(walking & (side > 0))
            rebound = np.where(bounced, rebound, 0)
        velocity -= normal * ((np.maximum(inward, 0) + rebound) * (bounced | slides))
        velocity[1, ~bounced & ~slides & (velocity[1] * side > 0)] = 0
        self.velocity[:, body] = velocity
        self.ground[body[(side > 0) & ~bounced]] = 0
        self.log.append(Met(contacts._replace(normal=normal), inward, bounced))
        return rebound, bounced

    def strike(self, contacts: Impacts) -> None:
        inward = self.velocity[contacts.axis, contacts.body] * contacts.side
        self.log.append(Met(contacts, inward, np.zeros(len(inward), bool), pinned=True))

    def _rebound(self, bounce: Floats, pull: Floats, contacts: Impacts, inward: Floats) -> tuple[Floats, Mask]:
        _, axis, side, row, _, shift, elapsed, left, _ = contacts
        if not np.count_nonzero(pull):
            return inward * bounce, inward * bounce > 0
        # A body that is pulled after a surface would never stop bouncing on it, unless it bounces in that one's frame.
        drift = np.where(row >= len(self.boxes.bodies), self.boxes.moved[axis, row], 0)
        receding = np.maximum(np.maximum(shift * side, drift * side), 0) * self.boxes.world.game.tick_rate * (pull > 0)
        # A velocity holds for a whole tick, so it is the true one only at the tick's middle. Going by the true speed at
        # the contact, and solving for the velocity that leaves the body with that energy, keeps height from creeping.
        closing, squared = inward - receding + pull * (elapsed - 0.5), pull * pull
        rebound = bounce * np.sqrt(closing * closing + squared * elapsed * (1 - elapsed))
        outward = np.sqrt(np.maximum(rebound * rebound - squared * left * (1 - left), 0)) + pull * (0.5 - left)
        bounced = (inward > receding) & (rebound > _WEAKEST_REBOUND * abs(pull))
        return np.where(pull == 0, inward * bounce, outward - receding), bounced
