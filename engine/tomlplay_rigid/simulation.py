"""A pymunk space that nothing changes but `apply`. The same `Changes` from the start give the same bits."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import pymunk
from pymunk import batch

from tomlplay import spatial
from tomlplay.arrays import Array, Floats, Indices, Ints
from tomlplay_rigid import limits, parts, tunneling
from tomlplay_rigid.limits import EntityFault
from tomlplay_rigid.parts import Part
from tomlplay_rigid.records import (
    ANGLE,
    BODY,
    JOINT,
    LOOSE,
    PACE,
    POSE,
    Changes,
    Setup,
    Wanted,
    X,
    Y,
    carried,
    difference,
    patched,
)

_FIELDS = batch.BodyFields
_MOTION = _FIELDS.ANGLE | _FIELDS.POSITION | _FIELDS.VELOCITY | _FIELDS.ANGULAR_VELOCITY
_FORCES = _FIELDS.FORCE | _FIELDS.TORQUE
_CONTACT = batch.ArbiterFields
_PAIRS = _CONTACT.BODY_A_ID | _CONTACT.BODY_B_ID | _CONTACT.CONTACT_COUNT
_DETAILS = _PAIRS | _CONTACT.TOTAL_IMPULSE | _CONTACT.NORMAL | _CONTACT.POINT_A_1 | _CONTACT.POINT_A_2
_NO_FILTER = pymunk.ShapeFilter(0, 0, 0)
_WARM_UP = 3, 100, 1500  # steps' worth of iterations: the least, the most, and that times the bodies between them

Spares = dict[tuple[Any, ...], Part]
"""Parts that are in no space, by their records. Using one again saves making it, and changes no result."""


class Simulation:
    def __init__(self, setup: Setup, spares: Spares | None = None) -> None:
        self.setup, self.step = setup, setup.dt / setup.substeps
        self.bodies, self.joints = np.zeros(0, BODY), np.zeros(0, JOINT)
        self.motion, self.loads = np.zeros((0, 6)), np.zeros((0, 3))
        self.centers = np.zeros((0, 2))
        """Of mass, from each body's position before it is turned."""
        self.strayed, self._first_pose = np.zeros((0, 3)), np.zeros((0, 3))
        """The furthest that each body has been from its first pose here. It is infinite for one that came later."""
        self.snapped: list[int] = []
        """The joints that broke in the last tick."""
        self.space = pymunk.Space()
        self.space.iterations, self.space.collision_slop = setup.iterations, parts.SLOP
        self.space.add(*parts.make_walls(self.space.static_body, setup.width, setup.height))
        parts.add_handlers(self.space)
        self._spares, self._is_new = spares or {}, True
        self._forms: dict[int, str] = {}
        self._parts: dict[int, Part] = {}
        self._constraints: dict[int, list[pymunk.Constraint]] = {}
        self._tiles: dict[int, tuple[Floats, list[pymunk.Shape]]] = {}
        self._inertia, self._depths, self._handles = np.zeros((0, 3)), np.zeros(0), np.zeros(0, np.int64)
        self._buffer = batch.Buffer()
        self._match_order()

    def changes_to(self, wanted: Wanted) -> Changes:
        changes, ids = Changes(), wanted.bodies["id"]
        placed = wanted.motion != carried(self.motion, self.bodies["id"], ids)
        stale = None
        if forms := {key: form for key, form in wanted.forms.items() if key not in self._forms}:
            changes["forms"] = forms
        if bodies := difference(self.bodies, wanted.bodies):
            changes["bodies"] = bodies
            placed[ids.searchsorted(bodies[1]["id"])] = True
            stale = np.isin(wanted.joints["a"], bodies[0]) | np.isin(wanted.joints["b"], bodies[0])
        if (joints := difference(self.joints, wanted.joints, stale)) and any(map(len, joints)):
            changes["joints"] = joints
        laid = self._tiles
        if tiles := {
            key: it for key, it in wanted.tiles.items() if key not in laid or not np.array_equal(it, laid[key][0])
        }:
            changes["tiles"] = tiles
        loaded = wanted.loads != carried(self.loads, self.bodies["id"], ids)
        for key, changed in ("motion", placed), ("kicks", wanted.kicks != 0), ("loads", loaded):
            if np.count_nonzero(changed):
                rows = changed.any(axis=1).nonzero()[0]
                changes[key] = rows, getattr(wanted, key)[rows]  # type: ignore[literal-required]
        return changes

    def apply(self, changes: Changes, listen: Callable[["Simulation", Floats], None] | None = None) -> None:
        """Make the changes and run a tick. `listen` is called after each step, with the motion from before it."""
        self._edit(changes)
        steady = self.loads * self._inertia
        if self._is_new:
            self._warm_up(steady)
        first = steady.copy()
        if "kicks" in changes:
            rows, kicks = changes["kicks"]
            first[rows] += kicks / self.step * self._inertia[rows]
        self.snapped, breakable = [], self.joints[self.joints["breaks_at"] > 0][["id", "breaks_at"]].tolist()
        for number in range(self.setup.substeps):
            before = self.motion
            self._rein_in()
            self._write(_FORCES, steady if number else first)
            self.space.step(self.step)
            self._read_motion()
            if listen:
                listen(self, before)
            self._break_joints(breakable)
        np.maximum(self.strayed, abs(self.motion[:, POSE] - self._first_pose), out=self.strayed)

    def force_on(self, joint: int) -> float:
        bearing = (it for it in self._constraints[joint] if not isinstance(it, pymunk.SimpleMotor))
        return math.fsum(abs(it.impulse) for it in bearing) / self.step

    def has_patch(self, key: int) -> bool:
        return key in self._tiles

    def contacts(self, *, detailed: bool = False) -> tuple[Indices, Floats]:
        """The rows of the pairs that touch, with -1 for the ground. Their order depends on addresses in memory.

        The details are four vectors: the impulse, the normal towards the second, and the two ends of the contact.
        """
        self._buffer.clear()
        batch.get_space_arbiters(self.space, _DETAILS if detailed else _PAIRS, self._buffer)
        listed = np.frombuffer(self._buffer.int_buf(), np.uintp).astype(np.int64).reshape(-1, 3)
        live = listed[:, 2].nonzero()[0]
        listed, details = listed.take(live, axis=0).T, np.zeros((4, 2, 0))
        if detailed:
            details = np.frombuffer(self._buffer.float_buf()).reshape(-1, 8).take(live, axis=0).T.reshape(4, 2, -1)
            details[3] = np.where(listed[2] > 1, details[3], details[2])
        return self._rows.take(self._listed.searchsorted(listed[:2])), details

    def close(self) -> Spares:
        """Empty the space. Each removal searches all contacts, so one step first ends those."""
        shapes = list(self.space.shapes)
        for part in self._parts.values():
            for shape in part.shapes:
                shape.filter = _NO_FILTER
        self.space.remove(*self.space.constraints)
        self.space.collision_persistence = 0
        self._write(_MOTION, self._at_rest())
        self.space.step(self.step)  # which also spends the velocity that pymunk keeps for parting overlaps
        self.space.remove(*shapes, *self.space.bodies)
        records: list[Any] = self.bodies.tolist()
        return {record: self._parts[record[0]] for record in records}

    def _at_rest(self) -> Floats:
        motion = np.zeros_like(self.motion)
        motion[:, POSE] = self.motion[:, POSE]
        return motion

    def _edit(self, changes: Changes) -> None:
        self._forms |= changes.get("forms", {})
        if "joints" in changes:
            self._remove_joints(changes["joints"][0].tolist())
        if "bodies" in changes:
            self._remove_bodies(*changes["bodies"])
        if "motion" in changes:
            rows, motion = changes["motion"]
            limits.require(self.bodies["id"][rows], "position", motion[:, X : Y + 1], limits.POSITION)
            limits.require(self.bodies["id"][rows], "rigid.angle", np.degrees(motion[:, ANGLE]), limits.POSITION)
            self.motion = self.motion.copy()
            self.motion[rows] = motion
            self._refuse_crowding(rows)
        if "bodies" in changes:
            self._add_bodies(changes["bodies"][1])
        if "motion" in changes:
            self._write(_MOTION, self.motion)
        if "joints" in changes:
            self._add_joints(changes["joints"][1])
        if "loads" in changes:
            self.loads[changes["loads"][0]] = changes["loads"][1]
        for key, tiles in changes.get("tiles", {}).items():
            self.space.remove(*(self._tiles[key][1] if key in self._tiles else ()))
            self._tiles[key] = tiles, list(parts.make_tiles(self.space.static_body, tiles))
            self.space.add(*self._tiles[key][1])

    def _remove_bodies(self, gone: Ints, come: Array) -> None:
        """Also makes rows for those that come."""
        parts.check_bodies(come)
        for entity in gone.tolist():
            body, shapes, *_ = self._parts.pop(entity)
            self.space.remove(*shapes, body)
        old, self.bodies = self.bodies["id"], patched(self.bodies, gone, come)
        for name in "motion", "loads", "centers", "strayed", "_first_pose", "_inertia", "_depths", "_handles":
            setattr(self, name, carried(getattr(self, name), old, self.bodies["id"]))

    def _add_bodies(self, come: Array) -> None:
        rows, traits, handles = self.bodies["id"].searchsorted(come["id"]), [], []
        for record, (angle, x, y) in zip(come.tolist(), self.motion[rows, POSE].tolist(), strict=True):
            if part := self._spares.pop(record, None):
                for shape in part.shapes:
                    shape.filter = part.filter
            body, shapes, _, build = self._parts[record[0]] = part or parts.make_body(record, self._forms)
            body.angle, body.position = angle, (x, y)
            self.space.add(body, *shapes)
            handles.append(body.id)
            if build and record[1] == LOOSE:
                mass, moment = body.mass, body.moment
                traits.append((mass, mass, moment if moment < math.inf else 0, *build.center, build.depth))
            else:
                traits.append((0, 0, 0, 0, 0, math.inf))
        table = np.reshape(traits, (-1, 6))
        self._inertia[rows], self.centers[rows], self._depths[rows] = table[:, :3], table[:, 3:5], table[:, 5]
        self._handles[rows], self._first_pose[rows] = handles, self.motion[rows, POSE]
        self.strayed[rows] = 0 if self._is_new else math.inf
        self._spares = {}
        self._match_order()

    def _refuse_crowding(self, rows: Indices) -> None:
        """The solver's work grows with the square of the bodies that lie on one spot."""
        loose = rows[self.bodies["kind"][rows] == LOOSE]
        if len(loose) ** 2 < 2 * limits.CROWDING[0]:
            return
        room, side = limits.CROWDING[0] + limits.CROWDING[1] * len(loose), self.bodies[["width", "height"]][loose]
        cores, left = np.minimum(side["width"], side["height"]), [20 * room]
        crowded = EntityFault(
            int(self.bodies["id"][loose[-1]]),
            f"{len(loose):,} rigid bodies lie on top of each other, in more than {room:,} pairs",
            "give each a place of its own",
        )

        def count(candidates: int) -> None:
            left[0] -= candidates
            if left[0] < 0:
                raise crowded

        shapes = spatial.Shapes(self.motion[loose, X], self.motion[loose, Y], cores, cores)
        if len(spatial.overlapping_boxes(shapes, None, count)[0]) > room:
            raise crowded

    def _remove_joints(self, gone: list[int]) -> None:
        for entity in gone:
            self.space.remove(*self._constraints.pop(entity))
        self.joints = self.joints[~np.isin(self.joints["id"], gone)]

    def _add_joints(self, come: Array) -> None:
        parts.check_joints(come)
        for record in come.tolist():
            a, b = (self._parts[end].body if end else self.space.static_body for end in record[2:4])
            self._constraints[record[0]] = parts.make_joint(record, a, b, self.step)
            self.space.add(*self._constraints[record[0]])
        self.joints = patched(self.joints, come["id"], come)

    def _break_joints(self, breakable: list[tuple[int, float]]) -> None:
        if snapped := [
            joint for joint, most in breakable if joint in self._constraints and self.force_on(joint) > most
        ]:
            self._remove_joints(snapped)
            self.snapped += snapped

    def _match_order(self) -> None:
        """Batch calls go through bodies in pymunk's own order, and take in the ground."""
        self._buffer.clear()
        batch.get_space_bodies(self.space, _FIELDS.BODY_ID, self._buffer)
        listed = np.frombuffer(self._buffer.int_buf(), np.uintp).astype(np.int64)
        order = listed.argsort()
        self._listed, self._rows = listed[order], np.full(len(listed), -1)
        sorted_places = self._listed.searchsorted(self._handles)
        self._places, self._rows[sorted_places] = order[sorted_places], np.arange(len(self._handles))

    def _write(self, fields: batch.BodyFields, values: Floats) -> None:
        laid_out, buffer = np.zeros((len(self._listed), values.shape[1])), batch.Buffer()
        laid_out[self._places] = values
        buffer.set_float_buf(laid_out)
        batch.set_space_bodies(self.space, fields, buffer)

    def _read_motion(self) -> None:
        self._buffer.clear()
        batch.get_space_bodies(self.space, _MOTION, self._buffer)
        self.motion = np.frombuffer(self._buffer.float_buf()).reshape(-1, 6).take(self._places, axis=0)
        if not np.isfinite(self.motion).all():
            entity = int(self.bodies["id"][np.isfinite(self.motion).all(axis=1).argmin()])
            raise EntityFault(entity, "its motion has overflowed", "make its masses, joints and forces less extreme")

    def _warm_up(self, forces: Floats) -> None:
        """A new space knows nothing of what each contact bears, so a stack would sag. Solve that with all at rest."""
        self._is_new = False
        self._write(_MOTION, self._at_rest())
        self._write(_FORCES, forces)
        least, most, budget = _WARM_UP
        self.space.iterations *= min(max(budget // (len(self.bodies) or 1), least), most)
        self.space.step(self.step)
        self.space.iterations = self.setup.iterations
        self._write(_MOTION, self.motion)

    def _rein_in(self) -> None:
        """Keep to the top speed, and have what would jump a wall in the next step land on it."""
        pace = np.abs(self.motion[:, PACE])
        if (pace > limits.TOP_PACE).any():
            self.motion[:, PACE] = self.motion[:, PACE].clip(-limits.TOP_PACE, limits.TOP_PACE)
            self._write(_MOTION, self.motion)
        is_fast = (pace[:, 0] + pace[:, 1]) * self.step > self._depths
        tiles = (laid for laid, _ in self._tiles.values())
        if len(rows := tunneling.near_obstacles(self.bodies, self.motion, is_fast, tiles, self.setup)):
            fast = set(self._handles[is_fast].tolist())
            for entity in self.bodies["id"][rows].tolist():
                tunneling.stop_short(self.space, self._parts[entity], self.step, fast)
