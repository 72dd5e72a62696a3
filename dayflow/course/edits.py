"""An exercise's edit, and how to take it back out of a file that the learner has worked on since."""

from dataclasses import dataclass
from difflib import SequenceMatcher


@dataclass(frozen=True)
class Edit:
    """Replace `old`, which is in the file exactly once, with `new`."""

    path: str
    old: str
    new: str

    def fits(self, text: str) -> bool:
        return text.count(self.old) == 1

    def apply(self, text: str) -> str:
        return text.replace(self.old, self.new, 1)

    def seems_applied(self, text: str) -> bool:
        return self.new in text and (self.old in self.new or self.old not in text)

    def lines(self, original: str) -> tuple[int, int]:
        """The range of lines that hold `old`."""
        first = original.count("\n", 0, original.index(self.old))
        return first, first + self.old.removesuffix("\n").count("\n") + 1


def undo_untouched(edit: Edit, text: str, original: str) -> str | None:
    """Swap the lines back if they are just as `break` left them.

    Whole lines, or the learner's `max_turns=30` would pass for the exercise's `max_turns=3`.
    """
    first, end = edit.lines(original)
    good = "\n" + "".join(_lines(original)[first:end])
    bad = edit.apply(good)
    if bad.endswith("\n") and f"\n{text}".count(bad) == f"\n{edit.apply(original)}".count(bad) == 1:
        return f"\n{text}".replace(bad, good)[1:] if edit.seems_applied(text) else None
    return None


def undo(edit: Edit, text: str, original: str) -> str:
    """Put the edit's lines back as `original` has them, whatever stands there now. Keep all others."""
    first, end = edit.lines(original)
    was, now = _lines(original), _lines(text)
    result = []
    for kind, i, i_end, j, j_end in SequenceMatcher(None, was, now, autojunk=False).get_opcodes():
        if kind == "insert":
            ours = (
                first < i < end
                or (i == first and edit.new.endswith(edit.old))
                or (i == end and edit.new.startswith(edit.old))
            )
            result += [] if ours else now[j:j_end]
        elif kind == "equal" or i_end <= first or i >= end:
            result += now[j:j_end]
        else:
            # The change may run on into neighbouring lines, which are the learner's.
            above, below = max(first - i, 0), max(i_end - end, 0)
            if above + below > j_end - j:
                result += was[i:i_end]
            else:
                result += now[j : j + above] + was[i + above : i_end - below] + now[j_end - below : j_end]
    return "".join(result)


def _lines(text: str) -> list[str]:
    *whole, last = text.split("\n")  # splitlines() would also split at a form feed
    return [line + "\n" for line in whole] + ([last] if last else [])
