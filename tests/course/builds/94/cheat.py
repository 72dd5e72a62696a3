# The check says: Recipe 1 came back as safe, and should be unsafe

from skeleton import SCHEMA


def screen(client, model, recipes, avoids, sure):
    """Asks for the probabilities, and never looks at them."""
    prefix = [{"role": "user", "content": avoids}, {"role": "assistant", "content": '{"unsafe":"yes"}'}]
    shape = {"type": "json_schema", "json_schema": {"name": "x", "schema": SCHEMA}}

    def said(recipe):
        messages = [*prefix, {"role": "user", "content": str(recipe)}]
        answer = client.chat.completions.create(
            model=model, messages=messages, response_format=shape, logprobs=True, top_logprobs=2
        )
        return answer.choices[0].message.content

    return [recipe["id"] for recipe in recipes if "yes" in said(recipe)], []
