"""What games write: bodies, joints and the solver's settings."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from tomlplay import Color, Component, Fault, Flag, Number, Settings, Vector, Velocity
from tomlplay.checks import GamePlan
from tomlplay.components import Collider
from tomlplay.fields import HIDDEN, Between, Choice, Reference, Shared
from tomlplay_rigid import limits
from tomlplay_rigid.forms import SHAPE_KEYS, pieces_of


class Rigid(Component):
    """Makes an entity a rigid body, which tumbles, stacks and pushes others. Solids and solid tiles stop it."""

    requires = (Velocity, Collider)

    mass: Annotated[Number, limits.MASS] = 1
    """How hard it is to push. Bodies that lean on each other do best within a factor of ten."""
    friction: Annotated[Number, limits.FRICTION] = 0.7
    """0 is ice. That of two bodies is multiplied, and a solid has 1."""
    bounce: Annotated[Number, limits.BOUNCE] = 0
    """The share of the speed of an impact that comes back. Of two bodies, the higher counts."""
    fixed: Flag = False
    """Nothing pushes it and it has no acceleration. It still moves by its velocity and its spin."""
    turns: Flag = True
    """At false, no impact or joint turns it."""
    angle: Number = 0
    """Degrees clockwise. The sprite's angle is kept the same, so either can be set."""
    spin: Number = 0
    """Degrees per second, clockwise."""
    polygon: Shared[list[Vector] | None] = None
    """Its corners in order, in shares of the collider's size from the top left. It may be concave."""
    polygons: Shared[list[list[Vector]] | None] = None
    """Several polygons. The body is all its polygons, boxes and circles together, or with none its collider."""
    boxes: Shared[list[list[float]] | None] = None
    """Each is [left, top, width, height], in the same shares."""
    circles: Shared[list[list[float]] | None] = None
    """Each is [x, y, diameter]. The diameter is a share of the collider's shorter side."""
    sprite_angle: Annotated[Number, HIDDEN] = 0
    """What the sprite was last given. If it has another now, the game has turned it."""
    push: Annotated[Vector, HIDDEN] = (0, 0)
    twist: Annotated[Number, HIDDEN] = 0
    """The acceleration that rules have applied in this tick, in pixels and in radians."""

    @classmethod
    def check_key(cls, key: str, given: Mapping[type, Mapping[str, Any]], game: GamePlan) -> None:
        if key in SHAPE_KEYS:
            pieces_of({name: given[Rigid].get(name) for name in SHAPE_KEYS[: SHAPE_KEYS.index(key) + 1]})
        elif key == "collider.size":
            for side in given[Collider]["size"] or ():
                if not limits.SIZE.low <= side <= limits.SIZE.high:
                    raise Fault(limits.out_of_bounds("a rigid body's collider.size", side, limits.SIZE))


class Joint(Component):
    """Holds two entities together, or one to a point of the field. Put it on a body, or on an entity of its own."""

    kind: Choice[Literal["pin", "hinge", "spring", "rope", "motor"]]
    """`pin`: a stiff rod between two points. `hinge`: they turn about one point. `spring`: it pulls and pushes towards
    its length. `rope`: it only pulls. `motor`: a hinge that turns `a`."""
    a: Reference = None
    """One end. Without it, the entity that has the joint."""
    b: Reference = None
    """The other end. Without it, the field."""
    at_a: Vector = (0, 0)
    """Where it is fastened, in pixels from the centre of `a` before that is turned."""
    at_b: Vector = (0, 0)
    """The same for `b`, or without one a point of the field. A hinge or motor takes where `at_a` is when it joins."""
    length: Annotated[Number, limits.LENGTH] = 0
    """In pixels. At 0, the distance when it joins."""
    stiffness: Annotated[Number, limits.STRENGTH] = 100
    """A spring's force for each pixel of stretch."""
    damping: Annotated[Number, limits.STRENGTH] = 1
    """A spring's force against each pixel per second of stretching."""
    speed: Annotated[Number, limits.SPIN] = 90
    """A motor's degrees per second, clockwise."""
    torque: Annotated[Number, limits.STRENGTH] = 1e9
    """The most with which a motor turns: force times pixels. At 0 it runs free."""
    breaks_at: Annotated[Number, limits.STRENGTH] = 0
    """The force at which it breaks; at 0, none. To hang still, a body takes its mass times its acceleration."""
    broken: Flag = False
    """Whether it has let go. Set it to false to join again."""
    collides: Flag = False
    """Whether the two ends bump into each other."""
    force: Number = 0
    """For rules to read: what it bore at the end of the last tick."""
    color: Color = "#c8c8c8"
    """Of the line that is drawn between its two points."""
    width: Annotated[Number, Between(0)] = 2
    """Of that line, in pixels. At 0 there is none."""
    layer: Number = -1
    """The line's place among the sprites: higher is on top."""
    joined: Annotated[Number, HIDDEN] = 0
    """A digest of the keys with which it joined, or 0 if it has not."""
    span: Annotated[Number, HIDDEN] = 0
    pivot: Annotated[Vector, HIDDEN] = (0, 0)
    """The distance between its points when it joined, and where `at_a` then lay on `b`."""


class Physics(Settings):
    """How hard the solver of rigid bodies works. Raise these for tall stacks and long chains, at the cost of time."""

    steps: Annotated[Number, limits.STEPS] = 240
    """The least steps in a second. Each tick is cut into equal ones."""
    iterations: Annotated[Number, limits.ITERATIONS] = 20
    """Passes over the contacts and joints in each step."""
