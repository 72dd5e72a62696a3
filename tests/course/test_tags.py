import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from dayflow.course import tags


def test_a_tag_is_main_without_the_later_lessons(toy):
    assert toy.run("lesson tags") == "3 lesson tags, 3 new or refreshed.\n"
    assert toy.git("diff", "--name-only", "lesson-1", "lesson-2").split() == [
        "lessons/2/README.md",
        "lessons/CURRENT",
        "part2.py",
        "shop.py",
    ]
    assert "A stall" in toy.git("show", "lesson-1:shop.py")
    assert '"hi"' in toy.git("show", "lesson-2:shop.py")
    assert toy.git("rev-parse", "lesson-3:shop.py") == toy.git("rev-parse", "main:shop.py")
    assert "part4.py" not in toy.git("ls-tree", "lesson-3")
    assert toy.git("log", "--format=%s", "lesson-2") == "Lesson 2: Part 2\nLesson 1: Part 1"
    assert toy.git("status", "--short", "--branch") == "## main"


def test_every_clone_gets_the_same_ids_whatever_its_config(toy):
    Path(os.environ["HOME"], ".gitconfig").write_text(
        "[core]\nautocrlf = true\n[commit]\ngpgSign = true\n[tag]\ngpgSign = true\n"
        "[user]\nuseConfigOnly = true\n[i18n]\ncommitEncoding = latin1\n"
    )
    clone = toy.clone("--depth=1")
    clone.write(".git/hooks/reference-transaction", "#!/bin/sh\nexit 1\n")
    (clone.root / ".git/hooks/reference-transaction").chmod(0o755)
    with ThreadPoolExecutor() as pool:
        list(pool.map(tags.build, [clone.root] * 3))
    clone.write("part1.py", "mine")
    assert "git stash apply" in clone.run("lesson start 1")
    Path(os.environ["HOME"], ".gitconfig").unlink()
    tags.build(toy.root)
    assert tags.existing(clone.root) == tags.existing(toy.root)


def test_only_committed_main_counts_unless_asked(toy):
    clone = toy.clone()
    clone.run("lesson tags")
    clone.write("part2.py", "local")
    clone.commit()
    clone.write("part3_new.py", "uncommitted")
    assert "0 new" in clone.run("lesson tags")
    assert "2 new" in clone.run("lesson tags --working-tree")
    assert clone.git("show", "lesson-3:part3_new.py") == "uncommitted"
    assert clone.git("status", "--short") == "?? part3_new.py"
    assert "2 new" in clone.run("lesson tags")


def test_a_lessons_checkout_is_never_taken_for_main(toy):
    toy.run("lesson start 1")
    assert toy.run("lesson tags") == "3 lesson tags, 0 new or refreshed.\n"
    assert "git checkout main" in toy.run("lesson tags --working-tree", 2)
    toy.git("branch", "-D", "main")
    assert "git fetch" in toy.run("lesson tags", 2)
    assert toy.run("lesson tags --quiet") == ""
    assert "Prose of part 3" in toy.run("lesson show 3")
    toy.run("lesson start 2")
    assert "Part 2  (you are here)" in toy.run("lesson list")


def test_outside_a_clone(toy):
    shutil.rmtree(toy.root / ".git")
    assert toy.run("lesson tags --quiet") == ""
    assert "git clone" in toy.run("lesson start 1", 2)
    shutil.rmtree(toy.root / "lessons")
    for command in ("lesson list", "lesson show 1", "lesson tags", "exercise list"):
        assert "git clone" in toy.run(command, 2)


def test_start_says_how_to_get_every_kind_of_work_back(toy):
    toy.run("lesson start 1")
    toy.write("part1.py", "committed")
    toy.commit()
    toy.run("exercise break 1-limit")
    toy.write("part2.py", "in the way")
    said = toy.run("lesson start 2")
    assert toy.read("part2.py") == "PART = 2\n"
    assert toy.git("status", "--short") == ""

    for command in next(line for line in said.splitlines() if "&&" in line).split("&&"):
        toy.git(*command.split()[1:])
    assert toy.git("branch", "--show-current") == "my-lesson-1"
    assert (toy.read("part1.py"), toy.read("part2.py")) == ("committed", "in the way")
    assert "Restored" in toy.run("exercise restore 1-limit")


def test_start_leaves_notes_in_place_and_backs_out_when_it_cannot_go(toy):
    toy.write("notes.txt", "mine")
    assert "stash" not in toy.run("lesson start 1")
    assert toy.read("notes.txt") == "mine"
    toy.write("part1.py", "edited")
    assert "already" in toy.run("lesson start 1")
    toy.write(".git/info/exclude", "part2.py\n")
    toy.write("part2.py", "ignored")
    assert "part2.py" in toy.run("lesson start 2", 1)
    assert (toy.read("part1.py"), toy.read("part2.py")) == ("edited", "ignored")
    assert "from 1 to 4" in toy.run("lesson start 9", 2)
    assert "not in this clone" in toy.run("lesson start 4", 2)
