"""One small question to a local model, with a schema for its answer, and how sure it was of that answer."""

import math
import os

from openai import OpenAI

URL = os.environ.get("DAYFLOW_LOCAL_URL", "http://127.0.0.1:11434")
SCHEMA = {
    "type": "object",
    "properties": {"needs_answer": {"enum": ["yes", "no"]}},
    "required": ["needs_answer"],
}
# The same words start every request, so the server reads them only once.
PREFIX = [
    {"role": "system", "content": "You sort Sam's mail. Say yes if the sender asks Sam for something."},
    {"role": "user", "content": "Sam, which day suits you for the review?"},
    {"role": "assistant", "content": '{"needs_answer":"yes"}'},
    {"role": "user", "content": "Thanks Sam, that is all I needed."},
    {"role": "assistant", "content": '{"needs_answer":"no"}'},
]

client = OpenAI(base_url=f"{URL}/v1", api_key="none")  # the client wants a key, and the server ignores it
model = os.environ.get("DAYFLOW_MODEL") or client.models.list().data[0].id

for mail in ("Sam, can you send the figures?", "Lunch was lovely. See you soon!", "Your parcel has left."):
    answer = client.chat.completions.create(
        model=model,
        messages=[*PREFIX, {"role": "user", "content": mail}],
        response_format={"type": "json_schema", "json_schema": {"name": "verdict", "schema": SCHEMA}},
        temperature=0,
        logprobs=True,
        top_logprobs=5,
    ).choices[0]
    # At the token that held the verdict, the server lists what else the model might have written.
    verdict = next(token for token in answer.logprobs.content if token.token in ("yes", "no"))
    chance = sum(math.exp(each.logprob) for each in verdict.top_logprobs if each.token == "yes")
    print(f"{mail:32} {answer.message.content:23} chance of yes: {chance:.2f}")
