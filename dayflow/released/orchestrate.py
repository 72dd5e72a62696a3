from dayflow.orchestrate import fan_in, find
from dayflow.released.engines import written
from dayflow.run import Run


async def write(run: Run) -> str:
    return written(run, await find(run))


async def synthesise(run: Run) -> str:
    return written(run, await fan_in(run))
