"""A scene's entities, triggers and rules."""

import ast
import itertools
import math
import tomllib

from support.naive.code import Match, listed, parse
from support.naive.values import Group, Thing, TooBusy, copied


def merged(base, changes):
    both = {key: merged(base[key], value) for key, value in changes.items() if isinstance(base.get(key), dict)}
    return base | changes | both


class Naive:
    def __init__(self, text, budget=math.inf):
        self.game = tomllib.loads(text)
        [self.scene] = self.game["scenes"].values()
        self.rate, self.budget = self.game["game"]["tick_rate"], budget
        self.tick, self.made, self.things, self.vars, self.timers = 0, 0, [], {}, {}
        self.touching, self.touched, self.rang = set(), set(), []
        self.notes = []
        self.rules = list(self.scene["rules"].values())
        for rule in self.rules:
            on = parse(rule["on"])
            rule["kind"] = (on.func if isinstance(on, ast.Call) else on).id
            rule["arguments"] = [(None, node) for node in getattr(on, "args", ())]
            rule["arguments"] += [(keyword.arg, keyword.value) for keyword in getattr(on, "keywords", ())]
            rule["waiting"], rule["paused"], rule["count"] = [], [], 0.0
        for name, value in (self.game["vars"] | self.scene.get("vars", {})).items():
            self.vars[name] = self.written(value, {})
        for name, value in self.scene.get("timers", {}).items():
            self.timers[name] = self.whole_ticks(value)
        for prefab, count in self.scene["spawn"].items():
            for index in range(count):
                self.spawn(prefab, index, {})
        for rule in self.rules:
            if rule["kind"] == "start":
                self.turn(rule)

    def step(self):
        self.tick += 1
        self.things = [thing for thing in self.things if thing.alive]
        self.rang = []
        for owner in (self, *self.things):
            for name, ticks in owner.timers.items():
                owner.timers[name] = max(0, ticks - 1)
                self.rang += [(owner, name)] * (ticks == 1)
        boxes = [
            (thing, *thing.fields["position"], thing.definition["collider"]["size"] / 2)
            for thing in self.things
            if "collider" in thing.definition
        ]
        self.touched = self.touching
        self.touching = {
            (one, other)
            for (one, x, y, reach), (other, x2, y2, reach2) in itertools.combinations(boxes, 2)
            if abs(x - x2) < reach + reach2 and abs(y - y2) < reach + reach2
        }
        for rule in self.rules:
            self.turn(rule)
        for thing in self.things:
            if thing.alive and "velocity" in thing.fields:
                pairs = zip(thing.fields["position"], thing.fields["velocity"], strict=True)
                thing.fields["position"] = tuple(place + speed / self.rate for place, speed in pairs)

    def whole_ticks(self, seconds):
        return max(0, math.ceil(min(seconds * self.rate - 1e-6, 2.0**53)))

    def lineage(self, prefab):
        parents = listed(self.game["prefabs"][prefab].get("extends", []))
        return [*(ancestor for parent in parents for ancestor in self.lineage(parent)), prefab]

    def is_a(self, thing, prefab):
        return thing is not None and prefab in thing.definition["lineage"]

    def members(self, prefab):
        return Group(thing for thing in self.things if thing.alive and self.is_a(thing, prefab))

    def notify(self, kind, names, subject):
        for rule in self.rules:
            if rule["kind"] == kind and rule["arguments"][0][1].id in names:
                rule["waiting"].append(copied(subject))

    def spawn(self, prefab, index, given):
        definition = {"lineage": self.lineage(prefab)}
        for ancestor in definition["lineage"]:
            definition = merged(definition, self.game["prefabs"][ancestor])
        values = {"position": [0, 0]} | {key: definition[key] for key in ("position", "velocity") if key in definition}
        values |= definition.get("vars", {}) | definition.get("timers", {})
        names = {"index": float(index)}
        values = {key: self.written(value, names) for key, value in values.items() if key not in given} | given
        self.made += 1
        thing = Thing(self.made, prefab, definition)
        thing.timers = {name: self.whole_ticks(values.pop(name)) for name in definition.get("timers", {})}
        thing.fields = values
        self.things.append(thing)
        self.notify("spawned", definition["lineage"], thing)
        if len(self.things) > 400:
            raise TooBusy
        return thing

    def written(self, value, names):
        """A value of a TOML file."""
        if isinstance(value, list):
            parts = [self.written(part, names) for part in value]
            return tuple(parts) if [type(part) for part in parts] == [float, float] else parts
        if isinstance(value, dict):
            return {key: self.written(part, names) for key, part in value.items()}
        if isinstance(value, str):
            return copied(self.value(parse(value[1:-1]), names)) if value.startswith("{") else value
        return value if isinstance(value, bool) else float(value)

    def triggered(self, rule):
        """What `on` binds, for each of its matches in order."""
        kind, arguments = rule["kind"], rule["arguments"]
        if kind in ("start", "tick"):
            return [{}] * (kind == "tick" or not self.tick)
        alias, node = arguments[0]
        if kind == "every":
            rule["count"] += 1 / self.rate / self.value(node, {})
            whole = math.floor(rule["count"] + 1e-9)
            rule["count"] -= whole
            return [{}] * whole
        if kind == "timeout" and isinstance(node, ast.Name):
            return [{}] * ((self, node.id) in self.rang)
        if kind == "timeout":
            rung = [owner for owner, name in self.rang if name == node.attr and owner is not self]
            return [{alias or node.value.id: thing} for thing in rung if self.is_a(thing, node.value.id)]
        if kind in ("event", "spawned", "destroyed"):
            waiting, rule["waiting"] = rule["waiting"], []
            waiting = waiting if kind == "event" else sorted(waiting, key=lambda thing: thing.id)
            return [{alias or node.id: subject} for subject in waiting]
        now, before = self.touching, self.touched
        found = []
        for older, newer in {"touch": now - before, "overlap": now, "separate": before - now}[kind]:
            for pair in ((older, newer), (newer, older)):
                if all(self.is_a(thing, node.id) for thing, (_, node) in zip(pair, arguments, strict=True)):
                    found.append(pair)
                    break
        found.sort(key=lambda pair: (pair[0].id, pair[1].id))
        return [dict(zip([alias or node.id for alias, node in arguments], pair, strict=True)) for pair in found]

    def turn(self, rule):
        for match in [match for match in rule["paused"] if match.due <= self.tick]:
            if not match.is_alive or not match.go_on():
                rule["paused"].remove(match)
        matches = self.triggered(rule)
        for each in listed(rule.get("each", [])):
            alias, _, prefab = each.rpartition("=")
            members = self.members(prefab)
            self.spend(len(matches) * len(members))
            matches = [
                match | {alias or prefab: thing}
                for match in matches
                for thing in members
                if thing not in match.values()
            ]
        for names in matches:
            self.begin(rule, names)

    def begin(self, rule, names):
        match = Match(self, names, first_is_gone=rule["kind"] == "destroyed")
        policy = rule.get("while_waiting", "skip" if rule["kind"] in ("tick", "overlap") else "also")
        rivals = [other for other in rule["paused"] if other.entities == match.entities and policy != "also"]
        if not match.is_alive or (rivals and policy == "skip"):
            return
        if all(match.at_once(parse(condition), match.names) for condition in listed(rule.get("when", []))):
            rule["paused"] = [other for other in rule["paused"] if other not in rivals]
            rule["paused"] += [match] * match.start(listed(rule["do"]))

    def spend(self, work):
        self.budget -= work
        if self.budget < 0:
            raise TooBusy

    def value(self, node, names):
        return Match(self, {}).at_once(node, names)

    def action(self, name):
        return (self.game.get("actions", {}) | self.scene.get("actions", {})).get(name)

    def act(self, name, values):
        """The built-in and plugin calls that touch the game. Gives NotImplemented for any other."""
        match name, values:
            case "nearest", [group, (x, y)]:
                offsets = [(thing.fields["position"][0] - x, thing.fields["position"][1] - y) for thing in group]
                squares = [across * across + down * down for across, down in offsets]
                return group[squares.index(min(squares))] if group else None
            case "destroy", [thing]:
                return self.destroy(thing)
            case "award", [points]:
                points = points.definition["worth"] if isinstance(points, Thing) else points
                score, floor = self.vars["score"], self.game.get("scoring", {}).get("floor", -math.inf)
                self.vars["score"] = float(max(score + points, min(floor, score)))
                return None
            case "note" | "note_all", [x]:
                return self.notes.append(x)
            case "nudge" | "nudge_all", [thing, by]:
                x, y = thing.fields["velocity"]
                thing.fields["velocity"] = (x * 3 + math.floor(by % 5) * 8) % 72, y
                return None
            case "stir" | "stir_all", [x]:
                self.vars["trail"] = (self.vars["trail"] * 3 + x) % 1009
                return None
            case "peek", []:
                return self.vars["tally"]
            case "link", [one, other]:
                if one is not other and one.alive and other.alive:
                    one.links.add(other)
                    other.links.add(one)
                return None
            case "unlink", [one, other]:
                one.links.discard(other)
                other.links.discard(one)
                return None
        return NotImplemented

    def destroy(self, thing):
        if thing is not None and thing.alive:
            thing.alive = False
            for other in thing.links:
                other.links.remove(thing)
            thing.links = set()
            self.notify("destroyed", thing.definition["lineage"], thing)
