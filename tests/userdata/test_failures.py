"""Damaged files, newer files, and disks that refuse."""

import errno
import os
import random
import subprocess
import sys
from pathlib import Path

import filelock
import pytest

from tomlplay.userdata import Ranking, Store, shared_file
from tomlplay.userdata.entries import decode, encode

TOP = Ranking("top", by="score")
ROWS = [{"name": name, "score": score} for name, score in [("Ada", 300), ("Bö", 200), ("Cy", 100)]]
NEW = {"name": "Di", "score": 1}


@pytest.fixture
def path(tmp_path):
    with Store(tmp_path) as store:
        for row in ROWS:
            store.add_row(TOP, row)
    return store.path


def fill_disk(patch):
    def fail(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    patch.setattr(os, "fsync", fail)


DAMAGE = {
    "emptied": lambda data: b"",
    "zeroed": lambda data: bytes(len(data)),
    "noise": lambda data: random.Random(1).randbytes(2000),
    "cut in a number": lambda data: data[: data.index(b"200") + 2],
    "cut between rows": lambda data: data[: data.index(b"[tables.top.3]")],
    "other encoding": lambda data: data.decode().encode("cp1252"),
    "wrong shape": lambda data: b"format = 1\ntables = 3\n[end]\n",
    "not a number": lambda data: data.replace(b"200.0", b"nan"),
    "huge number": lambda data: data.replace(b"200.0", b"9" * 5000),
    "deep": lambda data: b"x = " + b"[" * 5000 + b"\n" + data,
    "no version": lambda data: data.replace(b"format = 1", b'format = "one"'),
}


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
def test_a_damaged_file_is_set_aside_and_no_row_is_lost(path, damage):
    damaged = damage(path.read_bytes())
    path.write_bytes(damaged)
    store = Store(path.parent)
    assert store.rows(TOP) == ROWS
    [aside] = path.parent.glob("*.damaged-*")
    assert aside.read_bytes() == damaged
    [notice] = store.notices
    assert "damaged" in notice and str(aside) in notice
    again = Store(path.parent)
    assert (again.rows(TOP), again.notices) == (ROWS, [])


@pytest.mark.parametrize(
    ("damage", "kept"),
    [
        (DAMAGE["cut in a number"], [ROWS[0], {"name": "Bö"}]),
        (DAMAGE["no version"], ROWS),
        (DAMAGE["deep"], ROWS),
        (DAMAGE["noise"], []),
        (lambda data: data + b"\xff\0 = = [", ROWS),
        (lambda data: data.replace(b"[tables.top.2]", b"\0\0"), [ROWS[0], ROWS[2]]),
        (lambda data: data.replace(b'"Ada"', b'"Ada').replace(b"\n", b"\r\n"), [{"score": 300}, *ROWS[1:]]),
    ],
)
def test_with_no_spare_copy_what_can_be_read_is_kept(path, damage, kept):
    path.with_suffix(".spare").write_bytes(b"damaged too")
    path.write_bytes(damage(path.read_bytes()))
    assert Store(path.parent).rows(TOP) == kept
    assert Store(path.parent).rows(TOP) == kept


def test_a_file_cut_anywhere_is_noticed_and_gives_only_true_entries():
    entries = {("a", "number"): 1234.5, ("a", "list"): ["x", "]"], ("b", "c", "text"): "é\n[d]", ("b", "e", "on"): True}
    data = encode(entries, 1)
    counts = []
    for length in range(len(data) - 1):
        reading = decode(data[:length], lambda key, value: True, 1)
        assert reading.damaged
        assert all(entries[key] == value for key, value in reading.entries.items())
        counts.append(len(reading.entries))
    assert set(counts) == {0, 1, 2, 3, 4}


def test_a_file_saved_by_a_windows_editor_is_not_damaged(path):
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n").replace(b"Ada", b"Eve"))
    store = Store(path.parent)
    assert (store.rows(TOP)[0]["name"], store.notices) == ("Eve", [])


def test_damage_while_a_game_runs_is_mended_by_its_next_write(path):
    with Store(path.parent) as store:
        path.write_bytes(b"???")
        store.add_row(TOP, NEW)
    assert "damaged" in store.notices[0]
    assert Store(path.parent).rows(TOP) == [*ROWS, NEW]


def test_a_damaged_file_that_cannot_be_set_aside_is_left_alone(path, monkeypatch):
    path.write_bytes(b"???")
    fill_disk(monkeypatch)
    store = Store(path.parent)
    assert store.rows(TOP) == ROWS
    assert any("damaged" in notice for notice in store.notices)
    assert path.read_bytes() == b"???"


@pytest.mark.parametrize("newer", [b"format = 2\n[end]\n", b"format = 7\nsyntax of the future\n"])
def test_a_newer_file_is_left_untouched(path, newer):
    path.write_bytes(newer)
    store = Store(path.parent)
    store.add_row(TOP, NEW)
    assert not store.flush()
    assert store.rows(TOP) == [NEW]
    assert path.read_bytes() == newer
    [notice] = store.notices
    assert "newer version" in notice


def test_a_full_disk_is_told_once_and_the_row_is_saved_once_there_is_room(path, monkeypatch):
    before = path.read_bytes()
    store = Store(path.parent)
    store.add_row(TOP, NEW)
    with monkeypatch.context() as patch:
        fill_disk(patch)
        assert not store.flush()
        assert "no space left" in store.notices.pop()
        assert not store.flush()
    assert (store.notices, path.read_bytes()) == ([], before)
    assert store.flush()
    assert Store(path.parent).rows(TOP) == [*ROWS, NEW]


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX resource limits")
def test_a_write_that_the_system_stops_part_way_loses_nothing(path):
    program = (
        "import pathlib, resource, sys; from tomlplay.userdata import Store\n"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (64, 64))\n"
        "with Store(pathlib.Path(sys.argv[1])) as store: store.set('x', 1)\n"
        "print(*store.notices)"
    )
    assert "could not be saved" in subprocess.check_output([sys.executable, "-Bc", program, path.parent], text=True)
    assert Store(path.parent).export() == {"values": {}, "tables": {"top": ROWS}}
    assert list(path.parent.glob(".*")) == []


