import textwrap
from datetime import date
from pathlib import Path

from dayflow.course.scenes import Rig, expect, unseen

Row = tuple[str, int | None, date | None]
HEADINGS = "Item,Amount,Use by\n"


def check(rig: Rig) -> str:
    kale, miso, figs = map(unseen, ("Kale", "Miso", "Figs"))
    reads(
        rig,
        f'\ufeffUSE BY,Shelf, amount ,item\r\n2027-05-06,top,1.005 KG," Jalapeños, {kale} "\r\n,,,\r\n\r\n'
        f",door,75g,{miso}\r\n2027-01-02 ,door,,{figs}\r\n",
        [(f"Jalapeños, {kale}", 1005, date(2027, 5, 6)), (miso, 75, None), (figs, None, date(2027, 1, 2))],
    )
    reads(
        rig,
        f"{HEADINGS}{kale},2 kg,05/06/2027\n{miso},9 g,2027-01-30\n{figs},1 g,30/06/2027\n",
        [(kale, 2000, date(2027, 6, 5)), (miso, 9, date(2027, 1, 30)), (figs, 1, date(2027, 6, 30))],
    )
    reads(
        rig,
        f"{HEADINGS}{kale},2 kg,05/06/2027\n{figs},1 g,06/30/2027\n",
        [(kale, 2000, date(2027, 5, 6)), (figs, 1, date(2027, 6, 30))],
    )
    reads(
        rig,
        f"{HEADINGS}{kale},2 kg,05/06/2027\n{miso},9 g,07/07/2027\n",
        [(kale, 2000, None), (miso, 9, date(2027, 7, 7))],
        kale,
    )
    reads(
        rig,
        f"{HEADINGS}{kale},2 kg,05/06/2027\n{miso},9 g,30/06/2027\n{figs},1 g,06/30/2027\n",
        [(kale, 2000, None), (miso, 9, date(2027, 6, 30)), (figs, 1, date(2027, 6, 30))],
        kale,
    )
    reads(
        rig,
        f"{HEADINGS}{kale},3 glugs,2027-05-06\n{miso},9 g,31/02/2027\n{figs},1 g,soon\n",
        [(kale, None, date(2027, 5, 6)), (miso, 9, None), (figs, 1, None)],
        *(kale, miso, figs),
    )
    error = rig.raises(ValueError, "read_pantry", given(rig, f"Item,Use by\n{kale},2027-05-06\n"))
    expect("amount" in str(error).lower(), f"The error does not name the missing column: {error}")
    return "Your reader settled what the file could prove, and reported the rest."


def given(rig: Rig, text: str) -> Path:
    mark = "begins with a byte order mark, and " if text.startswith("\ufeff") else ""
    shown = textwrap.indent(text.removeprefix("\ufeff").replace("\r", "").rstrip(), "    ")
    rig.scene(f"the file {mark}holds\n{shown}\nand is read")
    Path("pantry.csv").write_bytes(text.encode())
    return Path("pantry.csv").resolve()


def reads(rig: Rig, text: str, rows: list[Row], *doubtful: str) -> None:
    pantry = rig.call("read_pantry", given(rig, text))
    got = [(item.name, item.grams, item.use_by) for item in pantry.items]
    expect(len(got) == len(rows), f"It has {len(rows)} items, and you found {len(got)}.")
    for yours, wanted in zip(got, rows, strict=True):
        expect(yours == wanted, f"You read {yours}.\nIt should be {wanted}.")
    for name in doubtful:
        expect(any(name in line for line in pantry.problems), f"No line of `problems` names {name}.")
    right = len(pantry.problems) == len(doubtful)
    expect(right, f"`problems` should have {len(doubtful)} lines, and is {pantry.problems}.")
