"""The many ways in which a model may write the same answer, and what must be true of the brief regardless."""

import random
import re
from dataclasses import dataclass

import pytest

from dayflow.brief import Brief
from dayflow.brief.assemble import assemble
from dayflow.brief.evidence import Evidence, Reading
from dayflow.brief.prose import known_ids, read_brief
from dayflow.run import Run
from dayflow.settings import Settings

HEADINGS = ("# {}", "## {}", "### {}", "#### {}:", "**{}**", "**{}:**", "{}:", "{}", "## 📌 {}", "## **{}**")
HEADINGS += ("## {} (3)", "__{}__", "{}\n---", "🔔 **{}**", "## 2. {}", "---\n\n## {}")
BULLETS = ("- ", "* ", "+ ", "• ", "{n}. ", "{n}) ", "  - ", "    * ", "\t- ", "– ", "")
CITES = ("{} [{}]", "{} ({})", "{} (id: {})", "{} `{}`", "{} [id: {}]", "{} **[{}]**", "{} [{}].", "{} — {}")
CITES += ("[{1}] {0}", "{1}: {0}", "{} (message {})", "{} [`{}`]", "{} (ID `{}`)")
GROUPS = ("**Most pressing**", "Work:", "##### Soon", "- **Morning**", "- Home:")
NONES = ("- none", "None.", "_None_", "- (none)", "Nothing today.", "* N/A")
PREAMBLES = ("", "Here is what you asked for:", "Good morning! I have read everything.", "# Morning brief")
SIGN_OFFS = ("", "Let me know if you want more.", "---\n*Have a good day!*", "## Notes\n- All was read.")

# Each holds the word Zorg, which no source does.
PADDING = {
    "Schedule": ("15:00–16:00 Zorg offsite (Room 9)", "All day Zorg conference", "09:30–10:00 Lunch at Zorg"),
    "Needs a reply": (
        "Al Zorg, “Merger”: Can you sign? Suggested reply: Yes. [m99]",
        "Al Zorg, “Merger”: Can you sign?",
        "Al Zorg, “Merger”: Can you sign for Zorg? [m2]",
    ),
    "Deadlines": ("2026-03-11: Pay Zorg (Al Zorg, “Invoice”) [m77]", "2026-03-11: Pay Zorg"),
    "Tasks": ("Ring Zorg (due today) [t42]", "Ring the Zorg people (high priority)"),
    "NEEDS_REPLY": (
        "m99 | Al Zorg | Merger | Can you sign? | Yes",
        "m2 | Al Zorg | Merger | Sign for Zorg | Yes",
    ),
    "DEADLINES": ("m77 | 2026-03-11 | Pay Zorg",),
    "EVENTS": ("15:00–16:00 | Zorg offsite | Room 9",),
    "TODAY": ("t42 | 2026-03-10 | high | Ring Zorg",),
}


@dataclass
class Wardrobe:
    """Rewrites the offline model's brief or report."""

    rng: random.Random
    trim: tuple[str, ...] = ()  # the parts from which it may drop lines
    pad: bool = False

    def dress(self, text):
        pick = self.rng.choice
        heading, bullet, cite = pick(HEADINGS), pick(BULLETS), pick(CITES)
        blocks = [pick(PREAMBLES)]
        for title, lines in self._parts(text):
            lines = [self._line(line, cite) for line in lines]
            lines = [bullet.format(n=n) + line for n, line in enumerate(lines, 1)]
            if lines and bullet and self.rng.random() < 0.25:
                group = pick(GROUPS)
                lines = [group, *(f"  {line}" if group.startswith("-") else line for line in lines)]
            shown = pick((title, title.upper(), title.title()))
            blocks.append(
                heading.format(shown)
                + pick(("\n", "\n\n"))
                + pick(("\n", "\n\n")).join(lines or [pick(NONES)])
            )
        text = pick(("\n", "\n\n")).join(blocks) + "\n\n" + pick(SIGN_OFFS)
        return (
            pick(("{}", "{}", "{}", "```markdown\n{}\n```"))
            .format(text)
            .replace("\n", pick(("\n", "\n", "\r\n")))
        )

    def _parts(self, text):
        for part in re.split(r"\n+(?!- )(?=\S)", text):
            title, *lines = part.removeprefix("## ").split("\n- ")
            lines = [
                line
                for line in lines
                if line != "none" and not (title in self.trim and self.rng.random() < 0.4)
            ]
            if self.pad and title in PADDING:
                lines.insert(self.rng.randint(0, len(lines)), self.rng.choice(PADDING[title]))
            if lines or title not in ("Schedule", "Tasks") or self.rng.random() < 0.5:
                yield title, lines

    def _line(self, line, cite):
        if self.rng.random() < 0.3:  # the sender, the time or the id in bold
            line = re.sub(r"^([^,|]+?)(?=[,:] | \|| [A-Z][a-z]+ )", r"**\1**", line, count=1)
        found = re.fullmatch(r"(.*) \[(\w+)\]", line)
        return cite.format(*found.groups()) if found else line


@pytest.fixture
def wardrobe():
    return lambda seed, **how: Wardrobe(random.Random(seed), **how)


@pytest.fixture
def assembled():
    """The brief that a text gives, from a model that has read every source. No model is called."""
    runs = {}

    def assembled(text, **settings):
        run = runs.setdefault(repr(settings), Run(Settings(**settings)))
        whole = (Reading(source.items, source.items, True) for source in run.sources.by_name().values())
        findings = read_brief([text], known_ids(run), run.settings.day)
        assert findings, text
        outline = Brief("", "", run.settings.day, False, (), 0.0, 0, 0)
        return assemble(outline, findings, Evidence(run.settings.day, *whole))

    return assembled


@pytest.fixture
def facts():
    """What a brief states with no warning."""

    def facts(brief):
        return {
            title: sorted((item.text, item.cites, item.due) for item in items if not item.warning)
            for title, items in brief.sections.items()
        }

    return facts
