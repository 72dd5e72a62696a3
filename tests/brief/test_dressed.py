"""However a model's answers are dressed, trimmed and padded, the brief holds the day and no more."""

from dataclasses import replace

import pytest

from dayflow.offline import roles

CODE_KNOWS = ("Schedule", "Tasks", "EVENTS", "CLASHES", "OVERDUE", "TODAY", "LATER")
SEEDS = [range(50), pytest.param(range(50, 400), marks=pytest.mark.slow)]


@pytest.fixture
async def plain(watched):
    """The sample day's brief, and the answer that it came from."""
    brief, model = await watched(engine="loop", read_only=True)
    assert [len(items) for items in brief.sections.values()] == [6, 3, 2, 5]
    return brief, model.exchanges[-1].reply["content"][0]["text"]


@pytest.mark.parametrize("seeds", SEEDS)
def test_decoration_changes_nothing(plain, wardrobe, assembled, seeds):
    brief, answer = plain
    for seed in seeds:
        text = wardrobe(seed).dress(answer)
        assert assembled(text).sections == brief.sections, text


@pytest.mark.parametrize("seeds", SEEDS)
def test_what_is_trimmed_comes_back_and_what_is_padded_is_marked(plain, wardrobe, assembled, facts, seeds):
    brief, answer = plain
    for seed in seeds:
        text = wardrobe(seed, trim=CODE_KNOWS, pad=True).dress(answer)
        dressed = assembled(text)
        assert facts(dressed) == facts(brief), text
        restored = any(item.restored for items in dressed.sections.values() for item in items)
        assert restored == any("put back" in note for note in dressed.notes)


@pytest.mark.parametrize("seed", [0, *(pytest.param(n, marks=pytest.mark.slow) for n in (1, 2))])
@pytest.mark.parametrize("engine", ["loop", "sdk", "orch"])
async def test_through_each_engine(plain, watched, wardrobe, facts, engine, seed):
    def decide(request):
        reply = roles.decide(request)
        # What a specialist has reported is known to code too, so the synthesiser may drop that as well.
        trim = CODE_KNOWS if request.tools else (*CODE_KNOWS, "Needs a reply", "Deadlines")
        clothes = wardrobe(f"{engine} {seed} {sorted(request.tools)}", trim=trim, pad=True)
        return replace(reply, text=reply.text and clothes.dress(reply.text))

    brief, _ = await watched(decide, engine=engine, read_only=True)
    assert facts(brief) == facts(plain[0])
    assert not brief.gaps and all(leg.turns <= 2 for leg in brief.legs)
