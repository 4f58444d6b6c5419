"""Serves a page's files from memory, to this computer alone."""

from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import PurePosixPath
from urllib.parse import urlsplit

from tomlplay.base.faults import Fault, cause_of
from tomlplay.devtools.packaging.web.bundles import Files

HOST = "127.0.0.1"
USUAL_PORT = 8642
"""A browser keeps scores and saves for each port, so it should be the same every time."""
_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".png": "image/png", ".txt": "text/plain"}
_PORTS_TRIED = 20


def server_of(files: Files, port: int | None) -> ThreadingHTTPServer:
    """It listens already. With no `port`, it takes the first that is free from the usual one on."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            path = urlsplit(self.path).path.removeprefix("/") or "index.html"
            # Another site can point its own name at this computer, and would then be allowed to read the game.
            if self.headers.get("Host", "").partition(":")[0] not in (HOST, "localhost"):
                self.send_error(HTTPStatus.FORBIDDEN)
            elif path not in files:
                self.send_error(HTTPStatus.NOT_FOUND)
            else:
                self.send_response(HTTPStatus.OK)
                self.send_header("Content-Type", _TYPES.get(PurePosixPath(path).suffix, "application/octet-stream"))
                self.send_header("Content-Length", str(len(files[path])))
                self.end_headers()
                with suppress(ConnectionError):
                    self.wfile.write(files[path])

        def log_message(self, *_: object) -> None:
            pass

    for number in range(USUAL_PORT, USUAL_PORT + _PORTS_TRIED) if port is None else [port]:
        try:
            return ThreadingHTTPServer((HOST, number), Handler)
        except OSError as error:
            cause = cause_of(error)
    raise Fault(f"cannot serve the page on port {number}: {cause}", hint="choose another with --port")
