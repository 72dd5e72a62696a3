"""The readable text of a message, whatever its MIME structure.

Parts are cut out of the bytes by their boundary. `email.parser` would go through every attachment line by
line, and recurse as deep as the sender likes.
"""

import binascii
import re
from collections.abc import Iterator
from contextlib import suppress
from email.message import Message as Fields
from email.utils import collapse_rfc2231_value
from itertools import chain

from dayflow.sources.files import MEGABYTE
from dayflow.sources.mail import html_text, quotes
from dayflow.sources.mail.encodings import decode_words, from_base64, to_text
from dayflow.sources.mail.headers import Headers, split

PART_LIMIT = 500
DEPTH_LIMIT = 100
TEXT_LIMIT = 10 * MEGABYTE  # HTML can hold whole pictures
TOO_COMPLEX = "[This message has too many parts. The rest were not read.]"

# A plain part that only points at the HTML one.
STUB = re.compile(r"\b(html|browser|plain.text|mime|e?-?mail (client|reader|program)|view th(is|e))\b", re.I)
MARKUP = re.compile(r"\s*<(!doctype html|html)\b", re.I)


def body(headers: Headers, content: memoryview) -> str:
    return Reader(headers).text(headers, content)


class Reader:
    """Walks one message, and keeps count of its parts."""

    def __init__(self, headers: Headers) -> None:
        self.subject = headers.text("subject")
        self.in_thread = bool(headers.raw("in-reply-to") or headers.raw("references"))
        self.parts = self.tags = 0
        self.in_forward = False

    def text(self, headers: Headers, content: memoryview, depth: int = 0, default: str = "text/plain") -> str:
        self.parts += 1
        if depth > DEPTH_LIMIT or self.parts > PART_LIMIT:
            return TOO_COMPLEX
        kind = _kind(headers) or default
        if kind.endswith(("/encrypted", "pkcs7-mime")):
            return "[Encrypted or sealed message. Open it in your mail program.]"
        if kind.startswith("multipart/"):
            return self._multipart(kind, headers, content, depth)
        name = _parameter(headers, "content-disposition", "filename")
        name = " ".join(decode_words(name or _parameter(headers, "content-type", "name")).split())
        if kind in ("message/rfc822", "message/global") or name.lower().endswith(".eml"):
            return self._forward(*split(_decoded(headers, content)), depth)
        attached = headers.raw("content-disposition").lower().startswith("attachment")
        if kind in ("text/plain", "text/html") and not (attached and depth):
            return self._prose(kind, headers, content)
        if kind.endswith("-signature") or (kind.startswith("image/") and headers.raw("content-id")):
            return ""
        return "[Calendar invitation]" if kind == "text/calendar" else f"[Attachment: {name or kind}]"

    def _multipart(self, kind: str, headers: Headers, content: memoryview, depth: int) -> str:
        default = "message/rfc822" if kind == "multipart/digest" else "text/plain"
        texts: list[tuple[str, str]] = []
        for part in _parts(content, _parameter(headers, "content-type", "boundary")):
            part_headers, part_content = split(part)
            texts.append((_kind(part_headers), self.text(part_headers, part_content, depth + 1, default)))
            if self.parts > PART_LIMIT:
                break
        if not texts:  # the boundary never appears
            return self._prose("text/plain", headers, content)
        texts = [(part_kind, text) for part_kind, text in texts if text]
        if kind == "multipart/alternative" and texts:
            return _best(texts)
        return "\n\n".join(text for _, text in texts)

    def _forward(self, headers: Headers, content: memoryview, depth: int) -> str:
        outer, self.in_forward = self.in_forward, True
        text = self.text(headers, content, depth + 1)
        self.in_forward = outer
        lines = [f"{name}: {value}" for name in ("From", "Date", "Subject") if (value := headers.text(name))]
        return "\n".join(["---------- Forwarded message ----------", *lines, "", text])

    def _prose(self, kind: str, headers: Headers, content: memoryview) -> str:
        data = bytes(_decoded(headers, content[:TEXT_LIMIT]))
        label = _parameter(headers, "content-type", "charset")
        if not label and (meta := re.search(rb"""<meta[^<>]+charset=["']?([\w-]+)""", data[:2000], re.I)):
            label = meta[1].decode()
        text = to_text(data, label).removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
        if kind == "text/html" or MARKUP.match(text):
            if self.tags > html_text.TAG_LIMIT:
                return TOO_COMPLEX
            self.tags += text.count("<")
            text = html_text.visible_text(text)
        text = text[:MEGABYTE]
        if _parameter(headers, "content-type", "format").lower() == "flowed":
            text = _unflow(text, _parameter(headers, "content-type", "delsp").lower() == "yes")
        text = text.replace("\u00a0", " ").replace("\0", "")
        if not self.in_forward:
            text = quotes.trim(text, self.subject, self.in_thread)
        return re.sub(r"\n{3,}", "\n\n", "\n".join(line.rstrip() for line in text.split("\n"))).strip()


def _best(versions: list[tuple[str, str]]) -> str:
    """The plain version, unless it is a stub or a teaser for a fuller one."""
    plain = next((text for kind, text in versions if kind in ("text/plain", "")), "")
    rich = next((text for kind, text in versions if kind.startswith(("text/html", "multipart/"))), "")
    is_stub = (len(plain) < 300 and STUB.search(plain)) or len(plain) * 3 < len(rich)
    return rich if rich and is_stub else plain or versions[0][1]


def _parts(content: memoryview, boundary: str) -> Iterator[memoryview]:
    if not boundary:
        return
    line = rb"--%s(--)?[ \t]*(?:\r?\n|\Z)" % re.escape(boundary.encode())
    first = re.match(line, content)
    start = None
    for found in chain([first] if first else [], re.finditer(rb"\n" + line, content)):
        if start is not None:
            yield content[start : found.start()]
        if found[1]:
            return
        start = found.end()
    if start is not None:  # the message was cut off before its closing boundary
        yield content[start:]


def _kind(headers: Headers) -> str:
    found = re.match(r"[\w.+-]+/[\w.+-]+", headers.raw("content-type").lower())
    return found[0] if found else ""


def _parameter(headers: Headers, header: str, name: str) -> str:
    value = headers.raw(header)
    if name in value.lower():
        fields = Fields()
        fields[header] = value
        with suppress(ValueError, TypeError):  # RFC 2231 pieces that do not fit together
            return collapse_rfc2231_value(fields.get_param(name, "", header)).strip()
    return ""


def _decoded(headers: Headers, content: memoryview) -> bytes | memoryview:
    encoding = headers.raw("content-transfer-encoding").lower()
    if "base64" in encoding:
        # A mailing list may add its footer after the encoded text.
        return from_base64(re.split(rb"\n(?:--|__)", bytes(content), maxsplit=1)[0])
    if "quoted-printable" in encoding:
        return binascii.a2b_qp(re.sub(rb"=[ \t]++(?=\r?\n)", b"=", content))  # a relay may pad the lines
    return content


def _unflow(text: str, delete_space: bool) -> str:
    """RFC 3676: a line that ends in a space goes on in the next, if that is quoted as deeply."""
    pieces: list[str] = []
    open_depth = None
    for line in text.split("\n"):
        depth = len(line) - len(line.lstrip(">"))
        words = line[depth:].removeprefix(" ")
        if depth != open_depth or words == "-- ":
            pieces.append("\n" + ">" * depth + " " * bool(depth))
        flows = words.endswith(" ") and words != "-- "
        pieces.append(words[:-1] if flows and delete_space else words)
        open_depth = depth if flows else None
    return "".join(pieces)
