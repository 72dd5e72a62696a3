"""Two ways to prepare for the day's meetings. examples/meetings.py runs both."""
