"""The proof that nothing was missed: each message has a verdict in the table, or is named as unread."""

from collections.abc import Collection

from dayflow.run import Run
from dayflow.run.legs import Leg
from dayflow.text import count

MOST_NAMED = 5  # the JSON names them all
SKIPPED = ("skipped", "The model kept skipping messages. Try again, or try another --specialist-model.")


def report(run: Run, judged: Collection[str], reused: int, failure: tuple[str, str] | None) -> None:
    run.trace.messages.update(judged)
    run.trace.opened.add("inbox")
    unread = [id for id in run.sources.messages if id not in judged]
    triaged = len(judged) - reused
    run.extra["verdicts"] = {"triaged": triaged, "reused": reused, "unread": unread}
    if reused:
        run.notes.append(
            f"Reused {count(reused, 'stored verdict')}, and triaged {count(triaged, 'message')}."
        )
    if not unread:
        return
    code, problem = failure or SKIPPED
    if not judged:  # a failed leg of this name is how a brief learns that it has no inbox
        model = run.settings.specialist_model
        run.bill.legs.append(Leg("inbox", model, started=run.bill.seconds, error=code, problem=problem))
        return
    more = f" and {len(unread) - MOST_NAMED:,} more" if len(unread) > MOST_NAMED else ""
    run.notes.append(
        f"Unread: {', '.join(unread[:MOST_NAMED])}{more}. {problem} The next run goes on from here."
    )
