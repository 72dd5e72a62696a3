"""The two parts in the shard engine: a specialist with a page in its request, and the opening line."""

import json
from contextlib import suppress
from datetime import date

from dayflow.offline.request import Json, Reply, Request
from dayflow.offline.triage import triage


def answer(request: Request) -> Reply | None:
    if "StructuredOutput" in request.tools and request.takes("StructuredOutput", "verdicts"):
        page = [line for line in _json_lines(request) if "id" in line]
        return Reply(calls=(("StructuredOutput", _verdicts(page, request.today or date.today())),))
    if "opening line" in request.system and not request.tools:
        return next((Reply(_opening(digest)) for digest in _json_lines(request)), None)
    return None


def _json_lines(request: Request) -> list[Json]:
    found = []
    for line in request.task.split("\n"):
        if line.startswith("{"):
            with suppress(ValueError):
                found.append(json.loads(line))
    return found


def _verdicts(page: list[Json], today: date) -> Json:
    verdicts: list[Json] = []
    rest: dict[str, list[str]] = {}
    for message in page:
        reading = triage(message, today)
        verdict: Json = {"ask": reading.gist, "reply": reading.reply} if reading.needs_reply else {}
        if reading.due:
            verdict["due"] = str(reading.due)
            if reading.what != verdict.get("ask"):
                verdict["what"] = reading.what
        if verdict:
            verdicts.append({"id": message["id"], "kind": reading.kind, **verdict})
        else:
            rest.setdefault(reading.kind, []).append(message["id"])
    return {"verdicts": verdicts, "rest": rest}


def _opening(digest: Json) -> str:
    replies, deadlines, events = (digest.get(name, {}) for name in ("Needs a reply", "Deadlines", "Schedule"))
    sentences = []
    if replies.get("first"):
        sentences.append(f"Start with {replies['first'][0].partition('”')[0]}”.")
    if replies.get("count") or deadlines.get("count"):
        waiting, due = replies.get("count", 0), deadlines.get("count", 0)
        sentences.append(
            f"{waiting:,} {'message needs' if waiting == 1 else 'messages need'} a reply, "
            f"and your mail sets {due:,} deadline{'' if due == 1 else 's'}."
        )
    if clash := next((event for event in events.get("first", []) if ". Clashes with " in event), None):
        sentences.append(f"Watch for the clash at {clash.partition('–')[0]}.")
    return " ".join(sentences) or "Nothing that was read is pressing."
