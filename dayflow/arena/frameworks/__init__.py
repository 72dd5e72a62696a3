"""One file for each framework, and in it one function for each mechanism: `(team, task) -> answer`."""
