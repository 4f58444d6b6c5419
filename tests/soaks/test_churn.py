"""Too slow for every run: `python start.py --test tests/soaks` runs it."""

import json
import shutil
import sys
from pathlib import Path

import pytest

from support import ROOT, Window


@pytest.mark.parametrize(("kind", "total"), [("reloads", 200), ("scenes", 1000)])
def test_memory_and_gl_objects_stay_flat(display, tmp_path, kind, total):
    main = Path(shutil.copytree(ROOT / "games" / "pixel-run", tmp_path / "game"), "game.toml")
    with Window(display, main, kind, total, command=[sys.executable, Path(__file__).with_name("churn.py")]) as window:
        assert window.process.wait(900) == 0, window.output
        print(window.output)
        first, *_, last = quarters = [json.loads(line) for line in window.output.splitlines()]
    assert len(quarters) == 4 and first["gl"] > 0
    assert last["megabytes"] - first["megabytes"] < 10
    assert last["gl"] <= first["gl"] * 1.25
    assert (last["worlds"], last["threads"]) == (first["worlds"], first["threads"])
