"""The format's meaning, spelled out one match at a time in plain Python. It shares no code with the engine.

It covers one scene with box colliders and slow movers, and has no random numbers and no type checks.
It knows what the functions and actions of support/toys.py do.
"""

import ast
import itertools
import math
import operator
import tomllib
from decimal import ROUND_FLOOR, Decimal
from functools import cache

ARITHMETIC = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
}
COMPARISONS = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.In: lambda value, options: value in options,
}
FUNCTIONS = {
    "abs": abs,
    "floor": lambda x: float(math.floor(x)),
    "ceil": lambda x: float(math.ceil(x)),
    "round": lambda x: float(math.floor(x) + (x - math.floor(x) >= 0.5)),
    "sign": lambda x: float((x > 0) - (x < 0)),
    "clamp": lambda x, low, high: min(max(x, low), high),
    "sqrt": math.sqrt,
    "length": lambda v: math.sqrt(v[0] * v[0] + v[1] * v[1]),
    "min": lambda *values: min(values) if len(values) > 1 else min(values[0]) + 0.0,
    "max": lambda *values: max(values) if len(values) > 1 else max(values[0]) + 0.0,
    "any": any,
    "all": all,
    "halve": lambda x: x / 2,
    "pace": lambda entity: entity.fields["velocity"][0] + 1,
    "count": lambda group: float(len(group)),
    "first": lambda group: group[0] if group else None,
    "alive": lambda entity: entity is not None and entity.alive,
    "links": lambda entity: float(len(entity.links)),
    "linked": lambda one, other: other in one.links,
    "neighbors": lambda entity: sorted(entity.links, key=lambda other: other.id),
}


class Broken(Exception):
    """A fault while running. `code` is the piece of the game that has it."""

    def __init__(self, code):
        super().__init__(code)
        self.code = code


class TooBusy(Exception):
    """The game has grown past what is worth interpreting."""


class Thing:
    def __init__(self, number, prefab, definition):
        self.id, self.prefab, self.definition = number, prefab, definition
        self.fields, self.timers, self.links, self.alive = {}, {}, set(), True


@cache
def parse(code, mode="eval"):
    code = f"({code})" if mode == "eval" else code
    tree = ast.parse(code, mode=mode)
    for node in ast.walk(tree):
        node.code = code
    return tree.body


def merged(base, changes):
    both = {key: merged(base[key], value) for key, value in changes.items() if isinstance(base.get(key), dict)}
    return base | changes | both


def listed(value):
    return value if isinstance(value, list) else [value]


def shown(value):
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        written = Decimal(repr(value))
        step = Decimal(1).scaleb(0 if value.is_integer() else min(max(written.adjusted() - 14, -9), 0))
        return f"{(written + step / 2).quantize(step, ROUND_FLOOR).normalize():zf}"
    return str(value)


def arithmetic(op, left, right):
    if isinstance(left, tuple):
        return tuple(arithmetic(op, left[n], right[n] if isinstance(right, tuple) else right) for n in (0, 1))
    if isinstance(left, str):
        return left + right
    result = ARITHMETIC[type(op)](float(left), float(right))
    if not math.isfinite(result):
        raise OverflowError
    return result


