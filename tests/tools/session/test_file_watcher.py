import os
from contextlib import closing

import watchfiles

from support.processes import wait_until
from tomlplay.tools.session.watching import Watcher


def test_polling_sees_two_saves_within_one_second(tmp_path, monkeypatch):
    monkeypatch.setenv("WATCHFILES_FORCE_POLLING", "1")  # as under WSL
    (folder := tmp_path / "game").mkdir()
    file, draft = folder / "game.toml", tmp_path / "draft"
    with closing(Watcher([folder])) as watcher:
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
    with closing(Watcher([tmp_path, tmp_path / "gone"])) as watcher:
        assert watcher.ready.wait(20)
        (tmp_path / "game.toml").write_text("")
        wait_until(lambda: tmp_path / "game.toml" in watcher.take(), "the save", timeout=8)
