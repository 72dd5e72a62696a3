"""A command that was handed to the warm server behaves as one that was not."""

import sys
import time

import psutil
import pytest

from dayflow.checkout import ROOT
from dayflow.course import sandbox

pytestmark = pytest.mark.course

SURROUNDINGS = """
import os, sys, time
print(__name__, sys.argv[1:], sys.path, os.getcwd(), os.environ["MINE"], time.tzname, input())
print("and errors", file=sys.stderr)
"""
LATE_WORK = """
import atexit, threading
atexit.register(print, "at exit")
threading.Timer(0.1, print, ["a thread"]).start()
left_open = open("note", "w")
left_open.write("never closed")
def in_a_cycle_with_it(): pass
"""
SLEEPER = """
import os, signal, sys, time
signal.signal(signal.SIGTERM, lambda *_: sys.exit(7))
os.write(1, f"{os.getpid()} {signal.getsignal(signal.SIGINT) == signal.SIG_IGN}".encode())
for _ in range(600):
    time.sleep(0.1)
"""
ASLEEP = "rm -f said; python sleeper.py >said & until [ -s said ]; do sleep 0.05; done"
WITH_ALL = "mkdir -p elsewhere; cd elsewhere; echo typed | MINE=é TZ=Asia/Tokyo PYTHONPATH=$PYTHONPATH:.."


@pytest.fixture
def shell(warm, tmp_path):
    for name, code in {"surroundings": SURROUNDINGS, "late_work": LATE_WORK, "sleeper": SLEEPER}.items():
        (tmp_path / f"{name}.py").write_text(code)
    return lambda script: sandbox.run(["bash", "-c", script], tmp_path, sandbox.environment(ROOT, tmp_path))


@pytest.mark.parametrize(
    ("script", "code", "says"),
    [
        (f"{WITH_ALL} python ../surroundings.py a 'b c'", 0, "é ('JST', 'JST') typed"),
        (f"{WITH_ALL} python -m surroundings -c", 0, "__main__ ['-c']"),
        (f'{WITH_ALL} python -c "$(cat ../surroundings.py)" a', 0, "and errors"),
        ("echo 'import sys; sys.exit(str(sys.argv))' | python - a", 1, "['-', 'a']"),
        ("python late_work.py; cat note", 0, "a thread\nat exit\nnever closed"),
        ("python -c 'print(1 / 0)' 2>&1 | tail -1; exit ${PIPESTATUS[0]}", 1, "ZeroDivisionError"),
        ("python -c 'import sys; print(open(sys.argv[1]).read())' <(echo a fourth file)", 0, "a fourth file"),
        ("python -O -c 'print(__debug__)'", 0, "False"),
        ("python -c 'import os; os.kill(os.getpid(), 15)'", -15, ""),
        (f"{ASLEEP}; cut -d' ' -f2 said; kill $!; wait $!", 7, "True"),
    ],
)
def test_it_makes_no_difference(shell, script, code, says):
    exited, said = shell(script)
    assert exited == code and says in said
    assert shell(f"unset WARM_PYTHON; {script}") == (exited, said)


def test_the_libraries_are_there_and_nothing_of_dayflows(shell):
    _, said = shell("python -c 'import sys; print(*sys.modules)'")
    assert ("claude_agent_sdk" in said.split()) == (sys.platform == "linux")
    assert "dayflow" not in said


@pytest.mark.parametrize(
    "ending", ["exit", "kill -9 $!; sleep 1; kill -0 $(cut -d' ' -f1 said) && exit 9; exit 0"]
)
def test_a_fork_outlives_neither_its_python_nor_the_sandbox(shell, tmp_path, ending):
    assert shell(f"{ASLEEP}; {ending}")[0] == 0
    pid = int((tmp_path / "said").read_text().split()[0])
    for _ in range(200):
        if not psutil.pid_exists(pid):
            return
        time.sleep(0.05)
    pytest.fail("It is still running.")
