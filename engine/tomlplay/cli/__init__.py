"""The command line. Each module of `commands` is one command: a docstring, `configure(parser)` and `run(options)`."""

import argparse
import atexit
import gc
import importlib
import io
import os
import pkgutil
import sys
import traceback
from collections.abc import Sequence
from typing import NoReturn

from tomlplay.base.faults import Fault, printable, suggest
from tomlplay.base.limits import out_of_memory
from tomlplay.cli import commands

_DESCRIPTION = """\
Play, mod and make 2D games that are written in TOML.
With no command, opens the launcher. GAME is a folder, a .toml or .zip file, or the name of a bundled game."""
_INTERRUPTED = 130  # what shells report for Ctrl+C


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        super().error(printable(message))


class _VersionAction(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *ignored: object) -> None:
        from importlib import metadata

        print(f"tomlplay {metadata.version('tomlplay')}")
        parser.exit()


def _parser(names: list[str]) -> argparse.ArgumentParser:
    parser = _Parser(prog="tomlplay", description=_DESCRIPTION, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--version", action=_VersionAction, nargs=0, help="show the version and exit")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name in names:
        module = importlib.import_module(f"{commands.__name__}.{name}")
        text = module.__doc__ or ""
        command = subparsers.add_parser(
            name, help=text.partition("\n")[0], description=text, formatter_class=argparse.RawDescriptionHelpFormatter
        )
        module.configure(command)
        command.set_defaults(command=module.run, parser=command)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # On Windows, Python writes Unicode to a console, but to a pipe or a file in a code page of 256 characters.
            encoding = "utf-8" if sys.platform == "win32" and not os.environ.get("PYTHONIOENCODING") else None
            stream.reconfigure(encoding=encoding, errors="backslashreplace")  # a lacking character stops no command
    # The engine multiplies no matrices, and starting a thread for each core slows the import of numpy.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    atexit.register(gc.freeze)  # spares Python a last search for garbage through a whole game
    words = list(sys.argv[1:] if arguments is None else arguments) or ["play"]
    names = sorted(module.name for module in pkgutil.iter_modules(commands.__path__))
    parser = _parser(words[:1] if words[0] in names else names)  # importing only the one command keeps start-up short
    if words[0] not in names and not words[0].startswith("-"):
        parser.error(f"there is no command called '{words[0]}'; {suggest(words[0], names)}")
    options = parser.parse_args(words)
    try:
        status = int(options.command(options))
        print(end="", flush=True)  # unlike sys.stdout.flush, this bears a closed stdout
    except Fault as fault:
        print(fault, file=sys.stderr)
        return 1
    except MemoryError as error:
        traceback.clear_frames(error.__traceback__)  # frees what the failed work held, to have room for the message
        print(out_of_memory(), file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return _INTERRUPTED
    except OSError as error:
        if not isinstance(error, BrokenPipeError):  # which only means that the reader, such as `head`, has had enough
            print(Fault(str(error)), file=sys.stderr)
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # or what is left to print would fail again on exit
        return 1
    return status
