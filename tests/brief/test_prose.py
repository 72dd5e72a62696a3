"""One line of a model's brief at a time."""

from datetime import date

import pytest

PRIYA, TOM = "Priya Raman, “Half an hour on the refund bug?”", "Tom Adeyemi, “Re: Q2 budget”"


@pytest.fixture
def section(assembled):
    return lambda title, text, **settings: assembled(f"## {title}\n{text}", **settings).sections[title]


@pytest.mark.parametrize(
    "text",
    [
        "- Send figures. Suggested reply: Will do. [m3]",
        "- Send figures. [M3] Suggested reply: Will do.",
        "- Tom, “Q2 budget”: Send figures. **Suggested reply:** Will do. (m3)",
        "- **Tom Adeyemi** – *Re: Q2 budget* – Send figures. Reply: Will do. [m3]",
        '- Tom Adeyemi <tom@larkfield.example.com>, "Q2 budget": Send figures. Reply: Will do. `[m3]`',
        "- Tom Adeyemi (tom@larkfield.example.com): Send figures. Suggested reply: Will do. [m3]",
        f"- {TOM}: Send figures. Suggested reply: Will do.",
        f"- {TOM} [m3]: Send figures.\n  - Suggested reply: Will do.",
        f"- {TOM}: Send\nfigures. Suggested reply: Will do. [m3]",
        f"1. {TOM}: Send figures.\n\n   > Suggested reply: Will do. [m3]",
        f"**{TOM}** [m3]\n- Send figures.\n- Suggested reply: Will do.",
        f"### 1. {TOM} (m3)\nSend figures.\n**Suggested reply:**\nWill do.",
        f"{TOM}: Send figures. [m3]\nSuggested reply: Will do.",
        "- **Tom**\n  - Subject: Q2 budget\n  - Ask: Send figures.\n  - Reply: Will do.\n  - ID: m3",
        "- From: Tom Adeyemi\n- Subject: Re: Q2 budget\n- Ask: Send figures.\n- Reply: Will do.\n- ID: m3",
        "| id | from | re | ask |\n|-|--|-|-|\n| m3 | Tom | Q2 budget | Send figures. Reply: Will do. |",
        "- Send figures. Suggested reply: Will do. [m3]\n" * 3,
        "- Send figures. Suggested reply: Will do. [m3]\n\n**No reply needed**\n- The newsletter [m2]",
    ],
)
def test_one_request_in_many_forms(section, text):
    (item,) = section("Needs a reply", text)
    assert (item.text, item.cites, item.warning) == (
        f"{TOM}: Send figures. Suggested reply: Will do.",
        ("m3",),
        "",
    )
    assert (item.sender, item.subject, item.reply) == ("Tom Adeyemi", "Re: Q2 budget", "Will do.")


@pytest.mark.parametrize(
    ("line", "cites"),
    [
        ("Both wait [m1][m3]", ["m1", "m3"]),
        ("Both wait [m1], [m3]", ["m1", "m3"]),
        ("Both wait (m1 and m3)", ["m1", "m3"]),
        ("Priya wants to meet (m1). Tom wants figures (m3), and Ciaran a venue (m5).", ["m1", "m3", "m5"]),
        ("Priya 【m1】 and Tom <m3> and Ciaran [m5](mailto:c@example.net)", ["m1", "m3", "m5"]),
        ("Tom [m3]\n  - wants figures (see also t2)", ["m3"]),
        ("Priya [m1]\n## Urgent\n- Tom [m3]", ["m1", "m3"]),
        ("[URGENT] Sign this (Q2) [m1]", ["m1"]),
        ("It quotes [m2] in passing [m1]", ["m1"]),
        ("[m1] Priya asks about “the mail [m2]”", ["m1"]),
        ("[m1] Suggested reply: Yes. Regards, [Name]", ["m1"]),
    ],
)
def test_what_is_cited(section, line, cites):
    items = section("Needs a reply", f"- {line}")
    assert [id for item in items for id in item.cites] == cites and not any(item.warning for item in items)


@pytest.mark.parametrize(
    "line",
    [
        f"{TOM}: Send figures. [m1]",
        "Tom Adeyemi, “Half an hour on the refund bug?”: Meet? [m1]",
        "Priya Raman, “Merger papers”: Sign them. [m1]",
        "Tom Adeyemi - send figures [m1]",
        "Tom Adeyemi asks for figures [m1]",
    ],
)
def test_another_messages_sender_or_subject_is_corrected_and_marked(section, line):
    (item,) = section("Needs a reply", f"- {line}")
    assert item.text.startswith(PRIYA) and "another sender or subject" in item.warning


