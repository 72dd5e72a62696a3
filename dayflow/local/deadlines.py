"""From the words of a deadline to its date. A small model can copy "by Friday", but cannot count to it."""

import re
from contextlib import suppress
from datetime import date, timedelta

from dateutil.relativedelta import FR, MO, SU, relativedelta

from dayflow.brief.due import DATE, take_date

NUMBERS = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
SPAN = rf"\b(\d{{1,3}}|an?|{'|'.join(NUMBERS)}) (working |business )?(hour|day|week|month)s?\b"
SAME_DAY = r"\b(tonight|this (morning|afternoon|evening)|eod|cob|close of \w+|end of (the )?day)\b"
CLOCK = r"\b(noon|midday|midnight|\d\d?(:\d\d)? ?[ap]m|\d\d?:\d\d)\b"


def date_of(words: str, sent: date, order: str | None = None) -> date | None:
    """None unless the words settle it. `order` is "dmy" or "mdy", for a date such as 03/04/2026."""
    words = " ".join(words.lower().split())
    with suppress(ValueError, OverflowError):
        return _written(words, sent, order) or _counted(words, sent)
    return None


def _written(words: str, sent: date, order: str | None) -> date | None:
    if order and (found := re.search(r"\b(\d\d?)[./](\d\d?)[./](\d{4})\b", words)):
        parts = dict(zip(order, map(int, found.groups()), strict=True))
        with suppress(ValueError):
            return date(parts["y"], parts["m"], parts["d"])
    if any(not found["near"] for found in DATE.finditer(words)):
        return take_date(f"_ {words}", sent)[1]
    if found := re.search(r"\b(?:the|[a-z]+day) (\d\d?)(st|nd|rd|th)\b(?! of)", words):
        day = int(found[1])
        month: date = sent + relativedelta(months=day < sent.day)
        return month.replace(day=day)
    return None


def _counted(words: str, sent: date) -> date | None:
    """Counted from the day on which the mail was sent, which is not the day on which it is read."""
    if re.search(r"\b(before|after|from|of) (?!to)", words) and re.search(SPAN, words):
        return None  # counted from something else, as in "two days before the launch"
    later = re.search(r"\bnext\b", words)
    start: date = sent + relativedelta(days=1, weekday=MO) if later else sent
    named = take_date(words, sent if re.search("today|tomorrow", words) else start)[1]
    if span := re.search(SPAN, words):
        return _after(named or sent, *span.groups())
    if named:
        return named + timedelta(days="after tomorrow" in words)
    due: date | None = None
    if re.search(r"\b(end of (the |this |next )?month|month.end|this month|eom)\b", words):
        due = sent + relativedelta(months=bool(later), day=31)
    elif re.search(r"\b(end of (the |this |next )?week|this week|eow)\b", words):
        due = start + relativedelta(weekday=FR if start.weekday() <= 4 else SU)
    elif re.search(SAME_DAY, words) or re.fullmatch(rf"((by|before|until) )?{CLOCK}\W*", words):
        due = sent
    return due


def _after(start: date, number: str, working: str | None, unit: str) -> date:
    many = int(number) if number.isdigit() else NUMBERS.index(number) + 1 if number in NUMBERS else 1
    if not working:
        end: date = start + relativedelta(**{f"{unit}s": many} if unit != "hour" else {"days": many // 24})
        return end
    days = (start + relativedelta(days=step) for step in range(1, 2 * many + 4))
    return [start, *(day for day in days if day.weekday() <= 4)][many if unit == "day" else 0]
