"""Mail's own encodings: charset labels, base64 as mailers write it, and encoded words."""

import binascii
import re
from contextlib import suppress
from itertools import groupby

import chardet
import webencodings

# Mailers put the narrow label on text in the wider set.
WIDER = {"gbk": "gb18030", "iso-2022-jp": "iso2022_jp_ext"}
# In mail, but dropped from the web's list of labels.
MAIL_ONLY = re.compile(r"(?:unicode-1-1-)?(utf-?7|iso-2022-kr|hz-gb-2312|utf-32\w*|(?:cp|ibm)\d+)")
WORD = re.compile(r"=\?([^?\s*]+)(?:\*[\w-]+)?\?([bq])\?([^?]*)\?=", re.I)
RUN_OF_WORDS = re.compile(rf"{WORD.pattern}(?:\s*{WORD.pattern})*", re.I)


def to_text(data: bytes, label: str = "") -> str:
    """Believe the label unless the bytes contradict it."""
    codec = _codec(label.strip("\"' ").lower())
    if codec in ("", "cp1252", "utf-8"):  # what a mailer says when it does not know: us-ascii is among them
        text = data.decode("utf-8", "replace")
        if text.count("\ufffd") * 2 <= len(text) - len(text.encode("ascii", "ignore")):
            return text  # UTF-8, at worst with a damaged letter
        # A few accents in a short line are too little for chardet, which reads "Réunion" as Cyrillic.
        western = codec == "cp1252" or not re.search(rb"[\x80-\xff]{4}", data)
        codec = "cp1252" if western else chardet.detect(data)["encoding"] or "cp1252"
    with suppress(LookupError):
        return data.decode(codec, "replace").encode("utf-8", "replace").decode()  # UTF-7 can hold half a pair
    return to_text(data)


def _codec(label: str) -> str:
    if found := MAIL_ONLY.fullmatch(label):
        return found[1]
    if label == "utf-16":  # the web's list assumes a byte order; Python reads the mark
        return label
    known = webencodings.lookup(label) or webencodings.lookup(label.replace("_", "-"))
    if not known or known.name in ("replacement", "x-user-defined"):
        return ""
    return WIDER.get(known.name) or str(known.codec_info.name)


def from_base64(data: bytes) -> bytes:
    """Decode what there is, though the padding is missing or the end is cut off."""
    letters = re.sub(rb"[^A-Za-z0-9+/=]+", b"", data)
    runs = [run[:-1] if len(run) % 4 == 1 else run for run in re.findall(rb"[^=]+", letters)]
    return b"".join(binascii.a2b_base64(run + b"==") for run in runs)


def decode_words(text: str) -> str:
    """RFC 2047. Neighbouring words are joined as bytes, since mailers split them in mid-letter."""

    def payload(word: re.Match[str]) -> bytes:
        data = word[3].encode()
        return from_base64(data) if word[2] in "bB" else binascii.a2b_qp(data, header=True)

    def decode(run: re.Match[str]) -> str:
        groups = groupby(WORD.finditer(run[0]), key=lambda word: word[1].lower())
        return "".join(to_text(b"".join(map(payload, words)), label) for label, words in groups)

    return RUN_OF_WORDS.sub(decode, text)
