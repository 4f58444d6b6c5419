"""Too slow for every run: at full size and under a 4 GB cap, a game works or is refused by a limit with a name."""

import subprocess
import sys

import pytest

from support.games import rule
from support.processes import TOMLPLAY

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the cap is set with prlimit")

MILLION = "\nscenes.play.spawn.p = 1_000_000\n"
LONG = f"vars = {{ n = 0, long = '{'x' * 9000}' }}\n"
PLAIN = LONG + "prefabs.p.vars = { k = 0, words = '' }" + MILLION
LOCALS = ["a0 = p.id", *(f"a{n + 1} = a{n} + 1" for n in range(700)), "p.k = a700"]
FIELDS = ", ".join(f"f{n}=p.id + {n}" for n in range(500))


def with_vars(count, value=0):
    return "".join(f"prefabs.p.vars.v{n} = {value!r}\n" for n in range(count)) + MILLION


GAMES = {
    "long texts": (LONG + "prefabs.p.vars.words = '{long}{index}'" + MILLION, "total-text"),
    "wide texts": (f"prefabs.p.vars.words = '{'😀' * 200}{{index}}'" + MILLION, "memory"),
    "texts in turn": (PLAIN + rule(each="p", do=["n = n + 1", "p.words = f'{long}{n}'"]), "total-text"),
    "a shared text": (LONG + "prefabs.p.vars.words = '{long}'" + MILLION, None),
    "printing": (PLAIN + rule(each="p", do="print(long)"), "total-text"),
    "labels": (PLAIN + "scenes.play.ui.tag = { each = 'p', text = '{long}' }", "total-text"),
    "300 vars": (with_vars(300), None),
    "600 vars": (with_vars(600), "memory"),
    "150 vars that differ": (with_vars(150, "{random(0, 1)}"), "memory"),
    "90 vars that differ": (with_vars(90, "{random(0, 1)}"), None),
    "700 locals": (PLAIN + rule(each="p", do=LOCALS), None),
    "wide events": (PLAIN + rule(each="p", do=f"emit(e, {FIELDS})") + rule("b", on="event(e)", do="n += 1"), "memory"),
    "scenes that stay open": (with_vars(200) + rule(do="push(play)"), "memory"),
    "scenes that close": (with_vars(100) + rule(do="goto(play)"), None),
}


@pytest.mark.parametrize("cap", ["data", "as"])
@pytest.mark.parametrize("name", GAMES)
def test_under_the_cap(name, cap, tmp_path):
    text, limit = GAMES[name]
    (tmp_path / "game.toml").write_text(text, encoding="utf-8")

    def run(*options):
        command = ["prlimit", f"--{cap}={4 << 30}", TOMLPLAY, "run", "game.toml", *options]
        return subprocess.run(command, cwd=tmp_path, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=False)

    if limit:
        done = run("--ticks=6")
        assert done.returncode == 1 and f"--limit {limit}=" in done.stderr.decode(), done.stderr
    else:
        for options in ("--ticks=6", "--save=large.save"), ("--ticks=1", "--load=large.save"):
            assert (done := run(*options)).returncode == 0, done.stderr
