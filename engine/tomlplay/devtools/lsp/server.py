"""Keeps the editor's texts, and checks them on a thread of its own, so that no answer waits for a check."""

import asyncio
import logging
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from typing import TypeVar

from lsprotocol import types as lsp
from pygls.lsp.server import LanguageServer

from tomlplay.devtools.editing.problems import Problem
from tomlplay.devtools.editing.workspace import Problems, Workspace
from tomlplay.devtools.lsp.collecting import Collector
from tomlplay.devtools.lsp.documents import Documents
from tomlplay.devtools.lsp.wire import Protocol
from tomlplay.runtime.plugins.finding import Consent

T = TypeVar("T")

_PAUSE = 0.15  # seconds without a change before checking starts
_SEVERITIES = {"error": lsp.DiagnosticSeverity.Error, "warning": lsp.DiagnosticSeverity.Warning}


class _Overtaken(BaseException):
    """Ends the check of a text that has changed since. It must not be taken for a plugin's failure."""


class Server(LanguageServer):
    def __init__(self, consent: Consent) -> None:
        super().__init__("tomlplay", metadata.version("tomlplay"), lsp.TextDocumentSyncKind.Full, protocol_cls=Protocol)
        self.allowed: set[tuple[Path, str]] = set()
        """The plugins that may run until the server ends, each with its digest."""
        self.service = Workspace(consent=lambda path, digest: (path, digest) in self.allowed or consent(path, digest))
        self.documents = Documents()
        self.problems: Problems = {}
        """As last published."""
        self.was_shut_down = False
        self._slow_work = ThreadPoolExecutor(1)
        self._checking: asyncio.Task[None] | None = None
        self._is_changed = False
        self._pause_end = 0.0
        self._checks = asyncio.Condition()
        self.collector = Collector()

    def check_soon(self, *, is_typing: bool = False) -> None:
        self._is_changed, self._pause_end = True, time.monotonic() + _PAUSE * is_typing
        if self._checking is None:
            self._checking = asyncio.create_task(self._check_until_current())

    async def in_turn(self, work: Callable[[], T]) -> T:
        """Run what must not run beside a check."""
        return await asyncio.get_running_loop().run_in_executor(self._slow_work, work)

    async def wait_for_check(self, path: Path | None = None) -> None:
        """Until this file has been checked once, or with none, until all are checked as they are now."""
        async with self._checks:
            await self._checks.wait_for(lambda: not self._checking or (path and self.service.has_checked(path)))

    async def _check_until_current(self) -> None:
        loop = asyncio.get_running_loop()

        def on_loaded(problems: Problems) -> None:
            loop.call_soon_threadsafe(self._publish, problems)

        def end_if_overtaken() -> None:
            if self._is_changed:
                raise _Overtaken

        while self._checking:
            while (pause := self._pause_end - time.monotonic()) > 0:
                await asyncio.sleep(pause)
            self._is_changed = False
            try:
                with suppress(_Overtaken):
                    self._publish(await self.in_turn(lambda: self.service.check(on_loaded, end_if_overtaken)))
            except Exception:  # a bug in the engine: the next edit may well get past it
                logging.getLogger(__name__).exception("checking failed")
            self.collector.postpone()
            async with self._checks:
                self._checking = self._checking if self._is_changed else None
                self._checks.notify_all()
                if not self._checking:
                    return

    def _publish(self, problems: Problems) -> None:
        """Unless a text has changed meanwhile, which would put the marks in the wrong places."""
        if self._is_changed or self.was_shut_down:
            return
        for path in {**self.problems, **problems, **self.documents.open}:
            found, is_open = list(map(self.diagnostic, problems.get(path, ()))), path in self.documents.open
            version = self.documents.open[path].version if is_open else None
            self.text_document_publish_diagnostics(
                lsp.PublishDiagnosticsParams(self.documents.uri_of(path), found, version)
            )
        self.problems = problems

    def diagnostic(self, problem: Problem) -> lsp.Diagnostic:
        where = self.documents.range(problem.range)
        return lsp.Diagnostic(where, problem.text, _SEVERITIES[problem.severity], source="tomlplay")
