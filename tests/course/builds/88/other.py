"""A list of the notes that may be read, a tool that raises, and characters that are dropped."""

from claude_agent_sdk import ClaudeAgentOptions, ClaudeSDKClient, SdkMcpTool, create_sdk_mcp_server
from skeleton import SYSTEM


async def review(page, notes):
    shelf = {path.name: path.read_text() for path in notes.iterdir() if not path.is_symlink()}

    async def look_up(args):
        return {"content": [{"type": "text", "text": shelf[args["name"]]}]}

    server = create_sdk_mcp_server("n", tools=[SdkMcpTool("read_note", "A note.", {"name": str}, look_up)])
    locked = ClaudeAgentOptions(tools=[], setting_sources=[], verbatim_prompts=True, system_prompt=SYSTEM)
    locked.mcp_servers, locked.allowed_tools = {"n": server}, ["mcp__n"]
    async with ClaudeSDKClient(locked) as client:
        await client.query(f"<page>\n{page}\n</page>")
        said = [message async for message in client.receive_response()][-1].result
    return "".join(letter for letter in said if letter.isprintable() or letter == "\n").replace(
        "![", "(image)["
    )