def test_a_read_only_disk_still_gives_its_rows(path, monkeypatch):
    def refuse(*_, **__):
        raise OSError(errno.EROFS, "Read-only file system")

    monkeypatch.setattr(filelock.BaseFileLock, "acquire", refuse)
    with Store(path.parent) as store:
        store.add_row(TOP, NEW)
    assert store.rows(TOP) == [*ROWS, NEW]
    assert "read-only" in store.notices[0]


def test_a_file_that_cannot_be_read_is_never_replaced(path, monkeypatch):
    def refuse(_):
        raise PermissionError(errno.EACCES, "Permission denied")

    with monkeypatch.context() as patch:
        patch.setattr(Path, "read_bytes", refuse)
        with Store(path.parent) as store:
            store.add_row(TOP, NEW)
    assert "could not be read" in store.notices[0]
    assert Store(path.parent).rows(TOP) == ROWS


def test_a_file_in_place_of_the_folder_is_a_notice(path):
    with Store(path / "game") as store:
        store.add_row(TOP, NEW)
    assert store.rows(TOP) == [NEW]
    assert "could not be saved" in store.notices[-1]


def test_a_lock_that_is_never_released_does_not_hang_the_game(path, monkeypatch):
    monkeypatch.setattr(shared_file, "LOCK_WAIT_SECONDS", 0.05)
    store = Store(path.parent)
    store.add_row(TOP, NEW)
    holder = "import filelock, sys\nwith filelock.FileLock(sys.argv[1]): print(flush=True); sys.stdin.read()"
    command = [sys.executable, "-c", holder, path.with_suffix(".lock")]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as other:
        other.stdout.readline()
        store.autosave()
        assert store.dirty and store.notices == []
        assert not store.flush()
        assert "busy" in store.notices[0]
    assert store.flush()


def test_a_disk_without_locks_gives_a_notice(tmp_path, monkeypatch):
    def refuse(*_, **__):
        raise NotImplementedError

    monkeypatch.setattr(filelock, "FileLock", refuse)
    store = Store(tmp_path)
    store.keep_highest("best", 1)
    assert not store.flush() and "cannot lock" in store.notices[0]
