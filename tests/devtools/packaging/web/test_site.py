"""What `export --web` writes and `play --web` serves. tests/frontends/web plays it."""

import re
import subprocess
import tomllib
import urllib.error
import urllib.request
from pathlib import Path
from zipfile import ZipFile

import pytest
from packaging.requirements import Requirement

from support import ROOT, TOMLPLAY, wait_until
from support.processes import cli_here, environment
from tomlplay.base.faults import Fault
from tomlplay.devtools.packaging.web import fetching
from tomlplay.devtools.packaging.web.editor_pins import CODEMIRROR
from tomlplay.devtools.packaging.web.pins import WHEELS, NpmPackage

GAME = 'scenes.play.ui.hello.text = "Hello"\n'
IMPORT = re.compile(r"""^(?:import|export)\b[^;=]*?\bfrom ["'](.*?)["']""", re.MULTILINE)


@pytest.fixture
def game(tmp_path, web_runtime):
    (folder := tmp_path / "hello").mkdir()
    (folder / "game.toml").write_text(GAME)
    return folder


def files_in(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_zip_is_the_folder_and_only_an_earlier_export_is_replaced(game, tmp_path):
    site = tmp_path / "site"
    assert cli_here("export", game, "--web", "-o", site).returncode == 0
    first = files_in(site)
    with ZipFile(tmp_path / "site.zip") as zipped:
        assert {name: zipped.read(name) for name in zipped.namelist()} == first
    for name in ("pyodide", *(wheel.name.replace("-", "_") for wheel in WHEELS)):
        assert re.search(rb"(?i)licen[cs]e|copyright", first[f"licences/{name}.txt"])

    (game / "game.toml").write_text(GAME.replace("Hello", "Again"))
    assert cli_here("export", game, "--web", "-o", site).returncode == 0
    second = files_in(site)
    assert [name[:5] for name in first.keys() ^ second.keys()] == ["game-", "game-"]

    (site / "notes.txt").write_text("mine")
    (tmp_path / "other.zip").write_text("mine")
    for folder, message in ((site, "holds files that no export made"), (tmp_path / "other", "no export made it")):
        done = cli_here("export", game, "--web", "-o", folder)
        assert done.returncode == 1 and message in done.stderr
    assert files_in(site) == second | {"notes.txt": b"mine"}


def test_the_editor_comes_whole_and_with_its_licences_unless_it_is_left_out(game, tmp_path):
    site = tmp_path / "site"
    assert cli_here("export", game, "--web", "-o", site).returncode == 0
    [editor] = site.glob("editor-*")
    imported = {name for path in editor.glob("*.js") for name in IMPORT.findall(path.read_text("utf-8"))}
    assert "./codemirror-view.js" in imported
    assert [name for name in imported if not (editor / name).is_file()] == []
    licences = (site / "licences/codemirror.txt").read_text("utf-8")
    assert [each.name for each in CODEMIRROR if f"==== {each.name}@{each.version}/LICENSE" not in licences] == []

    assert cli_here("export", game, "--web", "--no-edit", "-o", site).returncode == 0
    assert [name for name in files_in(site) if re.search("editor|codemirror", name)] == []
    assert '"editor": ""' in (site / "index.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("module", "message"),
    [
        ("PIL.Image", "the plugin 'own.py' needs the package 'pillow', which has no build for the web"),
        ("venv", "the plugin 'own.py' needs Python's 'venv', which a browser does not have"),
    ],
)
def test_a_plugin_that_cannot_run_there_is_refused_by_name(game, tmp_path, monkeypatch, module, message):
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    (game / "game.toml").write_text(f'game.plugins = ["own.py"]\n{GAME}')
    (game / "own.py").write_text(f"def plugin(app):\n    import {module}\n")
    done = cli_here("export", game, "--web", "--allow-plugins", "-o", tmp_path / "site")
    assert done.returncode == 1 and message in done.stderr
    assert not (tmp_path / "site").exists()


def test_play_serves_the_page_and_opens_it(game, tmp_path):
    opened = tmp_path / "opened"
    (program := tmp_path / "browser").write_text(f'#!/bin/sh\necho "$1" > "{opened}"\n')
    program.chmod(0o755)
    command = [TOMLPLAY, "play", game, "--web", "--port", "0", "--seed", "3"]
    with subprocess.Popen(command, env=environment({"BROWSER": str(program)}), stdout=subprocess.PIPE) as server:
        try:
            address = re.search(r"http://127\.0\.0\.1:\d+/\?seed=3", server.stdout.readline().decode())[0]
            wait_until(lambda: opened.exists() and opened.read_text().strip() == address)
            fetch = urllib.request.build_opener(urllib.request.ProxyHandler({})).open
            assert b"<title>hello</title>" in fetch(address).read()
            with pytest.raises(urllib.error.HTTPError, match="403"):
                fetch(urllib.request.Request(address, headers={"Host": "elsewhere.invalid"}))
        finally:
            server.terminate()


def test_a_download_that_is_not_the_pinned_file_is_refused_and_not_kept(tmp_path, monkeypatch):
    monkeypatch.setenv(fetching.CACHE_VARIABLE, str(tmp_path))
    monkeypatch.setattr(fetching, "npm", list)
    monkeypatch.setattr(fetching, "run", lambda *words: Path(words[-1], "got.tgz").write_bytes(b"something else"))
    with pytest.raises(Fault, match=r"some@1\.0 is not the file that tomlplay was made with"):
        fetching.npm_files(NpmPackage("some", "1.0", "sha512-AAAA"))
    assert not list(tmp_path.rglob("*.tgz"))


def test_the_pinned_wheels_meet_the_projects_requirements():
    needs = map(Requirement, tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"])
    allowed = {need.name: need.specifier for need in needs}
    assert [wheel.name for wheel in WHEELS if wheel.version not in allowed[wheel.name]] == []
