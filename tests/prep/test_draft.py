"""A draft is read for what it says, however a model has set it."""

import random

import pytest

from dayflow.prep.note import Draft, read_draft

NAMES = ["plan.md", "log/__init__.md", "10:30 | call.md", "-rf.md", "`a` [b].md", "two  spaces .md"]
NAMES += ["1. Plan.md", "Zoë (HR) - 1:1.txt"]
TEXTS = ["It is agreed.", "At 9:15 | room 2", "-5 °C, or 2**3 (see line 4)", "None of them: a*b*c came"]
BULLETS = ["- ", "* ", "• ", "12. ", "3) ", "- [ ] ", "  - "]
SOURCES = ["{}:2", "{}:2-3", "{}:2–3", "{}:2,3", "{}:L2", "{}#L2-L3", "{}, line 2", "{}:2; plan.md:1"]
POINTS = ["{s} | {t}", "{s}|{t}", "`{s}` | {t}", "**{s}** | {t}", "[{s}] {t}", "({s}) {t}", "{t} ({s})"]
POINTS += ["{t} [{s}]", "{t} (`{s}`)", "{t} (source: {s})", "{t} *({s})*", "**{t}** ({s})"]
HEADINGS = ["## {}", "**{}**", "{}:", "### **{}:**"]


@pytest.fixture
def notes(files):
    return files(dict.fromkeys(NAMES, "a\nb\nc\n"))


def facts(draft):
    return [(point.section, point.file, point.line, point.text) for point in draft.points]


def dressed(pick, name, text):
    text = text.replace(" ", pick([" ", " ", "\n    "]), 1)
    return pick(BULLETS) + pick(POINTS).format(s=pick(SOURCES).format(name), t=text)


def test_every_sound_point_is_kept_whole_and_every_invented_one_is_a_fault(notes):
    for seed in range(300):
        pick, lines, sound = random.Random(seed).choice, [], []
        for section in ("What you know", "Still open"):
            name, text = pick(NAMES), pick(TEXTS)
            lines += [pick(HEADINGS).format(section), dressed(pick, name, text)]
            lines += [dressed(pick, "old plan.md", "Cut."), pick(["", "---"])]
            sound.append((section, name, 2, text))
        written = pick(["{}", "```markdown\n{}\n```"]).format("\n".join(lines))
        draft = read_draft(written.replace("\n", pick(["\n", "\r\n"])), notes)
        assert (facts(draft), len(draft.faults)) == (sound, 2), written


@pytest.mark.parametrize(
    "point",
    [
        "plan.md:2 | It is agreed.",
        "- plan.md:2 — It is agreed.",
        "- plan.md:2 - It is agreed.",
        "- **plan.md:2:** It is agreed.",
        "- `plan.md` (line 2): It is agreed.",
        "- It is agreed [plan.md:2].",
        "- It is agreed. | plan.md:2",
        "- It is (plan.md:2) agreed.",
        "- It is agreed.\n  Source: plan.md:2",
        "- plan.md:2 | It is\nagreed.",
    ],
)
def test_other_ways_to_set_a_point(notes, point):
    assert facts(read_draft(point, notes)) == [("Notes", "plan.md", 2, "It is agreed.")]


def test_a_name_is_found_whatever_its_capitals_and_accents(files):
    notes = files({"product/hiring.md": "a", "Zoe\u0308.md": "a"})
    draft = read_draft("- Product/Hiring.md:1 | A\n- zo\u00eb.md:1 | B", notes)
    assert [(notes / point.file).read_text() for point in draft.points] == ["a", "a"]


@pytest.mark.parametrize("text", ["- none", "- None.", "`- none`", "## Still open\n- (nothing found)"])
def test_nothing_is_no_fault(notes, text):
    assert read_draft(text, notes) == Draft()


@pytest.mark.parametrize(
    "line",
    ["- None of them signed.", "- plan.md:2 |", "- minutes.md:3 | Cut (plan.md:2)", "- plan.md:2x | A"],
)
def test_a_point_needs_words_and_a_source_of_its_own(notes, line):
    assert read_draft(line, notes) == Draft(faults=(line,))


@pytest.mark.parametrize(
    "source", ["../secret.md:1", "link.md:1", "Link.md:1", ".env:1", "plan.md:0", "plan.md:3", ".:1", "a\0:1"]
)
def test_a_source_must_be_a_line_of_a_note(files, source):
    top = files({"secret.md": "x", "notes/.env": "x", "notes/plan.md": "a\nb\n"})
    (top / "notes/link.md").symlink_to(top / "secret.md")
    draft = read_draft(f"## Known\n- {top}/notes/plan.md:2 | B | b\n- {source} | X", top / "notes")
    assert [(point.section, point.source, point.text) for point in draft.points] == [
        ("Known", "plan.md:2", "B | b")
    ]
    assert draft.faults == (f"- {source} | X",)
