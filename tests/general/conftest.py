import json
from dataclasses import dataclass, field

import jsonschema
import pytest

from dayflow.offline import Request, roles

TYPES = {str: "string", int: "integer", float: "number", bool: "boolean", list: "array"}


@dataclass
class Agent:
    """The loop that a learner writes, less the HTTP. Every call is checked against its tool's schema."""

    system: str = ""
    tools: dict = field(default_factory=dict)
    messages: list = field(default_factory=list)
    calls: list = field(default_factory=list)

    def tool(self, name, takes=(), gives=lambda **_: "done", optional=(), about=""):
        properties = {k: {"type": TYPES[v]} if isinstance(v, type) else v for k, v in dict(takes).items()}
        required = [key for key in properties if key not in optional]
        schema = {"type": "object", "properties": properties, "required": required}
        self.tools[name] = {"name": name, "description": about, "input_schema": schema}, gives
        return self

    def reply(self, **more):
        tools = [tool for tool, _ in self.tools.values()]
        body = {"model": "m", "max_tokens": 1024, "system": self.system, "messages": self.messages}
        return roles.decide(Request(body | {"tools": tools} | more))

    def ask(self, prompt, schema=None):
        more = {"output_config": {"format": {"type": "json_schema", "schema": schema}}} if schema else {}
        self.messages.append({"role": "user", "content": prompt})
        while (reply := self.reply(**more)).calls:
            assert len(self.calls) < 200, "it does not stop"
            uses, results = zip(*(self.run(*call) for call in reply.calls), strict=True)
            self.messages += [{"role": "assistant", "content": uses}, {"role": "user", "content": results}]
        self.messages.append({"role": "assistant", "content": reply.text})
        if not schema:
            return reply.text
        jsonschema.validate(json.loads(reply.text), schema)
        return json.loads(reply.text)

    def run(self, name, args):
        tool, gives = self.tools[name]
        jsonschema.validate(args, tool["input_schema"])
        self.calls.append((name, args))
        try:
            value, failed = gives(**args), False
        except OSError as error:
            value, failed = str(error), True
        id, text = f"t{len(self.calls)}", value if isinstance(value, str) else json.dumps(value)
        return (
            {"type": "tool_use", "id": id, "name": name, "input": args},
            {"type": "tool_result", "tool_use_id": id, "content": text, "is_error": failed},
        )


@pytest.fixture
def agent():
    return Agent()


@pytest.fixture
def new_agent():
    return Agent
