"""Writes small games and mods to disk and merges them."""

from dataclasses import dataclass
from zipfile import ZIP_DEFLATED, ZipFile

import pytest

from tomlplay.base.faults import Faults, Report
from tomlplay.base.limits import Limits
from tomlplay.loading.merging.mods import Merged, load_tree


@dataclass
class Outcome:
    merged: Merged | None
    report: Report

    @property
    def said(self):
        return "\n".join(map(str, self.report.faults))

    def node(self, key):
        return self.merged.root.find(*key.split("."))

    def __getitem__(self, key):
        assert not self.report.failed, self.said
        return self.node(key).plain()


def write_files(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8", newline="")
    return folder


def write_zip(path, files):
    with ZipFile(path, "w", ZIP_DEFLATED) as zipped:
        for name, text in files.items():
            zipped.writestr(name, text)
    return path


def link(path, target):
    try:
        path.symlink_to(target, target_is_directory=target.is_dir())
    except OSError:
        pytest.skip("this account may not make links")


def load(game, mods=(), sets=(), **limits):
    report = Report()
    try:
        return Outcome(load_tree(game, mods, sets, Limits(**limits), report), report)
    except Faults:
        assert report.failed
        return Outcome(None, report)


def merge_texts(folder, game, *mods, sets=(), files=None, **limits):
    """Loads folder/demo/game.toml with the mods m1.toml, m2.toml... that lie in folder/mods."""
    named = {f"mods/m{number}.toml": text for number, text in enumerate(mods, 1)}
    write_files(folder, {"demo/game.toml": game, **named})
    write_files(folder / "demo", files or {})
    return load(folder / "demo", [folder / name for name in named], sets, **limits)
