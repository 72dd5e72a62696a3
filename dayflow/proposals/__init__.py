"""Writes, and the person in front of them: tasks found in mail, drafts, the gate, and decisions."""
