"""What Dayflow adds to the SDK's own time: whole processes, taken in turn, as medians."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from dayflow import checkout, prompts
from dayflow.offline import OfflineModel
from dayflow.orchestrate import SPECIALISTS
from dayflow.run import Run, within
from dayflow.settings import Settings
from dayflow.sources.views import as_sent
from dayflow.tools import REGISTRY, dispatch

ROUNDS = 9
TARGETS = {"dayflow brief --engine orch": 1.25, "dayflow --help": 0.2}


def plan(settings: Settings) -> str:
    with within(Run(settings)):
        specialists = [
            {
                "tool": each.tool,
                "description": REGISTRY[each.tool].description,
                "schema": REGISTRY[each.tool].schema,
                "result": as_sent(dispatch(each.tool)),
                "system": each.system,
                "request": prompts.dated(each.request, settings),
            }
            for each in SPECIALISTS
        ]
    models = {"small": settings.specialist_model, "large": settings.model}
    return json.dumps({"specialists": specialists, "synthesiser": prompts.SYNTHESISER, **models})


def main() -> int:
    commands = {"bare script": ["bench.bare"]} | {name: name.split() for name in TARGETS}
    seconds: dict[str, list[float]] = {name: [] for name in commands}
    with tempfile.TemporaryDirectory() as folder, OfflineModel() as model:
        given = plan(Settings(home=Path(folder)))
        env = {
            "PATH": os.defpath,
            "PYTHONPATH": str(checkout.ROOT),
            "HOME": folder,
            "CLAUDE_CONFIG_DIR": folder,
            "ANTHROPIC_BASE_URL": model.url,
            "ANTHROPIC_API_KEY": "dummy",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }
        for _ in range(1 + ROUNDS):  # the first round only warms the disk cache
            for name, words in commands.items():
                began = time.perf_counter()
                command = [sys.executable, "-m", *words]
                said = subprocess.check_output(
                    command, input=given, text=True, env=env, cwd=folder, stderr=subprocess.STDOUT
                )
                seconds[name].append(time.perf_counter() - began)
                assert "--help" in name or "[m3]" in said, f"{name} wrote no brief"

    medians = {name: statistics.median(taken[1:]) for name, taken in seconds.items()}
    print(f"Overhead, offline, median of {ROUNDS}\n  {'bare script':30}{medians['bare script']:6.2f} s")
    ratios = {name: medians[name] / medians["bare script"] for name in TARGETS}
    for name, target in TARGETS.items():
        verdict = "ok" if ratios[name] <= target else "MISSED"
        print(f"  {name:30}{medians[name]:6.2f} s  {ratios[name]:.2f} times, target {target}: {verdict}")
    return any(ratios[name] > target for name, target in TARGETS.items())


if __name__ == "__main__":
    sys.exit(main())
