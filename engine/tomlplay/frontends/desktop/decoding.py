"""Reads sound files (WAV, OGG, MP3, FLAC) into what pyglet plays. Importing this opens the sound device."""

import io
from collections.abc import Iterator
from pathlib import Path

import miniaudio
from pyglet.media.codecs.base import AudioData, AudioFormat, StaticMemorySource, StreamingSource

from tomlplay.base.faults import Fault
from tomlplay.frontends.audio import read_sound
from tomlplay.media.images import AssetBudget

_FORMAT = AudioFormat(channels=2, sample_size=16, sample_rate=44100)  # what miniaudio converts everything to
_PIECE = 16384  # frames decoded at a time


def load_sound(path: Path, budget: AssetBudget) -> bytes:
    """A whole sound's samples."""
    samples = io.BytesIO()  # unlike a bytearray, it becomes bytes without a copy
    try:
        budget.claim(path, _promised_size(path))
        for piece in _pieces(read_sound(path, budget), path):
            budget.claim(path, samples.tell() + len(piece))
            samples.write(piece)
    except Fault:
        budget.release([path])
        raise
    return samples.getvalue()


def _promised_size(path: Path) -> int:
    """The samples' bytes by the file's header, to refuse a long sound at once. It is 0 where only decoding can tell."""
    try:
        return int(miniaudio.get_file_info(str(path)).duration * _FORMAT.bytes_per_second)
    except (miniaudio.MiniaudioError, OSError, UnicodeError, ZeroDivisionError):
        return 0


def sound_source(samples: bytes) -> StaticMemorySource:
    """The samples, to be played once."""
    return _Once(samples, _FORMAT)


class _Once(StaticMemorySource):
    def get_queue_source(self) -> StaticMemorySource:
        return self


class Loop(StreamingSource):
    """A track without end. It is decoded as it plays, so it starts at once and repeats without a gap."""

    def __init__(self, path: Path, budget: AssetBudget) -> None:
        self.audio_format = _FORMAT  # type: ignore[assignment]
        self._path, self._file = path, read_sound(path, budget)
        self._rest = _pieces(self._file, path)
        self._ready = bytearray(next(self._rest, b""))

    def is_precise(self) -> bool:
        return True

    def seek(self, timestamp: float) -> None:
        """pyglet rewinds a source that has run dry, as an empty or damaged track does, and by default that raises."""

    def get_audio_data(self, num_bytes: int, compensation_time: float = 0) -> AudioData | None:
        try:
            while len(self._ready) < num_bytes:
                if not (piece := next(self._rest, b"")):
                    self._rest = _pieces(self._file, self._path)
                    if not (piece := next(self._rest, b"")):
                        return None
                self._ready += piece
        except Fault:  # damaged part of the way through; this is the audio thread, with no one to tell
            return None
        samples = bytes(self._ready[:num_bytes])
        del self._ready[:num_bytes]
        return AudioData(samples, len(samples))


def _pieces(file: bytes, path: Path) -> Iterator[bytes]:
    try:
        for piece in miniaudio.stream_memory(file, frames_to_read=_PIECE):
            yield piece.tobytes()
    except miniaudio.MiniaudioError:
        raise Fault(f"'{path.name}' is not a sound, or is damaged", hint="save it as WAV, OGG, MP3 or FLAC") from None
