"""Makes store.sql and fields.json. Run it once, with a checkout of a37c01a as the only PYTHONPATH."""

import json
import os
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

HERE = Path(__file__).parent
LIFE = [
    "brief --engine sdk",
    "brief --engine shard",
    "review p1 p4 --approve",
    "review p2 --reject --reason Phoned",
    "mark m2 --needs-reply",
    "reply m5",
]
REPORTS = [
    "runs",
    "review p1 p2 p3 p4 p5",
    "review --log",
    "why m3",
    "resume",
    "brief --engine shard",
    "compare --engines loop",
    "eval --set small --engine loop",
]


def fields(value, path=""):
    """The path to every field, such as `.legs[].name`."""
    if isinstance(value, dict):
        return {path} | {each for key in value for each in fields(value[key], f"{path}.{key}")}
    if isinstance(value, list):
        return {path} | {each for item in value for each in fields(item, f"{path}[]")}
    return {path}


if __name__ == "__main__":
    from dayflow.checkout import FIXTURES

    with tempfile.TemporaryDirectory() as home:

        def dayflow(command):
            env = {"PYTHONPATH": os.environ["PYTHONPATH"], "HOME": home, "DAYFLOW_HOME": home}
            words = [sys.executable, "-m", "dayflow", *command.split()]
            return subprocess.run(words, env=env, cwd=home, stdout=subprocess.PIPE, check=True).stdout

        for command in LIFE:
            dayflow(command)
        with closing(sqlite3.connect(Path(home, "dayflow.db"))) as db:
            dump = "\n".join([*db.iterdump(), "PRAGMA user_version = 1;\n"])
        (HERE / "store.sql").write_text(dump.replace(str(FIXTURES), "{FIXTURES}"), "utf-8")
        found = {
            each: "|".join(sorted(fields(json.loads(dayflow(f"{each} --format json"))))) for each in REPORTS
        }
        (HERE / "fields.json").write_text(json.dumps(found, indent=1) + "\n")