def remembered(value):
    """A var forgets an entity that is gone."""
    return None if isinstance(value, Thing) and not value.alive else value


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
            rule["waiting"], rule["count"] = [], 0.0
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
            if rule["kind"] != "start":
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
        return [thing for thing in self.things if thing.alive and self.is_a(thing, prefab)]

    def notify(self, kind, names, subject):
        for rule in self.rules:
            if rule["kind"] == kind and rule["arguments"][0][1].id in names:
                rule["waiting"].append(subject)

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
            return tuple(self.written(part, names) for part in value)
        if isinstance(value, str):
            return self.value(parse(value[1:-1]), names) if value.startswith("{") else value
        return value if isinstance(value, bool) else float(value)

    def triggered(self, rule):
        """What `on` binds, for each of its matches in order."""
        kind, arguments = rule["kind"], rule["arguments"]
        if kind in ("start", "tick"):
            return [{}]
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
        for match in matches:
            bound = list(match.values())[rule["kind"] == "destroyed" :]
            if all(thing.alive for thing in bound if isinstance(thing, Thing)):
                names = dict(match)
                if all(self.value(parse(condition), names) for condition in listed(rule.get("when", []))):
                    for code in listed(rule["do"]):
                        self.perform(parse(code, "exec"), names)

    def spend(self, work):
        self.budget -= work
        if self.budget < 0:
            raise TooBusy

    def perform(self, statements, names):
        for node in statements:
            match node:
                case ast.If(test, body, otherwise):
                    self.perform(body if self.value(test, names) else otherwise, names)
                case ast.Assign([target], value):
                    self.assign(target, self.value(value, names), names)
                case ast.AugAssign(target, op, value):
                    total = ast.copy_location(ast.BinOp(target, op, value), node)
                    total.code = node.code
                    self.assign(target, self.value(total, names), names)
                case ast.Expr(value):
                    self.value(value, names)

    def assign(self, target, value, names):
        match target:
            case ast.Attribute(whole, "x" | "y" as axis):
                x, y = self.value(whole, names)
                self.assign(whole, (value, y) if axis == "x" else (x, value), names)
            case ast.Attribute(owner, name):
                thing = self.value(owner, names)
                if thing is None:
                    raise Broken(ast.get_source_segment(target.code, target))
                if name in thing.timers:
                    thing.timers[name] = self.whole_ticks(value)
                else:
                    thing.fields[name] = value
            case ast.Name(name) if name in self.timers:
                self.timers[name] = self.whole_ticks(value)
            case ast.Name(name):
                (self.vars if name in self.vars else names)[name] = value

    def value(self, node, names):
        self.spend(1)
        try:
            return self.worked_out(node, names)
        except (ArithmeticError, ValueError):
            raise Broken(ast.get_source_segment(node.code, node)) from None

    def worked_out(self, node, names):
        match node:
            case ast.Constant(value):
                return value if isinstance(value, str) else float(value)
            case ast.Name(name):
                return self.named(name, names)
            case ast.Attribute(owner, name):
                return self.field(self.value(owner, names), name)
            case ast.List(parts):
                return tuple(self.value(part, names) for part in parts)
            case ast.BinOp(left, op, right):
                return arithmetic(op, self.value(left, names), self.value(right, names))
            case ast.UnaryOp(ast.Not(), operand):
                return not self.value(operand, names)
            case ast.UnaryOp(ast.USub(), operand):
                return arithmetic(ast.Mult(), self.value(operand, names), -1.0)
            case ast.BoolOp(op, parts):
                return (any if isinstance(op, ast.Or) else all)(self.value(part, names) for part in parts)
            case ast.Compare(left, ops, rights):
                sides = itertools.pairwise(self.value(side, names) for side in (left, *rights))
                return all(COMPARISONS[type(op)](*pair) for op, pair in zip(ops, sides, strict=True))
            case ast.IfExp(test, then, otherwise):
                return self.value(then if self.value(test, names) else otherwise, names)
            case ast.JoinedStr(parts):
                return "".join(
                    shown(self.value(getattr(part, "value", part), names))
                    if not isinstance(part, ast.Constant)
                    else part.value
                    for part in parts
                )
            case ast.GeneratorExp(element, [ast.comprehension(ast.Name(name), source, tests)]):
                scopes = [names | {name: thing} for thing in self.value(source, names)]
                kept = [scope for scope in scopes if all(self.value(test, scope) for test in tests)]
                return [self.value(element, scope) for scope in kept]
            case ast.Call(ast.Name(name), arguments, keywords):
                return self.call(name, arguments, {keyword.arg: keyword.value for keyword in keywords}, names)
        raise NotImplementedError(ast.dump(node))

    def named(self, name, names):
        if name in names:
            return names[name]
        if name in self.vars:
            return remembered(self.vars[name])
        if name in self.timers:
            return self.timers[name] / self.rate
        if name in self.game["formulas"]:
            return self.value(parse(self.game["formulas"][name]), {})
        if name in self.game["prefabs"]:
            return self.members(name)
        return {"true": True, "false": False, "dt": 1 / self.rate, "time": self.tick / self.rate}[name]

    def field(self, owner, name):
        if owner is None:
            raise ValueError
        if isinstance(owner, tuple):
            return owner["xy".index(name)]
        if isinstance(owner, dict):
            return remembered(owner[name])
        if name in owner.timers:
            return owner.timers[name] / self.rate
        if name in owner.definition.get("formulas", {}):
            return self.value(parse(owner.definition["formulas"][name]), {"self": owner})
        return float(owner.id) if name == "id" else remembered(owner.fields[name])

    def call(self, name, nodes, keywords, names):
        def given(more):
            return {key: self.value(node, names | more) for key, node in keywords.items()}

        match name:
            case "none":
                return None
            case "is_a":
                return self.is_a(self.value(nodes[0], names), nodes[1].id)
            case "emit":
                return self.notify("event", [nodes[0].id], given({}))
            case "spawn":
                count = self.value(keywords.pop("count"), names) if "count" in keywords else 1
                made = [self.spawn(nodes[0].id, n, given({"index": float(n)})) for n in range(math.floor(count))]
                return made[-1] if made else None
        values = [self.value(node, names) for node in nodes]
        match name, values:
            case "sum", [parts]:
                return next(reversed([*itertools.accumulate(parts, initial=0.0)]))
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
        return FUNCTIONS[name](*values)

    def destroy(self, thing):
        if thing is not None and thing.alive:
            thing.alive = False
            for other in thing.links:
                other.links.remove(thing)
            thing.links = set()
            self.notify("destroyed", thing.definition["lineage"], thing)
