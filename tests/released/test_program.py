import json
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.slow
def test_a_program_for_the_earlier_release_still_runs():
    ran = subprocess.run(
        [sys.executable, Path(__file__).with_name("program.py")], capture_output=True, text=True
    )
    assert ran.returncode == 0, ran.stderr
    assert json.loads(ran.stdout) == ["m1", "m3", "m5"]
