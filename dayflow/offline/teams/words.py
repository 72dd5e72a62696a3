"""Matching by shared words, which is all that the offline model knows of meaning."""

import re

COMMON = """a about after all am an and any anyone anything are as at be before by can could did do does
for from get got has have how i i'm if in is it it's its list me my need next now of on open or over s
should show so still tell that the their them there they this to up was we were what which who whom why
will with would you your"""
STOP = frozenset(COMMON.split())


def stems(text: str) -> set[str]:
    words = (word for word in re.findall(r"[^\W_]+", text.lower()) if word not in STOP and len(word) > 1)
    return {re.sub(r"(?<=...)(?:ies|ing|ed|es|s|e|y)$", "", word.removesuffix("s")) for word in words}
