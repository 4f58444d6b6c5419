"""A program that shows a stage which prints its input. Arrows move a white square; n opens another stage; q quits."""

import sys
from pathlib import Path

from tomlplay.base.faults import Fault
from tomlplay.base.limits import Limits
from tomlplay.frontends.desktop.opening import play
from tomlplay.frontends.stage import Sound, Stage
from tomlplay.userdata import PlayerSettings


class Toy(Stage):
    limits, size, title, music = Limits(), None, None, None

    def __init__(self, size, title):
        self.size, self.title, self.settings = size, title, PlayerSettings()
        self.music = Sound(sys.argv[1]) if sys.argv[1:] else None
        self.x, self.held, self.sounds, self.pointer, self.next = 20, set(), [], None, self

    def find_asset(self, name):
        return Path(name)

    def press(self, key):
        print("press", key, *([self.pointer] if key.startswith("mouse") else []))
        self.held.add(key)
        self.sounds += [self.music] if self.music else []
        self.next = Toy((200, 320), "Zweite Bühne") if key == "n" else None if key == "q" else self.next

    def release(self, key):
        print("release", key)
        self.held.remove(key)

    def repeat(self, key):
        print("repeat", key)

    def text(self, text):
        print("text", ascii(text))

    def point(self, x, y):
        self.pointer = round(x), round(y)

    def axis(self, key, amount):
        print("axis", key, amount)

    def tick(self):
        self.x = min(self.x + 4 * ("right" in self.held), 100)

    def paint(self, canvas):
        canvas.background = 0x0000FFFF
        canvas.sprites(self.x, 100, 20, 20)
        canvas.sprites(20, 200, 20, 20, image="missing.png" if "m" in self.held else "", color=0xFF0000FF)

    def take_sounds(self):
        sounds, self.sounds = self.sounds, []
        return sounds

    def report(self, fault):
        print("fault", fault.message)

    def close(self):
        if self.next is self:
            print("closed unasked")

    def successor(self):
        return self.next


if __name__ == "__main__":
    try:
        play(Toy((400, 300), "Toy\x1b\n\u202estage"))
    except Fault as fault:
        sys.exit(str(fault))
