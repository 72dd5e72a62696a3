"""Reads each output as its viewer would, and names whatever in it is more than text.

These share no code with `dayflow.text`: a check that did would share its mistakes.
"""

import unicodedata
from email import message_from_bytes, policy

from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser

STEERS_A_LINE = {"LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI"}
OUR_MARKDOWN = {"text", "code_inline", "strong", "inline", "heading", "paragraph", "blockquote"}
OUR_MARKDOWN |= {"bullet_list", "list_item"}
ACTIVE_HTML = "a, img, script, iframe, object, embed, link, form, svg, base, body style, body meta"
OUR_HEADERS = {"from", "to", "subject", "date", "in-reply-to", "references", "x-unsent", "mime-version"}
OUR_HEADERS |= {"content-type", "content-transfer-encoding"}


def in_terminal(text: str) -> list[str]:
    return [
        ascii(letter)
        for letter in sorted(set(text) - {"\n", "\t"})
        if unicodedata.category(letter) in ("Cc", "Cs", "Zl", "Zp")
        or unicodedata.bidirectional(letter) in STEERS_A_LINE
        or unicodedata.name(letter, "").startswith("TAG ")
    ]


def in_markdown(text: str) -> list[str]:
    parsed = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(text)
    tokens = [token for block in parsed for token in (block, *(block.children or ()))]
    kinds = {token.type.removesuffix("_open").removesuffix("_close") for token in tokens}
    return sorted(kinds - OUR_MARKDOWN)


def in_html(text: str) -> list[str]:
    page = LexborHTMLParser(text)
    handlers = [name for node in page.css("*") for name in node.attributes if name.startswith("on")]
    return [f"<{node.tag}>" for node in page.css(ACTIVE_HTML)] + handlers


def in_draft(data: bytes, recipient: str) -> list[str]:
    """Headers that Dayflow does not write, or writes only once, and anyone else that it would go to."""
    draft = message_from_bytes(data, policy=policy.default)
    names = [name.lower() for name in draft]
    added = [name for name in names if name not in OUR_HEADERS or names.count(name) > 1]
    return added + [to.addr_spec for to in draft["to"].addresses if to.addr_spec != recipient]
