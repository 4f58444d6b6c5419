"""Plays in a real window while something happens over and over, and prints what is held after each stretch."""

import ctypes
import gc
import json
import sys
import threading
from pathlib import Path

import esper

from tomlplay.frontends.desktop.opening import play
from tomlplay.player.game_stage import GameStage
from tomlplay.player.session.sources import PlayOptions
from tomlplay.userdata import PlayerSettings

_GL_NAMES = 50_000  # more than a driver hands out in a run


def held():
    from pyglet import gl

    gc.collect()
    ctypes.CDLL(None).malloc_trim(0)
    tests = gl.glIsTexture, gl.glIsBuffer, gl.glIsVertexArray, gl.glIsProgram, gl.glIsShader, gl.glIsFramebuffer
    return {
        "megabytes": int(Path("/proc/self/statm").read_text().split()[1]) * 4096 / 1e6,
        "gl": sum(bool(test(name)) for test in tests for name in range(1, _GL_NAMES)),
        "worlds": len(esper.list_worlds()),
        "threads": threading.active_count(),
    }


class Churning(GameStage):
    """`kind` is "reloads", for which the main file is saved, or "scenes", for which keys are pressed."""

    def __init__(self, main, kind, total):
        super().__init__(PlayOptions(main, seed=1), PlayerSettings())
        self.main, self.text, self.kind, self.total = main, main.read_text(encoding="utf-8"), kind, total
        self.asked = 0
        self.press("space")
        self.release("space")

    def begin_frame(self):
        super().begin_frame()
        assert not (self.error or self.warning)
        run = self.running.game.run
        done = run.vars["goal"] - 500 if self.kind == "reloads" else run.entries - 2
        if done != self.asked or run.tick < 2:
            return
        if done and done % (self.total // 4) == 0:
            print(json.dumps(held()), flush=True)
        self.asked += 1
        if done == self.total:
            self.press("f4")
            self.press("f4")
        elif self.kind == "reloads":
            spare = self.main.with_name(".spare")
            spare.write_text(self.text.replace("goal = 500", f"goal = {500 + self.asked}"), encoding="utf-8")
            spare.replace(self.main)
        else:
            key = "b" if self.asked % 2 else "space"
            self.press(key)
            self.release(key)


if __name__ == "__main__":
    play(Churning(Path(sys.argv[1]), sys.argv[2], int(sys.argv[3])))
