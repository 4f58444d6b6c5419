"""The part of the field that a scene shows, and shaking it."""

import math
from typing import Annotated

import numpy as np

from tomlplay import (
    App,
    Canvas,
    Flag,
    Number,
    Phase,
    Point,
    Position,
    PrefabName,
    Settings,
    Size,
    Uses,
    Vector,
    World,
    exact,
)
from tomlplay.arrays import Floats, Mask
from tomlplay.drawing import Pan, View
from tomlplay.fields import Between
from tomlplay.systems.attach import with_attached

_ZOOMS = 0.01, 100.0
_LEAST_DRIFT = 0.01  # pixels a tick; a change of zoom that shifts the field by less counts as none


class Camera(Settings):
    """Shows a part of a field that is larger than the screen."""

    follow: PrefabName | None = None
    """Keeps the oldest entity of this prefab in the middle. While there is none, the camera stays where it is."""
    position: Vector | None = None
    """The point to keep in the middle, when nothing is followed. Otherwise it is the middle of the field."""
    offset: Vector = (0, 0)
    """Looks this far beside the target, in pixels."""
    smoothing: Annotated[Number, Between(0)] = 0
    """How far the camera lags behind its target, in seconds."""
    dead_zone: Size = (0, 0)
    """A box in the middle of the view, within which the target moves without moving the camera."""
    zoom: Annotated[Number, Between(*_ZOOMS)] = 1
    """2 shows everything twice as large."""
    bounded: Flag = True
    """Never shows what lies beyond the field's edges. A field smaller than the view is centred."""

    def validate(self) -> None:
        if self.has("follow") and self.has("position"):
            raise self.fault("a camera takes `follow` or `position`, not both", "position")


class CameraTrail:
    """Where the view was a tick ago, to draw frames between ticks."""

    def __init__(self) -> None:
        self.corner = [0.0, 0.0]
        self.zoom = 0.0  # none yet
        self.followed = 0
        self.followed_place = [0.0, 0.0]
        self.steady = [False, False]
        """For each axis, whether the followed entity is to be held steady on the screen."""


class Shake:
    """The strongest recent shake: pixels, and the ticks of the run at which it began and ends."""

    def __init__(self) -> None:
        self.pixels = self.start = self.end = 0.0

    def left_at(self, tick: float) -> float:
        if not self.pixels or tick >= self.end:
            return 0.0
        return self.pixels * min((self.end - tick) / (self.end - self.start), 1)


def _middle(view: View) -> Point:
    return Point(*view.to_field(view.area.left + view.area.width / 2, view.area.top + view.area.height / 2))


def _followed(world: World, camera: Camera) -> int:
    return int(followed.ids.min()) if camera.follow and len(followed := world.group(camera.follow)) else 0


def _target(world: World, camera: Camera, followed: int) -> tuple[float, float] | None:
    if followed:
        x, y = map(float, world.component(followed, Position).value)
    elif not camera.follow:
        x, y = (world.width / 2, world.height / 2) if camera.position is None else camera.position
    else:
        return None
    return x + camera.offset.x, y + camera.offset.y


def move_camera(world: World) -> None:
    camera, view, trail = world.settings(Camera), world.view, world.resource(CameraTrail)
    assert camera
    middle, zoom, smoothing = list(_middle(view)), min(max(camera.zoom, _ZOOMS[0]), _ZOOMS[1]), camera.smoothing
    followed = _followed(world, camera)
    target, entering = _target(world, camera, followed) or middle, world.ticks == world.entered
    pull = 1 - exact.exp(-world.dt / smoothing) if smoothing > 0 and not entering else 1
    corner, jumped = [], entering
    for axis, (side, shown, slack) in enumerate(
        zip((world.width, world.height), view.area[2:], camera.dead_zone, strict=True)
    ):
        seen, away = shown / zoom, target[axis] - middle[axis]
        beyond = away if entering else away - min(max(away, -slack / 2), slack / 2)
        start = middle[axis] + beyond * pull - seen / 2
        if camera.bounded:
            start = min(max(start, 0.0), side - seen) if seen < side else (side - seen) / 2
        corner.append(float(start))
        jumped = jumped or abs(start + seen / 2 - middle[axis]) > seen / 4
    world.view = View(view.area, (corner[0], corner[1]), zoom)
    earlier = world.view if jumped else view
    trail.corner, trail.zoom = list(earlier.corner), earlier.zoom
    if followed:
        _trail_entity(world, trail, followed, smoothed=smoothing > 0)
    trail.followed = followed


