# The check says: Just bread and butter should be written

from supper.agent import run_agent


async def run_gated(prompt, reads, writes, approve):
    """Leaves the gate to the prompt."""
    return (await run_agent("Never write without a yes.", prompt, [*reads, *writes], max_turns=8)).text
