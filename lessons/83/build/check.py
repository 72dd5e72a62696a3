import subprocess
import sys
from pathlib import Path

from dayflow.course.scenes import Rig, expect, unseen

PROCESSES, ITEMS = 4, 15
# They all wait for a line of input, so that they set off together.
ADD_THEM_ALL = f"""
import pathlib, sys, store
print(flush=True), input()
added = [store.add_item(pathlib.Path(sys.argv[1]), f"item {{n}}", 10, "stew") for n in range({ITEMS})]
print("\\nadded", sum(added))
"""


def check(rig: Rig) -> str:
    path, item = Path("list.db").resolve(), unseen("quince")

    def adds(new: bool, *args: object) -> None:
        got = rig.call("add_item", path, *args)
        expect(got is new, f"add_item(path, {', '.join(map(repr, args))}) returned {got!r}, not {new}.")

    rig.scene("the list's file does not exist yet")
    holds(rig, path, {})
    rig.scene("two recipes need the same item")
    adds(True, f" {item.title()}", 300, "Tart")
    adds(True, item, 150, "Jam")
    adds(True, "Za'atar", 20, "Mum's flatbread")
    holds(rig, path, {item: 450, "za'atar": 20})
    rig.scene("an agent repeats itself, in another case and with another weight")
    adds(False, f"{item.upper()} ", 999, " tart")
    holds(rig, path, {item: 450, "za'atar": 20})
    rig.scene("an item is bought, and then the agent repeats itself")
    rig.call("tick_off", path, f" {item.upper()}")
    adds(False, item, 300, "Tart")
    holds(rig, path, {"za'atar": 20})
    rig.scene("a new recipe needs an item that was bought")
    adds(True, item, 80, "Crumble")
    holds(rig, path, {item: 80, "za'atar": 20})
    at_once(rig, Path("shared.db").resolve())
    return f"Your list ignored every repeat, even from {PROCESSES} processes at once."


def holds(rig: Rig, path: Path, wanted: dict[str, int]) -> None:
    got = rig.call("shopping_list", path)
    expect(got == wanted, f"shopping_list() returned {got!r}.\nIt should return {wanted!r}.")


def at_once(rig: Rig, path: Path) -> None:
    rig.scene(f"{PROCESSES} processes add the same {ITEMS} items to a new list at once")
    command, pipe = [sys.executable, "-c", ADD_THEM_ALL, str(path)], subprocess.PIPE
    running = [
        subprocess.Popen(command, cwd=rig.file.parent, stdin=pipe, stdout=pipe, stderr=pipe, text=True)
        for _ in range(PROCESSES)
    ]
    for process in running:
        process.stdout.readline()
    for process in running:
        print(file=process.stdin, flush=True)
    added = 0
    for process in running:
        out, errors = process.communicate()
        expect(process.returncode == 0, "One of them failed:\n" + "\n".join(errors.splitlines()[-4:]))
        added += int(out.split()[-1])
    expect(added == ITEMS, f"add_item() returned True {added} times. Just one process should win each item.")
    holds(rig, path, {f"item {n}": 10 for n in range(ITEMS)})
