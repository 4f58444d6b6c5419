"""Random code with lists, tables, texts and loops. A value's kind is a name for its type."""

from contextlib import contextmanager

from support.generated import Rule

LISTS = {"numbers": "number", "words": "text", "grid": "numbers", "party": "record", "crowd": "friend"}
"""The kind of the items of each."""
TABLES = {"stock": ("text", "number"), "shelves": ("number", "numbers")}
RECORD = {"name": "text", "hp": "number", "bag": "numbers"}
COLLECTIONS = [*LISTS, *TABLES, "record"]
VARS = {
    "numbers": "[5, 1, 4, 1]",
    "words": '["b a", "Ab", "", "c,d"]',
    "grid": "[[3, 1, 2], [7], [2, 2, 0, 6]]",
    "party": '[{ name = "b", hp = 2, bag = [1] }, { name = "a", hp = 2, bag = [] }]',
    "crowd": "[]",
    "stock": "{ c = 3, ab = 1 }",
    "shelves": '"{ {2: [1, 2, 3], 0: [4]} }"',
    "record": '{ name = "z", hp = 4, bag = [9, 8, 7] }',
}


def indented(lines):
    return [f"    {line}" for line in lines]


class Collecting(Rule):
    kinds = COLLECTIONS

    def __init__(self, dice, chance, faulty):
        super().__init__(dice, chance, faulty)
        self.risk /= 4
        self.names |= {kind: [] for kind in [*COLLECTIONS, "friend"]}
        self.share = dice.choice([0.2, 0.5])
        """How much of the code is about collections and loops."""
        self.may_change, self.loops = False, 0
        self.fixed = set()
        """The locals through which nothing may be changed."""

    def turn_of_collections(self):
        return self.dice.random() < self.share

    @contextmanager
    def having(self, **settings):
        before = {name: getattr(self, name) for name in settings}
        vars(self).update(settings)
        with self.nested():
            yield
        vars(self).update(before)

    def kind(self, *among):
        return self.dice.choice([kind for kind in among or self.kinds if kind in self.kinds])

    def group(self, *arguments, **options):
        with self.having(may_change=False):
            return super().group(*arguments, **options)

    # Places

    def vars_of(self, kind):
        return [f"game_{kind}"]

    def path(self, kind):
        return self.pick(*self.vars_of(kind), *self.names[kind] * 3)

    def changeable(self, kind):
        return self.pick(*self.vars_of(kind), *[name for name in self.names[kind] if name not in self.fixed] * 3)

    def member(self, record, name):
        return self.pick(f"{record}.{name}", f"{record}[{name!r}]")

    def small(self, depth, span=5, low=0):
        return (
            f"(floor({self.number(depth)}) % {span} + {low})"
            if self.dice.random() < 0.7
            else str(self.dice.randrange(span) + low)
        )

    def index(self, items):
        """One that a list has unless it is empty."""
        with self.having(may_change=False):
            return self.pick(
                "0", "-1", lambda: f"floor({self.number(0)}) % len({items})", self.risky() and self.small(0)
            )

    def key(self, kind):
        return (
            self.small(0, 4) if TABLES[kind][0] == "number" else self.pick("'ab'", "'c'", lambda: f"{self.text(0)}[:1]")
        )

    def ends(self):
        start, stop = (self.pick(" ", lambda: self.small(0, 9, -4)).strip() for _ in range(2))
        return f"{start}:{stop}{self.pick(' ', ' ', ':2', ':-1', ':-2').strip()}"

    def guarded(self, test, value, otherwise):
        return value if self.risky() else f"({value} if {test} else {otherwise})"

    # Values

    def value(self, kind, depth):
        if kind == "friend":
            return self.friend()
        if kind not in COLLECTIONS:
            return getattr(self, kind)(depth)
        return self.pick(
            lambda: self.path(kind),
            lambda: self.made(kind, depth),
            depth and (lambda: self.item(kind, depth - 1) or self.path(kind)),
            depth and (lambda: f"({self.referred(kind, depth - 1)} if {self.bool(0)} else {self.referred(kind, 0)})"),
        )

    def referred(self, kind, depth):
        """A value for a local, a parameter or a result."""
        return self.value(kind, depth)

    def kept(self, kind, value):
        """What stands for a value where it is stored."""
        return value

    def stored(self, kind, depth):
        value = self.value(kind, depth)
        return self.kept(
            kind, f"{value}[:7]" if kind == "text" or (kind in LISTS and self.dice.random() < 0.5) else value
        )

    def item(self, kind, depth):
        """A value from inside a collection, if any holds that kind."""
        lists = [name for name in self.kinds if LISTS.get(name) == kind]
        tables = [name for name in self.kinds if name in TABLES and TABLES[name][1] == kind]
        options = [lambda: self.of_list(lists[0], depth)] * 2 * len(lists)
        options += [lambda: self.of_table(tables[0], depth)] * len(tables)
        options += [self.member(self.path("record"), name) for name in RECORD if RECORD[name] == kind]
        return self.pick(*options) if options else None

    def of_list(self, kind, depth):
        items, other = self.path(kind), self.referred(LISTS[kind], 0)
        changing = self.may_change and self.changeable(kind)
        return self.pick(
            *[lambda: self.guarded(f"len({items}) > 0", f"{items}[{self.index(items)}]", other)] * 2,
            lambda: self.extreme(kind, depth, other),
            changing and (lambda: self.guarded(f"len({changing}) > 0", f"{changing}.pop()", other)),
            changing
            and (lambda: self.guarded(f"len({changing}) > 0", f"{changing}.pop({self.index(changing)})", other)),
            self.chance and self.guarded(f"len({items}) > 0", f"pick({items})", other),
        )

    def extreme(self, kind, depth, default):
        with self.having(may_change=False):
            return f"{self.pick('min', 'max')}({self.value(kind, depth)}, {self.order(kind)}default={default})"

    def of_table(self, kind, depth):
        with self.having(may_change=False):
            table, key, other = self.path(kind), self.key(kind), self.referred(TABLES[kind][1], 0)
        changing = self.may_change and self.changeable(kind)
        return self.pick(
            self.guarded(f"{key} in {table}", f"{table}[{key}]", other),
            lambda: f"{self.value(kind, depth)}.get({key}, {other})",
            changing and f"{changing}.pop({key}, {self.kept(TABLES[kind][1], other)})",
        )

    def order(self, kind):
        """The `key=` of a sort. Many items tie on it."""
        name = self.fresh("k")
        if kind not in ("party", "crowd") and self.dice.random() < 0.4:
            return ""
        with self.having(may_change=False):
            key = {
                "numbers": lambda: self.pick(
                    f"{name} % 3", f"({name} % 2, -{name})", f"{name} * {self.small(0, 3, -1)}"
                ),
                "words": lambda: self.pick(f"len({name})", f"{name}.lower()", f"(len({name}) > 1, {name}[:1])"),
                "grid": lambda: self.pick(f"len({name})", f"sum({name})", f"{name}[1:]"),
                "party": lambda: self.member(name, self.pick(*RECORD)),
                "crowd": lambda: f"({name}.a if alive({name}) else 3)",
            }[kind]()
        return f"key=lambda {name}: {key}, "

    def sorting(self, kind):
        with self.having(may_change=False):
            return f"{self.order(kind)}reverse={self.pick('true', 'false', self.bool(0))}"

    def made(self, kind, depth):
        """A new collection."""
        if kind == "record":
            return "{" + ", ".join(f"{name!r}: {self.stored(part, 0)}" for name, part in RECORD.items()) + "}"
        if kind in TABLES:
            return self.made_table(kind, depth)
        item, depth = LISTS[kind], depth - 1
        if depth < 0:
            count = self.dice.choice([1, 2, 3, 4])
            written = (
                f"[{', '.join(self.stored(item, 0) if item in self.kinds else self.plain(item) for _ in range(count))}]"
            )
            return f"list({written})" if count == 2 else written
        return self.pick(
            lambda: self.made(kind, 0),
            lambda: f"{self.value(kind, depth)}[{self.ends()}]",
            lambda: f"({self.value(kind, depth)} + {self.value(kind, depth)})",
            lambda: f"({self.value(kind, depth)}[:3] * {self.small(0, 4, -1)})",
            lambda: f"sorted({self.value(kind, depth)}, {self.sorting(kind)})",
            lambda: self.listing(f"reversed({self.value(kind, depth)})"),
            lambda: self.copy_of(kind, self.value(kind, depth)),
            *[lambda: f"[{self.comprehension(lambda: self.value(item, depth), depth)}]"] * 3,
            *[lambda: self.other_list(kind, depth)] * 2,
        )

    def plain(self, kind):
        """A value that has no list in it, so that this code comes to an end."""
        with self.having(share=self.share / 4):
            return self.value(kind, 0)

    def listing(self, items):
        """Python has some that can be gone through, and are no lists."""
        return items

    def copy_of(self, kind, value):
        return self.pick(f"{value}.copy()", kind in LISTS and f"list({value})")

    def other_list(self, kind, depth):
        return {
            "numbers": lambda: self.pick(
                lambda: self.listing(self.range()),
                lambda: self.listing(f"{self.value('stock', depth)}.values()"),
                lambda: f"list({self.value('shelves', depth)})",
            ),
            "words": lambda: self.pick(
                lambda: f"{self.text(depth)}.split({self.pick(' ', repr(','), repr('a'))})",
                lambda: f"list({self.text(depth)})",
                lambda: self.listing(f"{self.value('stock', depth)}.keys()"),
            ),
            "grid": lambda: self.listing(f"{self.value('shelves', depth)}.values()"),
            "party": lambda: self.made(kind, 0),
            "crowd": lambda: f"list({self.group(['blue', 'navy'])})[:4]",
        }[kind]()

    def made_table(self, kind, depth):
        def entry():
            return f"{self.key(kind)}: {self.stored(TABLES[kind][1], max(depth - 1, 0))}"

        return self.pick(
            lambda: "{" + ", ".join(entry() for _ in range(self.dice.randint(1, 3))) + "}",
            depth and (lambda: "{" + self.comprehension(entry, depth - 1) + "}"),
            lambda: self.copy_of(kind, self.path(kind)),
        )

    def range(self):
        ends = [self.small(0, 4, -1), self.small(0, 6, -1), self.pick("2", "-1", self.risky() and self.small(0, 3, -1))]
        return f"range({', '.join(ends[1:2] if self.dice.random() < 0.5 else ends[: self.dice.randint(2, 3)])})"

    def source(self, kind, depth):
        return self.value(kind, depth) + self.pick(" ", "[:3]", self.loops and "[:3]").strip()

    def head(self, depth):
        """The `NAMES in SOURCE` of a loop. It adds the names."""
        kind, other, table = self.kind(*LISTS), self.kind(*LISTS), self.kind(*TABLES)
        kinds, source = self.pick(
            *[lambda: ([LISTS[kind]], self.source(kind, depth))] * 4,
            *[lambda: (["number"], self.range())] * 2,
            lambda: (["number", LISTS[kind]], f"enumerate({self.source(kind, depth)}{self.pick(' ', ', 1')})"),
            lambda: ([LISTS[kind], LISTS[other]], f"zip({self.source(kind, depth)}, {self.source(other, 0)})"),
            lambda: (TABLES[table], self.entries(f"{self.value(table, depth)}.items()")),
            lambda: (TABLES[table][:1], self.entries(self.value(table, depth))),
            lambda: self.pick((["number"], "[-1, 1]"), (["text"], f"{self.text(0)}[:3]")),
        )
        names = [self.fresh("v") for _ in kinds]
        for name, each in zip(names, kinds, strict=True):
            self.add_item(each, name)
        return f"{', '.join(names)} in {source}"

    def entries(self, table):
        return table

    def add_item(self, kind, name):
        self.names[kind] += [name] * 3

    def comprehension(self, element, depth, *, may_change=True):
        with self.having(may_change=self.may_change and may_change, loops=self.loops + 1):
            clauses = ""
            for _ in range(self.dice.choice([1, 1, 1, 2])):
                clauses += f" for {self.head(depth)}" + (f" if {self.bool(1)}" if self.dice.random() < 0.4 else "")
            return element() + clauses

    def number(self, depth):
        if not self.turn_of_collections():
            return super().number(depth)
        if not depth:
            return f"len({self.path(self.kind(*LISTS, *TABLES))})"
        kind, depth = self.kind(*LISTS), depth - 1
        with self.having(may_change=False):
            items, sought = self.path(kind), self.value(LISTS[kind], 0)
        return self.pick(
            *[lambda: self.item("number", depth)] * 3,
            lambda: f"len({self.value(self.kind(*LISTS, *TABLES), depth)})",
            lambda: self.pick(f"len({self.text(depth)})", f"sum({self.value('numbers', depth)})"),
            lambda: f"sum({self.comprehension(lambda: self.number(depth), depth)})",
            f"{items}.count({sought})",
            self.guarded(f"{sought} in {items}", f"{items}.index({sought})", "-1"),
        )

    def bool(self, depth):
        if not depth or not self.turn_of_collections():
            return super().bool(depth)
        kind, table, any_kind, depth = self.kind(*LISTS), self.kind(*TABLES), self.kind(), depth - 1
        return self.pick(
            lambda: f"({self.value(LISTS[kind], depth)} {self.pick('in', 'not in')} {self.value(kind, depth)})",
            lambda: f"({self.key(table)} in {self.value(table, depth)})",
            lambda: f"({self.value(any_kind, depth)} {self.pick('==', '!=')} {self.value(any_kind, depth)})",
            lambda: f"({self.text(0)} {self.pick('in', '<', '>=')} {self.text(depth)})",
            lambda: f"{self.text(depth)}.{self.pick('startswith', 'endswith')}({self.text(0)}[:1])",
            lambda: f"{self.pick('any', 'all')}({self.comprehension(lambda: self.bool(depth), depth)})",
        )

    def text(self, depth):
        if not depth or not self.turn_of_collections():
            return super().text(depth)
        depth -= 1
        return self.pick(
            *[lambda: self.item("text", depth)] * 2,
            lambda: f"{self.text(depth)}.{self.pick('upper()', 'lower()', 'strip()', 'strip(' + repr('ab') + ')')}",
            lambda: f"{self.text(depth)}[{self.ends()}]",
            lambda: f"({self.text(depth)} + ' a')[{self.small(0, 3, -1)}]",
            lambda: f"{self.text(depth)}.replace({self.text(0)}[:1], {self.text(0)})[:9]",
            lambda: f"{self.pick(repr(','), repr(''))}.join({self.value('words', depth)})[:9]",
            lambda: f"({self.text(0)} * {self.small(0, 4, -1)})[:9]",
        )

    def friend(self):
        if self.names["friend"] and self.dice.random() < 0.6:
            return self.pick(*self.names["friend"])
        return (self.turn_of_collections() and self.dice.random() < 0.5 and self.item("friend", 0)) or super().friend()

    # Statements

    def statement(self, depth):
        if not self.turn_of_collections():
            return self.other_statement(depth)
        found = self.pick(
            *[self.change] * 4,
            *[self.new_collection] * 2,
            self.reassigned,
            *[depth and (lambda: self.loop(depth))] * 3,
            self.loops and self.jump,
        )
        return [found] if isinstance(found, str) else found

    def other_statement(self, depth):
        return super().statement(depth)

    def reading(self, kind, name):
        if kind not in COLLECTIONS:
            return super().reading(kind, name)
        return f"seen_{kind}.append({self.kept(kind, name)})"

    def changed_local(self):
        plain = {kind: [] if kind in (*COLLECTIONS, "friend") else [*names] for kind, names in self.names.items()}
        if not any(plain.values()):
            return self.new_local()
        with self.having(names=plain):
            return super().changed_local()

    def new_collection(self):
        kind, name = self.kind(), self.fresh("c")
        line = f"{name} = {self.referred(kind, 2)}"
        self.declare(kind, name)
        return line

    def reassigned(self):
        kind = self.kind()
        if not self.names[kind]:
            return self.new_collection()
        one, other = self.pick(*self.names[kind]), self.pick(*self.names[kind])
        return self.pick(lambda: f"{one} = {self.referred(kind, 1)}", f"{one}, {other} = {other}, {one}")

    def change(self):
        kind = self.kind()
        if not (holder := self.changeable(kind)):
            return self.new_collection()
        if holder not in self.names[kind] and self.dice.random() < 0.2:
            return f"{holder} = {self.stored(kind, 2)}"
        return self.changes(kind, holder)

    def changes(self, kind, holder):
        """Statements that change a collection, or one inside it."""
        if kind == "record":
            name = self.pick(*RECORD)
            return self.item_changes(RECORD[name], self.member(holder, name))
        found = self.table_changes(kind, holder) if kind in TABLES else self.list_changes(kind, holder)
        return [found] if isinstance(found, str) else found

    def under(self, test, lines):
        return lines if self.risky() else [f"if {test}:", *indented(lines)]

    def item_changes(self, kind, place):
        local = self.fresh("c")
        with self.having(may_change=self.may_change and self.dice.random() < 0.2):
            return self.pick(
                lambda: [f"{place} = {self.stored(kind, 1)}"],
                kind == "number" and (lambda: [f"{place} {self.pick('+=', '-=')} {self.number(1)} % 9"]),
                kind in COLLECTIONS and (lambda: self.changes(kind, place)),
                kind in COLLECTIONS and (lambda: [f"{local} = {place}", *self.changes(kind, local)]),
            )

    def list_changes(self, kind, items):
        item, filled = LISTS[kind], f"len({items}) > 0"
        with self.having(may_change=False):
            one, other, sought = f"{items}[{self.index(items)}]", f"{items}[{self.index(items)}]", self.value(item, 0)
        swap = f"{one}, {other} = {self.kept(item, other)}, {self.kept(item, one)}"
        return self.pick(
            *[lambda: f"{items}.append({self.stored(item, 2)})"] * 3,
            lambda: f"{items}.insert({self.small(0, 9, -4)}, {self.stored(item, 1)})",
            lambda: self.pick("{}.extend({})", "{} += {}").format(items, self.kept(kind, f"{self.value(kind, 1)}[:3]")),
            lambda: f"{items}[{self.small(0, 5, -2)}:{self.small(0, 5, -2)}] = {self.stored(kind, 1)}[:3]",
            lambda: self.pick(
                f"del {items}[{self.ends()}]", f"{items}.reverse()", f"{items}.reverse()", f"{items}.clear()"
            ),
            lambda: f"{items}.sort({self.sorting(kind)})",
            lambda: self.under(f"{sought} in {items}", [f"{items}.remove({sought})"]),
            *[lambda: self.under(filled, self.item_changes(item, one))] * 3,
            lambda: self.under(filled, [self.pick(f"del {one}", f"{items}.pop()", swap)]),
            item not in COLLECTIONS and (lambda: self.under(f"len({items}) < 4", [f"{items} *= {self.small(0, 3)}"])),
            self.chance and f"shuffle({items})",
        )

    def table_changes(self, kind, table):
        with self.having(may_change=False):
            key, item = self.key(kind), TABLES[kind][1]
        return self.pick(
            *[lambda: f"{table}[{self.key(kind)}] = {self.stored(item, 1)}"] * 3,
            *[lambda: self.under(f"{key} in {table}", self.item_changes(item, f"{table}[{key}]"))] * 2,
            lambda: self.under(f"{key} in {table}", [self.pick(f"del {table}[{key}]", f"{table}.pop({key})")]),
            self.dice.random() < 0.3 and f"{table}.clear()",
        )

    def loop(self, depth):
        count = self.fresh("w")
        with self.nested():
            head = self.pick(
                *[lambda: [f"for {self.loop_head()}:"]] * 3,
                lambda: [f"{count} = 0", f"while {count} < 3 and {self.bool(1)}:", f"    {count} += 1"],
                lambda: [
                    f"{count} = 0",
                    "while true:",
                    f"    {count} += 1",
                    f"    if {count} > {self.small(0, 3, 1)}: break",
                ],
            )
            with self.having(loops=self.loops + 1):
                return head + indented(self.block(depth - 1, self.dice.randint(1, 3)))

    def loop_head(self):
        return self.head(1)

    def jump(self):
        return [f"if {self.bool(1)}:", f"    {self.pick('break', 'continue')}"]
