"""Sets up Windows Python under Wine, and runs programs with it."""

import shutil
import subprocess
import sys

from support.installs import run, stdout_of
from support.processes import environment
from support.window import Window

PYTHON = "3.12"
PROGRAMS = {"wine": "wine", "x86_64-w64-mingw32-ld": "binutils-mingw-w64-x86-64"}
"""What it needs, with the Debian or Ubuntu package that has each."""
_ONLY_ON_WINDOWS = ("colorama", "pefile", "pywin32-ctypes")  # pip reads markers by the system that it runs on
_HOLDING_DESKTOP = "import ctypes, time; print(ctypes.windll.user32.GetDesktopWindow()); time.sleep(86400)"
_SLOW = 1800  # seconds for an export


def windows_path(path):
    return "Z:" + str(path).replace("/", "\\")


class Wine:
    """All of it lies in `folder`. Call `set_up` once, and `stop` at the end."""

    def __init__(self, folder, display):
        self.folder, self._home = folder, folder / "python"
        self.python, self.tomlplay = self._home / "python.exe", self._home / "Scripts" / "tomlplay.exe"
        self._holder = None
        self.variables = {
            "DISPLAY": display,
            "WINEPREFIX": folder / "prefix",
            "WINEPATH": ";".join(map(windows_path, (self._home, self._home / "Library" / "bin"))),
            "WINEDEBUG": "-all",
            "WINEDLLOVERRIDES": "mscoree=;mshtml=;winedbg.exe=;winemenubuilder.exe=;ucrtbase=n,b",
            "LC_ALL": "C.UTF-8",
            **dict.fromkeys(("WAYLAND_DISPLAY", "PYTHONPATH", "PYTHONIOENCODING", "PYTHONUTF8")),
        }

    def set_up(self, wheel):
        """With this wheel of tomlplay installed, and its `export` extra."""
        self.start()
        self.run("winecfg", "-v", "win10")
        conda = ("--yes", "--quiet", "--platform", "win-64", "--override-channels", "--channel", "conda-forge")
        run("micromamba", "create", "--prefix", self._home, *conda, f"python={PYTHON}", "pip")
        self._fill_gaps()
        wheels, wanted = self.folder / "wheels", (f"{wheel}[export]", *_ONLY_ON_WINDOWS)
        target = ("--platform", "win_amd64", "--python-version", PYTHON, "--only-binary", ":all:")
        run(sys.executable, "-m", "pip", "download", "--quiet", "--dest", wheels, *target, *wanted)
        pip = (self.python, "-m", "pip", "--isolated", "install", "--quiet", "--no-index", "--no-warn-script-location")
        self.run(*pip, "--find-links", windows_path(wheels), "tomlplay[export]")
        self.hold_desktop()

    def start(self):
        """Wine's services stay until `stop`. If a command had to start them, they would keep its pipes open."""
        self.variables["WINEPREFIX"].mkdir(exist_ok=True)
        quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        for command in (["wineserver", "--persistent"], ["wine", "wineboot"]):
            subprocess.run(command, env=environment(self.variables), timeout=_SLOW, check=True, **quiet)

    def hold_desktop(self):
        """Wine's desktop starts on demand. If PyInstaller started it, it would keep the pipes that `export` reads."""
        command, quiet = ["wine", self.python, "-u", "-c", _HOLDING_DESKTOP], subprocess.DEVNULL
        variables = environment(self.variables)
        self._holder = subprocess.Popen(command, env=variables, stdin=quiet, stdout=subprocess.PIPE, stderr=quiet)
        assert int(self._holder.stdout.readline())

    def _fill_gaps(self):
        """Each step is for something that Wine 8 lacks and Windows has."""
        home, system = self._home, self.folder / "prefix" / "drive_c" / "windows" / "system32"
        shutil.copytree(home / "lib" / f"python{PYTHON}", home / "Lib", dirs_exist_ok=True)  # pip, laid out for Linux
        for name in ("lib", "bin"):
            shutil.rmtree(home / name)
        (home / "DLLs" / "_wmi.pyd").unlink()
        copying = home / "Lib" / "shutil.py"
        source = copying.read_bytes().replace(b'hasattr(_winapi, "CopyFile2")', b"False")
        copying.unlink()  # it is a hard link into micromamba's cache
        copying.write_bytes(source)
        shutil.copy(home / "ucrtbase.dll", system)  # for numpy
        exports = self.folder / "bcryptprimitives.def"  # for watchfiles
        exports.write_text("EXPORTS\nProcessPrng = advapi32.SystemFunction036\n", "ascii")
        run("x86_64-w64-mingw32-ld", "--shared", "--entry=0", "-o", system / "bcryptprimitives.dll", exports)

    def attempt(self, *command, cwd=None, env=None, stdin=b""):
        """Gives `returncode`, and `stdout` and `stderr` as bytes."""
        words, variables = ["wine", *map(str, command)], environment(self.variables | (env or {}))
        return subprocess.run(
            words, cwd=cwd, env=variables, input=stdin, capture_output=True, timeout=_SLOW, check=False
        )

    def run(self, *command, **options):
        return stdout_of(self.attempt(*command, **options))

    def window(self, *command, cwd=None, env=None):
        """A `Window`. Python under Wine cannot write to a file that it was given as its output, so that is piped."""
        words = ["bash", "-c", 'exec wine "$@" > >(grep --line-buffered -v "^ALSA") 2>&1', "wine", *command]
        return Window(self.variables["DISPLAY"], command=words, cwd=cwd, env=self.variables | (env or {}))

    def stop(self):
        """Ends the programs of this prefix, and no others."""
        subprocess.run(["wineserver", "--kill"], env=environment(self.variables), check=False)
        if self._holder:
            self._holder.communicate()
