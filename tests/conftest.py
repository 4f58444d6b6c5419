"""What every test gets: a folder of its own for stored files, silence, and a virtual screen on request."""

import os
import shutil
import sys
from ctypes.util import find_library

import pytest
from hypothesis import HealthCheck, settings

from support.window import virtual_screen

os.environ["ALSOFT_DRIVERS"] = "null"  # real OpenAL, with its limits, but no sound device
os.environ["LANGUAGE"] = "en"  # a game in a window takes the system's language

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _shared_home(tmp_path_factory):
    """Keeps fixtures that outlive one test away from the developer's own scores too."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TOMLPLAY_HOME", str(tmp_path_factory.mktemp("shared-home")))
        yield


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """This test's empty TOMLPLAY_HOME."""
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("TOMLPLAY_HOME", str(folder))
    return folder


def _require(purpose, programs=(), libraries=()):
    missing = [name for name in programs if not shutil.which(name)]
    if sys.platform == "linux":
        missing += [f"lib{name}" for name in libraries if not find_library(name)]
    if missing:
        pytest.skip(f"{purpose} needs {', '.join(missing)}")


@pytest.fixture(scope="session")
def headless_gl():
    """Skips a test that draws with no display where that cannot be done."""
    _require("drawing with no display", libraries=["GL", "EGL", "fontconfig"])


@pytest.fixture(scope="session")
def openal():
    """Skips a test that plays sound through OpenAL where there is none."""
    _require("playing sound", libraries=["openal"])


@pytest.fixture(scope="session")
def display():
    """The DISPLAY string of a virtual screen that this test process has to itself."""
    _require("a real window", ["Xvfb", "xdotool"], ["GL", "fontconfig", "Xrender"])
    with virtual_screen() as name:
        yield name


@pytest.fixture(scope="module")
def browser():
    """Headless Chromium. Its driver keeps an event loop in this thread, so it lasts only for one file of tests."""
    from support.browser import find_chromium, headless_chromium

    if not find_chromium():
        pytest.skip("playing in a browser needs Chromium or Chrome, on the PATH or named in TOMLPLAY_BROWSER")
    with headless_chromium() as chromium:
        yield chromium


@pytest.fixture(scope="session")
def web_runtime():
    """The cached folder of what a web export is made from. Only the first run needs the network."""
    from tomlplay.devtools.packaging.web.runtime import runtime_folder

    return runtime_folder()


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="count a skipped test as a failure")


def _fail_if_skipped(report, config):
    if config.getoption("--no-skips") and report.skipped and not hasattr(report, "wasxfail"):
        report.outcome = "failed"
        report.longrepr = f"--no-skips forbids this: {report.longrepr[2]}"
    return report


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport(item):
    return _fail_if_skipped((yield), item.config)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    return _fail_if_skipped((yield), collector.config)
