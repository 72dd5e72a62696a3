"""A lesson's Markdown in a terminal."""

import textwrap
from typing import ClassVar

from rich.console import Console, ConsoleOptions, RenderResult
from rich.markdown import CodeBlock, Markdown, MarkdownElement
from rich.syntax import Syntax


class Listing(CodeBlock):
    """No margins, so that 80 columns of output fit in 80. A longer line continues under its own indent."""

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        lines = []
        for line in str(self.text).rstrip().split("\n"):
            indent = " " * min(len(line) - len(line.lstrip()) + 4, options.max_width // 2)
            lines.append(
                textwrap.fill(line, options.max_width, subsequent_indent=indent, break_on_hyphens=False)
            )
        yield Syntax("\n".join(lines), self.lexer_name, theme="ansi_dark", word_wrap=True)


class Page(Markdown):
    elements: ClassVar[dict[str, type[MarkdownElement]]] = Markdown.elements | {"fence": Listing}
