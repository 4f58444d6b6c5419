"""A small game to edit, and a way to ask about a marked place in it."""

from tomlplay.devtools.editing.files import edited
from tomlplay.devtools.editing.workspace import Workspace

CURSOR = "‸"

GAME = '''\
include = ["things.toml"]

[vars]
speed = 260 # pixels a second
gold = 0
bag = { apple = 3 }
names = ["Ada"]

[data]
waves = [{ count = 3, foe = "{bat}" }]

[formulas]
rich = "gold > 100"
gap = { takes = ["a", "b"], gives = "length(a.position - b.position)" }

[actions.pay]
takes = ["who", "amount"]
do = """
who.hp += amount
gold -= amount
"""

[input]
jump = ["space"]

[scenes.play]
timers.round = 30
spawn = { hero = 1, bat = "{waves[0].count}", rat = { vars.hp = 2 } }
ui.purse = { text = "Gold: {gold}", when = "rich or len(names) > len(bag)" }

[scenes.play.rules.bite]
on = "touch(hero, foe)"
when = "gap(hero, foe) < speed"
do = ["left = hero.hp - foe.hp", "pay(hero, amount=left)", "emit(bitten, by=foe)"]

[scenes.play.rules.cry]
on = "event(bitten)"
do = "bitten.by.sprite.color = 'red'"

[scenes.play.rules.leave]
on = "press(jump)"
when = "round > 0"
after = "bite"
do = "goto(shop, price=5)"

[scenes.shop]
vars.price = 1
ui.sign.text = "{price}"
'''

THINGS = """\
# The one that you steer.
[prefabs.hero]
collider.size = 20
sprite = { color = "teal" }
vars.hp = 5

[prefabs.foe]
collider.size = 10
sprite.color = "#ff000080"
vars.hp = 1

[prefabs.bat]
extends = "foe"
vars = { hp = 3, wings = 2 }
velocity = ["{self.wings}", 0]

[prefabs.rat]
extends = "foe"
"""

MOD = '[mod]\ngame = "cave"\n'


class Desk:
    """The game "cave" on disk, in an editor. Names of files start from its folder."""

    def __init__(self, folder):
        self.folder, self.service = folder.resolve() / "cave", Workspace()
        self.save("game.toml", GAME)
        self.save("things.toml", THINGS)

    def save(self, name, text):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_bytes(text.encode())

    def type(self, text, name="game.toml"):
        """Gives the path, and where the cursor is."""
        self.service.set_text(self.folder / name, text.replace(CURSOR, ""))
        return self.folder / name, text.find(CURSOR)

    def at(self, marked, name="game.toml"):
        """The same for a piece of a file that is checked as it is."""
        text = self.service.file(self.folder / name).text
        assert marked.replace(CURSOR, "") in text
        place = self.type(text.replace(marked.replace(CURSOR, ""), marked, 1), name)
        self.service.check()
        return place

    def problems(self):
        return {path.name: found for path, found in self.service.check().items()}

    def applied(self, edits):
        """The new text of each file that they change."""
        files = {edit.range.file.path: edit.range.file for edit in edits}
        return {
            path.name: edited(file.text, [edit for edit in edits if edit.range.file.path == path])
            for path, file in files.items()
        }


def shown(where):
    """A range as its file's name and its line, with the range in «»."""
    file, start, end = where
    line = file.text[:start].rpartition("\n")[2] + f"«{where.text}»" + file.text[end:].partition("\n")[0]
    return f"{file.path.name}: {line.strip()}"
