"""Runs a match's code. Each step of that is a generator, and a wait yields its ticks."""

import ast
import math
from functools import cache

from support.naive.values import (
    COMPARISONS,
    FUNCTIONS,
    LONGEST,
    METHODS,
    Broken,
    Group,
    TableView,
    Thing,
    TooBusy,
    View,
    arithmetic,
    collections_in,
    copied,
    key_in,
    referred,
    remembered,
    shown,
    whole,
)


@cache
def parse(code, mode="eval"):
    code = f"({code})" if mode == "eval" else code
    tree = ast.parse(code, mode=mode)
    for node in ast.walk(tree):
        node.code = code
    return tree.body


def listed(value):
    return value if isinstance(value, list) else [value]


def broken(node):
    return Broken(ast.get_source_segment(node.code, node).partition("\n")[0])


class Break(Exception):
    pass


class Continue(Exception):
    pass


class Return(Exception):
    pass


class Match:
    def __init__(self, scene, names, *, first_is_gone=False):
        self.scene, self.names, self.due, self.steps = scene, dict(names), 0, None
        self.entities = [thing for thing in names.values() if isinstance(thing, Thing)]
        self.guarded = self.entities[first_is_gone:]
        self.frames = [self.names]
        """The locals of the rule and of each action that it is inside, and what each loop goes through."""

    @property
    def is_alive(self):
        return all(thing.alive for thing in self.guarded)

    def start(self, codes):
        self.steps = self.body(codes, self.names)
        return self.go_on()

    def go_on(self):
        """Gives whether it has come to a wait."""
        ticks = next(self.steps, None)
        self.due = self.scene.tick + max(1, ticks or 0)
        return ticks is not None

    def at_once(self, node, names):
        try:
            next(self.value(node, names))
        except StopIteration as stop:
            return stop.value
        raise AssertionError("nothing can wait here")

    def wait(self, ticks):
        """A local that refers into a var takes a copy, and one whose entity goes meanwhile forgets it."""
        holders = [self.scene.vars, *(thing.fields for thing in self.scene.things)]
        held = [(frame, name) for frame in self.frames for name in frame if isinstance(frame[name], list | dict)]
        in_vars = {id(part) for part in collections_in(holders)} if held else ()
        self.scene.spend(len(in_vars) // 4)
        for frame, name in held:
            if any(id(part) in in_vars for part in collections_in(frame[name])):
                frame[name] = copied(frame[name])
        yield ticks
        for frame in self.frames:
            frame.update({name: remembered(value) for name, value in frame.items()})

    # Statements

    def body(self, codes, names):
        try:
            for code in codes:
                yield from self.perform(parse(code, "exec"), names)
        except Return as returned:
            return returned.args[0]

    def perform(self, statements, names):
        for node in statements:
            try:
                yield from self.statement(node, names)
            except (ArithmeticError, ValueError, LookupError):
                raise broken(getattr(node, "target", None) or node.targets[0]) from None

    def statement(self, node, names):
        match node:
            case ast.If(test, body, otherwise):
                yield from self.perform(body if (yield from self.value(test, names)) else otherwise, names)
            case ast.For(target, source, body):
                yield from self.each(source, target, names, lambda: self.turn(body, names))
            case ast.While(test, body):
                while (yield from self.value(test, names)) and not (yield from self.turn(body, names)):
                    pass
            case ast.Break():
                raise Break
            case ast.Continue():
                raise Continue
            case ast.Return(value):
                raise Return(value and referred((yield from self.value(value, names))))
            case ast.Assign([target], value):
                yield from self.assign(target, (yield from self.value(value, names)), names)
            case ast.AugAssign(target, op, value):
                read, write = yield from self.place(target, names)
                old = read()
                total = arithmetic(op, old, (yield from self.value(value, names)))
                if isinstance(old, list):
                    old[:] = [*old, *copied(total[len(old) :])] if isinstance(op, ast.Add) else copied(total)
                else:
                    write(total)
            case ast.Delete([ast.Subscript(holder, key)]):
                holder, key = yield from self.values([holder, key], names)
                del holder[key_in(holder, key)]
            case ast.Expr(value):
                yield from self.value(value, names)

    def turn(self, body, names):
        """Gives whether the loop is to end."""
        try:
            yield from self.perform(body, names)
        except (Break, Continue) as jump:
            return isinstance(jump, Break)
        return False

    def each(self, source, target, names, turn):
        """Goes through what a source holds now, until `turn` gives true."""
        held = yield from self.value(source, names)
        items = [list(item) if isinstance(target, ast.Tuple) else item for item in held]
        self.frames.append(pending := dict(enumerate(items)))
        try:
            for number in range(len(items)):
                item = pending.pop(number)
                if not isinstance(held, Group) or remembered(item):
                    parts = [remembered(part) for part in item] if isinstance(target, ast.Tuple) else remembered(item)
                    yield from self.assign(target, parts, names)
                    if (yield from turn()):
                        return True
        finally:
            self.frames.pop()
        return False

    def assign(self, target, value, names):
        if isinstance(target, ast.Tuple):
            for part, item in list(zip(target.elts, map(referred, value), strict=True)):
                yield from self.assign(part, item, names)
        else:
            _, write = yield from self.place(target, names)
            write(value)

    def place(self, target, names):
        """What reads it, and what writes it."""
        scene = self.scene
        match target:
            case ast.Attribute(vector, "x" | "y" as axis):
                read, write = yield from self.place(vector, names)
                return (
                    lambda: read()["xy".index(axis)],
                    lambda new: write((new, read()[1]) if axis == "x" else (read()[0], new)),
                )
            case ast.Subscript(holder, key):
                holder, key = yield from self.values([holder, key], names)
                key = key_in(holder, key)
            case ast.Attribute(owner, key):
                if (holder := (yield from self.value(owner, names))) is None:
                    raise ValueError
                if isinstance(holder, Thing):
                    holder, timers = holder.fields, holder.timers
                    if key in timers:
                        return self.timer(timers, key)
            case ast.Name(key) if key in scene.timers:
                return self.timer(scene.timers, key)
            case ast.Name(key) if key in scene.vars:
                holder = scene.vars
            case ast.Name(key):
                return lambda: names[key], lambda new: names.update({key: referred(new)})
        return lambda: holder[key], lambda new: holder.__setitem__(key, copied(new))

    def timer(self, timers, name):
        return lambda: timers[name] / self.scene.rate, lambda new: timers.update({name: self.scene.whole_ticks(new)})

    # Expressions

    def values(self, nodes, names):
        found = []
        for node in nodes:
            found.append(node and (yield from self.value(node, names)))  # noqa: PERF401
        return found

    def value(self, node, names):
        self.scene.spend(1)
        try:
            return (yield from self.worked_out(node, names))
        except (ArithmeticError, ValueError, LookupError):
            raise broken(node) from None

    def worked_out(self, node, names):
        match node:
            case ast.Constant(value):
                return value if isinstance(value, str) else float(value)
            case ast.Name(name):
                return self.named(name, names)
            case ast.Attribute(owner, name):
                return self.field((yield from self.value(owner, names)), name)
            case ast.Call(ast.Name(name), arguments, keywords):
                return (yield from self.call(name, arguments, {each.arg: each.value for each in keywords}, names))
            case ast.BinOp(left, op, right):
                return arithmetic(op, *(yield from self.values([left, right], names)))
            case ast.UnaryOp(op, operand):
                value = yield from self.value(operand, names)
                return not value if isinstance(op, ast.Not) else arithmetic(ast.Mult(), value, -1.0)
            case ast.BoolOp(op, parts):
                for part in parts:
                    if (holds := (yield from self.value(part, names))) == isinstance(op, ast.Or):
                        break
                return holds
            case ast.Compare(left, ops, rights):
                before = yield from self.value(left, names)
                for op, right in zip(ops, rights, strict=True):
                    if not COMPARISONS[type(op)](before, before := (yield from self.value(right, names))):
                        return False
                return True
            case ast.IfExp(test, then, otherwise):
                return referred(
                    (yield from self.value(then if (yield from self.value(test, names)) else otherwise, names))
                )
            case ast.JoinedStr(parts):
                nodes = [part.value if isinstance(part, ast.FormattedValue) else part for part in parts]
                return "".join(map(shown, (yield from self.values(nodes, names))))
        return (yield from self.of_collections(node, names))

    def of_collections(self, node, names):
        match node:
            case ast.List(parts) | ast.Tuple(parts):
                items = yield from self.values(parts, names)
                is_vector = [type(item) for item in items] == [float, float]
                return tuple(items) if is_vector or isinstance(node, ast.Tuple) else View(items)
            case ast.Dict(keys, values):
                parts = yield from self.values(
                    [part for pair in zip(keys, values, strict=True) for part in pair], names
                )
                return TableView(zip(parts[::2], parts[1::2], strict=True))
            case ast.Slice(start, stop, step):
                return slice(*map(whole, (yield from self.values([start, stop, step], names))))
            case ast.Subscript(holder, key):
                holder, key = yield from self.values([holder, key], names)
                item = holder[key_in(holder, key)]
                return View(item) if isinstance(key, slice) and isinstance(item, list) else remembered(item)
            case ast.DictComp(key, value, clauses):
                return TableView((yield from self.gathered([key, value], clauses, names)))
            case ast.ListComp(element, clauses) | ast.GeneratorExp(element, clauses):
                items = [item for [item] in (yield from self.gathered([element], clauses, names))]
                is_group = isinstance(node, ast.GeneratorExp) and all(isinstance(item, Thing) for item in items)
                return Group(items) if is_group else View(items)
            case ast.Call(ast.Attribute(owner, name), arguments, keywords):
                tick, (holder, *values) = self.scene.tick, (yield from self.values([owner, *arguments], names))
                if self.scene.tick != tick and isinstance(holder, list):  # it is the var that changes, and no copy
                    holder = yield from self.value(owner, names)
                return (
                    yield from self.method(holder, name, values, {each.arg: each.value for each in keywords}, names)
                )
        raise NotImplementedError(ast.dump(node))

    def gathered(self, elements, clauses, names, until=None):
        """The values of some elements for each turn of a comprehension, up to the first for which `until` holds."""
        found, inner = [], dict(names)

        def turn(depth):
            for test in clauses[depth - 1].ifs if depth else ():
                if not (yield from self.value(test, inner)):
                    return False
            if depth < len(clauses):
                return (
                    yield from self.each(clauses[depth].iter, clauses[depth].target, inner, lambda: turn(depth + 1))
                )
            found.append((yield from self.values(elements, inner)))
            return until and until(*found[-1])

        yield from turn(0)
        return found

    def named(self, name, names):
        scene = self.scene
        if name in names:
            return names[name]
        if name in scene.vars:
            return remembered(scene.vars[name])
        if name in scene.timers:
            return scene.timers[name] / scene.rate
        if name in scene.game["formulas"]:
            return self.at_once(parse(scene.game["formulas"][name]), {})
        if name in scene.game["prefabs"]:
            return scene.members(name)
        return {"true": True, "false": False, "dt": 1 / scene.rate, "time": scene.tick / scene.rate}[name]

    def field(self, owner, name):
        if owner is None:
            raise ValueError
        if isinstance(owner, tuple):
            return owner["xy".index(name)]
        if isinstance(owner, dict):
            return remembered(owner[name])
        if name in owner.timers:
            return owner.timers[name] / self.scene.rate
        if name in owner.definition.get("formulas", {}):
            return self.at_once(parse(owner.definition["formulas"][name]), {"self": owner})
        return float(owner.id) if name == "id" else remembered(owner.fields[name])

    # Calls

    def invoke(self, action, values, /, **own):
        self.frames.append(names := own | dict(zip(action.get("takes", []), map(referred, values), strict=True)))
        result = yield from self.body(listed(action["do"]), names)
        self.frames.pop()
        return result

    def method(self, owner, name, values, keywords, names):
        if owner is None:
            raise ValueError
        if isinstance(owner, Thing):
            return (yield from self.invoke(owner.definition["actions"][name], values, self=owner))
        if len(owner) > LONGEST:
            raise TooBusy
        if name == "sort":
            return owner.sort(**self.ordering(keywords, names))
        own = METHODS.get((list if isinstance(owner, list) else dict if isinstance(owner, dict) else str, name))
        return own(owner, *values) if own else getattr(owner, name)(*values)

    def ordering(self, keywords, names):
        """The keywords of a sort, for Python's."""

        def argument(node):
            if not isinstance(node, ast.Lambda):
                return self.at_once(node, names)
            return lambda item: self.at_once(node.body, names | {node.args.args[0].arg: remembered(item)})

        return {word: argument(node) for word, node in keywords.items() if word != "default"}

    def fields(self, keywords, names):
        found = {}
        for key, node in keywords.items():
            found[key] = copied((yield from self.value(node, names)))
        return found

    def call(self, name, nodes, keywords, names):
        scene = self.scene
        match name, nodes:
            case "none", _:
                return None
            case "is_a", [thing, prefab]:
                return scene.is_a((yield from self.value(thing, names)), prefab.id)
            case "emit", [event]:
                return scene.notify("event", [event.id], (yield from self.fields(keywords, names)))
            case "spawn", [prefab]:
                count, made = (yield from self.value(keywords.pop("count"), names)) if "count" in keywords else 1, None
                for n in range(math.floor(count)):
                    made = scene.spawn(prefab.id, n, (yield from self.fields(keywords, names | {"index": float(n)})))
                return made
            case "wait_until", [condition]:
                while not (yield from self.value(condition, names)):
                    yield from self.wait(1)
                return None
            case "any" | "all" | "first", [ast.GeneratorExp(element, clauses)] if not self.is_group(clauses[0].iter):
                decides = {"any": bool, "all": lambda holds: not holds, "first": lambda item: True}[name]
                values = [[item for [item] in (yield from self.gathered([element], clauses, names, decides))]]
            case _:
                values = yield from self.values(nodes, names)
        return (yield from self.called(name, values, keywords, names))

    def is_group(self, node):
        """The tests of a group are made for all its members."""
        name = getattr(getattr(node, "func", node), "id", "")
        return name == "neighbors" or name in self.scene.game["prefabs"] or name in self.scene.game["formulas"]

    def called(self, name, values, keywords, names):
        if action := self.scene.action(name):
            return (yield from self.invoke(action, values))
        if formula := self.scene.game["formulas"].get(name):
            return self.at_once(parse(formula["gives"]), dict(zip(formula["takes"], values, strict=True)))
        match name, values:
            case "wait", [seconds]:
                return (yield from self.wait(self.scene.whole_ticks(seconds)))
            case "any" | "all", [items]:
                return any(items) if name == "any" else all(items)
            case "min" | "max" | "first", [[]] if "default" in keywords:
                return referred((yield from self.value(keywords["default"], names)))
            case "first", [items]:
                return remembered(referred(items[0])) if items else None
            case "min" | "max", _:
                items = values if len(values) > 1 else values[0]
                found = (min if name == "min" else max)(items, **self.ordering(keywords, names))
                return float(found) if isinstance(found, bool) else remembered(found)
            case "sorted", [items]:
                return View(sorted(items, **self.ordering(keywords, names)))
        result = self.scene.act(name, values)
        return FUNCTIONS[name](*values) if result is NotImplemented else result
