"""An editor's side of the Language Server Protocol, talking to a real `tomlplay lsp`."""

import itertools
import json
import queue
import subprocess
import threading

from support.editing import CURSOR
from support.processes import PATIENCE, TOMLPLAY


def position(text, offset):
    """In UTF-16 units, as the protocol counts by default."""
    before = text[:offset]
    return {"line": before.count("\n"), "character": len(before.rpartition("\n")[2].encode("utf-16-le")) // 2}


def offset_of(text, at):
    lines = text.split("\n")
    inside = lines[at["line"]].encode("utf-16-le")[: 2 * at["character"]].decode("utf-16-le")
    return sum(len(line) + 1 for line in lines[: at["line"]]) + len(inside)


def text_in(text, span):
    return text[offset_of(text, span["start"]) : offset_of(text, span["end"])]


def applied(text, edits):
    for edit in sorted(edits, key=lambda edit: -offset_of(text, edit["range"]["start"])):
        start, end = (offset_of(text, edit["range"][side]) for side in ("start", "end"))
        text = text[:start] + edit["newText"] + text[end:]
    return text


class Refused(Exception):
    """The server has answered with an error."""


class Editor:
    def __init__(self, folder, *arguments, capabilities=None):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self.process = subprocess.Popen([TOMLPLAY, "lsp", *arguments], cwd=folder, **pipes)
        self.texts, self.marks, self.requests = {}, {}, []
        """By URI, each open text and the faults last published; and what the server has asked of the editor."""
        self._versions, self._numbers, self._messages = {}, itertools.count(1), queue.Queue()
        threading.Thread(target=self._read, daemon=True).start()
        start = {"processId": None, "rootUri": folder.as_uri(), "capabilities": capabilities or {}}
        self.capabilities = self.request("initialize", start)["capabilities"]
        self.notify("initialized", {})

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with self.process:
            self.process.kill()

    def _read(self):
        while header := self.process.stdout.readline():
            while self.process.stdout.readline().strip():
                pass
            self._messages.put(json.loads(self.process.stdout.read(int(header.removeprefix(b"Content-Length:")))))
        self._messages.put(None)

    def _next(self):
        message = self._messages.get(timeout=PATIENCE)
        assert message is not None, "the server has ended"
        if message.get("method") == "textDocument/publishDiagnostics":
            self.marks[message["params"]["uri"]] = message["params"]
        elif "method" in message and "id" in message:
            self.requests.append(message)
            self.send({"id": message["id"], "result": None})
        return message

    def write(self, data):
        self.process.stdin.write(data)
        self.process.stdin.flush()

    def send(self, message):
        body = message if isinstance(message, bytes) else json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))

    def notify(self, method, params=None):
        self.send({"method": method, "params": params})

    def request(self, method, params=None):
        self.send({"id": (number := next(self._numbers)), "method": method, "params": params})
        while "method" in (answer := self._next()) or answer["id"] != number:
            pass
        if "error" in answer:
            raise Refused(answer["error"]["message"])
        return answer["result"]

    def type(self, path, marked):
        """Open a file or change it, without saving. Gives the parameters of a question about the cursor."""
        uri, text = path if isinstance(path, str) else path.as_uri(), marked.replace(CURSOR, "")
        self._versions[uri] = version = self._versions.get(uri, 0) + (text != self.texts.get(uri))
        document = {"uri": uri, "version": version}
        if uri not in self.texts:
            self.notify("textDocument/didOpen", {"textDocument": {**document, "languageId": "toml", "text": text}})
        elif text != self.texts[uri]:
            self.notify("textDocument/didChange", {"textDocument": document, "contentChanges": [{"text": text}]})
        self.texts[uri] = text
        return {"textDocument": {"uri": uri}, "position": position(marked, max(0, marked.find(CURSOR)))}

    def ask(self, method, path, marked, **more):
        return self.request(f"textDocument/{method}", self.type(path, marked) | more)

    def close(self, path):
        self.notify("textDocument/didClose", {"textDocument": {"uri": path.as_uri()}})
        del self.texts[path.as_uri()]

    def faults(self, path, until=lambda found: True):
        """Those of a file's latest text, once something holds of them."""
        uri = path if isinstance(path, str) else path.as_uri()
        version = self._versions[uri] if uri in self.texts else None
        while not ((marks := self.marks.get(uri)) and marks.get("version") == version and until(marks["diagnostics"])):
            self._next()
        return marks["diagnostics"]

    def fixes(self, path, fault):
        asked = {"textDocument": {"uri": path.as_uri()}, "range": fault["range"], "context": {"diagnostics": [fault]}}
        return self.request("textDocument/codeAction", asked)
