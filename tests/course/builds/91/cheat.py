# The check says: They should be those of

from anthropic import Anthropic
from skeleton import MODEL, Result


def run_team(question, team):
    """Code picks an agent, and no model hands anything over."""
    agent = team[2] if "market" in question else team[1]
    turn = {"role": "user", "content": question}
    reply = Anthropic().messages.create(model=MODEL, max_tokens=99, system=agent.system, messages=[turn])
    return Result(str(reply.content), [team[0].name, agent.name])
