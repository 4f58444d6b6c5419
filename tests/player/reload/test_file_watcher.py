import os
import sys
from contextlib import closing

import pytest
import watchfiles

from support.processes import wait_until
from tomlplay.player.reload.file_watcher import FileWatcher


def test_polling_sees_two_saves_within_one_second(tmp_path, monkeypatch):
    monkeypatch.setenv("WATCHFILES_FORCE_POLLING", "1")  # as under WSL
    (folder := tmp_path / "game").mkdir()
    file, draft = folder / "game.toml", tmp_path / "draft"
    with closing(FileWatcher([folder])) as watcher:
        assert watcher.ready.wait(20)
        for moment in (1000.1, 1000.6):
            draft.write_text("")
            os.utime(draft, (moment, moment))
            draft.replace(file)
            wait_until(lambda: file in watcher.take(), "the save", timeout=8)


def test_polling_takes_over_when_the_system_has_no_watches_left(tmp_path, monkeypatch):
    real = watchfiles.watch

    def exhausted(*folders, **options):
        if options["force_polling"]:
            return real(*folders, **options)
        if options["ignore_permission_denied"]:  # the library then passes over any folder that it cannot watch
            return real(**options)
        raise OSError("OS file watch limit reached")

    monkeypatch.setattr(watchfiles, "watch", exhausted)
    with closing(FileWatcher([tmp_path, tmp_path / "gone"])) as watcher:
        assert watcher.ready.wait(20)
        (tmp_path / "game.toml").write_text("")
        wait_until(lambda: tmp_path / "game.toml" in watcher.take(), "the save", timeout=8)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow no such name")
def test_a_name_that_is_not_utf_8_hides_no_save(tmp_path):
    (folder := tmp_path / "game").mkdir()
    with closing(FileWatcher([folder])) as watcher:
        assert watcher.ready.wait(20)
        for name in ("first.toml", "second.toml"):
            (folder / os.fsdecode(b"caf\xe9.txt")).write_text(name)
            (draft := tmp_path / "draft").write_text("")
            os.utime(draft, (1000, 1000))
            file = draft.replace(folder / name)
            wait_until(lambda file=file: file in watcher.take(), "the save", timeout=8)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow no such name")
def test_a_name_that_is_not_utf_8_hides_no_removal(tmp_path):
    (file := tmp_path / "game.toml").write_text("")
    with closing(FileWatcher([tmp_path])) as watcher:
        assert watcher.ready.wait(20)
        file.unlink()
        (tmp_path / os.fsdecode(b"caf\xe9.txt")).write_text("")
        wait_until(lambda: file in watcher.take(), "the removal", timeout=8)
