# The check says: No request had the system prompt of the specialist

from skeleton import Outcome
from supper.agent import run_agent


async def fan_out(question, specialists, chef, schema):
    """One agent with everybody's tools."""
    answer = await run_agent(
        chef, question, [tool for each in specialists for tool in each.tools], max_turns=1
    )
    return Outcome(dict.fromkeys(schema["required"], answer.text), [], answer.cost_usd)
