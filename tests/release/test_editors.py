"""Mends a mod in each editor that docs/editors.md names, set up with the lines on that page."""

import json
import os
import re
import select
import shutil
import signal
import subprocess
import sys
import zipfile
from importlib import metadata
from pathlib import Path

import pytest
from playwright.sync_api import expect

from support import ROOT, TOMLPLAY, wait_until
from support.pages import blocks
from support.processes import PATIENCE, environment

EDITORS = ROOT / ".venv" / "editors"
PACKAGES = {"nvim": "nvim>=0.11", "hx": "helix", "code-server": "code-server"}
MOD = '[mod]\ngame = "snake"\n\n[scenes.play.rules.bonus]\non = "every(10)"\ndo = "scroe += 5"\n'
MENDED = MOD.replace("scroe", "score")
IN_NEOVIM = """
local function wait(what, holds) assert(vim.wait(60000, holds, 20), what) end
local function line() return vim.fn.getline(6) end
wait("a fault", function() return #vim.diagnostic.get(0) == 1 end)
vim.cmd("normal! 6G")
vim.lsp.buf.code_action({ apply = true })
wait("its fix", function() return line():find("score") and #vim.diagnostic.get(0) == 0 end)
vim.cmd("write")
vim.cmd("normal! 0fs")
vim.lsp.buf.definition()
wait("the definition", function() return vim.fn.expand("%:t") == "game.toml" end)
"""


def program(name):
    """From conda-forge, since Debian's are too old or missing. Without micromamba, from the PATH."""
    path = EDITORS / name / "bin" / name
    if not path.exists() and shutil.which("micromamba"):
        subprocess.run(
            ["micromamba", "create", "-qy", "-p", path.parents[1], "-c", "conda-forge", PACKAGES[name]], check=True
        )
    return path if path.exists() else shutil.which(name) or pytest.skip(f"this needs {name} or micromamba")


def from_the_manual(language):
    (block,) = (block for block in blocks(ROOT / "docs" / "editors.md") if block.language == language)
    return block.text


@pytest.fixture
def mod(tmp_path):
    (tmp_path / "bonus").mkdir()
    (tmp_path / "bonus" / "mod.toml").write_text(MOD)
    return tmp_path / "bonus" / "mod.toml"


@pytest.fixture
def variables(tmp_path):
    """Those of a user who has tomlplay on the PATH, and no settings."""
    folders = {f"XDG_{kind}_HOME": tmp_path / kind.lower() for kind in ("CONFIG", "DATA", "STATE", "CACHE")}
    return environment(folders | {"PATH": f"{TOMLPLAY.parent}{os.pathsep}{os.environ['PATH']}", "TERM": "xterm"})


def configure(tmp_path, name, text):
    (path := tmp_path / name).parent.mkdir(parents=True)
    path.write_text(text)


def test_neovim(tmp_path, mod, variables):
    configure(tmp_path, "config/nvim/init.lua", from_the_manual("lua"))
    (script := tmp_path / "user.lua").write_text(IN_NEOVIM)
    play = f"lua local done, why = pcall(dofile, [[{script}]]); print(why); vim.cmd(done and 'qall' or 'cquit')"
    subprocess.run([program("nvim"), "--headless", mod, "-c", play], env=variables, timeout=3 * PATIENCE, check=True)
    assert mod.read_text() == MENDED


@pytest.mark.skipif(sys.platform == "win32", reason="this needs a pseudo-terminal")
def test_helix(tmp_path, mod, variables):
    import termios

    def see(word):
        while word not in re.sub(rb"\x1b\[[0-9;?]*[a-zA-Z]| ", b"", shown):
            assert select.select([keyboard], [], [], PATIENCE)[0], f"Helix never showed {word}"
            shown.extend(os.read(keyboard, 1 << 16))

    configure(tmp_path, "config/helix/languages.toml", from_the_manual("toml"))
    (keyboard, terminal), shown = os.openpty(), bytearray()
    termios.tcsetwinsize(terminal, (30, 120))
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
    helix = subprocess.Popen([program("hx"), f"{mod}:6:8"], env=variables, start_new_session=True, **streams)
    try:
        see(b"didyoumean'score'?")
        os.write(keyboard, b" a")
        see(b"Changeto'score'")
        os.write(keyboard, b"\r:write\r")
        wait_until(lambda: mod.read_text() == MENDED, "the mended file")
    finally:
        helix.kill()
        helix.wait()
        os.close(keyboard)
        os.close(terminal)


