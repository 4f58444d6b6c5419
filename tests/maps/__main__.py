"""Draw every Tiled map under a folder with the engine and with Tiled's tmxrasterizer, and compare the pictures.

Tiled's own marks for points, boxes and polygons are left out, as is text, for which the fonts differ. It exits with 1
if a picture differs, or if an orthogonal map whose files are all there is refused.
"""

import argparse
import os
import re
import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path

import generating
import numpy as np
from drawing import Drawer, Unjudged, maps_in, rasterized
from PIL import Image

from tomlplay import Fault

SHADES = 3  # of 255, by which blending may round otherwise
FINER, BLOCK = 4, 256
MIXED = 0.003  # the share of such pixels in which overlapping tiles may each give another texel
EXCUSED = {"only orthogonal": "not orthogonal", "there is no file": "a file is missing"}
NEWER = re.compile(r'\b(tilerendersize|fillmode|mode)"?\s*[=:]|<tile [^>]*\bwidth=|<object [^>]*\bopacity=')
"""What Tiled has gained since 1.8, which is Debian 12's."""


def unexplained(drawer, game, theirs, doubtful):
    """Those of the doubtful pixels whose colour we have nowhere within a pixel, even when we draw finer."""
    left = doubtful.copy()
    for top, start in np.unique(np.argwhere(doubtful) // BLOCK * BLOCK, axis=0).tolist():
        fine, _ = drawer.picture(game, (start - 1, top - 1), (BLOCK + 2, BLOCK + 2), FINER)
        y, x = doubtful[top : top + BLOCK, start : start + BLOCK].nonzero()
        wanted = theirs[y + top, x + start].astype(np.int16)
        for down, across in np.ndindex(3 * FINER, 3 * FINER):
            left[y + top, x + start] &= (np.abs(fine[y * FINER + down, x * FINER + across] - wanted) > SHADES).any(
                axis=1
            )
    return left


def judged(drawer, path, pictures):
    """The verdict on a map, and its details."""
    try:
        game = drawer.opened(path)
    except Fault as fault:
        cause = next((cause for words, cause in EXCUSED.items() if words in fault.message), None)
        return "refused: " + (cause or re.sub(r" ?'.*?'| [0-9,]+", "", fault.message).strip()), fault.message
    try:
        theirs, corner = rasterized(path, game)
    except Unjudged as why:
        return "opened, but Tiled cannot draw it", str(why)
    game = drawer.opened(path, corner)
    ours, inexact = drawer.picture(game, (0, 0), theirs.shape[1::-1])
    wrong = (np.abs(ours.astype(np.int16) - theirs) > SHADES).any(axis=2)
    # Where tiles are turned, scaled or between pixels, two renderers pick different texels.
    beyond = unexplained(drawer, game, theirs, wrong & inexact)
    beyond = wrong & ~inexact | beyond & (beyond.sum() > MIXED * inexact.sum())
    if not beyond.any():
        return "opened, the same but for sampling" if wrong.any() else "opened, the same", ""
    if pictures:
        pictures.mkdir(parents=True, exist_ok=True)
        marked = np.where(beyond[..., None], np.uint8([255, 0, 255]), ours // 3)
        Image.fromarray(np.hstack([ours, theirs, marked])).save(pictures / f"{path.parent.name}-{path.name}.png")
    y, x = np.argwhere(beyond)[0]
    details = f"{beyond.sum():,} pixels, the first at {x + corner[0]}, {y + corner[1]}"
    texts = (each.read_text("utf-8", "replace") for (kind, _), each in game.game.plan.assets.items() if kind == "file")
    return "opened, but too new for Tiled 1.8" if any(map(NEWER.search, texts)) else "different", details


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, nargs="?", help="it must hold the maps' tilesets and pictures too")
    parser.add_argument(
        "--random", type=int, default=0, metavar="COUNT", help="also make so many maps, and compare them"
    )
    parser.add_argument("--only", default="", metavar="TEXT", help="take only the maps with this in their paths")
    parser.add_argument("--pictures", type=Path, metavar="FOLDER", help="save ours, Tiled's and the difference here")
    options = parser.parse_args()
    if not shutil.which("tmxrasterizer"):
        parser.error("this needs tmxrasterizer, from Debian's package tiled")
    counts = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["TOMLPLAY_HOME"], root = str(Path(scratch, "home")), Path(scratch, "maps")
        if options.folder:
            shutil.copytree(options.folder, root, copy_function=shutil.copyfile, ignore=shutil.ignore_patterns(".*"))
            for folder in root, *filter(Path.is_dir, root.rglob("*")):
                folder.chmod(0o700)
        generating.write_maps(root / "random", options.random)
        if not (paths := [path for path in maps_in(root) if options.only in str(path.relative_to(root))]):
            parser.error("there is no map to compare")
        with Drawer(root) as drawer:
            for path in paths:
                verdict, details = judged(drawer, path, options.pictures)
                counts[verdict] += 1
                if details:
                    print(f"{path.relative_to(root)}: {verdict.partition(':')[0]}: {details}", flush=True)
    failed = sum(count for verdict, count in counts.items() if not verdict.startswith("opened"))
    failed -= sum(counts[f"refused: {cause}"] for cause in EXCUSED.values())
    print(*(f"{count:5} {verdict}" for verdict, count in sorted(counts.items())), sep="\n")
    print(f"{len(paths)} maps, {counts['different']} different, {failed - counts['different']} wrongly refused")
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main())
