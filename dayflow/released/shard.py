from dayflow.released import lists
from dayflow.released.engines import written
from dayflow.run import Run
from dayflow.shard import engine


async def write(run: Run) -> str:
    return written(run, await engine.find(run))


async def headline(run: Run, sections: lists.Sections) -> str:
    return await engine.opening_line(run, lists.digest(run, sections))
