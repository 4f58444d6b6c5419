"""Time the language server's answers, from an editor's side, while lines of a game are typed again key by key."""

import argparse
import random
import statistics
import sys
import time
from collections import defaultdict
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1]))

from support.editing import CURSOR
from support.lsp import Editor
from support.processes import ROOT

GOAL = 0.1  # seconds
KEY_SECONDS = 0.12  # a quick typist's; the check that one key starts is still running at the next
KEYS_A_LINE = 12
WHILE_TYPING = ("completion", "signatureHelp", "semanticTokens/full", "documentSymbol", "documentColor")
AT_REST = {"hover": {}, "definition": {}, "references": {"context": {"includeDeclaration": True}}}


def size_of(game):
    return sum(path.stat().st_size for path in game.glob("*.toml"))


def measure(game, lines, counts_cpu):
    """The seconds of each answer by its kind, and those of each wait for faults."""
    answers, waits, chance = defaultdict(list), defaultdict(list), random.Random(1)
    texts = {path: path.read_text("utf-8") for path in sorted(game.glob("*.toml"))}
    ends = [(path, end) for path, text in texts.items() for end in range(len(text)) if text[end : end + 2] == '"\n']

    def now():
        """Linux numbers the CPU clock of another process in this way, and Python has no call for it."""
        return time.clock_gettime(~editor.process.pid << 3 | 2) if counts_cpu else time.perf_counter()

    def timed(times, call, *arguments, **more):
        start = now()
        call(*arguments, **more)
        times.append(now() - start)

    with Editor(game) as editor:
        editor.type(game / "game.toml", texts[game / "game.toml"])
        timed(waits["first faults"], editor.faults, game / "game.toml")
        for path, end in chance.sample(ends, lines):
            editor.type(path, text := texts[path])
            editor.faults(path)
            start = max(end - KEYS_A_LINE, text.rfind('"', 0, end) + 1)
            for typed in range(start, end + 1):
                marked = text[:typed] + CURSOR + text[end:]
                for kind in WHILE_TYPING:
                    timed(answers[kind], editor.ask, kind, path, marked)
                time.sleep(KEY_SECONDS)
            editor.type(path, text + "\n[scenes.slip]\nui.slip.text = '{no_such_name}'")
            timed(waits["a new fault"], editor.faults, path, bool)
            editor.type(path, text + "\n")
            timed(waits["its going"], editor.faults, path)
            editor.ask("references", path, text + "\n", **AT_REST["references"])  # waits for the check to end
            for offset in range(start, end, 3):
                for kind, more in AT_REST.items():
                    timed(answers[kind], editor.ask, kind, path, f"{text[:offset]}{CURSOR}{text[offset:]}\n", **more)
    return answers, waits


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("game", nargs="?", type=Path, help="a folder (default: the largest bundled game)")
    parser.add_argument("--lines", type=int, default=25, help="how many lines to type")
    parser.add_argument("--cpu", action="store_true", help="count the server's CPU time, for a busy Linux machine")
    options = parser.parse_args()
    game = (options.game or max((ROOT / "games").iterdir(), key=size_of)).resolve()
    answers, waits = measure(game, options.lines, options.cpu)
    print(f"{game.name}, {size_of(game):,} bytes\n{'ms':<22}{'count':>7}{'median':>8}{'99%':>8}{'worst':>8}")
    for kind, times in (answers | waits).items():
        figures = statistics.median(times), sorted(times)[len(times) * 99 // 100], max(times)
        print(f"{kind:<22}{len(times):>7}" + "".join(f"{seconds * 1000:>8.0f}" for seconds in figures))
    missed = [kind for kind, times in answers.items() if max(times) > GOAL]
    return f"Slower than {GOAL * 1000:.0f} ms at worst: {', '.join(missed)}" if missed else 0


if __name__ == "__main__":
    sys.exit(main())
