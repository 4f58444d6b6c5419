"""What the inspector learns from each tick: where the time goes, which rules fire, and why."""

from dataclasses import replace

from tomlplay.base.faults import Fault
from tomlplay.devtools.observers.observer import Observer
from tomlplay.devtools.observers.profile import Profiler, Timing
from tomlplay.devtools.observers.why import Watcher
from tomlplay.player.session.runs import Playing, Running
from tomlplay.runtime.game import Game

_RECALLED_TICKS, _RECALLED_WORK = 600, 100_000  # played again for a new subject; the work is ticks times entities
_SPAN = 30  # ticks over which times are averaged


class Observation:
    def __init__(self) -> None:
        self.subject = ""
        """The rule or var that is being explained."""
        self.times: list[Timing] = []
        """Slowest first, with the seconds of one tick."""
        self.fired: dict[str, int] = {}
        """For each `scene.rule`, the last tick in which it ran."""
        self.since = 0
        """The tick after which the subject has been followed."""
        self._running: Running | None = None
        self._game: Game | None = None
        self._watcher: Watcher | None = None
        self._profiler = Profiler()
        self._matches: dict[str, int] = {}
        self._ticks = self._last_tick = self._last_age = 0

    def follow(self, running: Running) -> None:
        """Call this between ticks. It also takes up a game that was reloaded or rewound."""
        game, age = running.game, running.timeline.history.age if isinstance(running, Playing) else None
        if game is not self._game:
            # A replay starts again when it is reloaded, and ticks go unseen while the inspector is closed.
            unbroken = running is self._running and age is not None and age <= self._last_age + bool(self._game)
            self._running, self._game, self._last_tick, game.run.observer = running, game, game.run.tick, self._profiler
            self._forget_times()
            if not (unbroken and self._go_on(running, rewound=(age or 0) < self._last_age)):
                self.explain(self.subject)
        self._last_age = age or 0
        ticked, self._last_tick = game.run.tick == self._last_tick + 1, game.run.tick
        if not ticked:
            return
        self._ticks += 1
        rows = self._profiler.timings()
        for row in rows:
            if row.matches > self._matches.get(row.name, 0):
                self.fired[row.name], self._matches[row.name] = game.run.tick, row.matches
        if self._ticks == _SPAN or not self.times:
            shares = (
                replace(it, seconds=it.seconds / (it.turns if it.kind == "painter" else self._ticks)) for it in rows
            )
            self.times = sorted(shares, key=lambda row: -row.seconds)
            self._forget_times()

    def stop(self) -> None:
        if self._game:
            self._game.run.observer = None
        self._game, self.times = None, []

    def explain(self, subject: str) -> None:
        try:
            self._watcher = Watcher(self._game.plan, subject) if self._game and subject else None
        except Fault:  # an edit has removed it
            self._watcher = None
        self.subject = subject if self._watcher else ""
        self._profiler.inner = self._watcher or Observer()
        if self._watcher and self._running:
            run = self._running.game.run
            ticks = min(_RECALLED_TICKS, _RECALLED_WORK // (1 + run.living) + 1)
            self.since = max(run.tick - self._running.replay_for(self._watcher, ticks), 0)

    def explanation(self) -> list[str]:
        if not (self._watcher and self._game and self.since < self._game.run.tick):
            return ["Let a tick run to see."] * bool(self.subject)
        return self._watcher.report(self._game)

    def _go_on(self, running: Running, *, rewound: bool) -> bool:
        """Keep what has been learnt of the subject, if the game still has it."""
        if self._watcher is None:
            return False
        game = running.game
        try:
            self._watcher.take_up(game.plan)
        except Fault:
            return False
        if rewound:
            self._watcher.go_back(game.run.tick)
            running.replay_for(again := Watcher(game.plan, self.subject), 1)
            self._watcher.adopt_last_turns(again)
        return self.since < game.run.tick or not rewound

    def _forget_times(self) -> None:
        self._profiler.reset()
        self._matches, self._ticks = {}, 0
