"""The real `play` command, which reports when its first frame has been drawn. Like its peer, it imports no harness."""

import json
import os
import sys

from tomlplay.cli import main


class FirstFrame:
    """Waits for the engine to import its window, so that nothing is loaded earlier than the command would load it."""

    def find_spec(self, name, *_):
        if name != "tomlplay.frontends.desktop.window":
            return
        from pyglet import gl, window

        flip = window.Window.flip

        def flip_and_report(self):
            flip(self)
            gl.glFinish()
            print(json.dumps({"note": gl.gl_info.get_renderer()}), flush=True)
            os._exit(0)

        window.Window.flip = flip_and_report


if __name__ == "__main__":
    sys.meta_path.insert(0, FirstFrame())
    sys.exit(main(["play", "pixel-run"]))