@pytest.mark.parametrize(
    "text",
    [
        "- 2026-03-12: Figures [m3]",
        "- **2026-03-12** — Figures [m3]",
        f"- Thursday 12 March: Figures ({TOM}) [m3]",
        "- Due Thu, March 12th, 2026 - Figures [m3]",
        f"- 2026-03-12 (Thursday): {TOM}: Figures [m3]",
        "- 12 March 2026 at 00:00: Figures [m3]",
        "- Thursday: Figures [m3]",
        "- 12-Mar-2026: Figures [m3]",
        "**12 Mar**\n- Figures [m3]",
    ],
)
def test_one_deadline_in_many_forms(section, text):
    (item,) = section("Deadlines", text)
    assert (item.text, item.due, item.warning) == (f"2026-03-12: Figures ({TOM})", date(2026, 3, 12), "")


@pytest.mark.parametrize(
    "text",
    [
        "- No rush, but Al wants a venue",
        "- No reply yet to Al, who wants a venue",
        "- Empty Rooms Ltd, “Quote”: accept this venue?",
        "- Figures [m3]\n- Al is not available and asks for another venue",
        "- Request: Figures [m3]\n- Request: Al wants a venue",
        f"- {TOM}: Figures [m3]\n  - Al, “Invoice”: pay for the venue",
    ],
)
def test_a_line_with_no_source_is_neither_lost_nor_merged_into_a_true_one(section, text):
    *true, stray = section("Needs a reply", text)
    assert "venue" in stray.text and stray.warning and not any("venue" in item.text for item in true)


def test_records_that_follow_each_other_keep_their_own_fields(section):
    text = "- Subject: Q2 budget\n- Ask: Figures\n- ID: m3\n- Subject: Half an hour on the refund bug?\n"
    items = section("Needs a reply", text + "- Ask: Meet\n- ID: m1")
    assert [item.text for item in items] == [f"{TOM}: Figures", f"{PRIYA}: Meet"]


@pytest.mark.parametrize(
    ("sender", "name"),
    [
        ("Acme: Billing <b@example.com>", "Acme: Billing"),
        ("Bo @ Acme <b@example.com>", "Bo @ Acme"),
        ("b@example.com (Bo Li)", "b@example.com Bo Li"),
        ('"Li, Bo" <b@example.com>', "Li, Bo"),
        ("<b@example.com>", "b@example.com"),
    ],
)
def test_a_sender_keeps_the_whole_of_its_name(section, json_file, sender, name):
    inbox = json_file([{"id": "a", "from": sender, "subject": "Hello"}])
    assert [item.sender for item in section("Needs a reply", "- Sign [a]", inbox=inbox)] == [name]


def test_a_number_that_is_no_day_is_not_taken_for_a_year(section):
    assert [item.due for item in section("Deadlines", "- Send the March 45 figures [m3]")] == [None]


def test_a_date_in_a_subject_is_not_the_deadline_and_one_from_nowhere_is_marked(section, json_file):
    inbox = json_file(
        [{"id": "a", "from": "Al", "subject": "Minutes | 2026-01-05", "body": "By 9 April, please."}]
    )
    text = "- Al, “Minutes | 2026-01-05”: sign by 9 April [a]\n- 2026-04-23: sign [a]\n- Soon: sign [a]"
    items = section("Deadlines", text, inbox=inbox)
    assert [(item.due, bool(item.warning)) for item in items] == [
        (date(2026, 4, 9), False),
        (date(2026, 4, 23), True),
        (None, True),
    ]
    assert {item.subject for item in items} == {"Minutes | 2026-01-05"}


def test_code_supplies_an_events_time_and_a_tasks_title(section):
    events = section("Schedule", "- 10:00–10:15 Team stand-up (Room 4)\n- 2pm: Museum renewal")
    named = [item.text for item in events if not item.restored]
    assert named == [
        "09:30–09:45 Team stand-up (Kitchen table)",
        "14:00–15:00 Harbour Museum renewal call (Video call)",
    ]
    first, second, *_ = section(
        "Tasks", "- Buy a yacht (due today) [t5]\n- [ ] Read the designer's portfolio"
    )
    assert (first.text, second.cites) == ("Book the bike in for a service (low priority)", ("t3",))


def test_words_outside_the_lists_are_kept_and_marked_as_unchecked(assembled):
    brief = assembled("You fly to Oslo today.\n## Needs a reply\nNone.\n\nBring a coat!\n## FYI\n- Rain [m2]")
    assert (
        brief.needs_reply == [] and "The model says, unchecked: You fly to Oslo today." in brief.as_markdown()
    )
    assert all(words in brief.notes[-1] for words in ("unchecked", "Bring a coat!", "Rain [m2]"))


@pytest.mark.parametrize(
    "text",
    [
        "## Schedule\n- none",
        "## Needs a reply\n- The inbox is unavailable.",
        "## Needs a reply\n- Sender, “Subject”: what they ask. Suggested reply: one sentence. [message id]",
    ],
)
def test_a_section_that_was_not_answered_is_not_an_empty_one(assembled, text):
    brief = assembled(text)
    assert brief.gaps["Needs a reply"] == "left_out" and not brief.sections["Needs a reply"]
    assert "Nothing." not in brief.as_markdown()
