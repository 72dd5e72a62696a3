"""The parts of `--engine shard`, and the commands that look at its verdicts and correct them."""
