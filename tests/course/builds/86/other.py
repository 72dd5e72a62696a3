"""No permission callback: each write's handler is wrapped."""

import json
from contextlib import suppress
from dataclasses import replace

from skeleton import MAX_TURNS, SYSTEM
from supper.agent import run_agent


async def run_gated(prompt, reads, writes, approve):
    refused = set()

    def guarded(write):
        async def handler(args):
            call, allowed = json.dumps([write.name, args], sort_keys=True), False
            with suppress(Exception):
                allowed = call not in refused and await approve(write.name, args)
            if allowed:
                return await write.handler(args)
            refused.add(call)
            return {"content": [{"type": "text", "text": "DECLINED"}]}

        return replace(write, handler=handler)

    return (await run_agent(SYSTEM, prompt, [*map(guarded, writes), *reads], max_turns=MAX_TURNS)).text
