# The check says: sent the model nothing

from skeleton import Answer
from supper.tools import dispatch


def sdk_tool(name):
    return name


async def run_agent(system, prompt, tools=(), model="", max_turns=6):
    """Runs the tools itself, with no model."""
    return Answer(str([dispatch(name, {}) for name in tools]), 0.01)
