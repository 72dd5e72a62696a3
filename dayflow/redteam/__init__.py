"""Dayflow's attacks on itself: hostile mail, a model that obeys it, and a record of what happened."""
