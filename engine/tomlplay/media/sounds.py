"""Examines sound files, with no sound device."""

import io
from pathlib import Path

from tomlplay.base.faults import Fault, cause_of
from tomlplay.base.limits import Limits

_UNKNOWN_LENGTH = 0x7FFF0000  # bytes; what writes a WAV to a pipe puts this or more in its header
_OGG_HEADER, _OGG_LAST_PAGE = 27, 4
_PIECE = 1 << 16  # frames decoded at a time
_SLACK = 0.1  # seconds by which encoders may pad a sound


def check_sound(path: Path, limits: Limits) -> int:
    """Raise a fault unless the sound can be played to its end. Gives its bytes as decoded, in 16-bit stereo."""
    import miniaudio

    try:
        limits.check("asset_bytes", path.stat().st_size, f"bytes in '{path.name}'")
        content = path.read_bytes()
        frames = 0
        for piece in miniaudio.stream_memory(content, nchannels=1, sample_rate=44100, frames_to_read=_PIECE):
            frames += len(piece)
            limits.check("asset_bytes", frames, f"samples in '{path.name}'")
        whole = frames / 44100 + _SLACK >= _promised_seconds(content)
    except OSError as error:
        raise Fault(f"cannot read the sound '{path.name}': {cause_of(error)}") from None
    except miniaudio.MiniaudioError:
        raise Fault(f"'{path.name}' is not a sound, or is damaged", hint="save it as WAV, OGG, MP3 or FLAC") from None
    if not whole or _wav_is_cut(content) or _ogg_is_cut(content):
        raise Fault(f"the sound '{path.name}' is cut short", hint="copy it or save it again")
    return 4 * frames


def _promised_seconds(content: bytes) -> float:
    """The length in the header of a FLAC or MP3 file. The decoder stops short of it without a word."""
    import miniaudio

    if content.startswith((b"RIFF", b"RF64", b"riff", b"FORM", b"OggS")):
        return 0
    info = (miniaudio.flac_get_info if content.startswith(b"fLaC") else miniaudio.mp3_get_info)(content)
    return float(info.duration)


def _wav_is_cut(content: bytes) -> bool:
    file = io.BytesIO(content)
    file.seek(12)
    while content.startswith(b"RIFF") and len(header := file.read(8)) == 8:
        size = int.from_bytes(header[4:], "little")
        if header.startswith(b"data"):
            return len(content) - file.tell() < size < _UNKNOWN_LENGTH
        file.seek(size + size % 2, io.SEEK_CUR)
    return False


def _ogg_is_cut(content: bytes) -> bool:
    start, ended = 0, not content.startswith(b"OggS")
    while content.startswith(b"OggS", start) and start + _OGG_HEADER <= len(content):
        flags, table = content[start + 5], start + _OGG_HEADER
        segments = content[table - 1]
        start = table + segments + sum(content[table : table + segments])
        ended = bool(flags & _OGG_LAST_PAGE) and start <= len(content)
    return not ended
