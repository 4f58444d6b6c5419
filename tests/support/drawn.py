"""Reads back what a canvas would draw."""

import numpy as np


def sprites(canvas, *, screen=False):
    """A dict for each sprite that can be seen, bottom first."""
    shown = []
    for drawing in canvas.drawings:
        found = []
        for call in drawing.on_screen if screen else drawing.in_field:
            if not hasattr(call, "values"):
                continue
            columns = np.broadcast_arrays(*map(np.atleast_1d, call.values.values()))
            rows = list(zip(*(column.tolist() for column in columns), strict=True))
            for index in range(len(rows)) if call.order is None else call.order:
                sprite = dict(zip(call.values, rows[index], strict=True))
                sprite["image"] = call.names[sprite["image"]]
                for axis in "xy":
                    sprite[axis] -= sprite[f"moved_{axis}"] * (1 - call.blend)
                found += [sprite] if sprite["opacity"] > 0 else []
        shown += sorted(found, key=lambda sprite: sprite["layer"])
    return shown