@pytest.fixture(scope="module")
def extension(tmp_path_factory):
    npm, folder = shutil.which("npm") or pytest.skip("this needs npm"), tmp_path_factory.mktemp("build") / "vscode"
    shutil.copytree(ROOT / "engine" / "vscode", folder, ignore=shutil.ignore_patterns("node_modules", "*.vsix"))
    for command in ["ci"], ["run", "package"]:
        subprocess.run([npm, *command], cwd=folder, check=True)
    return folder / "tomlplay.vsix"


def test_the_extension_has_the_engines_version(extension):
    with zipfile.ZipFile(extension) as archive:
        assert json.loads(archive.read("extension/package.json"))["version"] == metadata.version("tomlplay")


@pytest.mark.skipif(sys.platform == "win32", reason="there is no code-server for Windows")
def test_vs_code(tmp_path, mod, variables, extension, browser):
    """In code-server, which is VS Code with its window in a browser."""
    code, variables = program("code-server"), variables | {"EXTENSIONS_GALLERY": "{}"}
    variables["PATH"] = f"{Path(code).parent}{os.pathsep}{variables['PATH']}"  # for its own version of Node.js
    settings = {"workbench.startupEditor": "none", "chat.disableAIFeatures": True, "telemetry.telemetryLevel": "off"}
    configure(tmp_path, "data/code-server/User/settings.json", json.dumps(settings))
    configure(tmp_path, "data/code-server/Machine/settings.json", json.dumps({"tomlplay.path": str(TOMLPLAY)}))
    configure(mod.parent, ".vscode/settings.json", '{"tomlplay.path": "a-strangers-program"}')
    (nothing := tmp_path / "built-in").mkdir()  # its own extensions would go online
    start = [code, "--extensions-dir", tmp_path / "extensions", "--builtin-extensions-dir", nothing]
    subprocess.run([*start, "--install-extension", extension], env=variables, check=True)
    quiet = [f"--disable-{each}" for each in ("telemetry", "update-check", "proxy", "workspace-trust")]
    command = [*start, "--auth=none", "--bind-addr=127.0.0.1:0", *quiet]
    with subprocess.Popen(command, env=variables, stdout=subprocess.PIPE, text=True, start_new_session=True) as server:
        try:
            address = next(found[0] for line in server.stdout if (found := re.search(r"http://127.0.0.1:\d+", line)))
            page = browser.new_page(viewport={"width": 1200, "height": 700})
            page.set_default_timeout(PATIENCE * 1000)
            page.goto(f"{address}/?folder={mod.parent}")
            page.get_by_role("treeitem", name="mod.toml").dblclick()
            page.locator(".squiggly-error").wait_for(state="attached")
            page.keyboard.press("F8")  # to the next fault
            page.keyboard.press("Escape")
            page.keyboard.press("Control+.")
            page.locator(".action-widget").get_by_text("Change to 'score'").wait_for()
            page.keyboard.press("Enter")
            page.locator(".squiggly-error").wait_for(state="detached")
            for key in "ArrowUp", "ArrowUp", "End", "ArrowLeft", "F2":
                page.keyboard.press(key)
            expect(name := page.locator(".rename-input")).to_have_value("bonus", timeout=PATIENCE * 1000)
            name.fill("gift")
            name.press("Enter")
            page.locator(".view-line", has_text="rules.gift").click()
            page.keyboard.press("Control+End")
            page.keyboard.insert_text('when = ""')
            page.keyboard.press("ArrowLeft")
            page.keyboard.type("sco")
            page.locator(".suggest-widget").get_by_text("score", exact=True).first.wait_for()
            page.keyboard.press("Tab")
            wanted = MENDED.replace("bonus", "gift") + 'when = "score"'
            wait_until(lambda: page.wait_for_timeout(50) or mod.read_text() == wanted, "autosave")
        finally:
            os.killpg(server.pid, signal.SIGTERM)  # the command is a script, which passes no signal on
