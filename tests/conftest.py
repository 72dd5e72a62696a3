"""Every test starts from an empty environment, an empty home, and no way off this machine."""

import importlib.util
import json
import os
import runpy
import shutil
import sys
from pathlib import Path

import pytest

import dayflow

ROOT = Path(__file__).parent.parent
GUARD = ROOT / "tests" / "guard"
PATH = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", os.defpath), "/usr/sbin"])
NOWHERE = "http://127.0.0.1:9"  # the discard port: nothing listens there
IN_CI = bool(os.environ.get("CI"))


def pytest_configure(config):
    # With main installed editable, a lesson's tests could otherwise pass on main's code.
    assert Path(dayflow.__file__).parent.samefile(ROOT / "dayflow"), f"testing {dayflow.__file__}"
    if config.option.markexpr != "live":
        runpy.run_path(str(GUARD / "sitecustomize.py"))


def installed(name):
    return shutil.which(name, path=PATH) or importlib.util.find_spec(name)


def pytest_runtest_setup(item):
    for mark in item.iter_markers("needs"):
        if not installed(mark.args[0]):
            (pytest.fail if IN_CI else pytest.skip)(f"{mark.args[0]} is not installed")


@pytest.fixture(autouse=True)
def home(request, tmp_path_factory):
    """The test's DAYFLOW_HOME."""
    user = tmp_path_factory.mktemp("user")
    before = dict(os.environ)
    if not request.node.get_closest_marker("live"):
        os.environ.clear()
        os.environ.update(
            PATH=PATH,
            HOME=str(user),
            LANG="C.UTF-8",
            TZ="UTC",
            COLUMNS="80",
            PYTHONPATH=os.pathsep.join([str(ROOT), str(GUARD)]),
            PYTHON_KEYRING_BACKEND="keyring.backends.null.Keyring",
            ANTHROPIC_BASE_URL=NOWHERE,
            CLAUDE_CONFIG_DIR=str(user / "claude"),
            HTTP_PROXY=NOWHERE,
            HTTPS_PROXY=NOWHERE,
            NO_PROXY="127.0.0.1,localhost",
        )
    os.environ["DAYFLOW_HOME"] = str(user / "dayflow")
    yield importlib.import_module("dayflow.paths").home()
    os.environ.clear()
    os.environ.update(before, PYTEST_CURRENT_TEST="")


@pytest.fixture
def cli():
    """Run `dayflow ...` in this process. The result has exit_code, stdout and stderr."""
    from typer.testing import CliRunner

    from dayflow.cli import build_app

    def run(*args, input=None):
        return CliRunner().invoke(build_app(), [str(arg) for arg in args], input, catch_exceptions=False)

    return run


@pytest.fixture
def json_file(tmp_path):
    def write(value, name="inbox.json"):
        (tmp_path / name).write_text(json.dumps(value))
        return str(tmp_path / name)

    return write
