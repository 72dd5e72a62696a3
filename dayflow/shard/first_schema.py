"""Verdicts that were given under this schema are still good. It is part of their key, so never edit it."""

_NO_REPLY = ("personal", "newsletter", "promotion", "automated")
_IDS = {"type": "array", "items": {"type": "string"}}
_VERDICT = {
    "id": {"type": "string"},
    "kind": {"enum": ["request", *_NO_REPLY]},
    "ask": {"type": "string", "description": "For a request: what they ask, in one sentence"},
    "reply": {"type": "string", "description": "For a request: a suggested reply, in one sentence"},
    "due": {"type": "string", "description": "For a deadline: YYYY-MM-DD"},
    "what": {"type": "string", "description": "For a deadline: what is due, if that is not the ask"},
}
FIRST_SCHEMA = {
    "type": "object",
    "properties": {
        "verdicts": {
            "type": "array",
            "items": {"type": "object", "properties": _VERDICT, "required": ["id", "kind"]},
        },
        "rest": {"type": "object", "properties": dict.fromkeys(_NO_REPLY, _IDS)},
    },
    "required": ["verdicts", "rest"],
}
