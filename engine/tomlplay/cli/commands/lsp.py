"""Serve an editor with faults, completion and more, by the Language Server Protocol.

The editor starts this command, and talks to it over standard input and output.
"""

import io
import logging
import os
import sys
import threading
from argparse import SUPPRESS, ArgumentParser, Namespace

from tomlplay.cli.options import consent_of

_SWITCH_INTERVAL = 0.001  # seconds that an answer waits, at each of its steps, for a check to give way
_STACK_BYTES = 64 << 20  # checking recurses deeply, and some systems give a thread only half a megabyte


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--allow-plugins", action="store_true", help="run the Python files of every game that is opened, without asking"
    )
    parser.add_argument("--stdio", action="store_true", help=SUPPRESS)  # some editors always add it


def run(options: Namespace) -> int:
    from tomlplay.devtools.lsp.features import add_features
    from tomlplay.devtools.lsp.server import Server
    from tomlplay.devtools.lsp.wire import Incoming
    from tomlplay.runtime.plugins.finding import remembered_consent

    # A plugin may print or read, and must not get between the editor and the server.
    from_editor, to_editor = Incoming(io.FileIO(os.dup(0))), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    logging.getLogger("pygls").setLevel(logging.ERROR)  # it warns of each question that is cancelled too late
    sys.setswitchinterval(_SWITCH_INTERVAL)
    threading.stack_size(_STACK_BYTES)
    add_features(server := Server(consent_of(options) or remembered_consent))
    server.start_io(from_editor, to_editor)
    return int(not server.was_shut_down)
