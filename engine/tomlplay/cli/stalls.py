"""Tells of a tick that takes long while it is still running. A thread samples the stack, so ticks pay nothing."""

import sys
import threading
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

from tomlplay.base.faults import Fault
from tomlplay.language.rules import Rule
from tomlplay.runtime.game import Game

PATIENCE = 1.5  # seconds of the processor's time, so that a busy or sleeping computer does not count
_SAMPLES = 4  # in that time


@contextmanager
def warning_of_stalls() -> Iterator[None]:
    ended = threading.Event()
    watcher = threading.Thread(target=_watch, args=(threading.get_ident(), ended), daemon=True)
    watcher.start()
    try:
        yield
    finally:
        ended.set()
        watcher.join()


def _watch(thread: int, ended: threading.Event) -> None:
    """Each rule or system is named once."""
    watched, since, named = None, 0.0, set[str]()
    while not ended.wait(PATIENCE / _SAMPLES):
        calls = {frame.f_code: frame for frame, _ in traceback.walk_stack(sys._current_frames()[thread])}
        if (work := calls.get(Game.guarded.__code__)) is not watched:
            watched, since = work, time.process_time()
        elif work and time.process_time() - since >= PATIENCE:
            warning = _warning(work.f_locals["self"], calls.get(Rule.run.__code__))
            if warning.message not in named:
                named.add(warning.message)
                print(warning, file=sys.stderr, flush=True)


def _warning(game: Game, rule_call: FrameType | None) -> Fault:
    rule: Rule | None = rule_call.f_locals["self"] if rule_call else None
    system = game.run.system
    where = f", in the rule '{rule.name}'" if rule else f", in the system '{system.name}'" if system else ""
    hint = "`tomlplay run --profile` says where the time goes, and which searches try every pair"
    warning = Fault(f"a tick is taking seconds{where}", rule.place if rule else None, hint, severity="warning")
    warning.notes.append(f"at tick {game.run.tick}")
    return warning
