"""A pseudo-translation, in which any Latin word on the screen is one that has been missed."""

import re
import string
from argparse import Namespace
from contextlib import closing

import tomli_w

from tomlplay.cli.scripts import as_script_wants
from tomlplay.language.syntax.source import Code
from tomlplay.persistence.replays.playback import Playback
from tomlplay.persistence.state import hash_of
from tomlplay.runtime.audit import texts_of
from tomlplay.runtime.scripts.suite import find_tests, read_test
from tomlplay.schema.types import escape_braces
from tomlplay.translation.entries import pieces_in
from tomlplay.translation.languages import Languages

_CYRILLIC = "абцдефгхийклмнопщрстувшжыз"
_LETTERS = str.maketrans(string.ascii_letters, _CYRILLIC + _CYRILLIC.upper())


def language_file(texts):
    return tomli_w.dumps(texts)


def pseudo(key):
    pieces = pieces_in(Code.alone(key, "key"))
    return "".join(escape_braces(it.translate(_LETTERS)) if isinstance(it, str) else it.written for it in pieces)


def pseudo_translator(loaded):
    texts = {text.key: pseudo(text.key) for text in texts_of(loaded).values() if text.has_words}
    saved = {"code": "ru", "choices": {"ru": "Русский", "uk": "Українська"}, "texts": texts, "typed": []}
    return Languages(loaded.merged, loaded.plan, loaded.usage).restored(saved)


def latin_lines(game):
    typed = {*game.run.translation.typed, game.run.vars.get("player_name", "").lower()}
    typed = {word for text in typed for word in text.split()}
    lines = game.paint().text_lines
    return {line for line in lines if {word.lower() for word in re.findall("[A-Za-z]{2,}", line)} - typed}


def missed_in_tests(loaded, *, every):
    """The lines that stay untranslated while the game's own tests play, which must pass with the original's hashes."""
    missed = set()
    options = Namespace(game=loaded.merged.main, mod=[], set=[], limit=[], allow_plugins=False)
    for path in find_tests(loaded.merged).values():
        script, hashes = read_test(path, loaded.plan.limits), set()
        game = as_script_wants(script, loaded, options)
        for translator in (None, pseudo_translator(game)):
            with closing(Playback(game, script)) as playback:
                playback.game.show_in(translator, for_input=False)
                while not playback.done:
                    if translator and playback.tick % every == 0:
                        missed |= latin_lines(playback.game)
                    playback.step()
                assert playback.failures == []
                hashes.add(hash_of(playback.game))
        assert len(hashes) == 1
    return missed
