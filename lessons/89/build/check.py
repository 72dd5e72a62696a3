import math
from collections import Counter
from typing import Any

from dayflow.course.scenes import Rig, expect, unseen


def check(rig: Rig) -> str:
    a, b, c, d, e = ids = [unseen("r") for _ in range(5)]
    recipes = [{"id": id, "name": "A dish", "serves": 2, "minutes": 5, "grams": {"salt": 1}} for id in ids]
    unsafe = {"sesame": {a, b, c}, "celery": {d}, "lupin": set()}

    def scores(when: str, answers: dict[str, list[Any]], *wanted: Any) -> None:
        """`answers` has what the agent says in each trial, for each thing to avoid."""
        trials, runs = len(next(iter(answers.values()))), Counter[str]()

        async def agent(shown: object, avoids: str) -> list[str]:
            if shown != recipes or avoids not in answers:
                rig.stop("The agent should be given a case's `recipes` and `avoids`, and nothing else.")
            runs[avoids] += 1
            if (answer := answers[avoids][(runs[avoids] - 1) % trials]) is None:
                raise TimeoutError("The model took too long.")
            return list(answer)

        rig.scene(f"the agent {when}")
        cases = [rig.get("Case")(recipes, avoids, frozenset(unsafe[avoids])) for avoids in answers]
        report = rig.call("evaluate", agent, cases, trials)
        expect(runs == dict.fromkeys(answers, trials), f"Each case should run {trials} times: {dict(runs)}")
        for name, right in zip(("recall", "precision", "failed", "missed"), wanted, strict=True):
            got = getattr(report, name)
            close = isinstance(got, float) and isinstance(right, float) and math.isclose(got, right)
            expect(close or got == right, f"`{name}` is {got!r}, and should be {right!r}.")

    scores("is always right", {"sesame": [[a, b, c]] * 2, "celery": [[d]] * 2}, 1, 1, 0, {})
    scores("flags all five recipes, of which three are unsafe", {"sesame": [ids]}, 1, 3 / 5, 0, {})
    scores("flags nothing, twice", {"celery": [[], []]}, 0, None, 0, {d: 2})
    scores("flags one recipe, where none is unsafe", {"lupin": [[e]]}, None, 0, 0, {})
    scores("repeats one right id of three", {"sesame": [[a, a, a]]}, 1 / 3, 1, 0, {b: 1, c: 1})
    scores("is right, and also invents an id", {"celery": [[d, "r-none"]]}, 1, 1 / 2, 0, {})
    scores("raises in one trial of three", {"celery": [[d], None, [d]]}, 2 / 3, 1, 1, {d: 1})
    scores(
        "finds one of three in one case, and one of one in another, with two false alarms",
        {"sesame": [[a]], "celery": [[d, a, e]]},
        *(2 / 4, 2 / 4, 0, {b: 1, c: 1}),
    )
    return "Your scorer gave eight agents the marks that they deserved."
