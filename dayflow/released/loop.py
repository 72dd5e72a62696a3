from dayflow.loop import find
from dayflow.released.engines import written
from dayflow.run import Run


async def write(run: Run) -> str:
    return written(run, await find(run))
