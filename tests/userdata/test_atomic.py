import errno
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from tomlplay.userdata import write_atomically

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX files")


def test_creates_folders_and_replaces_content(tmp_path):
    path = tmp_path / "new" / ("[x]" + "n" * 100)
    write_atomically(path, b"a longer first content")
    write_atomically(path, b"second")
    assert path.read_bytes() == b"second"
    assert list(path.parent.iterdir()) == [path]


def test_a_failed_write_leaves_the_old_content_and_nothing_else(tmp_path, monkeypatch):
    def fail(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    path = tmp_path / "save"
    path.write_bytes(b"old")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(OSError, match="No space"):
        write_atomically(path, b"new")
    assert path.read_bytes() == b"old"
    assert list(tmp_path.iterdir()) == [path]


def test_the_next_write_removes_what_a_dead_process_left(tmp_path):
    path = tmp_path / "save"
    path.write_bytes(b"old")
    dies = (
        "import os, pathlib, sys; from tomlplay.userdata import write_atomically\n"
        "os.fsync = lambda _: os._exit(9)\n"
        "write_atomically(pathlib.Path(sys.argv[1]), b'half')"
    )
    assert subprocess.call([sys.executable, "-c", dies, path]) == 9
    assert path.read_bytes() == b"old"
    assert len(list(tmp_path.iterdir())) == 2
    write_atomically(path, b"new")
    assert list(tmp_path.iterdir()) == [path]


def test_writers_of_one_path_all_succeed_and_never_mix(tmp_path):
    path = tmp_path / "save"

    def write_and_read(number):
        write_atomically(path, bytes([number]) * 50_000)
        data = path.read_bytes()
        return len(data), len(set(data))

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(write_and_read, range(40))) == {(50_000, 1)}
    assert list(tmp_path.iterdir()) == [path]


@posix_only
def test_keeps_a_link_and_the_permissions(tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    real.touch(0o600)
    link.symlink_to(real)
    write_atomically(link, b"new")
    assert link.is_symlink()
    assert (real.read_bytes(), real.stat().st_mode & 0o777) == (b"new", 0o600)


@posix_only
def test_writes_into_a_pipe_rather_than_over_it(tmp_path):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write_atomically(pipe, b"data")
        assert reader.read() == b"data"
    assert pipe.is_fifo()
