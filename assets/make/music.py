"""Turns a written tune into a stereo loop."""

from dataclasses import dataclass, replace

import numpy as np

from .synth import RATE, Samples, Voice, burst, mix, pitch, play, sweep

PAD = Voice("reed", decay=0.3, attack=0.25, detune=0.005, ring=0.25)
ROUND_BASS = Voice("reed", decay=4)
LONG_BASS = Voice("triangle", decay=1.5, attack=0.02)
PLUCK = Voice("triangle", decay=12, ring=0.15)
FLUTE = Voice("triangle", decay=0.9, attack=0.06, detune=0.003, ring=0.2)
CHIME = Voice("bell", decay=2.5, ring=0.6)


@dataclass(frozen=True)
class Tune:
    """Here and in a band's patterns, words divide one bar evenly: `-` holds the last note and `.` rests."""

    chords: str  # one a bar, such as `C` or `F#m`
    melody: str  # note names, with `|` between bars


@dataclass(frozen=True)
class Band:
    """How a tune is played."""

    lead: Voice
    bass: str  # steps of the chord: 0 root, 1 third, 2 fifth, 3 octave and so on
    arpeggio: str  # likewise
    drums: str  # `k` kick, `s` snare and `h` hi-hat, alone or together
    bass_voice: Voice = ROUND_BASS
    arpeggio_voice: Voice = PLUCK
    drum_level: float = 1
    lead_level: float = 1
    harmony: bool = False  # a second voice under the melody

    def hushed(self, lead: Voice) -> "Band":
        """For a quiet passage: long bass notes, and only a hi-hat."""
        return Band(lead, "0 - - - 2 - - -", "0 2 3 2", ". h . h", LONG_BASS, PLUCK, self.drum_level / 2, 0.75)

    def in_harmony(self) -> "Band":
        return replace(self, harmony=True)


@dataclass(frozen=True)
class Song:
    tempo: int  # beats a minute, four to the bar
    sections: list[tuple[Tune, Band]]

    def bars(self) -> list[tuple[str, str, Band]]:
        """Each bar's chord, melody and band."""
        return [
            (chord, melody, band)
            for tune, band in self.sections
            for chord, melody in zip(tune.chords.split(), tune.melody.split("|"), strict=True)
        ]


def _notes(pattern: str) -> list[tuple[str, float, float]]:
    """Each note's word, start and length, in bars."""
    words = pattern.split()
    notes: list[tuple[str, float, float]] = []
    for index, word in enumerate(words):
        if word == "-":
            held, start, length = notes.pop()
            notes.append((held, start, length + 1 / len(words)))
        else:
            notes.append((word, index / len(words), 1 / len(words)))
    return [note for note in notes if note[0] != "."]


def _chord_tone(chord: str, step: int) -> float:
    root = pitch(chord.removesuffix("m") + "2")
    semitones = (0, 3 if chord.endswith("m") else 4, 7)[step % 3] + 12 * (step // 3)
    return float((root / 2 if root > 105 else root) * 2 ** (semitones / 12))


def _harmony_under(chord: str, frequency: float) -> float:
    """The highest tone of the chord that is at least a minor third below."""
    return max(tone for step in range(18) if (tone := _chord_tone(chord, step)) < frequency / 2 ** (2.5 / 12))


def perform(song: Song) -> Samples:
    bar_seconds = 240 / song.tempo
    bars = song.bars()
    count = round(len(bars) * bar_seconds * RATE)
    dry, echoing = np.zeros((count, 2)), np.zeros((count, 2))
    kit = {
        "k": 0.55 * mix(sweep("sine", 170, 55, 0.07, 10), sweep("sine", 65, 42, 0.2, 16)),
        "s": 0.4 * mix(burst(0.18, 900, 6000, 20), 0.5 * sweep("triangle", 230, 160, 0.09, 25)),
        "h": 0.12 * burst(0.06, 7000, 14000, 55),
    }

    def add(track: Samples, bar: float, samples: Samples, pan: float = 0) -> None:
        # What rings past the end comes round to the start, which makes the loop seamless.
        where = (round(bar * bar_seconds * RATE) + np.arange(len(samples))) % count
        track[where] += samples[:, None] * [1 - pan, 1 + pan]

    for bar, (chord, melody, band) in enumerate(bars):
        for word, start, length in _notes(melody):
            seconds = length * bar_seconds * 0.92
            add(echoing, bar + start, 0.26 * band.lead_level * play(band.lead, pitch(word), seconds))
            if band.harmony:
                add(dry, bar + start, 0.13 * play(band.lead, _harmony_under(chord, pitch(word)), seconds), -0.5)
        for word, start, length in _notes(band.bass):
            add(
                dry,
                bar + start,
                0.25 * play(band.bass_voice, _chord_tone(chord, int(word)), length * bar_seconds * 0.85),
            )
        for word, start, length in _notes(band.arpeggio):
            note = play(band.arpeggio_voice, 4 * _chord_tone(chord, int(word)), length * bar_seconds)
            add(echoing, bar + start, 0.09 * note, 0.4 if int(word) % 2 else -0.4)
        for step in range(3):
            add(dry, bar, 0.03 * play(PAD, 2 * _chord_tone(chord, step + 1), bar_seconds), 0.6 * (step - 1))
        fill = [("s", start, 0.0) for start in (0.875, 0.9375)] if bar % 4 == 3 else []
        for word, start, _ in _notes(band.drums) + fill:
            for drum in word:
                add(dry, bar + start, band.drum_level * kit[drum], 0.3 * (drum == "h"))

    delay = round(bar_seconds * 3 / 16 * RATE)
    loop = dry + echoing
    for repeat in range(1, 4):
        loop += np.roll(echoing, repeat * delay, axis=0) * 0.3**repeat * ([1, 0.4] if repeat % 2 else [0.4, 1])
    # Every song comes out equally loud, and tanh rounds off the peaks below full scale.
    return np.asarray(0.8 * np.tanh(loop * 0.16 / np.sqrt(np.mean(loop**2))))