def _trail_entity(world: World, trail: CameraTrail, entity: int, *, smoothed: bool) -> None:
    """A rule that sets a position moves the entity all at once, so between ticks the camera must not glide after it."""
    position = world.component(entity, Position)
    for axis, (place, moved) in enumerate(zip(map(float, position.value), map(float, position.moved), strict=True)):
        step = place - trail.followed_place[axis] if entity == trail.followed else moved
        path = world.view.corner[axis] - trail.corner[axis]
        trail.corner[axis] += min(max(step - moved, min(path, 0)), max(path, 0))
        trail.followed_place[axis], trail.steady[axis] = place, step != 0 or not (smoothed or path)


def _pan(world: World, trail: CameraTrail) -> Pan:
    if not trail.zoom:
        return Pan()
    now, before = _middle(world.view), _middle(View(world.view.area, (trail.corner[0], trail.corner[1]), trail.zoom))
    group = with_attached(world, np.array([trail.followed])).tolist() if trail.followed else []
    across, down = (group if steady else [] for steady in trail.steady)
    drift = abs(world.view.zoom - trail.zoom) * max(map(abs, (*now, *world.view.visible[2:])))
    return Pan((now.x - before.x, now.y - before.y), (across, down), drift > _LEAST_DRIFT)


def paint_camera(world: World, canvas: Canvas) -> None:
    view = canvas.view
    (left, top), zoom, back = view.corner, view.zoom, 1 - canvas.blend
    if (trail := world.resource(CameraTrail)).zoom:
        left, top = left + (trail.corner[0] - left) * back, top + (trail.corner[1] - top) * back
        zoom += (trail.zoom - zoom) * back
    tick = world.tick - back
    if pixels := world.resource(Shake).left_at(tick) / zoom:
        seconds = tick * world.dt
        left += pixels * math.sin(seconds * 131) * math.cos(seconds * 23)  # unrelated rates make it look irregular
        top += pixels * math.cos(seconds * 107) * math.cos(seconds * 17 + 1)
    canvas.move_view(View(view.area, (left, top), zoom), _pan(world, trail))


def shake(world: World, pixels: Floats, duration: Floats | float = 0.3) -> None:
    """Shakes the picture by up to this many pixels, dying away over `duration` seconds. The game is not affected."""
    state, strongest = world.resource(Shake), int(np.argmax(pixels))
    seconds = float(np.broadcast_to(duration, len(pixels))[strongest])
    if seconds > 0 and pixels[strongest] > state.left_at(world.tick):
        state.pixels, state.start = min(float(pixels[strongest]), max(world.game.size)), float(world.tick)
        state.end = state.start + min(max(seconds / world.dt, 1), 1e9)


def view_center(world: World) -> Vector:
    """The point of the field that is in the middle of the view."""
    return _middle(world.view)


def in_view(world: World, point: Point[Floats], margin: Floats | float = 0.0) -> Mask:
    """Whether a point of the field is in view, or no more than `margin` pixels outside it."""
    view, middle = world.view, _middle(world.view)
    across = np.abs(point.x - middle.x) <= view.area.width / view.zoom / 2 + margin
    return across & (np.abs(point.y - middle.y) <= view.area.height / view.zoom / 2 + margin)


def plugin(app: App) -> None:
    app.add_settings("camera", Camera)
    app.add_resource(CameraTrail, name="camera_trail", cosmetic=True)
    app.add_resource(Shake, name="shake", cosmetic=True)
    app.add_phase("camera", after=Phase.LATE)
    app.add_system(Phase.ENTER, move_camera, name="place_camera", needs=Camera)
    app.add_system(Phase.STARTED, move_camera, name="settle_camera", needs=Camera)
    app.add_system("camera", move_camera, needs=Camera)
    app.add_painter(paint_camera)
    app.add_action("shake", shake, vectorized=True, uses=Uses())
    app.add_function("view_center", view_center, uses=Uses())
    app.add_function("in_view", in_view, vectorized=True, uses=Uses())
