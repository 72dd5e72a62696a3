import random

from dayflow.course import older

COPIES = ("lessons/3/before/shop.py", "lessons/2/before/shop.py")


def test_a_fix_is_carried_down_the_chain(toy):
    toy.run("lesson check")
    toy.edit("shop.py", "LIMIT = 12", "LIMIT = 13\nFLOOR = 1")
    assert "shop.py has moved on" in toy.run("lesson check", 1)
    assert "Nothing to pin" in toy.run("lesson pin")
    toy.run("lesson carry")
    toy.run("lesson check")
    assert all("FLOOR = 1" in toy.read(copy) and '"hi"' in toy.read(copy) for copy in COPIES)
    assert "A stall" in toy.read(COPIES[1])


def test_a_conflict_waits_for_a_person(toy):
    before = [toy.read(copy) for copy in COPIES]
    toy.edit("shop.py", '"hello"', '"good day"')
    assert "conflicts" in toy.run("lesson carry", 1)
    assert toy.read(COPIES[1]) == before[1]
    assert "conflict markers" in toy.run("lesson pin", 1)
    toy.write(COPIES[0], before[0])
    toy.run(f"lesson pin {COPIES[0]}")
    toy.run("lesson check")


def test_an_edited_copy_is_never_merged_over(toy):
    toy.edit(COPIES[1], "amount * TAX", "TAX * amount")
    assert "lesson pin" in toy.run("lesson carry", 1)
    toy.run("lesson pin")
    toy.run("lesson carry")
    assert "TAX * amount" in toy.read(COPIES[1])


def test_a_copy_and_its_pin_give_back_the_newer_file(tmp_path):
    rng = random.Random(1)
    for _ in range(200):
        old, new = ("\n".join(rng.choices(["", "a", "-b", "+c", "@@ -1"], k=rng.randrange(30))) for _ in "12")
        (tmp_path / "old").write_text(old)
        (tmp_path / "new").write_text(new)
        assert older._patched(old, older.Copy(tmp_path, "old", "new").diff()) == new
