"""The one endpoint that every entry calls. Counting happens here, where no nested call can hide."""

import json

from dayflow.arena import chat, script
from dayflow.offline import Exchange, OfflineModel, Request, strict, wire
from dayflow.offline.meter import Meter
from dayflow.offline.request import Json
from dayflow.offline.transport import Connection


class ArenaEndpoint(OfflineModel):
    """The offline model's server, with the arena's script and a second protocol."""

    def __init__(self) -> None:
        super().__init__(script.decide)

    def take(self) -> list[Exchange]:
        """Everything since the last take. The next trial starts with a cold cache."""
        taken = list(self.exchanges)
        self.exchanges.clear()
        self.meter = Meter()
        return taken

    def post(self, client: Connection, data: bytes) -> None:
        if client.path != "/v1/chat/completions":
            return super().post(client, data)
        try:
            sent = json.loads(data)
            body = chat.as_messages(sent)
            strict.check(body)
        except (ValueError, LookupError, TypeError, AttributeError, strict.Refused) as error:
            return client.send_json(400, wire.error(400, f"Not a valid chat completion request: {error!r}"))

        # The script reads the translation. The bill is for the tools as they were sent.
        request, billed = Request(body), body | {"tools": sent.get("tools") or []}
        message = wire.message(request, self.decide(request), {"input_tokens": prompt_tokens(billed)})
        headers = {name.lower(): value for name, value in client.headers.items()}
        self.exchanges.append(
            Exchange(Request(billed), headers, status=200, reply=message, usage=message["usage"])
        )
        reply = chat.completion(message)
        if not sent.get("stream"):
            return client.send_json(200, reply)
        client.start_stream()
        client.send_chunk(f"data: {json.dumps(chat.as_chunk(reply))}\n\ndata: [DONE]\n\n".encode())
        client.send_chunk(b"")


def prompt_tokens(body: Json) -> int:
    """The size of a prompt, cached or not."""
    return sum(Meter().prompt_usage(body).values())
