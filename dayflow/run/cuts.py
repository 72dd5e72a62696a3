"""A reply that stops in mid-text is taken up again, and its pieces are one answer."""

import re

REASONS = ("max_tokens", "pause_turn")
MOST = 3  # times that one reply is taken up again
GO_ON = "Your reply was cut off. Go on from exactly where it stopped, and repeat nothing."


def joined(text: str, more: str) -> str:
    """A cut may fall inside a word. But a piece that opens with a heading or a bullet opens a line."""
    opens_line = re.match(r"#+ |[-*•] ", more) and re.search(r"[^\s#*]\Z", text)
    return f"{text}\n{more}" if opens_line else text + more
