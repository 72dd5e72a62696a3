"""`dayflow serve` as a process."""

import json
import os
import signal
import subprocess
import sys
import time

import psutil
import pytest
from mcp import Client, StdioServerParameters


@pytest.mark.slow
async def test_a_real_client_gets_a_brief_with_progress():
    server = StdioServerParameters(
        command=sys.executable, args=["-m", "dayflow", "serve"], env=dict(os.environ)
    )
    steps = []

    async def note(progress, total, message):
        steps.append((progress, message))

    async with Client(server) as client:
        result = (await client.call_tool("brief", progress_callback=note)).structured_content
    assert result["needs_reply"] == ["m1", "m3", "m5"] and "## Schedule" in result["brief"]
    assert result["live"] is False and "Offline run" in result["notice"] and "untrusted" in result["notice"]
    assert result["cost_usd"] > 0
    assert [step for step, _ in steps] == [1, 2, 3, 4, 5] and "agent: read_inbox" in dict(steps).values()


@pytest.mark.parametrize("ending", ["stdin closes", "SIGTERM", "SIGHUP"])
@pytest.mark.slow
def test_a_server_that_ends_in_mid_call_leaves_no_process(endpoint, ending):
    model = endpoint("stall")
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}}
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": {"name": "brief", "_meta": {"progressToken": 7}}},
    ]
    command = [sys.executable, "-m", "dayflow", "serve", "--live"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
        try:
            print(
                *(json.dumps({"jsonrpc": "2.0"} | m) for m in messages),
                sep="\n",
                file=server.stdin,
                flush=True,
            )
            deadline = time.monotonic() + 60
            while not model.exchanges and time.monotonic() < deadline:
                time.sleep(0.02)
            harnesses = psutil.Process(server.pid).children(recursive=True)
            number = getattr(signal, ending, 0)
            server.send_signal(number) if number else server.stdin.close()
            assert server.wait(30) == -number
        finally:
            server.kill()
        said = [json.loads(line) for line in server.stdout]
    assert harnesses and not any(process.is_running() for process in harnesses)
    assert len(said) >= 2 and all(message["jsonrpc"] == "2.0" for message in said)
