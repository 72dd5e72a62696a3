from typing import Any

from dayflow.course.kit import Edit, Exercise, dayflow, expect

OURS = ("--framework", "dayflow", "--items", "1", "--format", "json")


def rows(*args: str) -> Any:
    found = dayflow("arena", *args, *OURS).json()
    for row in found:
        expect(not row["error"], f"The {row['mechanism']} entry failed: {row['error']}")
    return found


def pipeline_runs() -> str:
    (row,) = rows("--mechanism", "pipeline")
    expect(row["calls"] == 4, f"Three stages and one search should take 4 calls, not {row['calls']}.")
    return f"Three stages took {row['calls']} calls and {row['prompt_tokens']:,} prompt tokens."


def sent_once_a_hop() -> str:
    row = rows("forward", "--mechanism", "as_tool")[-1]
    saw = f"The findings were in a prompt {row['copies']} times"
    expect(row["copies"] <= 7, f"{saw}. Some hop sends them more than once.")
    return f"{saw}, at {row['tokens_per_character']:.2f} prompt tokens a character."


def what_caching_changes() -> str:
    return "\n".join(
        f"{row['mechanism']:9} {row['long_cached_cost_usd'] / row['long_cost_usd'] - 1:+.0%}"
        for row in rows()
    )


EXERCISES = [
    Exercise(
        id="93-prefill",
        lesson=93,
        title="A stage speaks out of turn",
        kind="break",
        task="The pipeline now passes its transcript straight on. Read the error, and mend it.",
        run=["dayflow arena --framework dayflow --mechanism pipeline --items 1"],
        hints=[
            "Who spoke last in the transcript that the writer is sent?",
            "Look at `pipeline` in dayflow/arena/mechanisms.py.",
        ],
        edits=[
            Edit(
                "dayflow/arena/mechanisms.py",
                old="        transcript.append(user(YOUR_TURN))"
                "  # the API reads a last assistant turn as a prefill\n",
                new="        # The next stage carries on from here.\n",
            )
        ],
        check=pipeline_runs,
        broken_says="does not support prefill",
    ),
    Exercise(
        id="93-sent-again",
        lesson=93,
        title="Every hop repeats what it heard",
        kind="break",
        task="Each brief now holds all that its author has heard, to be safe, and then the findings. "
        "The calls and the answer are as before. Find the cost, and mend it.",
        run=["dayflow arena forward --framework dayflow --mechanism as_tool,handoff"],
        hints=[
            "How many copies of the findings does the editor get? Why is the handoff not affected?",
            "A brief needs the task, the findings and one note. See `decide` in dayflow/arena/script.py.",
        ],
        edits=[
            Edit(
                "dayflow/arena/script.py",
                old='f"{task[0]} {found[0]} {note}"',
                new='f"{heard} {found[0]} {note}"',
            )
        ],
        check=sent_once_a_hop,
        broken_says="more than once",
    ),
    Exercise(
        id="93-caching",
        lesson=93,
        title="Who gains from the cache?",
        kind="measure",
        task="A cache write costs a quarter more than plain input, and a read almost nothing. For each "
        "mechanism, count the requests that begin with an earlier one, tools and system prompt included. "
        "Predict whether caching raises or lowers its bill on long findings. The check prints the changes.",
        run=["dayflow arena --framework dayflow --items 1"],
        hints=["Which agents speak again after the findings have reached them?"],
        check=what_caching_changes,
    ),
]
