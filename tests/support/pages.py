"""Plays the snippets of a page of the manual, top to bottom, in one folder.

Words after a fence's language say what a block is:

  toml                 a whole game; an empty scene is added if it has none
  toml more            merged on top of the last game, and kept
  toml mod[=GAME]      a mod of that game, or of the last one
  toml script[=GAME]   a script for that game, or for the last one
  ANY file=PATH        written there; one called game.toml is a game as well
  toml fails, sh fails must end with a fault
  text output          lines of what the block before it printed, in which ... stands for anything
  sh                   its tomlplay, pytest and cd lines are run; `play` and `export` become a run with no window
  python               run, with pytest if it has tests; `python fragment` is only compiled
"""

import os
import re
import shlex
import subprocess
import sys
import textwrap
from pathlib import Path
from typing import NamedTuple

import tomli

from support.processes import cli_here
from tomlplay.cli import _parser

_BLOCK = re.compile(r"^( *)(`{3,})(.*)\n((?s:.*?))^ *\2 *$", re.MULTILINE)
_WORDS = {"more", "mod", "script", "file", "fails", "output", "fragment"}
_TICKS = "30"


class Block(NamedTuple):
    line: int
    language: str
    words: dict[str, str]
    text: str


def blocks(page):
    text = page.read_text("utf-8")
    for match in _BLOCK.finditer(text):
        language, *words = match[3].split() or [""]
        options = dict(word.partition("=")[::2] for word in words)
        yield Block(text.count("\n", 0, match.start()) + 1, language, options, textwrap.dedent(match[4]))


def call(*arguments):
    """A command's status, and all that it printed."""
    done = cli_here(*arguments, one_stream=True)
    return done.returncode, done.stdout


class Reader:
    """Does what a page says, in the working folder."""

    def __init__(self):
        self.game = []
        """The arguments that load the last game."""
        self.printed = ""
        self._top = Path.cwd()

    def follow(self, block):
        assert block.words.keys() <= _WORDS, f"unknown words after the fence: {block.words.keys() - _WORDS}"
        if "output" in block.words:
            for line in filter(str.strip, block.text.splitlines()):
                pattern = ".*".join(map(re.escape, line.strip().split("...")))
                assert re.search(pattern, self.printed.replace("\\", "/")), f"{line!r} is not in:\n{self.printed}"
            return
        self.printed = ""
        if path := block.words.get("file"):
            _write(path, block.text)
        steps = {"toml": self._toml, "sh": self._shell, "bash": self._shell, "python": self._python}
        statuses = list(steps[block.language](block)) if block.language in steps else []
        if "fails" in block.words:
            assert 1 in statuses and "Traceback" not in self.printed, f"this should fail:\n{self.printed}"
        else:
            assert not any(statuses), self.printed

    def _call(self, *arguments):
        status, printed = call(*arguments)
        self.printed += printed
        return status

    def _toml(self, block):
        words, path = block.words, block.words.get("file")
        role = next((word for word in ("more", "mod", "script") if word in words), None)
        if role:
            path = path or _write(f"{role}-{block.line}.toml", block.text)
            game = [words[role]] if words[role] else self.game
            assert game, "no game comes before this"
            game = [*game, "--script" if role == "script" else "--mod", path]
        elif not path:
            lone = "fails" not in words and "scenes" not in tomli.loads(block.text)
            game = [_write("game.toml", block.text + "\n[scenes.play]\n" * lone)]
        elif Path(path).name == "game.toml":
            game = [path]
        else:
            tomli.loads(block.text)
            return
        if role in (None, "more") and "fails" not in words:
            self.game = [os.path.abspath(word) if os.path.exists(word) else word for word in game]  # noqa: PTH100, PTH110
        yield self._call("run", *game, "--allow-plugins", *([] if role == "script" else ["--ticks", _TICKS]))

    def _shell(self, block):
        if "docs/examples" in block.text:  # such commands are for the top of a clone, wherever the page has gone since
            os.chdir(self._top)
        for line in block.text.replace("\\\n", " ").splitlines():
            for command in line.split("&&"):
                match shlex.split(command.strip().removeprefix("$ "), comments=True):
                    case ["cd", folder] if Path(folder).is_dir():
                        os.chdir(folder)
                    case ["tomlplay", *arguments, ">", path]:
                        yield self._tomlplay(arguments)
                        _write(path, self.printed)
                    case ["tomlplay", *arguments]:
                        yield self._tomlplay(arguments)
                    case ["pytest", *arguments] if Path("pyproject.toml").exists() or list(Path().glob("test_*.py")):
                        yield self._run("-m", "pytest", "-p", "no:cacheprovider", *arguments)

    def _tomlplay(self, arguments):
        if not arguments or "--help" in arguments or arguments[0] not in ("play", "export"):
            return self._call(*arguments) if arguments else 0
        try:
            options = _parser(arguments[:1]).parse_args(arguments)
        except SystemExit as wrong_call:
            return wrong_call.code
        if options.game is None:
            return 0
        changes = [*(f"--mod={mod}" for mod in options.mod), *(f"--set={line}" for line in options.set)]
        return self._call("run", options.game, *changes, "--allow-plugins", "--ticks", _TICKS)

    def _python(self, block):
        compile(block.text, "the snippet", "exec")
        if not {"file", "fragment"} & block.words.keys():
            path = _write(f"snippet_{block.line}.py", block.text)
            yield (
                self._run("-m", "pytest", "-p", "no:cacheprovider", path)
                if "def test_" in block.text
                else self._run(path)
            )

    def _run(self, *arguments):
        done = subprocess.run([sys.executable, *arguments], capture_output=True, encoding="utf-8", check=False)
        self.printed += done.stdout + done.stderr
        return done.returncode


def _write(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text, "utf-8")
    return path
