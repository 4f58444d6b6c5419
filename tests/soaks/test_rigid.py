import subprocess
import sys

from support import ROOT


def test_wild_shapes_and_numbers_never_crash_the_process():
    command = [sys.executable, "-m", "support.rigid_fuzzing", "25", "1500"]
    done = subprocess.run(command, cwd=ROOT / "tests", capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr) == (0, ""), done.stdout[-200:]
