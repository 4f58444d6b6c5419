"""Many files as one download, which python.js unpacks into Python's file system."""

import gzip
import json

Files = dict[str, bytes]
"""Contents by path, with / between folders."""


def bundled(files: Files) -> bytes:
    """A line of JSON that lists each path and size, and then the contents, gzipped as a whole."""
    paths = sorted(files)
    index = json.dumps([(path, len(files[path])) for path in paths]).encode()
    return gzipped(b"".join([index, b"\n", *map(files.__getitem__, paths)]))


def gzipped(content: bytes) -> bytes:
    return gzip.compress(content, 6, mtime=0)


def under(folder: str, files: Files) -> Files:
    return {f"{folder}/{path}": content for path, content in files.items()}
