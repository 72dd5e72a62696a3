import random
import threading
import time
from collections import Counter

from dayflow.course.scenes import Reply, Request, Rig, expect, offered, refuse, unseen

WAIT_SECONDS = 10  # for a second shard to start
LINGER_SECONDS = 1  # to see whether a third does


class Labeller:
    """The model. It skips one recipe once, labels one that it was not shown, and fails on another."""

    def __init__(self, rig: Rig, truth: dict[str, bool], skips: str, meddles: str, fails: str) -> None:
        self.rig, self.truth, self.skips, self.meddles, self.fails = rig, truth, skips, meddles, fails
        self.shards: list[list[str]] = []
        self.running = 0
        self.lock, self.side_by_side = threading.Lock(), threading.Event()

    def decide(self, request: Request) -> Reply:
        shard = [id for id in self.truth if id in request.instructions]
        with self.lock:
            first = shard not in self.shards and len(self.shards) < self.rig.get("AT_ONCE")
            self.shards.append(shard)
            self.running += 1
            if self.running > self.rig.get("AT_ONCE"):
                self.rig.stop(f"{self.running} agents were running at once.")
            if self.running == self.rig.get("AT_ONCE"):
                self.side_by_side.set()
        if first:
            if not self.side_by_side.wait(WAIT_SECONDS):
                self.rig.stop("Fewer than AT_ONCE agents ran at the same time.")
            time.sleep(LINGER_SECONDS)
        with self.lock:
            self.running -= 1
        if self.fails in shard:
            refuse()
        said = {id: self.truth[id] for id in shard if id != self.skips or self.sent()[id] > 1}
        if self.meddles not in shard:
            said |= {self.meddles: not self.truth[self.meddles], self.fails: True, "invented": True}
        labels = [{"id": id, "vegetarian": label} for id, label in reversed(said.items())]
        return Reply(calls=(("StructuredOutput", {"labels": labels}),))

    def sent(self) -> Counter[str]:
        return Counter(id for shard in self.shards for id in shard)


def check(rig: Rig) -> str:
    size, at_once, tries = (rig.get(name) for name in ("SHARD_SIZE", "AT_ONCE", "TRIES"))
    ids = [unseen(f"r{number}") for number in range(size * at_once + 3)]
    poison = unseen("poison")
    truth = {id: random.random() < 0.5 for id in [*ids, poison]}
    recipes = [{"id": id, "name": "A dish", "serves": 2, "minutes": 9, "grams": {"rice": 50}} for id in ids]
    model, table = Labeller(rig, truth, skips=ids[1], meddles=ids[0], fails=poison), dict[str, bool]()

    rig.scene(
        f"there are {len(ids)} recipes, and the model skips one and labels some it never saw", model.decide
    )
    labels = rig.call("label_all", recipes, table)
    expect(rig.requests, "label_all() sent the model nothing.")
    for request in rig.requests:
        offered(request, "StructuredOutput")
    sizes = [len(shard) for shard in model.shards]
    expect(max(sizes) <= size and len(sizes) <= at_once + 2, f"The shards had these sizes: {sizes}.")
    again = [id for id, times in model.sent().items() if times > 1 and id != model.skips]
    expect(not again, f"{len(again)} recipes were sent again, although they had a label.")
    agrees(labels, {id: truth[id] for id in ids})

    edited, lard = recipes[5], unseen("lard")
    recipes[5], truth[ids[5]] = edited | {"grams": {lard: 50}}, not truth[ids[5]]
    rig.scene("it runs again on the same table, after one recipe's ingredients were edited", model.decide)
    labels = rig.call("label_all", recipes, table)
    sent = [id for id in ids for request in rig.requests if id in request.instructions]
    expect(sent == [ids[5]], f"Just the edited recipe should be sent, and {len(sent)} were.")
    expect(lard in rig.requests[0].instructions, "The model was not shown the recipe's ingredients.")
    agrees(labels, {id: truth[id] for id in ids})

    rig.scene("it is given three known recipes, and a new one whose shard always fails", model.decide)
    labels = rig.call("label_all", [*recipes[:3], edited | {"id": poison}], table)
    agrees(labels, {id: truth[id] for id in ids[:3]})
    # The harness may retry a failed request by itself, so count its sessions.
    agents = len({str(request.body.get("metadata")) for request in rig.requests})
    expect(agents == tries, f"{agents} agents were started for the new recipe, and TRIES is {tries}.")

    rig.scene("it is given a known recipe and an empty table", model.decide)
    rig.call("label_all", recipes[:1], {})
    expect(rig.requests, "Nothing was sent. Keep the labels in `table`, and nowhere else.")
    return f"You labelled {len(ids)} recipes, {at_once} shards at a time, and paid again only for an edit."


def agrees(labels: dict[str, bool], wanted: dict[str, bool]) -> None:
    expect(
        not wanted.keys() - labels.keys(), f"These have no label: {sorted(wanted.keys() - labels.keys())[:3]}"
    )
    expect(
        not labels.keys() - wanted.keys(),
        f"These should have none: {sorted(labels.keys() - wanted.keys())[:3]}",
    )
    wrong = [id for id in wanted if labels[id] != wanted[id]]
    expect(not wrong, f"These do not have the label that their own shard gave: {wrong[:3]}")
