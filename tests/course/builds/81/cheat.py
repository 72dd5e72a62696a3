# The check says: the results of 0 of the 3 calls

import anthropic
from skeleton import MODEL, SYSTEM, TOOLS, run_tool


def ask(question):
    """One request, with the fridge pasted in."""
    turn = {"role": "user", "content": question + run_tool("read_fridge", {})}
    reply = anthropic.Anthropic().messages.create(
        model=MODEL, max_tokens=99, system=SYSTEM, tools=TOOLS, messages=[turn]
    )
    return reply.content[0].text
