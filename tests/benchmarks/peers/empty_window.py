"""The least that an Arcade program does before its first frame. The runner times it up to the report."""

import json

import arcade

if __name__ == "__main__":
    window = arcade.Window(1000, 700, antialiasing=False)
    window.clear()
    window.flip()
    window.ctx.finish()
    print(json.dumps({"note": window.ctx.info.RENDERER}), flush=True)
