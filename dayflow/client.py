"""The `anthropic` client for a run, and one billed request on it."""

import ssl
from typing import Any

import anthropic
import httpx2
from anthropic.types import Message

from dayflow import failures
from dayflow.endpoint import KEYS, OFFLINE_KEY, RETRIES, Endpoint, require_key
from dayflow.legs import Leg

# The last is the client's note to itself, on how to wrap the reply.
OFFLINE_HEADERS = {
    "accept",
    "anthropic-version",
    "content-length",
    "content-type",
    "x-stainless-raw-response",
}


def connect(endpoint: Endpoint) -> anthropic.AsyncAnthropic:
    if endpoint.offline_url is None:
        require_key(*KEYS)
        return anthropic.AsyncAnthropic(max_retries=RETRIES)

    async def own_headers_only(request: httpx2.Request) -> None:
        # The client adds ANTHROPIC_CUSTOM_HEADERS from the environment, whatever else it is told.
        kept = {name: value for name, value in request.headers.items() if name in OFFLINE_HEADERS}
        request.headers = httpx2.Headers(
            kept | {"host": request.url.netloc.decode(), "x-api-key": OFFLINE_KEY}
        )

    trust_nobody = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)  # plain HTTP has no use for certificates
    http = anthropic.DefaultAsyncHttpxClient(
        trust_env=False, verify=trust_nobody, event_hooks={"request": [own_headers_only]}
    )
    return anthropic.AsyncAnthropic(
        base_url=endpoint.offline_url,
        api_key=OFFLINE_KEY,
        max_retries=RETRIES,
        http_client=http,
        open_telemetry=False,
    )


async def send(client: anthropic.AsyncAnthropic, leg: Leg, **request: Any) -> Message:
    """Stream one reply, and bill the leg for as much of it as arrived."""
    usage: dict[str, Any] = {}
    try:
        async with client.messages.stream(model=leg.model, **request) as stream:
            async for event in stream:
                if event.type in ("message_start", "message_delta"):
                    usage = stream.current_message_snapshot.usage.model_dump()
            if not usage:
                raise failures.api_error(leg, None, "the answer was not a Messages API stream")
            return await stream.get_final_message()
    except anthropic.APIStatusError as error:
        # An error in the middle of a stream comes under the stream's own status, 200.
        raise failures.api_error(leg, 500 if usage else error.status_code, error.message) from error
    except (anthropic.APIConnectionError, httpx2.TransportError) as error:
        raise failures.api_error(leg, None, str(error) or type(error).__name__) from error
    except ValueError as error:  # the client could not parse what came
        raise failures.bad_shape(leg, "a tool call was not valid JSON") from error
    finally:
        if usage:
            leg.turns += 1
            leg.bill(usage)
