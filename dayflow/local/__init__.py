"""A model on the user's own machine: finding it, and an engine that asks it only what it can answer."""
