"""`--engine shard`, its table of verdicts, and the commands that look at them and correct them."""
